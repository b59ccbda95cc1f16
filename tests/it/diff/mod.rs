//! `facett diff`, `facett golden` and their reports.

mod files;
mod golden;
mod tolerance;

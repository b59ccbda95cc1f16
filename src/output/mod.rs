//! What facett writes: pictures, and the rules that keep users' files safe.

pub mod file;
pub mod png;

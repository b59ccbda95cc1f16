//! What facett writes: pictures, and the rules that keep users' files safe.

mod credit;
mod deflate;
pub mod export;
pub mod file;
pub mod film;
pub mod mesh;
pub mod passes;
pub mod pipeline;
pub mod png;
pub mod run;
pub mod still;
pub mod transforms;
pub mod unfinished;

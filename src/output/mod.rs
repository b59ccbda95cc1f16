//! What facett writes: pictures, and the rules that keep users' files safe.

mod credit;
pub mod file;
pub mod mesh;
pub mod pipeline;
pub mod png;
pub mod still;

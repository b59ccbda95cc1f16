//! The camera's contracts, against geometry worked by hand.

mod commands;
mod flight;
mod orbit;
mod paths;
mod pick;
mod random;
mod scenes;
pub mod site;
mod sky;
mod walk;

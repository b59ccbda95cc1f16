//! The camera's contracts, against geometry worked by hand.

mod commands;
mod flight;
mod orbit;
mod paths;
mod pick;
mod random;
mod scenes;
mod site;
mod sky;
mod walk;

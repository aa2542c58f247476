//! Checks on the documentation.

mod commands;
mod layers;
mod trace;

//! Checks on the documentation.

mod commands;
mod trace;

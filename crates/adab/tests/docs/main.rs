//! Checks on the documentation.

mod trace;

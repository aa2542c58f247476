//! Self-contained HTML reports with charts, and text that is safe to print.

mod terminal;

pub use terminal::{printable, printable_lines};

//! Keeps text from sites from running as a spreadsheet formula.

use std::borrow::Cow;

/// The text for a CSV cell, with an apostrophe before it where a spreadsheet would evaluate it.
/// Quoting is left to the CSV writer.
pub fn spreadsheet_safe(text: &str) -> Cow<'_, str> {
    let formula = text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if formula && !number { format!("'{text}").into() } else { text.into() }
}

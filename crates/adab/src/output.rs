//! What every reporting command shares.

use std::io::{self, IsTerminal, Write};

use adab_report::{printable, readable_url, thousands};
use clap::ValueEnum;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// For the reports that also come as one self-contained page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum PageFormat {
    #[default]
    Text,
    Json,
    Html,
}

/// Writes one JSON value and a line end.
pub fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

/// Writes the start of a list under its title, unless it is empty. Each item is a URL, or words about some.
pub fn write_urls(out: &mut impl Write, title: &str, items: &[String]) -> io::Result<()> {
    const MOST_LISTED: usize = 50;
    if items.is_empty() {
        return Ok(());
    }
    writeln!(out, "{title}")?;
    for item in items.iter().take(MOST_LISTED) {
        writeln!(out, "  {}", item.split(' ').map(readable_url).collect::<Vec<_>>().join(" "))?;
    }
    if let Some(more @ 1..) = items.len().checked_sub(MOST_LISTED) {
        writeln!(out, "  and {} more; --format json lists them all", thousands(more as u64))?;
    }
    writeln!(out)
}

/// Tells the user something on standard error, where a failure to write is not worth ending the work for.
pub fn notice(format: Format, message: &str) {
    match format {
        Format::Text => _ = writeln!(io::stderr(), "adab: {}", printable(message)),
        Format::Json => log_event("notice", json!({"message": message})),
    }
}

/// Writes an object as a line of `--log-format json`.
pub fn log_event(event: &str, mut fields: Value) {
    (fields["time"], fields["event"]) = (json!(Timestamp::now()), json!(event));
    _ = writeln!(io::stderr().lock(), "{fields}");
}

/// Whether standard output may have colours.
pub fn in_colour() -> bool {
    io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty())
}

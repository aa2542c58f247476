//! Reads one line of a log. Each line tells its own format, so files may be mixed or joined.

mod cause;
mod columns;
mod combined;
mod fields;
mod json;
mod nginx;
mod request;
mod time;

use crate::lines::MAX_LINE;
use cause::Cause;
use columns::Columns;
pub use nginx::{LogFormat, LogFormatError};
pub use request::Request;

/// A request and the name of its format, or nothing for a line that is not meant to hold one.
pub type Parsed<'a> = Result<Option<(Request<'a>, &'static str)>, Cause>;

/// Reads the lines of one file, in order.
pub struct Parser {
    /// The layout that the user gave.
    given: Option<LogFormat>,
    /// From the last `#Fields:` line.
    declared: Option<Columns>,
}

impl Parser {
    pub fn new(given: Option<LogFormat>) -> Self {
        Self { given, declared: None }
    }

    pub fn parse<'a>(&mut self, mut line: &'a [u8]) -> Parsed<'a> {
        if line.len() > MAX_LINE {
            return Err(Cause::TooLong);
        }
        while let [0 | b' ' | b'\t', rest @ ..] | [0xEF, 0xBB, 0xBF, rest @ ..] = line {
            line = rest;
        }
        let Some(format) = &self.given else { return self.parse_detected(line) };
        match format.parse(line) {
            Ok(request) => Ok(Some(request)),
            Err(cause) => self.parse_detected(line).or(Err(cause)),
        }
    }

    fn parse_detected<'a>(&mut self, line: &'a [u8]) -> Parsed<'a> {
        match line {
            [] => Ok(None),
            [b'{', ..] => json::parse(line),
            [b'#', directive @ ..] => {
                if let Some((name, names)) = directive.trim_ascii().split_at_checked(7)
                    && name.eq_ignore_ascii_case(b"fields:")
                {
                    self.declared = Some(Columns::named(names));
                }
                Ok(None)
            }
            _ => match &self.declared {
                Some(columns) => match columns.parse(line) {
                    Ok(request) => Ok(Some(request)),
                    Err(cause) => parse_undeclared(line).or(Err(cause)),
                },
                None => parse_undeclared(line),
            },
        }
    }
}

/// It gives the whole result, since each layer that wrapped a request again would copy it.
fn parse_undeclared(line: &[u8]) -> Parsed<'_> {
    if let Some(columns) = Columns::usual_for(line) {
        return columns.parse(line).map(Some);
    }
    if let Some(format) = LogFormat::usual_for(line)
        && let Ok(request) = format.parse(line)
    {
        return Ok(Some(request));
    }
    combined::parse(line).map(|request| Some((request, "combined")))
}

/// The text up to the closing quote, and what follows it. A line that was cut short has none.
fn quoted(text: &[u8]) -> (&[u8], &[u8]) {
    let mut from = 0;
    while let Some(found) = text.get(from..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        let at = from + found;
        if text[at] == b'"' {
            return (&text[..at], &text[at + 1..]);
        }
        from = at + 2;
    }
    (text, &[])
}

/// The first field, bare or in quotes, and what follows it.
fn next_field(text: &[u8]) -> Option<(&[u8], &[u8])> {
    match text.trim_ascii_start() {
        [] => None,
        [b'"', rest @ ..] => Some(quoted(rest)),
        text => {
            Some(text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len())))
        }
    }
}

fn number(digits: &[u8]) -> Option<u64> {
    let add = |sum: u64, &digit: &u8| {
        sum.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into())
    };
    if digits.is_empty() { None } else { digits.iter().try_fold(0, add) }
}

/// A status or a size. Servers write `-` where there was none.
fn count(field: &[u8]) -> Option<u64> {
    if matches!(field, b"-" | b"") { Some(0) } else { whole_part(field) }
}

/// JSON writers may give any number a point or an exponent.
fn whole_part(text: &[u8]) -> Option<u64> {
    number(text).or_else(|| {
        let value: f64 = str::from_utf8(text).ok()?.parse().ok()?;
        (value.is_finite() && value >= 0.0).then_some(value as u64)
    })
}

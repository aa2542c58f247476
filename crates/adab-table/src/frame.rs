//! Finds where a record ends, and where its cells are.
//!
//! CSV is split here because the `csv` crate lets an unclosed quote swallow the lines after it without
//! a word, and takes a quote after padding for text.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2, memchr2_iter, memchr3};

/// How a text file is divided into records.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Syntax {
    /// A value a line.
    Plain,
    /// CSV with this separator.
    Delimited(u8),
    JsonLines,
    /// JSON values over any number of lines, as in an array.
    JsonValues,
}

/// The start of some text: a record, or something in its place.
pub(crate) struct Frame {
    pub kind: Kind,
    /// In bytes, with the line ending.
    pub len: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Record,
    /// What stands between JSON values.
    Gap,
    /// The `]` that ends a JSON array.
    ArrayEnd,
    /// One line, on which a quote opens that never closes.
    UnclosedQuote,
}

/// Where a cell lies in its record, without its quotes.
pub(crate) struct Span {
    range: Range<usize>,
    pub quoted: bool,
}

impl Span {
    pub fn bytes<'a>(&self, record: &'a [u8]) -> &'a [u8] {
        &record[self.range.clone()]
    }

    /// The cell's text with doubled quotes undone.
    pub fn unescape<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.quoted && text.contains('"') {
            text.replace("\"\"", "\"").into()
        } else {
            text.into()
        }
    }

    pub fn lossy(&self, record: &[u8]) -> String {
        crate::value::trim(&self.unescape(&String::from_utf8_lossy(self.bytes(record)))).to_owned()
    }
}

/// The first frame of `data`, or `None` where more is needed to tell. `last` says that no more follows.
pub(crate) fn frame(
    syntax: Syntax,
    data: &[u8],
    last: bool,
    cells: &mut Vec<Span>,
) -> Option<Frame> {
    cells.clear();
    match syntax {
        _ if data.is_empty() => None,
        Syntax::Plain | Syntax::JsonLines => line(Kind::Record, data, 0, last),
        Syntax::Delimited(separator) => delimited(separator, data, last, cells),
        Syntax::JsonValues => json_value(data, last),
    }
}

/// A frame that runs to the first line ending at or after `from`.
fn line(kind: Kind, data: &[u8], from: usize, last: bool) -> Option<Frame> {
    let Some(end) = memchr2(b'\n', b'\r', &data[from..]).map(|at| from + at) else {
        return last.then_some(Frame { kind, len: data.len() });
    };
    // CR CR LF is what Python's csv module writes on Windows, and is one ending.
    let len = match &data[end..] {
        [b'\r'] | [b'\r', b'\r'] if !last => return None,
        [b'\r', b'\n', ..] => end + 2,
        [b'\r', b'\r', b'\n', ..] => end + 3,
        _ => end + 1,
    };
    Some(Frame { kind, len })
}

pub(crate) fn count_lines(data: &[u8]) -> u64 {
    let within_ending =
        |at: usize| matches!(&data[at..], [b'\r', b'\n', ..] | [b'\r', b'\r', b'\n', ..]);
    memchr2_iter(b'\n', b'\r', data).filter(|&at| !within_ending(at)).count() as u64
}

fn delimited(separator: u8, data: &[u8], last: bool, cells: &mut Vec<Span>) -> Option<Frame> {
    let after_padding = |from: usize| {
        from + data[from..]
            .iter()
            .take_while(|&&b| b != separator && matches!(b, b' ' | b'\t'))
            .count()
    };
    let mut start = 0;
    loop {
        let open = after_padding(start);
        let mut end = None;
        if data.get(open) == Some(&b'"') {
            let Some(close) = closing_quote(data, open + 1) else {
                return if last { unclosed(data, last) } else { None };
            };
            let next = after_padding(close + 1);
            if data.get(next).is_none_or(|&b| b == separator || b == b'\n' || b == b'\r') {
                cells.push(Span { range: open + 1..close, quoted: true });
                end = Some(next);
            } else if memchr2(b'\n', b'\r', &data[open..close]).is_some() {
                // The quote that seemed to close this cell opens a cell of a later line.
                return unclosed(data, last);
            }
        }
        let end = end.unwrap_or_else(|| {
            let end = memchr3(separator, b'\n', b'\r', &data[start..])
                .map_or(data.len(), |at| start + at);
            cells.push(Span { range: start..end, quoted: false });
            end
        });
        if data.get(end) != Some(&separator) {
            return line(Kind::Record, data, end, last);
        }
        start = end + 1;
    }
}

fn unclosed(data: &[u8], last: bool) -> Option<Frame> {
    line(Kind::UnclosedQuote, data, 0, last)
}

fn closing_quote(data: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let at = from + memchr(b'"', &data[from..])?;
        if data.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        from = at + 2;
    }
}

fn json_value(data: &[u8], last: bool) -> Option<Frame> {
    let gap = data.iter().take_while(|&&byte| byte == b',' || byte.is_ascii_whitespace()).count();
    match data[0] {
        _ if gap == data.len() && !last => return None,
        _ if gap > 0 => return Some(Frame { kind: Kind::Gap, len: gap }),
        b']' => return Some(Frame { kind: Kind::ArrayEnd, len: 1 }),
        b'[' if data[1..].trim_ascii_start().starts_with(b"{") => {
            return Some(Frame { kind: Kind::Gap, len: 1 });
        }
        _ => {}
    }
    let (mut depth, mut in_string, mut escaped) = (0usize, false, false);
    for (at, &byte) in data.iter().enumerate() {
        let end = |len| Some(Frame { kind: Kind::Record, len });
        match byte {
            _ if escaped => escaped = false,
            b'\\' if in_string => escaped = true,
            b'"' => in_string = !in_string,
            // No JSON string spans lines, so an unclosed one ends here and spoils no other value.
            b'\n' | b'\r' if depth == 0 => return end(at),
            b'\n' | b'\r' => in_string = false,
            _ if in_string => {}
            b',' | b']' if depth == 0 => return end(at),
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => return end(at + 1),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    last.then_some(Frame { kind: Kind::Record, len: data.len() })
}

//! The one parser: text in, a fact about each line out.

use std::ops::Range;

use memchr::memchr;

use crate::breaks::Breaks;
use crate::field::may_start_with_key;
use crate::text::{is_blank, is_direction_mark, is_invisible, trim_blanks, trim_marks};
use crate::{Dialect, Field};

/// Google ignores what a line holds beyond this.
const GOOGLE_LINE_BYTES: usize = 16_663;

/// What follows the rules of a file that was pasted into a web page.
const LINE_END_TAGS: [&str; 8] =
    ["<br>", "<br/>", "<br />", "</p>", "</pre>", "</div>", "</body>", "</html>"];

/// How one line was read. Spans are byte ranges in the text that was parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Counted from 1.
    pub number: u32,
    /// What kind of line it is.
    pub field: Field,
    /// The whole line, with its comment and without its line ending.
    pub span: Range<usize>,
    /// The key as written. For [`Field::Invalid`], all the text before any comment.
    pub key: Range<usize>,
    /// The value, without blanks or comment.
    pub value: Range<usize>,
}

/// The lines of a text, in order. CR, LF and CRLF each end one.
#[derive(Clone, Debug)]
pub struct Lines<'a> {
    text: &'a [u8],
    dialect: Dialect,
    breaks: Breaks<'a>,
    position: usize,
    number: u32,
    every_line: bool,
}

impl<'a> Lines<'a> {
    /// Reads all of `text`, which is already decoded (see [`crate::Encoding`]), whatever its size.
    pub fn new(text: &'a [u8], dialect: Dialect) -> Self {
        Self { text, dialect, breaks: Breaks::new(text), position: 0, number: 0, every_line: true }
    }

    /// For the matcher, which need not know what is wrong with a line: some that it cannot read come as empty.
    pub(crate) fn for_matching(text: &'a [u8], dialect: Dialect) -> Self {
        Self { every_line: false, ..Self::new(text, dialect) }
    }
}

impl Iterator for Lines<'_> {
    type Item = Line;

    #[inline(always)]
    fn next(&mut self) -> Option<Line> {
        let (text, start) = (self.text, self.position);
        if start >= text.len() {
            return None;
        }
        let mut content_end = self.breaks.next();
        let mut end = content_end;
        while text.get(end) == Some(&b'#') {
            end = self.breaks.next();
        }
        self.position = if text[end..].starts_with(b"\r\n") { self.breaks.next() } else { end } + 1;
        self.number = self.number.saturating_add(1);
        if self.dialect == Dialect::Google {
            content_end = content_end.min(start + GOOGLE_LINE_BYTES);
        }
        let content = &text[start..content_end];
        let (field, key, value) = match usual_key(content) {
            Some((field, length)) => {
                (field, start..start + length, start + length + 1..content_end)
            }
            None if content.is_empty() || !(self.every_line || may_start_with_key(content)) => {
                (Field::Empty, start..start, start..start)
            }
            None => split(text, start..content_end, self.dialect),
        };
        let mut value = trim_blanks(text, value);
        if let [first, .., last] = text[value.clone()]
            && (!(first | last).is_ascii() || last == b'>')
            && self.dialect == Dialect::Rfc
        {
            value = trim_value(text, value, field);
        }
        Some(Line { number: self.number, field, span: start..end, key, value })
    }
}

/// Nearly every line starts in one of these ways, and is spared the general case.
#[inline(always)]
fn usual_key(content: &[u8]) -> Option<(Field, usize)> {
    if content.starts_with(b"Disallow:") {
        Some((Field::Disallow, 8))
    } else if content.starts_with(b"Allow:") {
        Some((Field::Allow, 5))
    } else if content.starts_with(b"User-agent:") || content.starts_with(b"User-Agent:") {
        Some((Field::UserAgent, 10))
    } else if content.starts_with(b"Sitemap:") {
        Some((Field::Sitemap, 7))
    } else if content.starts_with(b"Crawl-delay:") {
        Some((Field::CrawlDelay, 11))
    } else {
        None
    }
}

/// A path may really end in an invisible character. Dropping a direction mark there only widens a `Disallow`.
#[cold]
fn trim_value(text: &[u8], mut value: Range<usize>, field: Field) -> Range<usize> {
    while let Some(tag) = LINE_END_TAGS.iter().find(|tag| {
        value.len() >= tag.len()
            && text[value.end - tag.len()..value.end].eq_ignore_ascii_case(tag.as_bytes())
    }) {
        value = trim_blanks(text, value.start..value.end - tag.len());
    }
    match field {
        Field::Allow => trim_marks(text, value, |_| false),
        Field::Disallow => trim_marks(text, value, is_direction_mark),
        _ => trim_marks(text, value, is_invisible),
    }
}

fn split(
    text: &[u8],
    content: Range<usize>,
    dialect: Dialect,
) -> (Field, Range<usize>, Range<usize>) {
    let trim = |span| match dialect {
        Dialect::Rfc => trim_marks(text, span, is_invisible),
        Dialect::Google => trim_blanks(text, span),
    };
    let Range { start, end } = trim(content.clone());
    if start == end {
        return (Field::Empty, start..end, start..end);
    }
    let mut unread = (Field::Invalid, start..end, end..end);
    if let Some(colon) =
        memchr(b':', &text[start..end]).map(|at| start + at).filter(|&colon| colon > start)
    {
        let key = trim(start..colon);
        unread = (Field::of_key(&text[key.clone()], dialect), key, colon + 1..content.end);
        if unread.0.is_known() || dialect == Dialect::Google {
            return unread;
        }
    }
    // The colon may have been forgotten: the last word is then the value.
    let Some(gap) = text[start..end].iter().rposition(|&byte| is_blank(byte)).map(|at| start + at)
    else {
        return unread;
    };
    let (key, value) = (trim(start..gap), trim(gap..end));
    let field = Field::of_key(&text[key.clone()], dialect);
    let plausible = match dialect {
        Dialect::Google => !text[key.clone()].iter().any(|&byte| is_blank(byte)),
        Dialect::Rfc => !field.is_rule() || matches!(text[value].first(), Some(b'/' | b'*')),
    };
    if field.is_known() && plausible { (field, key, gap..content.end) } else { unread }
}

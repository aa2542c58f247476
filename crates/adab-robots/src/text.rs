//! From the bytes as served to the text that is parsed.

use std::borrow::Cow;
use std::ops::Range;

use crate::{Dialect, MAX_BYTES};

/// How a file is encoded, going by its byte order mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// No mark. The bytes are taken as they are, valid UTF-8 or not.
    Plain,
    /// UTF-8 with a mark.
    Utf8Bom,
    /// Little-endian UTF-16.
    Utf16Le,
    /// Big-endian UTF-16.
    Utf16Be,
}

impl Encoding {
    /// The encoding that the first bytes announce.
    pub fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xEF, 0xBB, 0xBF, ..] => Self::Utf8Bom,
            [0xFF, 0xFE, ..] => Self::Utf16Le,
            [0xFE, 0xFF, ..] => Self::Utf16Be,
            _ => Self::Plain,
        }
    }

    /// The byte order mark.
    pub fn mark(self) -> &'static [u8] {
        match self {
            Self::Plain => b"",
            Self::Utf8Bom => b"\xEF\xBB\xBF",
            Self::Utf16Le => b"\xFF\xFE",
            Self::Utf16Be => b"\xFE\xFF",
        }
    }

    /// Whether this is UTF-16, in either byte order.
    pub fn is_utf16(self) -> bool {
        matches!(self, Self::Utf16Le | Self::Utf16Be)
    }

    /// A whole file without its mark, turned into UTF-8 if it is in UTF-16.
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, [u8]> {
        let body = bytes.strip_prefix(self.mark()).unwrap_or(bytes);
        let unit = match self {
            Self::Plain | Self::Utf8Bom => return Cow::Borrowed(body),
            Self::Utf16Le => u16::from_le_bytes,
            Self::Utf16Be => u16::from_be_bytes,
        };
        let units: Vec<u16> = body.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        Cow::Owned(String::from_utf16_lossy(&units).into_bytes())
    }
}

/// The part of a file that counts, as UTF-8 or as the bytes that stood in for it.
pub(crate) fn readable(bytes: &[u8], dialect: Dialect) -> Cow<'_, [u8]> {
    let encoding = Encoding::of(bytes);
    if encoding.is_utf16() && dialect == Dialect::Rfc {
        return encoding.decode(within_limit(bytes, encoding));
    }
    let bytes = within_limit(bytes, Encoding::Plain);
    // Part of a mark is skipped too, as Google does.
    let marked =
        bytes.iter().zip(Encoding::Utf8Bom.mark()).take_while(|(byte, mark)| byte == mark).count();
    Cow::Borrowed(&bytes[marked..])
}

fn within_limit(bytes: &[u8], encoding: Encoding) -> &[u8] {
    if bytes.len() <= MAX_BYTES {
        return bytes;
    }
    let ends_line = |&at: &usize| match (encoding, &bytes[at..]) {
        (Encoding::Utf16Le, [byte, 0, ..])
        | (Encoding::Utf16Be, [0, byte, ..])
        | (Encoding::Plain, [byte, ..]) => {
            matches!(byte, b'\n' | b'\r')
        }
        _ => false,
    };
    let unit = if encoding.is_utf16() { 2 } else { 1 };
    &bytes[..(0..=MAX_BYTES / unit).rev().map(|index| index * unit).find(ends_line).unwrap_or(0)]
}

/// Whether a character shows as nothing or as a plain space: direction marks, zero-width characters, no-break spaces.
pub fn is_invisible(character: char) -> bool {
    is_direction_mark(character)
        || matches!(
            character,
            '\u{A0}' | '\u{AD}' | '\u{2000}'
                ..='\u{200D}' | '\u{202F}' | '\u{2060}' | '\u{3000}' | '\u{FEFF}'
        )
}

/// Whether a character only steers the direction of text.
pub fn is_direction_mark(character: char) -> bool {
    matches!(character, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

#[inline]
pub(crate) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0x0B | 0x0C)
}

#[inline]
pub(crate) fn trim_blanks(text: &[u8], Range { mut start, mut end }: Range<usize>) -> Range<usize> {
    while start < end && is_blank(text[start]) {
        start += 1;
    }
    while start < end && is_blank(text[end - 1]) {
        end -= 1;
    }
    start..end
}

/// Drops blanks, invisible characters from the start, and those that `at_end` picks from the end.
pub(crate) fn trim_marks(
    text: &[u8],
    mut span: Range<usize>,
    at_end: fn(char) -> bool,
) -> Range<usize> {
    // Every such character takes two or three bytes.
    let is = |bytes: &[u8], wanted: fn(char) -> bool| {
        str::from_utf8(bytes).is_ok_and(|it| it.chars().all(wanted))
    };
    loop {
        span = trim_blanks(text, span);
        let part = &text[span.clone()];
        if part.first().zip(part.last()).is_none_or(|(first, last)| (first | last).is_ascii()) {
            return span;
        }
        let mut widths = 2..=part.len().min(3);
        if let Some(width) =
            widths.clone().find(|&n| !part[0].is_ascii() && is(&part[..n], is_invisible))
        {
            span.start += width;
        } else if let Some(width) = widths
            .find(|&n| !part[part.len() - 1].is_ascii() && is(&part[part.len() - n..], at_end))
        {
            span.end -= width;
        } else {
            return span;
        }
    }
}

/// How many bytes two texts share at their start, compared eight at a time.
#[inline]
pub(crate) fn shared_length(a: &[u8], b: &[u8]) -> usize {
    let mut shared = 0;
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        let different = u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
        if different != 0 {
            return shared + different.trailing_zeros() as usize / 8;
        }
        shared += 8;
    }
    shared + a[shared..].iter().zip(&b[shared..]).take_while(|(a, b)| a == b).count()
}

//! Measures and tidies text.

use std::borrow::Cow;
use std::ops::Range;

/// What a text is made of.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    /// How much it says, in Latin letters. Words cannot be counted alike in all scripts.
    pub weight: u32,
    pub digits: u32,
    pub capitals: u32,
    /// Commas and full stops.
    pub stops: u32,
}

impl Counts {
    pub fn of(text: &str) -> Self {
        /// What each byte adds to the four counts, which have 16 bits each.
        const ADDS: [u64; 256] = {
            let mut table = [0; 256];
            let mut byte = 0;
            while byte < 256 {
                table[byte] = match byte as u8 {
                    b'0'..=b'9' => 1 | 1 << 16,
                    b'A'..=b'Z' => 1 | 1 << 32,
                    b',' | b'.' => 1 | 1 << 48,
                    0..=b' ' | 0x7F..=0xBF => 0,
                    // These begin kana and hangul, and the next begin Chinese characters.
                    0xE3 | 0xEA..=0xED => 2,
                    0xE4..=0xE9 => 3,
                    _ => 1,
                };
                byte += 1;
            }
            table
        };
        let mut counts = Counts::default();
        for chunk in text.as_bytes().chunks(1 << 14) {
            let sum: u64 = chunk.iter().map(|&byte| ADDS[usize::from(byte)]).sum();
            let part = |shift: u32| u32::from((sum >> shift) as u16);
            counts +=
                Counts { weight: part(0), digits: part(16), capitals: part(32), stops: part(48) };
        }
        counts
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.weight += other.weight;
        self.digits += other.digits;
        self.capitals += other.capitals;
        self.stops += other.stops;
    }
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control() || c == '\u{FEFF}'
}

/// The range of a text without the blanks at its ends. It starts at the end if there is nothing else.
pub(crate) fn trim_blanks(text: &str) -> Range<usize> {
    let rest = text.trim_ascii_start().trim_start_matches(is_blank);
    let start = text.len() - rest.len();
    start..start + rest.trim_ascii_end().trim_end_matches(is_blank).len()
}

pub(crate) fn unescape(text: &str) -> Cow<'_, str> {
    match memchr::memchr(b'&', text.as_bytes()) {
        Some(_) => htmlize::unescape(text),
        None => Cow::Borrowed(text),
    }
}

/// Appends text with single spaces between its words, and without soft hyphens.
pub(crate) fn push_words(out: &mut String, text: &str) {
    let text = &text[trim_blanks(text)];
    let bytes = text.as_bytes();
    // Most text needs no change. These are the first two bytes of all that may, tested without branches.
    let may_change = |(&byte, &next): (&u8, &u8)| {
        (byte < b' ')
            | (byte == 0x7F)
            | (byte == 0xC2)
            | (byte == 0xEF)
            | ((byte == b' ') & (next == b' '))
            | ((0xE1..=0xE3).contains(&byte) & ((next == 0x80) | (next == 0x81) | (next == 0x9A)))
    };
    if !bytes.iter().zip(bytes.iter().skip(1)).fold(false, |found, pair| found | may_change(pair)) {
        return out.push_str(text);
    }
    let mut copied = 0;
    let mut after_blank = false;
    for (at, c) in text.char_indices() {
        if c.is_ascii_graphic() || !(is_blank(c) || c == '\u{AD}') {
            after_blank = false;
        } else if c == ' ' && !after_blank {
            after_blank = true;
        } else {
            out.push_str(&text[copied..at]);
            copied = at + c.len_utf8();
            if c != '\u{AD}' && !std::mem::replace(&mut after_blank, true) {
                out.push(' ');
            }
        }
    }
    out.push_str(&text[copied..]);
}

/// A text with single spaces between its words.
pub(crate) fn squeeze(text: &str) -> String {
    let mut squeezed = String::new();
    push_words(&mut squeezed, text);
    squeezed
}

pub(crate) fn contains_ignoring_case(text: &str, part: &str) -> bool {
    text.as_bytes().windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

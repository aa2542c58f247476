//! Measures and tidies text.

use std::borrow::Cow;
use std::ops::Range;

use crate::block::{self, Block};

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
    let mut copied = 0;
    // Blocks overlap by a byte, so that two spaces are always in one.
    for start in (0..text.len()).step_by(block::BYTES - 1) {
        let mut places = may_change(&text.as_bytes()[start..]);
        while places != 0 {
            let at = start + places.trailing_zeros() as usize;
            places &= places - 1;
            if at < copied {
                continue;
            }
            let rest = text[at..].trim_start_matches(|c| is_blank(c) || c == '\u{AD}');
            let end = text.len() - rest.len();
            if end > at {
                out.push_str(&text[copied..at]);
                if text[at..end].contains(is_blank) && !text[..at].ends_with(' ') {
                    out.push(' ');
                }
                copied = end;
            }
        }
    }
    out.push_str(&text[copied..]);
}

/// The mask of the places among a text's first bytes where two spaces, another blank or a soft hyphen may begin.
fn may_change(text: &[u8]) -> u64 {
    let block = Block::new(text);
    let spaces = block.between(b' ', b' ');
    let firsts = [(0, 0x1F), (0x7F, 0x7F), (0xC2, 0xC2), (0xE1, 0xE3), (0xEF, 0xEF)];
    let padding = u64::MAX.unbounded_shl(text.len().min(block::BYTES) as u32);
    (block.among(firsts) | (spaces & spaces >> 1)) & !padding
}

/// A text with single spaces between its words.
pub(crate) fn squeeze(text: &str) -> String {
    let mut squeezed = String::new();
    push_words(&mut squeezed, text);
    squeezed
}

/// As `char::is_alphanumeric`, whose table is slow to search beyond ASCII.
pub(crate) fn is_letter_or_digit(c: char) -> bool {
    matches!(c, 'ء'..='ي' | 'а'..='я') || c.is_alphanumeric()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn squeezing_leaves_the_words(text in "[a-cع’ \n\u{A0}\u{2003}\u{3000}\u{FEFF}]{0,200}") {
            let words: Vec<&str> = text.split(is_blank).filter(|word| !word.is_empty()).collect();
            prop_assert_eq!(squeeze(&text), words.join(" "));
        }
    }
}

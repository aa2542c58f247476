//! Numbers as people write them: groups of digits in any script, with spaces, dashes, dots and brackets between.

use std::ops::Range;

use crate::chars::digit;

/// No phone or card number has more groups.
const MOST_GROUPS: usize = 8;

/// How far back a word may say what a number is.
const CONTEXT_BYTES: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gap {
    Space,
    Dash,
    Dot,
    Bracket,
}

pub(super) struct Group {
    range: Range<usize>,
    pub(super) digits: usize,
    /// What stands between it and the next group.
    pub(super) gap: Option<Gap>,
}

/// The groups that follow one another from some digit on. They may be several numbers, with spaces between.
pub(super) struct Run<'a> {
    text: &'a str,
    groups: Vec<Group>,
    digits: Vec<u8>,
}

/// The first groups of a run, taken as one number.
pub(super) struct Number<'a> {
    pub(super) text: &'a str,
    pub(super) groups: &'a [Group],
    pub(super) digits: &'a [u8],
}

pub(super) fn next_digit(text: &str, from: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    // Most stretches have no digit, which a test of many bytes at once shows.
    let is_clear = |stretch: &[u8; 17]| {
        !(0..16).fold(false, |found, at| found | starts_digit(stretch[at], stretch[at + 1]))
    };
    let mut from = from;
    while bytes[from..].first_chunk().is_some_and(is_clear) {
        from += 16;
    }
    (from..bytes.len()).find(|&at| starts_digit(bytes[at], bytes.get(at + 1).map_or(0, |&it| it)))
}

/// Whether these two bytes begin an ASCII, Arabic-Indic or Persian digit.
fn starts_digit(byte: u8, next: u8) -> bool {
    let is_among_ten = |byte: u8, zero: u8| byte.wrapping_sub(zero) < 10;
    is_among_ten(byte, b'0')
        | ((byte == 0xD9) & is_among_ten(next, 0xA0))
        | ((byte == 0xDB) & is_among_ten(next, 0xB0))
}

/// Whether it only sets the direction of text, as is common around numbers in Arabic.
pub(super) fn is_bidi_mark(c: char) -> bool {
    matches!(c, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

pub(super) fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\u{A0}' | '\u{2009}' | '\u{202F}')
}

impl<'a> Run<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, groups: Vec::new(), digits: Vec::new() }
    }

    /// Reads the run that starts at a digit, and returns where another number could start.
    pub(super) fn read(&mut self, mut start: usize) -> usize {
        self.groups.clear();
        self.digits.clear();
        loop {
            let (before, mut end) = (self.digits.len(), start);
            for (c, value) in self.text[start..].chars().map_while(|c| Some((c, digit(c)?))) {
                self.digits.push(value);
                end += c.len_utf8();
            }
            let digits = self.digits.len() - before;
            let is_area_code = before == 0 && self.digits[0] == 0 && (3..=5).contains(&digits);
            let next = gap_at(&self.text[end..], is_area_code);
            self.groups.push(Group { range: start..end, digits, gap: next.map(|(gap, _)| gap) });
            match next {
                Some((_, length)) if self.groups.len() < MOST_GROUPS => start = end + length,
                _ => break,
            }
        }
        let first_end = self.groups.iter().find(|group| group.may_end(self.text));
        first_end.or(self.groups.last()).map_or(start, |group| group.range.end)
    }

    /// Each way to take a number of seven digits or more from the start of the run, the longest first.
    pub(super) fn numbers(&self) -> impl Iterator<Item = Number<'_>> {
        let ends =
            (0..self.groups.len()).rev().filter(|&last| self.groups[last].may_end(self.text));
        ends.map(|last| {
            let groups = &self.groups[..=last];
            let digits = &self.digits[..groups.iter().map(|group| group.digits).sum()];
            Number { text: self.text, groups, digits }
        })
        .filter(|number| number.digits.len() >= 7 && number.stands_alone())
    }
}

impl Group {
    fn may_end(&self, text: &str) -> bool {
        self.gap.is_none() || text[self.range.end..].starts_with(|c| is_space(c) || c == ')')
    }
}

/// The gap that a text starts with, and its length, where a digit follows it. Only an area code may end in a slash.
fn gap_at(text: &str, after_area_code: bool) -> Option<(Gap, usize)> {
    let mut gap = Gap::Space;
    for (at, c) in text.char_indices().take(5) {
        gap = match (c, gap) {
            _ if digit(c).is_some() => return Some((gap, at)),
            ('(' | ')', Gap::Space | Gap::Dash) | ('-', Gap::Bracket) => Gap::Bracket,
            ('-' | '‐' | '‑' | '‒' | '–', Gap::Space) => Gap::Dash,
            ('/', Gap::Space) if after_area_code => Gap::Dash,
            ('.', _) if at == 0 => Gap::Dot,
            _ if (is_space(c) || is_bidi_mark(c)) && gap != Gap::Dot => gap,
            _ => return None,
        };
    }
    None
}

impl Number<'_> {
    pub(super) fn range(&self) -> Range<usize> {
        self.groups[0].range.start..self.groups[self.groups.len() - 1].range.end
    }

    /// What stands just before it on its line, or on the line above where it starts one.
    pub(super) fn before(&self) -> &str {
        let start = self.range().start;
        let near =
            &self.text[self.text.ceil_char_boundary(start.saturating_sub(CONTEXT_BYTES))..start];
        near.trim_end_matches(is_bidi_mark)
    }

    pub(super) fn after(&self) -> &str {
        self.text[self.range().end..].trim_start_matches(is_bidi_mark)
    }

    pub(super) fn has_shape(&self, shape: &[usize]) -> bool {
        self.groups.iter().map(|group| group.digits).eq(shape.iter().copied())
    }

    pub(super) fn gaps(&self) -> impl Iterator<Item = Gap> + Clone {
        self.groups[..self.groups.len() - 1].iter().filter_map(|group| group.gap)
    }

    /// Whether more digits stand on either side of it, with only a space between.
    pub(super) fn is_in_a_row(&self) -> bool {
        let before = self.before().strip_suffix(is_space).unwrap_or_default();
        self.groups[self.groups.len() - 1].gap == Some(Gap::Space)
            || before.ends_with(|c| digit(c).is_some())
    }

    /// Whether it is no part of a name, a URL, a price, a time or a longer number.
    fn stands_alone(&self) -> bool {
        let (mut before, mut after) = (self.before().chars().rev(), self.after().chars());
        let is_digit = |c: Option<char>| c.and_then(digit).is_some();
        let is_free_before = match before.next() {
            Some('.' | ',' | ':' | '٫' | '٬') => !is_digit(before.next()),
            Some('-') => !before.next().is_some_and(|c| c.is_ascii_alphanumeric()),
            Some(c) => !c.is_ascii_alphanumeric() && !"_=#$€£¥%\\^*".contains(c),
            None => true,
        };
        let is_free_after = match after.next() {
            Some('.' | '-') => {
                !after.next().is_some_and(|c| c.is_ascii_digit() || c.is_ascii_lowercase())
            }
            Some(',' | ':' | '٫' | '٬') => {
                !is_digit(after.next()) || self.digits.len() >= 10 && self.groups.len() == 1
            }
            Some('x') => true,
            Some(c) => !c.is_ascii_alphanumeric() && !"_%$€£@".contains(c),
            None => true,
        };
        let word = self.before().rsplit(char::is_whitespace).next().unwrap_or_default();
        let is_in_path = word.contains('/') && word.contains(|c: char| c.is_ascii_lowercase());
        is_free_before
            && is_free_after
            && (!is_in_path || word.ends_with(':') || word.ends_with("wa.me/"))
    }
}

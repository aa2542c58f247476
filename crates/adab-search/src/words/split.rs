//! Finds the words of a text. Scripts that are written without spaces give overlapping pairs of characters.

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, Script};

/// Longer runs of letters are encoded data.
const LONGEST_WORD_BYTES: usize = 160;

/// A word, as it is written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Word<'a> {
    pub text: &'a str,
    /// In bytes. It serves as the word's position too, so a match leads straight to its snippet.
    pub offset: usize,
}

impl Word<'_> {
    pub fn end(&self) -> usize {
        self.offset + self.text.len()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Gap,
    /// Belongs to the character before it.
    Mark,
    Letter,
    /// Arabic is often written close up against a Latin word or a number.
    Arabic,
    Unspaced,
}

fn class(c: char) -> Class {
    match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' => Class::Letter,
        '\0'..='\x7F' => Class::Gap,
        // The Arabic alphabet, which is spared the look-ups below.
        '\u{621}'..='\u{63F}' | '\u{641}'..='\u{64A}' => Class::Arabic,
        // The soft hyphen, tatweel, the joiner, and half-width voicing marks.
        '\u{AD}' | '\u{640}' | '\u{200D}' | '\u{FF9E}' | '\u{FF9F}' => Class::Mark,
        'ー' | 'ｰ' => Class::Unspaced,
        _ if is_mark(c) => Class::Mark,
        _ if !c.is_alphanumeric() => Class::Gap,
        _ if c.is_numeric() && c < '\u{3000}' => Class::Letter,
        _ => match CodePointMapData::<Script>::new().get(c) {
            Script::Arabic => Class::Arabic,
            Script::Han | Script::Hiragana | Script::Katakana | Script::Hangul => Class::Unspaced,
            Script::Thai | Script::Lao | Script::Khmer | Script::Myanmar => Class::Unspaced,
            _ => Class::Letter,
        },
    }
}

fn is_mark(c: char) -> bool {
    GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

/// A page's words in order. Unspaced characters come both alone and in pairs.
pub(crate) fn index_words<'a>(text: &'a str, found: impl FnMut(Word<'a>)) {
    split(text, true, found);
}

/// A query's words. An unspaced character comes alone only where it stands alone.
pub(crate) fn query_words(text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    split(text, false, |word| words.push(word));
    words
}

fn split<'a>(text: &'a str, with_singles: bool, mut found: impl FnMut(Word<'a>)) {
    let mut emit = |offset: usize, end: usize| {
        if end - offset <= LONGEST_WORD_BYTES {
            found(Word { text: &text[offset..end], offset });
        }
    };
    let (mut run, mut start) = (Class::Gap, 0);
    // Where the unspaced character before the one at `start` begins.
    let mut before = None;
    let classes = text.char_indices().map(|(at, c)| (at, class(c)));
    for (at, next) in classes.chain([(text.len(), Class::Gap)]) {
        if next == Class::Mark || (next == run && run != Class::Unspaced) {
            continue;
        }
        match run {
            Class::Gap | Class::Mark => {}
            Class::Letter | Class::Arabic => emit(start, at),
            Class::Unspaced => {
                if let Some(before) = before {
                    emit(before, at);
                }
                if with_singles || (before.is_none() && next != Class::Unspaced) {
                    emit(start, at);
                }
                before = (next == Class::Unspaced).then_some(start);
            }
        }
        (run, start) = (next, at);
    }
}

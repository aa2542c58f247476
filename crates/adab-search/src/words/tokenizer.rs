//! Gives a field's terms to tantivy.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use super::{Stemmer, Word, fold, index_words};

pub(crate) const OFFSET_TERM: &str = "offset";
const MOST_REMEMBERED: usize = 200_000;

/// How a value is cut into terms.
#[derive(Clone, Copy)]
pub(crate) enum Cut {
    Stems(Stemmer),
    Unstemmed,
    /// Each line of the value is one term.
    Lines,
    /// The value is numbers, which become the positions of the one term [`OFFSET_TERM`].
    Offsets,
}

impl Cut {
    fn mark(self) -> u8 {
        match self {
            Self::Stems(stemmer) => stemmer.0,
            Self::Unstemmed => 127,
            Self::Lines => 125,
            Self::Offsets => 124,
        }
    }

    fn of(mark: u8) -> Self {
        let mut others = [Self::Unstemmed, Self::Lines, Self::Offsets].into_iter();
        others.find(|cut| cut.mark() == mark).unwrap_or(Self::Stems(Stemmer(mark)))
    }
}

/// A field's value. tantivy has one tokenizer for a field, so the value's first byte says how it is cut.
pub(crate) fn marked(cut: Cut, text: &str) -> String {
    format!("{}{text}", char::from(cut.mark()))
}

/// The tokenizer for [`marked`] values.
///
/// Stemming would be most of the cost of indexing, so it remembers the terms of words. They lie together in memory, and are
/// found by a 64-bit hash of the word, so that a look-up seldom waits for the processor's cache.
#[derive(Clone, Default)]
pub(crate) struct Terms {
    /// The terms, end to end.
    text: String,
    /// By the hash of a cut and a word, where its first term starts, where that ends, and where any second one ends.
    remembered: HashMap<u64, [u32; 3]>,
}

impl Terms {
    /// The ranges of a word's terms in `text`.
    fn of(&mut self, cut: Cut, word: &str) -> impl Iterator<Item = Range<u32>> + use<> {
        let hash = FixedState::default().hash_one((cut.mark(), word));
        let [start, middle, end] = *self.remembered.entry(hash).or_insert_with(|| {
            let terms = match cut {
                Cut::Stems(stemmer) => stemmer.stems(word),
                _ => vec![fold(word)],
            };
            let start = self.text.len();
            self.text.extend(terms.iter().map(String::as_str));
            [start, start + terms[0].len(), self.text.len()].map(|it| it as u32)
        });
        [start..middle, middle..end].into_iter().filter(|range| !range.is_empty())
    }
}

pub(crate) struct Stream<'a> {
    text: &'a str,
    /// Each term's position, and its range in `text`.
    terms: std::vec::IntoIter<(u32, Range<u32>)>,
    token: Token,
}

impl Tokenizer for Terms {
    type TokenStream<'a> = Stream<'a>;

    fn token_stream<'a>(&'a mut self, value: &'a str) -> Stream<'a> {
        let cut = value.bytes().next().map_or(Cut::Lines, Cut::of);
        let value = value.get(1..).unwrap_or_default();
        if self.remembered.len() > MOST_REMEMBERED {
            *self = Self::default();
        }
        let mut terms = Vec::new();
        let text = match cut {
            Cut::Stems(_) | Cut::Unstemmed => {
                index_words(value, |Word { text, offset }| {
                    terms.extend(self.of(cut, text).map(|range| (offset as u32, range)));
                });
                &self.text
            }
            Cut::Lines => {
                let mut start = 0;
                for line in value.split_terminator('\n') {
                    terms.push((0, start..start + line.len() as u32));
                    start += line.len() as u32 + 1;
                }
                value
            }
            Cut::Offsets => {
                let offsets = value.split(' ').filter_map(|number| number.parse().ok());
                terms.extend(offsets.map(|offset| (offset, 0..OFFSET_TERM.len() as u32)));
                OFFSET_TERM
            }
        };
        Stream { text, terms: terms.into_iter(), token: Token::default() }
    }
}

impl TokenStream for Stream<'_> {
    fn advance(&mut self) -> bool {
        let Some((position, Range { start, end })) = self.terms.next() else { return false };
        self.token.position = position as usize;
        self.token.text.clear();
        self.token.text.push_str(&self.text[start as usize..end as usize]);
        true
    }

    fn token(&self) -> &Token {
        &self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.token
    }
}

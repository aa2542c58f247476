//! The words of a query. Its language is unknown, so each is stemmed in every way that some page is.

use std::ops::Range;

use crate::error::{Result, SearchError};
use crate::words::{Stemmer, Word, fold, index_words, is_arabic, query_words, spelling};

const MOST_WORDS: usize = 1000;

/// One word of a query.
pub(super) struct Sought {
    pub typed: String,
    /// Folded, and not stemmed.
    pub spelling: String,
    /// Each stem, with the set of stemmers that give it.
    pub stems: Vec<(String, u32)>,
    /// Where it stands in the query, in bytes.
    pub offsets: Vec<u32>,
    /// Its inverse document frequency, or 0 while no page is known to have it.
    pub rarity: f32,
}

impl Sought {
    /// The query's different words, in order.
    pub fn in_query(text: &str, stemmers: u32) -> Result<Vec<Self>> {
        let mut words: Vec<Self> = Vec::new();
        for word in query_words(text) {
            let spelling = fold(word.text);
            if let Some(known) = words.iter_mut().find(|known| known.spelling == spelling) {
                known.offsets.push(word.offset as u32);
            } else if words.len() == MOST_WORDS {
                return Err(SearchError::LongQuery("1,000 different words"));
            } else {
                words.push(Self::new(word, spelling, stemmers));
            }
        }
        Ok(words)
    }

    fn new(word: Word<'_>, spelling: String, stemmers: u32) -> Self {
        let mut stems: Vec<(String, u32)> = Vec::new();
        for stemmer in Stemmer::among(stemmers) {
            let stem = stemmer.stem(word.text);
            match stems.iter_mut().find(|(known, _)| *known == stem) {
                Some((_, set)) => *set |= stemmer.bit(),
                None => stems.push((stem, stemmer.bit())),
            }
        }
        Self {
            typed: word.text.to_owned(),
            spelling,
            stems,
            offsets: vec![word.offset as u32],
            rarity: 0.0,
        }
    }

    /// Its term in the field `wording`.
    pub fn wording_term(&self) -> String {
        spelling(&self.typed)
    }

    pub fn is_arabic(&self) -> bool {
        is_arabic(&self.spelling)
    }

    fn is(&self, stem: &str, stemmer: Stemmer) -> bool {
        self.stems.iter().any(|(own, set)| set & stemmer.bit() != 0 && own == stem)
    }
}

/// The bytes of a text that are the query's words, in order and without overlaps.
pub(super) fn matches(text: &str, words: &[Sought], stemmer: Stemmer) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    index_words(text, |word| {
        let stems = stemmer.stems(word.text);
        if stems.iter().any(|stem| words.iter().any(|sought| sought.is(stem, stemmer))) {
            let end = word.end();
            match ranges.last_mut().filter(|last| last.end >= word.offset) {
                Some(last) => last.end = last.end.max(end),
                None => ranges.push(word.offset..end),
            }
        }
    });
    ranges
}

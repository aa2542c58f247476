//! Scores every page for having the query as it was typed: its spellings, its pairs of words, or all of it as the
//! name of the page or of one of its sections.
//!
//! None of this is reduced for a page's length, so a long page that defines the very term gets a second look.

use std::collections::BTreeSet;

use super::snapshot::Snapshot;
use crate::error::Result;
use crate::schema::FIELDS;
use crate::words::{Name, are_pair, pair, query_words, spelling};

/// What the query earns as each kind of name, for each unit of rarity. A spelling or a pair earns 1.
const NAMES: [(Name, f32); 5] = [
    (Name::Title, 3.0),
    (Name::Heading, 2.0),
    (Name::Member, 1.0),
    (Name::Entry, 0.7),
    (Name::Link, 2.0),
];

pub(super) struct Wording {
    pages: Vec<Held>,
    pairs_sought: usize,
}

/// What one page has of the query.
#[derive(Clone, Copy, Default)]
struct Held {
    words: f32,
    pairs: f32,
    pair_count: u16,
    is_title: bool,
}

impl Wording {
    pub fn of(index: &Snapshot, query: &str) -> Result<Self> {
        let (words, pairs) = (query_words(query), pairs(query));
        let mut pages = vec![Held::default(); index.pages.len()];
        let rarity =
            |field, term: &str| index.page_count(field, term).map(|count| index.rarity(count));
        for term in words.iter().map(|word| spelling(word.text)).collect::<BTreeSet<_>>() {
            let rarity = rarity(FIELDS.wording, &term)?;
            index.each_page(FIELDS.wording, &term, |page, _| pages[page].words += rarity)?;
        }
        for term in &pairs {
            let rarity = rarity(FIELDS.wording, term)?;
            index.each_page(FIELDS.wording, term, |page, _| {
                pages[page].pairs += rarity;
                pages[page].pair_count += 1;
            })?;
        }
        for (name, weight) in NAMES {
            let Some(term) = name.term(&words) else { break };
            let field = if name == Name::Link { FIELDS.link_names } else { FIELDS.wording };
            let worth = weight * rarity(field, &term)?;
            index.each_page(field, &term, |page, count| {
                let count = if name == Name::Link { count as f32 } else { 1.0 };
                pages[page].words += worth * count.sqrt();
                pages[page].is_title |= name == Name::Title;
            })?;
        }
        Ok(Self { pages, pairs_sought: pairs.len() })
    }

    /// One pair among many may be chance, so pairs count by the share of them that the page has.
    pub fn score(&self, page: usize) -> f32 {
        let held = &self.pages[page];
        let share = f32::from(held.pair_count) / self.pairs_sought.max(1) as f32;
        held.words + held.pairs * share * share
    }

    pub fn has_every_pair(&self, page: usize) -> bool {
        usize::from(self.pages[page].pair_count) == self.pairs_sought
    }

    pub fn is_title(&self, page: usize) -> bool {
        self.pages[page].is_title
    }
}

/// The terms of a text's different pairs of neighbouring words.
pub(super) fn pairs(text: &str) -> BTreeSet<String> {
    let words = query_words(text);
    let neighbours = words.windows(2).filter(|words| are_pair(&words[0], &words[1]));
    neighbours
        .map(|words| {
            pair(&format!("{} {}", spelling(words[0].text), spelling(words[1].text))).collect()
        })
        .collect()
}

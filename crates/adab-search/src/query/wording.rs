//! Scores every page for having the query as it was typed: the spellings, the pairs of words, the title.
//!
//! None of this is reduced for a page's length, so a long page that has the very phrase gets a second look.

use std::collections::BTreeSet;

use tantivy::Term;
use tantivy::schema::IndexRecordOption;

use super::snapshot::Snapshot;
use crate::error::{Result, SearchError};
use crate::schema::FIELDS;
use crate::words::{are_pair, name, pair, query_words, spelling};

/// What a whole title, or a whole part of one, earns for each unit of rarity. A spelling or a pair earns 1.
const NAME: f32 = 3.0;

pub(super) struct Wording {
    /// By page, as are the next two.
    words: Vec<f32>,
    pairs: Vec<f32>,
    /// How many different pairs the page has, and the query.
    pairs_held: Vec<u16>,
    pairs_sought: usize,
}

impl Wording {
    pub fn of(index: &Snapshot, query: &str) -> Result<Self> {
        let words = query_words(query);
        let spellings: Vec<_> = words.iter().map(|word| spelling(word.text)).collect();
        let pairs: BTreeSet<_> = (words.windows(2).zip(spellings.windows(2)))
            .filter(|(words, _)| are_pair(&words[0], &words[1]))
            .map(|(_, spellings)| pair(&spellings.join(" ")).collect::<String>())
            .collect();
        let count = index.pages.len();
        let mut all = Self {
            words: vec![0.0; count],
            pairs: vec![0.0; count],
            pairs_held: vec![0; count],
            pairs_sought: pairs.len(),
        };
        let singles = BTreeSet::from_iter(spellings).into_iter().map(|spelling| (spelling, 1.0));
        for (term, weight) in singles.chain(name(&words).map(|name| (name, NAME))) {
            each_page(index, &term, |page, rarity| all.words[page] += weight * rarity)?;
        }
        for term in pairs {
            each_page(index, &term, |page, rarity| {
                all.pairs[page] += rarity;
                all.pairs_held[page] += 1;
            })?;
        }
        Ok(all)
    }

    /// One pair among many may be chance, so pairs count by the share of them that the page has.
    pub fn score(&self, page: usize) -> f32 {
        let share = f32::from(self.pairs_held[page]) / self.pairs_sought.max(1) as f32;
        self.words[page] + self.pairs[page] * share * share
    }

    pub fn has_every_pair(&self, page: usize) -> bool {
        usize::from(self.pairs_held[page]) == self.pairs_sought
    }
}

/// Gives each page that has the term, with the term's rarity.
fn each_page(index: &Snapshot, term: &str, mut found: impl FnMut(usize, f32)) -> Result<()> {
    let term = Term::from_field_text(FIELDS.wording, term);
    let mut lists = Vec::new();
    for segment in &index.texts {
        let terms = segment.reader.inverted_index(FIELDS.wording)?;
        let list = terms.read_block_postings(&term, IndexRecordOption::Basic);
        lists.extend(list.map_err(SearchError::index)?.map(|list| (list, segment)));
    }
    let rarity = index.rarity(lists.iter().map(|(list, _)| list.doc_freq() as usize).sum());
    for (mut list, segment) in lists {
        while !list.docs().is_empty() {
            let pages = list.docs().iter().map(|&doc| segment.pages[doc as usize] as usize);
            pages.filter(|&page| page < index.pages.len()).for_each(|page| found(page, rarity));
            list.advance();
        }
    }
    Ok(())
}

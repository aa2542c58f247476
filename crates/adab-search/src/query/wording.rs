//! Scores every page for having the query as it was typed: its spellings, its pairs of words, or all of it as the
//! name of the page or of one of its sections.
//!
//! None of this is reduced for a page's length, so a long page that defines the very term gets a second look.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;

use super::relevance::Relevance;
use super::snapshot::{Page, Snapshot};
use super::weights::WEIGHTS;
use crate::error::Result;
use crate::schema::FIELDS;
use crate::words::{Key, Name, are_pair, identifiers, is_arabic, query_words, spelling};

/// The count at which a link's text earns half its weight.
const HALF_LINKS: f32 = 0.5;
/// A page with less [coverage](Relevance::coverage) earns nothing for its pairs, which spares most tests of common ones.
const LEAST_COVERAGE: f32 = 0.2;
/// How many such pages are tested all the same, to estimate a pair's rarity.
const SAMPLE_PAGES: usize = 256;

pub(super) struct Wording {
    pages: Vec<Held>,
    pairs_sought: usize,
    /// The keys of the query's pairs or, where it has none, of its spellings.
    phrase: Vec<Key>,
    verbatim: Vec<Key>,
    call: Option<Key>,
}

/// What one page has of the query.
#[derive(Clone, Copy, Default)]
struct Held {
    words: f32,
    pairs: f32,
    pair_count: u16,
    is_title: bool,
    is_reference: bool,
}

impl Wording {
    pub fn of(index: &Snapshot, query: &str, relevance: &Relevance<'_>) -> Result<Self> {
        let spellings = Spellings::of(index, query)?;
        let mut pages = vec![Held::default(); index.pages.len()];
        for (term, having) in &spellings.pages {
            let weight = if is_arabic(term) { WEIGHTS.arabic_spelling } else { WEIGHTS.spelling };
            let worth = weight * index.rarity(having.count_ones(..));
            having.ones().for_each(|page| pages[page].words += worth);
        }
        for pair in &spellings.pairs {
            let (having, count) = spellings.having_pair(index, pair, relevance);
            let worth = WEIGHTS.pair * index.rarity(count);
            for page in having {
                pages[page].pairs += worth;
                pages[page].pair_count += 1;
            }
        }
        add_names(index, query, &mut pages)?;
        Ok(Self {
            pages,
            pairs_sought: spellings.pairs.len(),
            phrase: match spellings.pairs.is_empty() {
                true => spellings.pages.keys().map(|it| Key::spelling(it)).collect(),
                false => spellings.pairs.iter().map(pair_key).collect(),
            },
            verbatim: identifiers(query).map(|(it, _)| Key::verbatim(it)).collect(),
            call: identifiers(query).last().map(|(it, _)| Key::call(it)),
        })
    }

    /// One pair among many may be chance, so pairs count by the share of them that the page has.
    pub fn score(&self, page: usize) -> f32 {
        let held = &self.pages[page];
        let share = f32::from(held.pair_count) / self.pairs_sought.max(1) as f32;
        held.words + held.pairs * share * share
    }

    /// What a second look adds, for each unit of rarity. `has_phrase` says whether the text has the words in a row.
    pub fn second_look(&self, index: &Snapshot, page: &Page, has_phrase: bool) -> f32 {
        let in_link = self.phrase.iter().all(|&key| index.links_have(page, key));
        let is_verbatim = has_phrase && self.verbatim.iter().all(|&key| index.text_has(page, key));
        let is_call = has_phrase && self.call.is_some_and(|key| index.text_has(page, key));
        WEIGHTS.in_link * f32::from(in_link)
            + WEIGHTS.verbatim * f32::from(is_verbatim)
            + WEIGHTS.call * f32::from(is_call)
    }

    pub fn has_every_pair(&self, page: usize) -> bool {
        usize::from(self.pages[page].pair_count) == self.pairs_sought
    }

    pub fn is_title(&self, page: usize) -> bool {
        self.pages[page].is_title
    }

    /// Whether the page links to another one with the query as the link's text.
    pub fn is_reference(&self, page: usize) -> bool {
        self.pages[page].is_reference
    }
}

fn add_names(index: &Snapshot, query: &str, pages: &mut [Held]) -> Result<()> {
    let is_call = query.trim_end().ends_with("()");
    for (name, weight) in [
        (Name::Title, WEIGHTS.title_name),
        (Name::Heading, WEIGHTS.heading_name),
        (Name::Member, WEIGHTS.member_name),
        (Name::Verbatim, WEIGHTS.verbatim_name),
        (Name::Function, if is_call { WEIGHTS.function_name } else { 0.0 }),
        (Name::Entry, WEIGHTS.entry_name),
        (Name::Link, WEIGHTS.link_name),
        (Name::Reference, 0.0),
    ] {
        let Some(term) = name.of(query) else { continue };
        let field = if name == Name::Link { FIELDS.link_names } else { FIELDS.wording };
        let worth = weight * index.rarity(index.page_count(field, &term)?);
        index.each_page(field, &term, |page, count| {
            let (held, count) = (&mut pages[page], count as f32);
            let share = if name == Name::Link { count / (count + HALF_LINKS) } else { 1.0 };
            held.words += worth * share;
            held.is_title |= name == Name::Title;
            held.is_reference |= name == Name::Reference;
        })?;
    }
    Ok(())
}

/// A text's different spellings with the pages that have each, and its different pairs of them.
pub(super) struct Spellings {
    pages: BTreeMap<String, FixedBitSet>,
    pairs: BTreeSet<[String; 2]>,
}

impl Spellings {
    pub fn of(index: &Snapshot, text: &str) -> Result<Self> {
        let words = query_words(text);
        let mut pages = BTreeMap::new();
        for term in BTreeSet::from_iter(words.iter().map(|word| spelling(word.text))) {
            let mut having = FixedBitSet::with_capacity(index.pages.len());
            index.each_page(FIELDS.wording, &term, |page, _| having.insert(page))?;
            // The Arabic article by itself has no spelling, and rules out no page.
            if term.is_empty() {
                having.insert_range(..);
            }
            pages.insert(term, having);
        }
        let neighbours = words.windows(2).filter(|words| are_pair(&words[0], &words[1]));
        let pairs = neighbours.map(|words| [0, 1].map(|at| spelling(words[at].text))).collect();
        Ok(Self { pages, pairs })
    }

    /// The pages that have every spelling, and probably every pair.
    pub fn having_all(&self, index: &Snapshot) -> Vec<u32> {
        let keys: Vec<Key> = self.pairs.iter().map(pair_key).collect();
        let Some(rarest) = self.pages.values().min_by_key(|it| it.count_ones(..)) else {
            return Vec::new();
        };
        let has_all = |&page: &usize| {
            self.pages.values().all(|having| having.contains(page))
                && keys.iter().all(|&key| index.text_has(&index.pages[page], key))
        };
        rarest.ones().filter(has_all).map(|page| page as u32).collect()
    }

    /// The pages with enough coverage that have a pair, and an estimate of how many pages have it in all.
    fn having_pair(
        &self,
        index: &Snapshot,
        pair: &[String; 2],
        relevance: &Relevance<'_>,
    ) -> (Vec<usize>, usize) {
        let (key, both) = (pair_key(pair), &self.pages[&pair[0]] & &self.pages[&pair[1]]);
        let has_pair = |page: &usize| index.text_has(&index.pages[*page], key);
        let (mut having, others): (Vec<_>, Vec<_>) =
            both.ones().partition(|&page| relevance.coverage(page) >= LEAST_COVERAGE);
        having.retain(has_pair);
        let step = others.len() / SAMPLE_PAGES + 1;
        let count = having.len() + step * others.into_iter().step_by(step).filter(has_pair).count();
        (having, count)
    }
}

fn pair_key([first, second]: &[String; 2]) -> Key {
    Key::pair(Key::spelling(first), Key::spelling(second))
}

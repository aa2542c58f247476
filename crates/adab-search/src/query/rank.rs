//! Orders the pages that match: all of them by their words, and then the best by where those words stand.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use super::proximity::Places;
use super::relevance::{self, Relevance};
use super::sections::Best;
use super::snapshot::{Page, Snapshot};
use super::terms::Sought;
use super::wording::Wording;
use super::{Query, spelling};
use crate::error::Result;

/// How many of the best pages are looked at again, for their sections and for how near together the words stand.
const SECOND_LOOK: usize = 40;

/// The most that each factor adds, as a share of the text's score.
const LINKS: f32 = 0.1;
const QUALITY: f32 = 0.1;
const CLICKS: f32 = 0.5;
const LANGUAGE: f32 = 0.3;
const REGION: f32 = 0.15;
/// What a page loses of its score where it is only a list of links.
const LISTING: f32 = 0.6;
/// What a page keeps of its score where the query's letters are not those of its language.
const OTHER_LANGUAGE: f32 = 0.05;

/// Something that adds to a score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Factor {
    /// The query's words in the title.
    Title,
    /// Those in the headings.
    Headings,
    /// Those in the main text.
    Body,
    /// Those in links from other pages.
    Anchors,
    /// Those in the URL.
    Url,
    /// The words as they were typed: their spellings, their pairs, or a whole title.
    Wording,
    /// The words standing together.
    Nearness,
    /// The number and quality of links from other pages.
    Links,
    /// A mobile viewport, a large share of main content, little weight, and not being a listing or an untranslated copy.
    Design,
    /// Clicks from the operator's file.
    Clicks,
    /// The searcher's language.
    Language,
    /// The searcher's region.
    Region,
}

pub(super) struct Candidate {
    pub page: u32,
    /// Settles ties, the same way however the index was built.
    key: u64,
    relevance: f32,
    wording: f32,
    proximity: f32,
    section: Best,
    /// What the text's score is multiplied by: the lifts together, and less for a list of links.
    lift: f32,
    weight: f32,
}

impl Candidate {
    fn text(&self) -> f32 {
        self.relevance + self.wording + self.proximity + self.section.score()
    }

    pub fn score(&self) -> f32 {
        self.text() * self.lift * self.weight
    }

    fn order(&self, other: &Self) -> std::cmp::Ordering {
        other.score().total_cmp(&self.score()).then(self.key.cmp(&other.key))
    }

    /// Each factor's share of the score. `fields` has the shares of the relevance, by [`relevance::FACTORS`].
    pub fn shares(
        &self,
        fields: [f32; 5],
        page: &Page,
        query: &Query<'_>,
    ) -> BTreeMap<Factor, f32> {
        let fields = relevance::FACTORS.into_iter().zip(fields.map(|it| it * self.relevance));
        let own = [
            (Factor::Wording, self.wording),
            (Factor::Nearness, self.proximity),
            (Factor::Body, self.section.body),
            (Factor::Headings, self.section.heading),
        ];
        let lifts = lifts(page, query).map(|(factor, lift)| (factor, lift * self.text()));
        let mut shares = BTreeMap::new();
        for (factor, part) in fields.chain(own).chain(lifts) {
            *shares.entry(factor).or_default() += part / (self.text() * self.lift);
        }
        shares
    }
}

/// What a page gains whatever the words are. Lifts multiply, so none makes an irrelevant page relevant.
fn lifts(page: &Page, query: &Query<'_>) -> [(Factor, f32); 5] {
    let is_shared = |searcher: Option<u32>, page: u32| f32::from(searcher == Some(page));
    [
        (Factor::Links, LINKS * page.links),
        (Factor::Design, QUALITY * page.quality),
        (Factor::Clicks, CLICKS * query.clicks.map_or(0.0, |clicks| clicks.strength(page.key))),
        (Factor::Language, LANGUAGE * is_shared(query.language.map(|it| it.0), page.language)),
        (Factor::Region, REGION * is_shared(query.region.map(|it| it.0), page.region)),
    ]
}

/// How many results there are, and the best of them in order, as far as the query asks.
pub(super) fn ranked(
    index: &Snapshot,
    query: &Query<'_>,
    (text, words): (&str, &[Sought]),
    relevance: &Relevance<'_>,
    admitted: &[bool],
) -> Result<(usize, Vec<Candidate>)> {
    let (wording, mut other_languages) =
        (Wording::of(index, text)?, spelling::other_languages(text));
    // A Persian reader may well type on an Arabic keyboard.
    other_languages.retain(|&other| Some(other) != query.language);
    let mut best = Top::new(query.offset.saturating_add(query.limit).max(SECOND_LOOK));
    let mut best_copies: HashMap<u64, Candidate> = HashMap::default();
    for (at, page) in index.pages.iter().enumerate() {
        // A query that only names a site lists its pages.
        if !admitted[at] || (relevance.score(at) == 0.0 && !words.is_empty()) {
            continue;
        }
        let is_other_language = other_languages.iter().any(|other| other.0 == page.language);
        // A table of contents is the answer where the query is its title.
        let as_list = if wording.is_title(at) { 1.0 } else { 1.0 - LISTING * page.listing };
        let candidate = Candidate {
            page: at as u32,
            key: page.key,
            relevance: if words.is_empty() {
                1.0
            } else {
                relevance.score(at) * relevance.coverage(at)
            },
            wording: wording.score(at) * relevance.coverage(at),
            proximity: 0.0,
            section: Best::default(),
            lift: 1.0 + lifts(page, query).iter().map(|(_, lift)| lift).sum::<f32>(),
            weight: as_list * if is_other_language { OTHER_LANGUAGE } else { 1.0 },
        };
        match page.copy_group {
            0 => best.add(candidate),
            group
                if best_copies.get(&group).is_some_and(|other| other.order(&candidate).is_lt()) => {
            }
            group => _ = best_copies.insert(group, candidate),
        }
    }
    best_copies.into_values().for_each(|candidate| best.add(candidate));
    let (total, mut candidates) = (best.seen, best.into_sorted());

    // The second look only adds, so these stay ahead of the rest, and every page of results sees one order.
    let best = &mut candidates[..SECOND_LOOK.min(total)];
    let places = Places::find(index, words, best.iter().map(|it| it.page))?;
    for (it, places) in best.iter_mut().zip(places) {
        it.section = Best::of(&places, words);
        if words.len() > 1 {
            it.proximity = places.proximity(words, wording.has_every_pair(it.page as usize));
        }
    }
    best.sort_unstable_by(Candidate::order);
    Ok((total, candidates))
}

/// The best candidates so far. Most pages cost one comparison, with the worst of those that are kept.
struct Top {
    kept: Vec<Candidate>,
    wanted: usize,
    floor: f32,
    seen: usize,
}

impl Top {
    fn new(wanted: usize) -> Self {
        Self { kept: Vec::new(), wanted, floor: 0.0, seen: 0 }
    }

    fn add(&mut self, candidate: Candidate) {
        self.seen += 1;
        if candidate.score() >= self.floor {
            self.kept.push(candidate);
            if self.kept.len() / 2 > self.wanted {
                self.floor =
                    self.kept.select_nth_unstable_by(self.wanted, Candidate::order).1.score();
                self.kept.truncate(self.wanted);
            }
        }
    }

    fn into_sorted(mut self) -> Vec<Candidate> {
        self.kept.sort_unstable_by(Candidate::order);
        self.kept.truncate(self.wanted);
        self.kept
    }
}

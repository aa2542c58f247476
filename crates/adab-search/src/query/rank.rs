//! Orders the pages that match: all of them by their words, and then the best by where those words stand.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use super::proximity::Places;
use super::relevance::{self, Relevance};
use super::sections::Best;
use super::snapshot::{Page, Snapshot};
use super::terms::Sought;
use super::weights::WEIGHTS;
use super::wording::Wording;
use super::{Query, spelling};
use crate::error::Result;

/// How many of the best pages are looked at again, for their sections and for how near together the words stand.
const SECOND_LOOK: usize = 40;

/// The most that each factor adds, as a share of the text's score.
const LINKS: f32 = 0.2;
const QUALITY: f32 = 0.15;
const CLICKS: f32 = 0.5;
const LANGUAGE: f32 = 0.3;
const REGION: f32 = 0.15;
/// What a page loses of its score where it is only a list of links.
const LISTING: f32 = 0.6;
/// What it loses by being release notes, unless the query has a number.
const RELEASE_NOTES: f32 = 0.2;
/// What it loses by linking to another page with the query as the link's text.
const REFERENCE: f32 = 0.15;
/// What an untranslated copy loses of its quality.
const UNTRANSLATED: f32 = 0.75;
/// How many repeats of the query earn half the weight.
const HALF_REPEATS: f32 = 3.0;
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
    /// The words standing together, and how often they do.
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
    /// Whether the query is the page's title, or a part of it.
    pub is_title: bool,
    /// Settles ties, the same way however the index was built.
    key: u64,
    relevance: f32,
    wording: f32,
    proximity: f32,
    section_body: f32,
    section_heading: f32,
    /// What the text's score is multiplied by: the lifts together, and less for a page that is unlikely to answer.
    lift: f32,
    weight: f32,
}

impl Candidate {
    fn text(&self) -> f32 {
        self.relevance + self.wording + self.proximity + self.section_body + self.section_heading
    }

    pub fn score(&self) -> f32 {
        self.text() * self.lift * self.weight
    }

    /// Adds the evidence that costs too much to find in every page.
    fn look_again(
        &mut self,
        index: &Snapshot,
        words: &[Sought],
        wording: &Wording,
        places: &Places,
    ) {
        let (at, section) = (self.page as usize, Best::of(places, words));
        self.section_body = WEIGHTS.section_body * section.body;
        self.section_heading = WEIGHTS.section_heading * section.heading;
        // The whole query is at least as rare as its rarest word.
        let rarity = words.iter().map(|word| word.rarity).fold(0.0, f32::max);
        let repeats = places.repeats(words) as f32;
        self.wording += rarity * wording.second_look(index, &index.pages[at], repeats > 0.0);
        self.proximity = WEIGHTS.repeats * rarity * repeats / (repeats + HALF_REPEATS);
        if words.len() > 1 {
            self.proximity += places.proximity(words, wording.has_every_pair(at));
        }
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
            (Factor::Body, self.section_body),
            (Factor::Headings, self.section_heading),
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
    // A query in another script can only have found the part of a copy that is translated.
    let is_untranslated = page.untranslated_into != 0 && query.text.is_ascii();
    let quality = (page.quality - UNTRANSLATED * f32::from(is_untranslated)).max(0.0);
    [
        (Factor::Links, LINKS * page.links),
        (Factor::Design, QUALITY * quality),
        (Factor::Clicks, CLICKS * query.clicks.map_or(0.0, |clicks| clicks.strength(page.key))),
        (Factor::Language, LANGUAGE * is_shared(query.language.map(|it| it.0), page.language)),
        (Factor::Region, REGION * is_shared(query.region.map(|it| it.0), page.region)),
    ]
}

/// The outcome of ranking.
pub(super) struct Ranked {
    /// How many results there are.
    pub total: usize,
    /// The best of them in order, as far as the query asks.
    pub candidates: Vec<Candidate>,
    /// By page, the places of the words in those that had a second look.
    pub places: HashMap<u32, Places>,
}

pub(super) fn ranked(
    index: &Snapshot,
    query: &Query<'_>,
    (text, words): (&str, &[Sought]),
    relevance: &Relevance<'_>,
    admitted: &[bool],
) -> Result<Ranked> {
    let (wording, mut other_languages) =
        (Wording::of(index, text, relevance)?, spelling::other_languages(text));
    // A Persian reader may well type on an Arabic keyboard.
    other_languages.retain(|&other| Some(other) != query.language);
    let mut best = Top::new(query.offset.saturating_add(query.limit).max(SECOND_LOOK));
    let release_notes = if text.contains(char::is_numeric) { 0.0 } else { RELEASE_NOTES };
    let mut best_copies: HashMap<u64, Candidate> = HashMap::default();
    for (at, page) in index.pages.iter().enumerate() {
        // A query that only names a site lists its pages.
        if !admitted[at] || (relevance.score(at) == 0.0 && !words.is_empty()) {
            continue;
        }
        let is_other_language = other_languages
            .iter()
            .any(|other| [page.language, page.untranslated_into].contains(&other.0));
        let mut weight = if is_other_language { OTHER_LANGUAGE } else { 1.0 };
        // Even a table of contents is the answer where the query is its title.
        if !wording.is_title(at) {
            weight *= (1.0 - LISTING * page.listing)
                * (1.0 - release_notes * page.release_notes)
                * (1.0 - REFERENCE * f32::from(wording.is_reference(at)));
        }
        let candidate = Candidate {
            page: at as u32,
            is_title: wording.is_title(at),
            key: page.key,
            relevance: if words.is_empty() {
                1.0
            } else {
                relevance.score(at) * relevance.coverage(at)
            },
            wording: wording.score(at) * relevance.coverage(at),
            proximity: 0.0,
            section_body: 0.0,
            section_heading: 0.0,
            lift: 1.0 + lifts(page, query).iter().map(|(_, lift)| lift).sum::<f32>(),
            weight,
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
    let places: HashMap<u32, Places> = best.iter().map(|it| it.page).zip(places).collect();
    best.iter_mut().for_each(|it| it.look_again(index, words, &wording, &places[&it.page]));
    best.sort_unstable_by(Candidate::order);
    Ok(Ranked { total, candidates, places })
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

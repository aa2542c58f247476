//! Answers a query from an index that is up to date.

mod clicks;
mod proximity;
mod relevance;
mod snapshot;
mod snippet;
mod terms;
mod wording;

use std::collections::BTreeMap;
use std::ops::Range;

use adab_policy::Purpose;
use serde::Serialize;

use crate::error::Result;
use crate::{Language, Region};
pub use clicks::Clicks;
use proximity::Places;
use relevance::Relevance;
use snapshot::Page;
pub(crate) use snapshot::Snapshot;
use terms::Sought;
use wording::Wording;

/// How many of the best pages are looked at again, for how near together the query's words stand.
const SECOND_LOOK: usize = 40;
const SNIPPET_CHARS: u32 = 240;
const PASSAGE_CHARS: u32 = 1200;

/// The most that each factor adds, as a share of the text's score.
const LINKS: f32 = 0.1;
const QUALITY: f32 = 0.1;
const CLICKS: f32 = 0.5;
const LANGUAGE: f32 = 0.3;
const REGION: f32 = 0.15;

/// What is looked for, and by whom.
#[derive(Clone, Debug)]
pub struct Query<'a> {
    /// Words. No character has a special meaning.
    pub text: &'a str,
    /// What the results are for.
    pub purpose: Purpose,
    /// The most hits to return.
    pub limit: usize,
    /// How many of the best hits to pass over.
    pub offset: usize,
    /// The searcher's language.
    pub language: Option<Language>,
    /// The searcher's country.
    pub region: Option<Region>,
    /// How often searchers have chosen each page.
    pub clicks: Option<&'a Clicks>,
    /// Whether each hit says what its score is made of.
    pub explain: bool,
}

impl<'a> Query<'a> {
    /// A search for the ten best pages.
    pub fn new(text: &'a str) -> Self {
        let purpose = Purpose::Search;
        let (offset, language, region, clicks, explain) = Default::default();
        Self { text, purpose, limit: 10, offset, language, region, clicks, explain }
    }
}

/// The answer to a query.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Results {
    /// How many pages have any of the query's words.
    pub total: usize,
    /// The best first.
    pub hits: Vec<Hit>,
}

/// A page that was found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    /// The page's URL.
    pub url: String,
    /// Its title, where it has one.
    pub title: Option<String>,
    /// The part of its text that best fits the query, where it allows any.
    pub snippet: Option<String>,
    /// Comparable only among the hits of one query.
    pub score: f32,
    /// Each factor's share of the score, where the query asked. They add up to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explain: Option<BTreeMap<Factor, f32>>,
    /// The bytes of the snippet that are the query's words.
    #[serde(skip)]
    pub matches: Vec<Range<usize>>,
}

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

struct Candidate {
    page: u32,
    /// Settles ties, the same way however the index was built.
    key: u64,
    relevance: f32,
    wording: f32,
    proximity: f32,
    /// What the text's score is multiplied by.
    lift: f32,
}

impl Candidate {
    fn text(&self) -> f32 {
        self.relevance + self.wording + self.proximity
    }

    fn score(&self) -> f32 {
        self.text() * self.lift
    }

    fn order(&self, other: &Self) -> std::cmp::Ordering {
        other.score().total_cmp(&self.score()).then(self.key.cmp(&other.key))
    }

    fn shares(&self, fields: [f32; 5], lifts: [(Factor, f32); 5]) -> BTreeMap<Factor, f32> {
        let fields = relevance::FACTORS.into_iter().zip(fields.map(|it| it * self.relevance));
        let lifts = lifts.map(|(factor, lift)| (factor, lift * self.text()));
        let parts = fields
            .chain([(Factor::Wording, self.wording), (Factor::Nearness, self.proximity)])
            .chain(lifts);
        parts.map(|(factor, part)| (factor, part / self.score())).collect()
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

/// The best first. Most pages cost one comparison, with the worst of those that are kept so far.
fn best_of(all: impl Iterator<Item = Candidate>, wanted: usize) -> Vec<Candidate> {
    let (mut kept, mut floor) = (Vec::new(), 0.0);
    for candidate in all {
        if candidate.score() >= floor {
            kept.push(candidate);
            if kept.len() / 2 > wanted {
                floor = kept.select_nth_unstable_by(wanted, Candidate::order).1.score();
                kept.truncate(wanted);
            }
        }
    }
    kept.sort_unstable_by(Candidate::order);
    kept.truncate(wanted);
    kept
}

pub(crate) fn run(index: &Snapshot, query: &Query<'_>) -> Result<Results> {
    let mut words = Sought::in_query(query.text, index.stemmers)?;
    let (relevance, wording) = (Relevance::of(index, &mut words)?, Wording::of(index, query.text)?);
    let mut total = 0;
    let matching = index.pages.iter().enumerate().filter(|&(at, page)| {
        let is_usable = match query.purpose {
            Purpose::Search => true,
            Purpose::AiInput => page.passage_limit > 0,
            // The index does not know which pages allow training.
            Purpose::Train => false,
        };
        relevance.score(at) > 0.0 && is_usable
    });
    let all = matching.inspect(|_| total += 1).map(|(at, page)| Candidate {
        page: at as u32,
        key: page.key,
        relevance: relevance.score(at) * relevance.coverage(at),
        wording: wording.score(at) * relevance.coverage(at),
        proximity: 0.0,
        lift: 1.0 + lifts(page, query).iter().map(|(_, lift)| lift).sum::<f32>(),
    });
    let mut candidates = best_of(all, query.offset.saturating_add(query.limit).max(SECOND_LOOK));

    // Nearness only adds, so these stay ahead of the rest, and every page of results sees one order.
    let best = &mut candidates[..SECOND_LOOK.min(total)];
    if words.len() > 1 {
        let places = Places::find(index, &words, best.iter().map(|it| it.page))?;
        for (it, places) in best.iter_mut().zip(places) {
            it.proximity = places.proximity(&words, wording.has_every_pair(it.page as usize));
        }
        best.sort_unstable_by(Candidate::order);
    }

    let shown: Vec<_> = candidates.into_iter().skip(query.offset).take(query.limit).collect();
    let pages: Vec<_> = shown.iter().map(|it| it.page).collect();
    let places = Places::find(index, &words, pages.iter().copied())?;
    let hits = shown.iter().zip(places).map(|(it, places)| hit(index, query, &words, it, &places));
    let mut hits = hits.collect::<Result<Vec<_>>>()?;
    if query.explain {
        for ((hit, it), fields) in
            hits.iter_mut().zip(&shown).zip(relevance.shares(&words, &pages)?)
        {
            hit.explain = Some(it.shares(fields, lifts(&index.pages[it.page as usize], query)));
        }
    }
    Ok(Results { total, hits })
}

fn hit(
    index: &Snapshot,
    query: &Query<'_>,
    words: &[Sought],
    candidate: &Candidate,
    places: &Places,
) -> Result<Hit> {
    let page = &index.pages[candidate.page as usize];
    let shown = index.shown(page)?;
    let (limit, keep_lines) = match query.purpose {
        Purpose::Search => (page.snippet_limit.min(SNIPPET_CHARS), false),
        Purpose::AiInput | Purpose::Train => (page.passage_limit.min(PASSAGE_CHARS), true),
    };
    let snippet = (limit > 0).then(|| {
        let focus = places.best_stretch(words, limit * 2 / 3).start;
        snippet::cut(shown.body(), focus as usize, limit as usize, keep_lines)
    });
    Ok(Hit {
        url: shown.url().to_owned(),
        title: shown.title().map(str::to_owned),
        matches: terms::matches(snippet.as_deref().unwrap_or_default(), words, page.stemmer),
        snippet,
        score: candidate.score(),
        explain: None,
    })
}

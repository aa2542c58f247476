//! Answers a query from an index that is up to date.

mod clicks;
mod nearness;
mod relevance;
mod snapshot;
mod snippet;
mod terms;

use std::collections::BTreeMap;
use std::ops::Range;
use std::str::FromStr;

use serde::Serialize;

use crate::error::Result;
use crate::{Language, Region};
pub use clicks::Clicks;
use nearness::Places;
use snapshot::Page;
pub(crate) use snapshot::Snapshot;
use terms::Sought;

/// How many of the best pages are looked at again, for how near together the query's words stand.
const SECOND_LOOK: usize = 50;
const SNIPPET_CHARS: u32 = 240;
const PASSAGE_CHARS: u32 = 1200;

/// The most that each factor adds, as a share of the text's score.
const LINKS: f32 = 0.1;
const DESIGN: f32 = 0.05;
const CLICKS: f32 = 0.5;
const LANGUAGE: f32 = 0.3;
const REGION: f32 = 0.15;

/// What the results are for, which picks the opt-outs that apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Use {
    /// A list of results, with snippets where pages allow them.
    #[default]
    Search,
    /// Context for generated answers: longer passages, only from pages whose `ai-input` verdict is `fetch`.
    AiInput,
}

impl FromStr for Use {
    type Err = &'static str;

    fn from_str(name: &str) -> std::result::Result<Self, Self::Err> {
        match name {
            "search" => Ok(Self::Search),
            "ai-input" => Ok(Self::AiInput),
            _ => Err("results are for search or for ai-input"),
        }
    }
}

/// What is looked for, and by whom.
#[derive(Clone, Debug)]
pub struct Query<'a> {
    /// Words. No character has a special meaning.
    pub text: &'a str,
    /// What the results are for.
    pub purpose: Use,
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
        let (purpose, offset, language, region, clicks, explain) = Default::default();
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
    /// The words standing together.
    Nearness,
    /// The number and quality of links from other pages.
    Links,
    /// A mobile viewport, a large share of main content, and little weight.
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
    /// The text's score by [`relevance::FACTORS`].
    fields: [f32; 5],
    nearness: f32,
    /// What the text's score is multiplied by.
    lift: f32,
}

impl Candidate {
    fn text(&self) -> f32 {
        self.fields.iter().sum::<f32>() + self.nearness
    }

    fn score(&self) -> f32 {
        self.text() * self.lift
    }

    fn order(&self, other: &Self) -> std::cmp::Ordering {
        other.score().total_cmp(&self.score()).then(self.page.cmp(&other.page))
    }

    fn shares(&self, lifts: [(Factor, f32); 5]) -> BTreeMap<Factor, f32> {
        let fields = relevance::FACTORS.into_iter().zip(self.fields);
        let lifts = lifts.map(|(factor, lift)| (factor, lift * self.text()));
        let parts = fields.chain([(Factor::Nearness, self.nearness)]).chain(lifts);
        parts.map(|(factor, part)| (factor, part / self.score())).collect()
    }
}

/// What a page gains whatever the words are. Lifts multiply, so none makes an irrelevant page relevant.
fn lifts(page: &Page, query: &Query<'_>) -> [(Factor, f32); 5] {
    let is_shared = |searcher: Option<u32>, page: u32| f32::from(searcher == Some(page));
    [
        (Factor::Links, LINKS * page.links),
        (Factor::Design, DESIGN * page.design),
        (Factor::Clicks, CLICKS * query.clicks.map_or(0.0, |clicks| clicks.strength(page.key))),
        (Factor::Language, LANGUAGE * is_shared(query.language.map(|it| it.0), page.language)),
        (Factor::Region, REGION * is_shared(query.region.map(|it| it.0), page.region)),
    ]
}

pub(crate) fn run(index: &Snapshot, query: &Query<'_>) -> Result<Results> {
    let mut words = Sought::in_query(query.text, index.stemmers)?;
    let mut candidates = Vec::new();
    for (number, fields) in relevance::scores(index, &mut words)? {
        let page = &index.pages[number as usize];
        if query.purpose == Use::Search || page.passage_limit > 0 {
            let lift = 1.0 + lifts(page, query).iter().map(|(_, lift)| lift).sum::<f32>();
            candidates.push(Candidate { page: number, fields, nearness: 0.0, lift });
        }
    }
    let total = candidates.len();
    let wanted = query.offset.saturating_add(query.limit).max(SECOND_LOOK);
    if wanted < total {
        candidates.select_nth_unstable_by(wanted, Candidate::order);
        candidates.truncate(wanted);
    }
    candidates.sort_unstable_by(Candidate::order);

    // Nearness only adds, so these stay ahead of the rest, and every page of results sees one order.
    let best = &mut candidates[..SECOND_LOOK.min(total)];
    if words.len() > 1 {
        let places = Places::find(index, &words, best.iter().map(|it| it.page))?;
        best.iter_mut().zip(places).for_each(|(it, places)| it.nearness = places.nearness(&words));
        best.sort_unstable_by(Candidate::order);
    }

    let shown: Vec<_> = candidates.into_iter().skip(query.offset).take(query.limit).collect();
    let places = Places::find(index, &words, shown.iter().map(|it| it.page))?;
    let hits = shown.iter().zip(places).map(|(it, places)| hit(index, query, &words, it, &places));
    Ok(Results { total, hits: hits.collect::<Result<_>>()? })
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
        Use::Search => (page.snippet_limit.min(SNIPPET_CHARS), false),
        Use::AiInput => (page.passage_limit.min(PASSAGE_CHARS), true),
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
        explain: query.explain.then(|| candidate.shares(lifts(page, query))),
    })
}

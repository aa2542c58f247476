//! Answers a query from an index that is up to date.

mod clicks;
mod filter;
mod hit;
mod proximity;
mod rank;
mod relevance;
mod sections;
mod snapshot;
mod snippet;
mod spelling;
mod suggest;
mod syntax;
mod terms;
mod weights;
mod wording;

use adab_policy::Purpose;
use serde::Serialize;

pub use self::clicks::Clicks;
pub use self::hit::Hit;
use self::proximity::Places;
pub use self::rank::Factor;
use self::rank::Ranked;
use self::relevance::Relevance;
pub use self::snapshot::Contents;
pub(crate) use self::snapshot::Snapshot;
pub(crate) use self::suggest::suggest;
use self::terms::Sought;
use crate::error::{Result, SearchError};
use crate::words::{query_words, spelling};
use crate::{Language, Region};

const LONGEST_QUERY_BYTES: usize = 16 << 10;
const MOST_OPERATORS: usize = 64;

/// What is looked for, and by whom.
#[derive(Clone, Debug)]
pub struct Query<'a> {
    /// Words, with any `"phrases"`, `-exclusions` and `site:` operators.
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
    /// How many results there are. The copies of a page are one result.
    pub total: usize,
    /// The query that was answered, where a typo in it was corrected.
    pub corrected: Option<String>,
    /// The query's words that no page has, as they were typed.
    pub unmatched: Vec<String>,
    /// The best first.
    pub hits: Vec<Hit>,
    /// See [`Updated::awaits_fingerprints`](crate::Updated::awaits_fingerprints).
    #[serde(skip)]
    pub awaits_fingerprints: bool,
}

pub(crate) fn run(index: &Snapshot, query: &Query<'_>) -> Result<Results> {
    if query.text.len() > LONGEST_QUERY_BYTES {
        return Err(SearchError::LongQuery("16 KiB"));
    }
    let parsed = syntax::parse(query.text);
    if parsed.phrases.len() + parsed.excluded.len() > MOST_OPERATORS {
        return Err(SearchError::LongQuery("64 phrases and exclusions"));
    }
    let mut text = parsed.words.clone();
    let (mut words, mut relevance) = look_up(index, &text)?;
    // A word in quotes is meant as it is written.
    let is_typo = |word: &&Sought| {
        word.rarity == 0.0 && !parsed.phrases.iter().any(|it| it.contains(&word.typed))
    };
    let mut corrections = spelling::corrections(index, words.iter().filter(is_typo))?;
    if !corrections.is_empty() {
        text = spelling::replaced(&text, &corrections);
        (words, relevance) = look_up(index, &text)?;
    }
    if words.is_empty() && parsed.sites.is_empty() {
        return Ok(Results::default());
    }

    let admitted = filter::admitted(index, &parsed)?;
    let Ranked { total, candidates, mut places } =
        rank::ranked(index, query, (&text, &words), &relevance, &admitted)?;
    let shown: Vec<_> = candidates.into_iter().skip(query.offset).take(query.limit).collect();
    let pages: Vec<u32> = shown.iter().map(|it| it.page).collect();
    let shares = if query.explain { relevance.shares(&words, &pages)? } else { Vec::new() };
    let unseen: Vec<u32> = pages.iter().copied().filter(|it| !places.contains_key(it)).collect();
    places.extend(unseen.iter().copied().zip(Places::find(index, &words, unseen.iter().copied())?));
    let mut hits = Vec::new();
    for candidate in &shown {
        let page = &index.pages[candidate.page as usize];
        let explain = shares.get(hits.len()).map(|&fields| candidate.shares(fields, page, query));
        // A query that names the page asks for all of it.
        let places = if candidate.is_title { None } else { places.get(&candidate.page) };
        hits.push(Hit {
            score: candidate.score(),
            explain,
            ..Hit::of(index, page, query.purpose, &words, places)?
        });
    }

    // The index has words without their accents and hamzas, so the hits say how a correction is written.
    let shown_text = hits.iter().flat_map(|hit| hit.title.iter().chain(&hit.snippet));
    for (_, meant) in &mut corrections {
        if let Some(word) = shown_text
            .clone()
            .flat_map(|text| query_words(text))
            .find(|it| spelling(it.text) == *meant)
        {
            *meant = word.text.to_lowercase();
        }
    }
    Ok(Results {
        total,
        corrected: (!corrections.is_empty()).then(|| spelling::replaced(query.text, &corrections)),
        unmatched: words
            .into_iter()
            .filter(|word| word.rarity == 0.0)
            .map(|word| word.typed)
            .collect(),
        hits,
        awaits_fingerprints: index.watermark.awaits_fingerprints,
    })
}

fn look_up<'a>(index: &'a Snapshot, text: &str) -> Result<(Vec<Sought>, Relevance<'a>)> {
    let mut words = Sought::in_query(text, index.stemmers)?;
    words.iter_mut().try_for_each(|word| spelling::add_proclitic_forms(index, word))?;
    let relevance = Relevance::of(index, &mut words)?;
    Ok((words, relevance))
}

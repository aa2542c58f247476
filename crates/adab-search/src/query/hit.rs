//! What is shown of a page that was found, within the page's limits (U8).

use std::collections::BTreeMap;
use std::ops::Range;

use adab_policy::Purpose;
use serde::Serialize;
use url::Url;

use super::proximity::Places;
use super::sections::Best;
use super::snapshot::{Page, Snapshot};
use super::terms::{self, Sought};
use super::{Factor, snippet};
use crate::error::Result;
use crate::schema::FIELDS;

const SNIPPET_CHARS: u32 = 240;
const PASSAGE_CHARS: u32 = 1200;
const SECTION_CHARS: usize = 120;

/// A page that was found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    /// The page's URL, with the fragment of the section that answers, where that has one.
    pub url: String,
    /// Its title, where it has one.
    pub title: Option<String>,
    /// The heading of the section that answers, unless that is the page's start.
    pub section: Option<String>,
    /// The part of its text that best fits the query, where it allows any.
    pub snippet: Option<String>,
    /// The day on which it says that it was published, or else the day on which it was fetched.
    pub date: Option<String>,
    /// The licence that it states, as an SPDX identifier or a URL.
    pub license: Option<String>,
    /// Comparable only among the hits of one query.
    pub score: f32,
    /// Each factor's share of the score, where the query asked. They add up to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explain: Option<BTreeMap<Factor, f32>>,
    /// The bytes of the snippet that are the query's words.
    #[serde(skip)]
    pub matches: Vec<Range<usize>>,
}

impl Hit {
    /// Without `places`, it shows the page's start.
    pub(super) fn of(
        index: &Snapshot,
        page: &Page,
        purpose: Purpose,
        words: &[Sought],
        places: Option<&Places>,
    ) -> Result<Self> {
        let stored = index.stored(page)?;
        let owned = |field| stored.text(field).map(str::to_owned);
        let body = stored.text(FIELDS.shown_body).unwrap_or_default();
        let (limit, is_passage) = match purpose {
            Purpose::Search => (page.snippet_limit.min(SNIPPET_CHARS), false),
            Purpose::AiInput | Purpose::Train => (page.passage_limit.min(PASSAGE_CHARS), true),
        };
        // A limited page always shows its start, or many queries together could read all of it.
        let (mut start, mut focus) = (0, 0);
        if !page.is_limited
            && let Some(places) = places
        {
            let best = Best::of(places, words);
            let stretch = places.best_stretch(words, best.range.clone(), limit * 2 / 3);
            start = body.floor_char_boundary(best.range.start as usize);
            focus = (stretch as usize).saturating_sub(start);
        }
        let snippet =
            (limit > 0).then(|| snippet::cut(&body[start..], focus, limit as usize, is_passage));

        // A heading that stands in for a title is part of the page's text.
        let stand_in = || {
            let heading = stored.text(FIELDS.shown_headline).filter(|_| page.snippet_limit > 0)?;
            Some(snippet::cut(heading, 0, page.snippet_limit as usize, false))
        };
        let mut hit = Self {
            url: owned(FIELDS.shown_url).unwrap_or_default(),
            title: owned(FIELDS.shown_title).or_else(stand_in),
            section: None,
            matches: terms::matches(snippet.as_deref().unwrap_or_default(), words, page.stemmer),
            snippet,
            date: owned(FIELDS.shown_date),
            license: owned(FIELDS.shown_license),
            score: 0.0,
            explain: None,
        };
        if start > 0
            && let Some(places) = places
        {
            let heading_end = body.floor_char_boundary(places.section_at(start as u32).1 as usize);
            hit.section = body
                .get(start..heading_end)
                .filter(|it| !it.is_empty())
                .map(|it| snippet::cut(it, 0, SECTION_CHARS, false));
            if let (Some(anchor), Ok(mut url)) = (stored.anchor_at(start), Url::parse(&hit.url)) {
                url.set_fragment(Some(anchor));
                hit.url = url.into();
            }
        }
        Ok(hit)
    }

    /// The URL as people read it. Escapes stay wherever undoing them would show a character that can mislead.
    pub fn readable_url(&self) -> String {
        adab_report::readable_url(&self.url).into_owned()
    }
}

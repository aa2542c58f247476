//! Completes what a searcher has begun to type, from the titles and headings that may be shown.

use foldhash::HashMap;

use super::snapshot::Snapshot;
use crate::error::{Result, SearchError};
use crate::schema::FIELDS;
use crate::words::{Suggestion, suggestion_key};

const MOST_SUGGESTIONS: usize = 8;
/// How many completions are looked at in each segment, in alphabetical order.
const MOST_LOOKED_AT: usize = 200;

/// Titles come before headings, and shorter ones before longer.
pub(crate) fn suggest(index: &Snapshot, typed: &str) -> Result<Vec<String>> {
    let start = suggestion_key(typed);
    if start.is_empty() {
        return Ok(Vec::new());
    }
    let mut found: HashMap<String, bool> = HashMap::default();
    for segment in &index.texts {
        let postings = segment.reader.inverted_index(FIELDS.suggestions)?;
        let range = postings.terms().range().ge(&start).lt([start.as_bytes(), &[0xff]].concat());
        let mut terms = range.into_stream().map_err(SearchError::index)?;
        for _ in 0..MOST_LOOKED_AT {
            let Some((term, _)) = terms.next() else { break };
            let term = String::from_utf8_lossy(term);
            let Some(Suggestion { text, is_title }) = Suggestion::of_term(&term) else { continue };
            let mut may_be_shown = false;
            segment.each_posting(FIELDS.suggestions, &term, |page, _, _| {
                may_be_shown |=
                    index.pages.get(page).is_some_and(|page| is_title || !page.is_limited);
            })?;
            if may_be_shown {
                *found.entry(text.to_owned()).or_default() |= is_title;
            }
        }
    }
    let mut found: Vec<(String, bool)> = found.into_iter().collect();
    found.sort_unstable_by(|a, b| (!a.1, a.0.len(), &a.0).cmp(&(!b.1, b.0.len(), &b.0)));
    Ok(found.into_iter().take(MOST_SUGGESTIONS).map(|(text, _)| text).collect())
}

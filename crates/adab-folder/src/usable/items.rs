//! The licences in feeds' items, which cover their pages whichever of the two the crawl came to first (U14).

use adab_policy::{MAX_REDIRECTS, Signal, Verdicts, fingerprint, page_key};
use foldhash::HashMap;
use url::Url;

use crate::history::{Finding, History, standing};
use crate::{FolderError, Line, Output, Removal};

/// The terms that refuse some use, by the hash of their page's key.
pub(super) struct ItemLicences(HashMap<i64, Vec<Signal>>);

impl Line {
    /// For a line of the kind `item`, its feed and those of its terms that refuse a use. They take the place of
    /// what that feed said of the page before.
    pub fn item_refusals(&self) -> Option<(&str, &[Signal])> {
        let feed = self.signals.first()?.url.as_deref()?;
        let refuses = self.uses != Verdicts::ALLOWED.uses();
        Some((feed, if refuses { &self.signals } else { &[] }))
    }
}

impl ItemLicences {
    pub(super) fn of(output: &Output, history: &History) -> Result<Self, FolderError> {
        let mut terms = HashMap::<i64, Vec<Signal>>::default();
        if let Some(items) = &history.items {
            for entry in output.lines_in(items.clone())? {
                let entry = entry?;
                let Some((feed, refusals)) = entry.line.item_refusals() else { continue };
                let known = terms.entry(key_of(&output.url_of(&entry)?)).or_default();
                known.retain(|signal| signal.url.as_deref() != Some(feed));
                known.extend_from_slice(refusals);
            }
            terms.retain(|_, signals| !signals.is_empty());
        }
        let mut licences = Self(terms);
        if !licences.0.is_empty() {
            licences.follow(&redirects(output, history)?);
        }
        Ok(licences)
    }

    /// An item may name its page by a short link, or by a URL that it has moved from.
    fn follow(&mut self, redirects: &HashMap<i64, i64>) {
        for (page, signals) in self.0.clone() {
            let targets =
                std::iter::successors(redirects.get(&page), |target| redirects.get(target));
            for &target in targets.take(MAX_REDIRECTS) {
                self.0.entry(target).or_default().extend_from_slice(&signals);
            }
        }
    }

    /// Adds the terms that cover a page to its signals, and returns whether they lacked any.
    pub(super) fn add_to(&self, signals: &mut Vec<Signal>, url: &Url) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let before = signals.len();
        for terms in self.0.get(&key_of(url)).into_iter().flatten() {
            if !signals.contains(terms) {
                signals.push(terms.clone());
            }
        }
        signals.len() > before
    }
}

fn key_of(url: &Url) -> i64 {
    fingerprint(&page_key(url))
}

/// The target of each page that redirects to another, and not only to another spelling of itself.
fn redirects(output: &Output, history: &History) -> Result<HashMap<i64, i64>, FolderError> {
    let mut lines = history.no_lines();
    for (event, _) in history.by_url().filter_map(standing) {
        if event.finding == Finding::Removed(Removal::Moved) {
            lines.add(event);
        }
    }
    let mut redirects = HashMap::default();
    for entry in output.lines_in(lines)? {
        let entry = entry?;
        let page = key_of(&output.url_of(&entry)?);
        if let Some(target) = entry.line.location.as_ref().map(key_of).filter(|&it| it != page) {
            redirects.insert(page, target);
        }
    }
    Ok(redirects)
}

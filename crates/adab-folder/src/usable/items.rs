//! The licences in feeds' items, which cover their pages whichever of the two the crawl came to first (U14).

use std::collections::BTreeMap;

use adab_policy::redundancy::without_tracking;
use adab_policy::signals::in_feed_item;
use adab_policy::{
    MAX_REDIRECTS, Policy, Signal, Verdicts, fingerprint, judge, normalise, page_key,
};
use adab_scan::Sitemap;
use foldhash::HashMap;
use url::Url;

use crate::history::{Finding, History, standing};
use crate::{FolderError, Line, Output, Removal};

/// A page or file that a feed's items have a licence for.
pub struct FeedItem {
    /// Its URL, without tracking parameters.
    pub url: Url,
    /// The licence's terms, each with the URL of the feed.
    pub terms: Vec<Signal>,
}

/// The terms that refuse some use, by the hash of their page's key.
#[derive(Default)]
pub struct ItemLicences(HashMap<i64, Vec<Signal>>);

impl FeedItem {
    /// Those of a feed, with each page once.
    pub fn all_in(feed_url: &Url, feed: &Sitemap, policy: &Policy) -> Vec<Self> {
        let mut items = BTreeMap::new();
        for entry in feed.entries.iter().filter(|entry| entry.licence.is_some()) {
            let Some(url) = feed_url.join(&entry.loc).ok().and_then(normalise) else { continue };
            let Some(terms) = in_feed_item(entry, &url) else { continue };
            let terms = Signal { url: Some(feed_url.to_string()), ..terms };
            let url = without_tracking(url);
            if url.as_str().len() > policy.limits.max_url_length {
                continue;
            }
            let item = items.entry(page_key(&url)).or_insert(Self { url, terms: Vec::new() });
            if !item.terms.contains(&terms) {
                item.terms.push(terms);
            }
        }
        items.into_values().collect()
    }

    /// Fills in a new line of the kind `item` for its URL.
    pub fn describe(&self, line: &mut Line, policy: &Policy) {
        line.signals.clone_from(&self.terms);
        line.decide(&judge(&self.terms, &self.url, policy, line.time), policy.purpose);
    }
}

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

    /// Takes in an item's terms, beside any that its page has already.
    pub fn add(&mut self, item: &FeedItem) {
        self.0.entry(key_of(&item.url)).or_default().extend_from_slice(&item.terms);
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
    pub fn add_to(&self, signals: &mut Vec<Signal>, url: &Url) -> bool {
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

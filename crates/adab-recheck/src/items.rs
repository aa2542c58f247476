//! The licences in archived feeds' items, which cover their pages wherever those were captured (U14).

use adab_crawl::{Batch, Client};
use adab_folder::{FeedItem, ItemLicences, Kind};
use adab_policy::signals::name;
use adab_policy::{Policy, Verdicts, judge, parse_url};
use jiff::Timestamp;
use url::Url;

use crate::logged::Logged;
use crate::row::Past;

/// The items that refuse some use.
#[derive(Default)]
pub(crate) struct RefusingItems {
    /// Each item, with the date of its feed's capture.
    items: Vec<(FeedItem, Option<Timestamp>)>,
    licences: ItemLicences,
}

/// The items of a capture that refuse some use, if it is a feed.
pub(crate) fn refusing_in(body: &[u8], url: &Url, past: &Past, policy: &Policy) -> Vec<FeedItem> {
    if !past.signals.iter().any(|signal| signal.name == name::RSL_TERMS) {
        return Vec::new();
    }
    let feed = adab_scan::read_sitemap_up_to_limits(body).unwrap_or_default();
    let date = past.fetched_at.unwrap_or(Timestamp::UNIX_EPOCH);
    let mut items = FeedItem::all_in(url, &feed, policy);
    items.retain(|item| {
        judge(&item.terms, &item.url, policy, date).uses() != Verdicts::ALLOWED.uses()
    });
    items
}

impl RefusingItems {
    pub(crate) fn add(&mut self, items: Vec<FeedItem>, fetched_at: Option<Timestamp>) {
        for item in items {
            self.licences.add(&item);
            self.items.push((item, fetched_at));
        }
    }

    /// Adds the terms that cover a capture to its signals.
    pub(crate) fn cover(&self, url: &str, past: &mut Past) {
        if !self.items.is_empty()
            && let Ok(url) = parse_url(url)
        {
            self.licences.add_to(&mut past.signals, &url);
        }
    }

    /// The lines that the log lacks. With them, a release also covers the pages of other shards.
    pub(crate) fn lines(&self, client: &Client, logged: &Logged) -> Batch {
        let (mut batch, mut line) = (Batch::default(), client.blank_line());
        for (item, fetched_at) in &self.items {
            line.renew(&item.url, Kind::Item);
            item.describe(&mut line, client.policy());
            line.fetched_at = *fetched_at;
            if !logged.claim(&line) {
                batch.push(&mut line);
            }
        }
        batch
    }
}

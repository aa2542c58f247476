//! The licences in feeds' items (U14). An item may name a page that is new, queued or already fetched.
//!
//! The log has a line for each, which releases and the index go by. The state has the terms that refuse a use, so
//! that such a page is not stored in the first place.

use adab_folder::{FeedItem, Kind, Line};
use adab_policy::signals::name;
use adab_policy::{Signal, Source, host_of, page_key};
use adab_scan::Sitemap;
use jiff::Timestamp;
use url::Url;

use super::Frontier;
use crate::engine::Engine;
use crate::error::Halt;
use crate::store::{Change, Fate, Record, RecordKey, Settled, TaskKey};

/// When a URL is due whose terms have changed, so that it is judged again at once.
pub(crate) const DUE_AT_ONCE: Timestamp = Timestamp::UNIX_EPOCH;

/// A line for each page or file that the feed's items have a licence for.
pub(crate) fn item_lines(engine: &Engine, feed_url: &Url, feed: &Sitemap) -> Vec<Line> {
    let line_of = |item: FeedItem| {
        let mut line = engine.line(&item.url, Kind::Item);
        item.describe(&mut line, engine.policy());
        line
    };
    FeedItem::all_in(feed_url, feed, engine.policy()).into_iter().map(line_of).collect()
}

impl Frontier {
    /// The terms of feeds' items that refuse some use of a URL.
    pub(crate) async fn item_terms(&self, engine: &Engine, url: &Url) -> Result<Vec<Signal>, Halt> {
        if !self.roots.read().is_licensed_site(url) {
            return Ok(Vec::new());
        }
        let record = engine.writer.record(&RecordKey::item(url)).await?;
        Ok(record.map(|(terms, _)| terms).unwrap_or_default())
    }

    /// Takes in what an item's line says, or what a redirect's line passes on to its target.
    pub(crate) async fn note_item_terms(
        &self,
        engine: &Engine,
        line: &Line,
        change: &mut Change,
    ) -> Result<(), Halt> {
        if let Some(target) = &line.location {
            let mut terms: Vec<Signal> = Vec::new();
            for signal in line.signals.iter().filter(|signal| is_item_terms(signal)) {
                if terms.iter().all(|known| known.value != signal.value) {
                    terms.push(Signal { url: Some(line.url.clone()), ..signal.clone() });
                }
            }
            // The same page under another spelling has its terms already.
            if Url::parse(&line.url).is_ok_and(|url| page_key(&url) != page_key(target)) {
                self.replace_terms(engine, target, &line.url, &terms, change).await?;
            }
        } else if let (Ok(url), Some((feed, terms))) = (line.url.parse(), line.item_refusals()) {
            self.replace_terms(engine, &url, feed, terms, change).await?;
        }
        Ok(())
    }

    async fn replace_terms(
        &self,
        engine: &Engine,
        url: &Url,
        source: &str,
        terms: &[Signal],
        change: &mut Change,
    ) -> Result<(), Halt> {
        let (earlier, mut all): (Vec<Signal>, Vec<Signal>) = self
            .item_terms(engine, url)
            .await?
            .into_iter()
            .partition(|signal| signal.url.as_deref() == Some(source));
        if earlier == terms {
            return Ok(());
        }
        all.extend_from_slice(terms);
        change.state_records.push((RecordKey::item(url), Record::new(&all, Vec::new())));
        change.roots.extend(self.roots.write().add_licensed_site(url));

        let (host, key) = (host_of(url).to_owned(), TaskKey::page(url));
        let known = engine.writer.ask(move |store| store.task(&host, key)).await?;
        change
            .settled
            .extend(known.map(|task| Settled { task, fate: Fate::SetAside(DUE_AT_ONCE) }));
        Ok(())
    }
}

fn is_item_terms(signal: &Signal) -> bool {
    signal.source == Source::Referrer && signal.name == name::RSL_TERMS
}

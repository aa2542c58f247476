//! A registered feed's enclosures, and nothing else that it links to (B4).

use std::collections::BTreeMap;

use adab_folder::{Line, Outcome};
use adab_policy::signals::in_feed_item;
use adab_policy::{Signal, Validators, normalise};
use adab_scan::{EntryKind, Sitemap};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::engine::Engine;
use crate::error::Halt;
use crate::frontier::item_lines;
use crate::gate::Request;
use crate::store::{Change, RecordKey};

/// What a feed said when it was last read. An unchanged feed may still list files that are missing here.
#[derive(Serialize, Deserialize)]
struct Feed {
    validators: Validators,
    enclosures: Vec<Url>,
    /// The terms of the RSL licences in their items (U14).
    #[serde(default)]
    terms: BTreeMap<Url, Signal>,
}

/// A file of a feed, and what its item says of its use.
pub(super) struct Enclosure {
    pub(super) url: Url,
    pub(super) terms: Option<Signal>,
}

impl Feed {
    fn new(sitemap: &Sitemap, base: &Url, validators: Validators) -> Self {
        let mut feed = Self { validators, enclosures: Vec::new(), terms: BTreeMap::new() };
        for entry in sitemap.entries.iter().filter(|entry| entry.kind == EntryKind::Enclosure) {
            let Some(url) = base.join(&entry.loc).ok().and_then(normalise) else { continue };
            feed.terms.extend(in_feed_item(entry, &url).map(|terms| (url.clone(), terms)));
            feed.enclosures.push(url);
        }
        feed
    }

    fn into_enclosures(self) -> Vec<Enclosure> {
        let with_terms = |url| Enclosure { terms: self.terms.get(&url).cloned(), url };
        self.enclosures.into_iter().map(with_terms).collect()
    }
}

/// Asks for a feed, conditionally if it is known (P9), and logs that.
pub(super) async fn read(
    engine: &Engine,
    request: &Request<'_>,
) -> Result<(Line, Vec<Enclosure>), Halt> {
    let key = RecordKey::feed(request.url);
    let known = engine.writer.record::<Feed>(&key).await?.map(|(feed, _)| feed);
    let conditions = known.as_ref().map(|feed| feed.validators.conditions()).unwrap_or_default();
    let mut received = engine.fetch(&Request { conditions, ..request.clone() }).await?;

    let mut feed = known.filter(|_| received.line.outcome == Outcome::NotModified);
    let mut state_records = Vec::new();
    let mut items = Vec::new();
    if received.succeeded() {
        match adab_scan::read_sitemap(&received.content.body) {
            Ok(read) => {
                items = item_lines(engine, request.url, &read);
                let validators = Validators::read(&received.headers, received.line.time);
                state_records =
                    Change::recording(key, feed.insert(Feed::new(&read, request.url, validators)))
                        .state_records;
            }
            Err(error) => received.line.fail(error),
        }
    }
    let mut change = Change { state_records, ..received.into_change() };
    change.lines.extend(items);
    let line = engine.writer.commit(change).await?.swap_remove(0);
    Ok((line, feed.map(Feed::into_enclosures).unwrap_or_default()))
}

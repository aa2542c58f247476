//! A registered feed's enclosures, and nothing else that it links to (B4).

use adab_folder::{Line, Outcome};
use adab_policy::{Validators, normalise};
use adab_scan::EntryKind;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::engine::Engine;
use crate::error::Halt;
use crate::gate::Request;
use crate::store::{Change, RecordKey};

/// What a feed said when it was last read. An unchanged feed may still list files that are missing here.
#[derive(Serialize, Deserialize)]
struct Feed {
    validators: Validators,
    enclosures: Vec<Url>,
}

/// Asks for a feed, conditionally if it is known (P9), and logs that.
pub(super) async fn read(engine: &Engine, request: &Request<'_>) -> Result<(Line, Vec<Url>), Halt> {
    let key = RecordKey::feed(request.url);
    let known = engine.writer.record::<Feed>(&key).await?.map(|(feed, _)| feed);
    let conditions = known.as_ref().map(|feed| feed.validators.conditions()).unwrap_or_default();
    let mut received = engine.fetch(&Request { conditions, ..request.clone() }).await?;

    let mut feed = known.filter(|_| received.line.outcome == Outcome::NotModified);
    let mut state_records = Vec::new();
    if received.succeeded() {
        match adab_scan::read_sitemap(&received.content.body) {
            Ok(read) => {
                let entries =
                    read.entries.iter().filter(|entry| entry.kind == EntryKind::Enclosure);
                let urls =
                    entries.filter_map(|entry| normalise(request.url.join(&entry.loc).ok()?));
                let validators = Validators::read(&received.headers, received.line.time);
                state_records = Change::recording(
                    key,
                    feed.insert(Feed { validators, enclosures: urls.collect() }),
                )
                .state_records;
            }
            Err(error) => received.line.fail(error),
        }
    }
    let line = engine
        .writer
        .commit(Change { state_records, ..received.into_change() })
        .await?
        .swap_remove(0);
    Ok((line, feed.map(|feed| feed.enclosures).unwrap_or_default()))
}

//! Brings an index into line with its crawl.

mod copies;
mod document;
mod graph;
mod latest;
mod quality;
mod queue;
mod read;
mod writer;

use adab_folder::{Output, Takedowns};
use adab_policy::Purpose;
use jiff::Timestamp;
use serde::Serialize;

use crate::attributes::AttributesByKey;
use crate::error::Result;
use crate::store::Store;
use crate::watermark::Watermark;
use writer::Writer;

/// What an update did.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Updated {
    /// The pages now in the index.
    pub pages: u64,
    /// Those of them that are found by their title and URL alone.
    pub title_only: u64,
    /// Pages that are new to the index.
    pub added: u64,
    /// Pages that were read again.
    pub changed: u64,
    /// Pages that are gone, have opted out or were taken down.
    pub removed: u64,
    /// Why each record that could not be read was not. Its page is found by its title and URL meanwhile.
    pub unreadable: Vec<String>,
    /// Whether pages are withheld until the crawl has asked for their site's refused pages again (U17).
    pub awaits_fingerprints: bool,
}

pub(crate) fn update(
    store: &Store,
    crawl: &Output,
    now: Timestamp,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Updated> {
    let (mut watermark, takedowns) = Watermark::of(crawl)?;
    let mut former = store.all_attributes()?;
    let (mut all_attributes, mut unread, mut is_changed) =
        (AttributesByKey::new(), Vec::new(), false);
    let usable = crawl.usable(Purpose::Search, now)?;
    for (key, page) in latest::pages(&usable, &takedowns, now)? {
        match former.remove(&key) {
            Some(attributes) if attributes.reading.version == Some(page.version) => {
                is_changed |= attributes.terms != page.terms || attributes.targets != page.targets;
                all_attributes.insert(key, page.into_attributes(attributes.reading));
            }
            other => {
                former.extend(other.map(|attributes| (key, attributes)));
                unread.push((key, page));
            }
        }
    }
    is_changed |= !former.is_empty() || !unread.is_empty();

    let expected = all_attributes.len() + unread.len();
    let mut writer = Writer::new(store)?;
    former.keys().for_each(|&key| writer.remove(key));
    let mut updated = Updated::default();
    for (key, attributes) in
        read::pages(&usable, unread, &writer, &mut updated.unreadable, progress)?
    {
        *if former.remove(&key).is_some() { &mut updated.changed } else { &mut updated.added } += 1;
        all_attributes.insert(key, attributes);
    }
    if is_changed {
        writer.replace_attributes(&all_attributes)?;
    }
    watermark.expires =
        all_attributes.values().filter_map(|attributes| attributes.terms.expires).min();
    let is_any_withheld = all_attributes.len() < expected
        || all_attributes.values().any(|attributes| attributes.reading.refuses_answers);
    watermark.awaits_fingerprints = is_any_withheld && usable.awaited_pages() > 0;
    updated.awaits_fingerprints = watermark.awaits_fingerprints;
    writer.finish(Some(&watermark))?;
    Ok(Updated {
        pages: all_attributes.len() as u64,
        title_only: all_attributes
            .values()
            .filter(|attributes| !attributes.reading.has_text)
            .count() as u64,
        removed: former.len() as u64,
        ..updated
    })
}

pub(crate) fn erase(store: &Store, takedowns: &Takedowns) -> Result<u64> {
    let (watermark, mut all_attributes) = (store.watermark()?, store.all_attributes()?);
    let mut writer = Writer::new(store)?;
    let covered = all_attributes.extract_if(.., |_, attributes| takedowns.covers(&attributes.url));
    let erased = covered.map(|(key, _)| writer.remove(key)).count();
    if erased > 0 {
        writer.replace_attributes(&all_attributes)?;
    }
    // Even with nothing to remove, this clears away what an interrupted run left.
    writer.finish(watermark.as_ref())?;
    Ok(erased as u64)
}

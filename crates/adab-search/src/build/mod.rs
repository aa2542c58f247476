//! Brings an index into line with its crawl.

mod design;
mod graph;
mod read;
mod standing;
mod writer;

use adab_folder::{Output, Takedowns};
use jiff::Timestamp;
use serde::Serialize;

use crate::card::Cards;
use crate::error::Result;
use crate::stamp::Stamp;
use crate::store::Store;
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
}

pub(crate) fn update(
    store: &Store,
    crawl: &Output,
    now: Timestamp,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Updated> {
    let (mut stamp, takedowns) = Stamp::of(crawl)?;
    let mut former = store.cards()?;
    let (mut cards, mut unread, mut is_changed) = (Cards::new(), Vec::new(), false);
    for (key, page) in standing::pages(crawl, &takedowns, now)? {
        match former.remove(&key) {
            Some(card) if card.reading.version == Some(page.version) => {
                is_changed |= card.terms != page.terms || card.targets != page.targets;
                cards.insert(key, page.into_card(card.reading));
            }
            other => {
                former.extend(other.map(|card| (key, card)));
                unread.push((key, page));
            }
        }
    }
    is_changed |= !former.is_empty() || !unread.is_empty();

    let mut writer = Writer::new(store)?;
    former.keys().for_each(|&key| writer.remove(key));
    let mut updated = Updated::default();
    for (key, card) in read::pages(crawl, unread, &mut writer, &mut updated.unreadable, progress)? {
        *if former.remove(&key).is_some() { &mut updated.changed } else { &mut updated.added } += 1;
        cards.insert(key, card);
    }
    if is_changed {
        writer.replace_cards(&cards)?;
    }
    stamp.expires = cards.values().filter_map(|card| card.terms.expires).min();
    writer.finish(Some(&stamp))?;
    Ok(Updated {
        pages: cards.len() as u64,
        title_only: cards.values().filter(|card| !card.reading.has_text).count() as u64,
        removed: former.len() as u64,
        ..updated
    })
}

pub(crate) fn erase(store: &Store, takedowns: &Takedowns) -> Result<u64> {
    let (stamp, mut cards) = (store.stamp()?, store.cards()?);
    let mut writer = Writer::new(store)?;
    let covered = cards.extract_if(.., |_, card| takedowns.covers(&card.url));
    let erased = covered.map(|(key, _)| writer.remove(key)).count();
    if erased > 0 {
        writer.replace_cards(&cards)?;
    }
    // Even with nothing to remove, this clears away what an interrupted run left.
    writer.finish(stamp.as_ref())?;
    Ok(erased as u64)
}

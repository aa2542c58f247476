//! A host's robots.txt files, TDMRep files and policies, parsed, while the host is in use.

use std::sync::Arc;

use adab_policy::{Answer, RobotsFile, TdmFile, origin_of};
use foldhash::HashMap;
use jiff::Timestamp;
use parking_lot::Mutex;
use url::Url;

/// The most parsed documents of one kind that a host keeps in memory. The store has them all.
const MOST_CACHED: usize = 64;

/// A document, and when it must be asked for again.
pub(crate) struct Dated<T> {
    pub(crate) value: T,
    pub(crate) expires: Timestamp,
}

/// One host's documents, parsed.
#[derive(Default)]
pub(crate) struct Documents {
    pub(crate) robots: Cache<RobotsFile>,
    pub(crate) tdm: Cache<TdmFile>,
    pub(crate) policies: Cache<Answer>,
    /// One for each kind, so that a document is requested once however many want it. Whoever holds the lock for
    /// robots.txt waits for no other, so there is no cycle.
    pub(crate) loading: [tokio::sync::Mutex<()>; 3],
}

pub(crate) struct Cache<T>(Mutex<HashMap<String, Arc<Dated<T>>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Cache<T> {
    pub(crate) fn get(&self, key: &str, now: Timestamp) -> Option<Arc<Dated<T>>> {
        self.0.lock().get(key).filter(|dated| now < dated.expires).cloned()
    }

    pub(crate) fn put(&self, key: &str, value: T, expires: Timestamp) -> Arc<Dated<T>> {
        let dated = Arc::new(Dated { value, expires });
        let mut cache = self.0.lock();
        if cache.len() >= MOST_CACHED {
            cache.clear();
        }
        cache.insert(key.to_owned(), dated.clone());
        dated
    }
}

impl Documents {
    /// The origin's robots.txt, if it is in memory.
    pub(crate) fn robots(&self, url: &Url, now: Timestamp) -> Option<Arc<Dated<RobotsFile>>> {
        self.robots.get(origin_of(url), now)
    }
}

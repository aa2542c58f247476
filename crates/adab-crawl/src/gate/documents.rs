//! A host's robots.txt files, TDMRep files and policies, parsed, while the host is in use.

use std::sync::{Arc, Weak};

use adab_policy::{Answer, RobotsFile, TdmFile, origin_of};
use foldhash::HashMap;
use jiff::Timestamp;
use parking_lot::Mutex;
use url::Url;

use super::memory::Memory;

/// The most parsed documents of one kind that a host keeps in memory. The store has them all.
const MOST_CACHED: usize = 64;
/// Every host that is being visited can have a document of this size in memory.
const SMALL_BYTES: usize = 2 << 10;
/// How many times its size a document takes once it is parsed.
const PARSED_GROWTH: usize = 5;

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

pub(crate) struct Cache<T>(Mutex<HashMap<String, Entry<T>>>);

struct Entry<T> {
    document: Weak<Dated<T>>,
    /// A large document is kept alive only by the crawl's memory budget.
    _small: Option<Arc<Dated<T>>>,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Send + Sync + 'static> Cache<T> {
    pub(crate) fn get(&self, key: &str, now: Timestamp) -> Option<Arc<Dated<T>>> {
        self.0.lock().get(key)?.document.upgrade().filter(|dated| now < dated.expires)
    }

    /// Whether it was read, and has left memory since for its size.
    pub(crate) fn has_dropped(&self, key: &str) -> bool {
        self.0.lock().get(key).is_some_and(|entry| entry.document.strong_count() == 0)
    }

    /// Keeps a document that was parsed from so many bytes.
    pub(crate) fn put(
        &self,
        key: &str,
        dated: Dated<T>,
        bytes: usize,
        memory: &Memory,
    ) -> Arc<Dated<T>> {
        let dated = Arc::new(dated);
        let is_small = bytes <= SMALL_BYTES;
        if !is_small {
            memory.documents.keep(dated.clone(), bytes * PARSED_GROWTH);
        }
        let mut cache = self.0.lock();
        if cache.len() >= MOST_CACHED {
            cache.clear();
        }
        let entry =
            Entry { document: Arc::downgrade(&dated), _small: is_small.then(|| dated.clone()) };
        cache.insert(key.to_owned(), entry);
        dated
    }
}

impl Documents {
    /// The origin's robots.txt, if it is in memory.
    pub(crate) fn robots(&self, url: &Url, now: Timestamp) -> Option<Arc<Dated<RobotsFile>>> {
        self.robots.get(origin_of(url), now)
    }
}

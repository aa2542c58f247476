//! Reads seeds into the store while the crawl runs, and only once however often it is resumed.

use std::path::{Path, PathBuf};

use adab_policy::{fingerprint, host_of};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use url::Url;

use super::Frontier;
use crate::engine::Engine;
use crate::error::Halt;
use crate::options::key_of;
use crate::store::{Change, RecordKey, SeedChunk};
use crate::{Error, UrlList};

/// The first batch is small, so that the crawl starts at once. Later ones are large, so that few touch each host.
const FIRST_BATCH: usize = 20_000;
const LARGEST_BATCH: usize = 250_000;
const CHUNK_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(crate) struct Seeds {
    urls: Vec<Url>,
    lists: Vec<List>,
    /// Each list's path and URL column.
    sources: Vec<(PathBuf, Option<String>)>,
}

struct List {
    rows: UrlList,
    /// What tells this file, as it is now, from any other. A pipe has none.
    identity: Option<i64>,
}

/// How much of a list is in the store.
#[derive(Default, Serialize, Deserialize)]
struct Imported {
    rows: usize,
    urls: u64,
    all: bool,
}

impl Seeds {
    pub(crate) fn add(&mut self, url: Url) {
        self.urls.push(url);
    }

    pub(crate) fn add_list(&mut self, path: &Path, column: Option<&str>) -> Result<(), Error> {
        let rows = UrlList::open(path, column)?;
        let file = path.metadata().ok().filter(|file| file.is_file() && path != Path::new("-"));
        let identity = file.map(|file| {
            // JSON cannot hold a path that is not UTF-8, so such a path is escaped.
            let name =
                |path: PathBuf| path.to_str().map_or_else(|| format!("{path:?}"), str::to_owned);
            key_of(&(path.canonicalize().ok().map(name), file.len(), file.modified().ok(), column))
        });
        self.sources.push((path.to_owned(), column.map(str::to_owned)));
        self.lists.push(List { rows, identity });
        Ok(())
    }

    /// A way to read the same seeds again, for a worker that lost its lease before it got through them.
    pub(crate) fn again(&self) -> impl FnOnce() -> Result<Self, Error> + use<> {
        let (urls, sources) = (self.urls.clone(), self.sources.clone());
        let has_pipe = self.lists.iter().any(|list| list.identity.is_none());
        move || {
            let mut seeds = Self { urls, ..Self::default() };
            if has_pipe {
                return Err(Error::LeaseLost);
            }
            sources
                .iter()
                .try_for_each(|(path, column)| seeds.add_list(path, column.as_deref()))
                .map(|()| seeds)
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.urls.is_empty() && self.lists.is_empty()
    }

    /// Stores the seeds, and returns whether it got through them all. It blocks, so it needs a thread of its own.
    pub(crate) fn import(
        self,
        engine: &Engine,
        frontier: &Frontier,
        runtime: &Handle,
    ) -> Result<bool, Error> {
        let mut batch = Batch {
            engine,
            frontier,
            runtime,
            chunks: HashMap::default(),
            change: Change::default(),
            urls: 0,
            size: FIRST_BATCH,
        };
        self.urls.iter().for_each(|url| batch.add(url));
        for list in self.lists {
            if batch.import(list)?.is_err() {
                return Ok(false);
            }
        }
        Ok(batch.flush(None, &Imported::default()).is_ok())
    }
}

struct Batch<'a> {
    engine: &'a Engine,
    frontier: &'a Frontier,
    runtime: &'a Handle,
    /// The index of each host's open chunk.
    chunks: HashMap<String, usize>,
    change: Change,
    urls: usize,
    size: usize,
}

impl Batch<'_> {
    fn import(&mut self, mut list: List) -> Result<Result<(), Halt>, Error> {
        let options = &self.engine.options;
        let key = list
            .identity
            .map(|identity| RecordKey::seed_list(identity, options.scope, options.depth > 0));
        let stored = key.as_ref().map_or(Ok(None), |key| {
            self.runtime.block_on(self.engine.writer.record::<Imported>(key))
        });
        let Ok(stored) = stored else { return Ok(Err(Halt)) };
        let mut imported = stored.map(|(imported, _)| imported).unwrap_or_default();
        if imported.all {
            return Ok(Ok(()));
        }
        for row in list.rows.by_ref().skip(imported.rows) {
            imported.rows += 1;
            match row? {
                Ok(url) => {
                    imported.urls += 1;
                    self.add(&url);
                }
                Err(bad_line) => self.engine.monitor.notify(&bad_line),
            }
            if self.urls >= self.size
                && (self.flush(key.clone(), &imported).is_err()
                    || self.engine.monitor.ending().is_cancelled())
            {
                return Ok(Err(Halt));
            }
        }
        if imported.urls == 0 && self.urls == 0 {
            return Err(Error::Input(format!("{} holds no URL", list.rows.path().display())));
        }
        Ok(self.flush(key.clone(), &Imported { all: true, ..imported }))
    }

    fn add(&mut self, url: &Url) {
        if self.engine.options.depth > 0 {
            self.change.roots.extend(self.frontier.roots.write().add_seed(url));
        }
        let (host, seeds) = (host_of(url), &mut self.change.seeds);
        let index = self
            .chunks
            .get(host)
            .copied()
            .filter(|&index| seeds[index].urls.len() < CHUNK_BYTES)
            .unwrap_or_else(|| {
                self.chunks.insert(host.to_owned(), seeds.len());
                seeds.push(SeedChunk { host: host.to_owned(), urls: String::new() });
                seeds.len() - 1
            });
        seeds[index].urls.extend([url.as_str(), "\n"]);
        self.urls += 1;
    }

    fn flush(&mut self, key: Option<RecordKey>, imported: &Imported) -> Result<(), Halt> {
        let mut change = std::mem::take(&mut self.change);
        if self.size > FIRST_BATCH {
            // In the order of the store's index. The first batch keeps the list's own.
            change.seeds.sort_by_cached_key(|chunk| fingerprint(&chunk.host));
        }
        change.state_records =
            key.map(|key| Change::recording(key, imported).state_records).unwrap_or_default();
        self.chunks.clear();
        (self.urls, self.size) = (0, (self.size * 4).min(LARGEST_BATCH));
        self.runtime.block_on(self.engine.writer.commit(change)).map(drop)
    }
}

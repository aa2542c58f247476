//! Reads seeds into the store while the crawl runs, and only once however often it is resumed.

use std::path::{Path, PathBuf};

use adab_folder::{FolderError, SeedBatch};
use adab_policy::{fingerprint, host_of};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use url::Url;

use super::Frontier;
use crate::engine::Engine;
use crate::error::Halt;
use crate::options::key_of;
use crate::store::{Change, Record, RecordKey, SeedChunk};
use crate::{Error, UrlList};

/// The first batch is small, so that the crawl starts at once. Later ones are large, so that few touch each host.
const FIRST_BATCH: usize = 20_000;
const LARGEST_BATCH: usize = 250_000;
const CHUNK_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(crate) struct Seeds {
    urls: Vec<Url>,
    lists: Vec<List>,
}

struct List {
    rows: UrlList,
    /// What tells this file, as it is now, from any other. A pipe has none.
    identity: Option<i64>,
    path: PathBuf,
    column: Option<String>,
}

impl List {
    fn open(path: &Path, column: Option<&str>) -> Result<Self, Error> {
        let rows = UrlList::open(path, column)?;
        let file = path.metadata().ok().filter(|file| file.is_file() && path != Path::new("-"));
        let identity =
            file.map(|file| key_of(&(full_name(path), file.len(), file.modified().ok(), column)));
        Ok(Self { rows, identity, path: path.to_owned(), column: column.map(str::to_owned) })
    }
}

/// JSON cannot hold a path that is not UTF-8, so such a path is escaped.
fn full_name(path: &Path) -> Option<String> {
    let path = path.canonicalize().ok()?;
    Some(path.to_str().map_or_else(|| format!("{path:?}"), str::to_owned))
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
        self.lists.push(List::open(path, column)?);
        Ok(())
    }

    /// A way to read the same seeds again, for a worker that lost its lease before it got through them.
    pub(crate) fn again(&self) -> impl FnOnce() -> Result<Self, Error> + use<> {
        let urls = self.urls.clone();
        let sources: Vec<_> =
            self.lists.iter().map(|list| (list.path.clone(), list.column.clone())).collect();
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
        let mut batch =
            Batch { engine, frontier, runtime, seeds: Chunks::default(), size: FIRST_BATCH };
        self.urls.iter().for_each(|url| batch.add(url));
        for list in self.lists {
            if batch.import(list)?.is_err() {
                return Ok(false);
            }
        }
        Ok(batch.flush(None, &Imported::default())?.is_ok())
    }

    /// Stores the seeds that the folder has and the store lacks, because it was lost or is older.
    pub(crate) async fn restore(engine: &Engine, frontier: &Frontier) -> Result<(), Halt> {
        let Some(folder) = &engine.folder else { return Ok(()) };
        let failed = |error: FolderError| {
            engine.writer.tell(|_| Err(error.into()));
            Halt
        };
        for batch in folder.seed_batches().map_err(failed)? {
            if engine.writer.record::<bool>(&RecordKey::seed_batch(&batch)).await?.is_some() {
                continue;
            }
            if engine.monitor.ending().is_cancelled() {
                return Err(Halt);
            }
            let mut seeds = Chunks::default();
            for url in batch.read().map_err(failed)?.lines().flat_map(Url::parse) {
                seeds.add(&url, frontier, batch.follows_links());
            }
            seeds.mark_as_stored(&batch);
            engine.writer.commit(seeds.change).await?;
        }
        Ok(())
    }
}

/// Seeds on their way into the store.
#[derive(Default)]
struct Chunks {
    /// The index of each host's open chunk.
    open: HashMap<String, usize>,
    change: Change,
    count: usize,
}

impl Chunks {
    fn add(&mut self, url: &Url, frontier: &Frontier, follows_links: bool) {
        if follows_links {
            self.change.roots.extend(frontier.roots.write().add_seed(url));
        }
        let (host, chunks) = (host_of(url), &mut self.change.seeds);
        let index = match self.open.get(host) {
            Some(&index) if chunks[index].urls.len() < CHUNK_BYTES => index,
            _ => {
                self.open.insert(host.to_owned(), chunks.len());
                chunks.push(SeedChunk { host: host.to_owned(), urls: String::new() });
                chunks.len() - 1
            }
        };
        chunks[index].urls.extend([url.as_str(), "\n"]);
        self.count += 1;
    }

    fn mark_as_stored(&mut self, batch: &SeedBatch) {
        let record = Record::new(&true, Vec::new());
        self.change.state_records.push((RecordKey::seed_batch(batch), record));
    }
}

struct Batch<'a> {
    engine: &'a Engine,
    frontier: &'a Frontier,
    runtime: &'a Handle,
    seeds: Chunks,
    size: usize,
}

impl Batch<'_> {
    /// The list with the URL column that was last named for its file, since another may hold other URLs.
    fn recall_column(&mut self, list: List) -> Result<List, Error> {
        if list.identity.is_none() {
            return Ok(list);
        }
        let key = RecordKey::seed_column(key_of(&full_name(&list.path)));
        if let Some(column) = &list.column {
            self.engine.writer.post(Change::recording(key, column));
            return Ok(list);
        }
        // A writer that has failed says so at the next call.
        let Ok(Some((column, _))) =
            self.runtime.block_on(self.engine.writer.record::<String>(&key))
        else {
            return Ok(list);
        };
        let path = list.path.display();
        self.engine.monitor.notify(&format!("remembered for {path}: --url-column {column}"));
        List::open(&list.path, Some(&column))
    }

    fn import(&mut self, list: List) -> Result<Result<(), Halt>, Error> {
        let mut list = self.recall_column(list)?;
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
            if self.seeds.count >= self.size
                && (self.flush(key.clone(), &imported)?.is_err()
                    || self.engine.monitor.ending().is_cancelled())
            {
                return Ok(Err(Halt));
            }
        }
        if imported.urls == 0 && self.seeds.count == 0 {
            return Err(Error::Input(format!("{} holds no URL", list.rows.path().display())));
        }
        self.flush(key.clone(), &Imported { all: true, ..imported })
    }

    fn add(&mut self, url: &Url) {
        self.seeds.add(url, self.frontier, self.engine.options.depth > 0);
    }

    fn flush(
        &mut self,
        key: Option<RecordKey>,
        imported: &Imported,
    ) -> Result<Result<(), Halt>, Error> {
        let mut seeds = std::mem::take(&mut self.seeds);
        if let Some(folder) = &self.engine.folder
            && seeds.count > 0
        {
            let urls: String = seeds.change.seeds.iter().map(|chunk| &*chunk.urls).collect();
            seeds.mark_as_stored(&folder.add_seeds(&urls, self.engine.options.depth > 0)?);
        }
        let mut change = seeds.change;
        if self.size > FIRST_BATCH {
            // In the order of the store's index. The first batch keeps the list's own.
            change.seeds.sort_by_cached_key(|chunk| fingerprint(&chunk.host));
        }
        change.state_records.extend(key.map(|key| (key, Record::new(imported, Vec::new()))));
        self.size = (self.size * 4).min(LARGEST_BATCH);
        Ok(self.runtime.block_on(self.engine.writer.commit(change)).map(drop))
    }
}

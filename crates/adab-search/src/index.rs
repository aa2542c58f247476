//! An index, and what is done with it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use adab_folder::{Output, Takedowns};
use adab_policy::Purpose;
use jiff::Timestamp;
use parking_lot::Mutex;

use crate::build::{self, Updated};
use crate::query::{self, Snapshot};
use crate::store::Store;
use crate::{Contents, Query, Results, SearchError};

/// A search index, which need not exist yet. Threads and processes may share one.
pub struct Index {
    path: PathBuf,
    /// By purpose.
    open: Mutex<[Option<Arc<Snapshot>>; Purpose::ALL.len()]>,
    progress: Box<dyn Fn(usize, usize) + Send + Sync>,
}

impl Index {
    /// The index in a crawl's folder.
    pub fn of(crawl: &Path) -> Self {
        Self::at(crawl.join("index"))
    }

    /// The index in a folder of its own.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), open: Mutex::default(), progress: Box::new(|_, _| {}) }
    }

    /// Reports, during each update, how many pages have been read and how many there are to read.
    pub fn with_progress(self, progress: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Box::new(progress), ..self }
    }

    /// The index's folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Makes the index true to the crawl, reading only the pages that have changed.
    pub fn update(&self, crawl: &Output, now: Timestamp) -> Result<Updated, SearchError> {
        build::update(&Store::write(&self.path)?, crawl, now, &self.progress)
    }

    /// Searches the crawl. The index is updated first where the crawl has changed or a page has expired.
    pub fn search(
        &self,
        crawl: &Output,
        query: &Query<'_>,
        now: Timestamp,
    ) -> Result<Results, SearchError> {
        query::run(&*self.current(crawl, query.purpose, now)?, query)
    }

    /// Titles and headings that complete what a searcher has begun to type.
    pub fn suggest(
        &self,
        crawl: &Output,
        typed: &str,
        now: Timestamp,
    ) -> Result<Vec<String>, SearchError> {
        query::suggest(&*self.current(crawl, Purpose::Search, now)?, typed)
    }

    /// What the index searches.
    pub fn contents(&self, crawl: &Output, now: Timestamp) -> Result<Contents, SearchError> {
        self.current(crawl, Purpose::Search, now)?.contents()
    }

    /// Does what the next search would have to do first.
    pub fn prepare(&self, crawl: &Output, now: Timestamp) -> Result<(), SearchError> {
        self.current(crawl, Purpose::Search, now).map(drop)
    }

    fn current(
        &self,
        crawl: &Output,
        purpose: Purpose,
        now: Timestamp,
    ) -> Result<Arc<Snapshot>, SearchError> {
        let mut all_open = self.open.lock();
        let open = &mut all_open[purpose as usize];
        if let Some(snapshot) = open.take()
            && snapshot.watermark.holds(crawl, now)?
        {
            return Ok(open.insert(snapshot).clone());
        }
        if let Some(store) = Store::read(&self.path)?
            && let Some(watermark) = store.watermark()?
            && watermark.holds(crawl, now)?
        {
            return Ok(open.insert(Arc::new(Snapshot::of(&store, watermark, purpose)?)).clone());
        }
        let store = Store::write(&self.path)?;
        build::update(&store, crawl, now, &self.progress)?;
        let watermark =
            store.watermark()?.ok_or_else(|| SearchError::index("its update left no watermark"))?;
        Ok(open.insert(Arc::new(Snapshot::of(&store, watermark, purpose)?)).clone())
    }
}

/// Removes the pages that are taken down from the index in a crawl's folder, and returns their number (U12).
///
/// Their text, titles, URLs and the anchor text that they gave to other pages are gone from the files when it
/// returns. It can be repeated, and does nothing where there is no index.
pub fn erase(dir: &Path, takedowns: &Takedowns) -> Result<u64, SearchError> {
    let path = Index::of(dir).path;
    if Store::exists(&path) { build::erase(&Store::write(&path)?, takedowns) } else { Ok(0) }
}

//! A crawl whose pages are taken one at a time.

use std::path::PathBuf;
use std::sync::Arc;

use adab_crawl::{Error, Fetched, Monitor, Summary};
use parking_lot::Mutex;
use pyo3::prelude::*;
use tokio::sync::mpsc::Receiver;
use tokio::task::JoinHandle;

use crate::call::{Call, Threads};
use crate::convert::{self, Notices, failure};
use crate::options;

#[pyclass(frozen, module = "adab._native")]
pub struct Crawl {
    threads: Threads,
    monitor: Monitor,
    notices: Notices,
    pages: Arc<tokio::sync::Mutex<Receiver<Fetched>>>,
    running: Mutex<Option<JoinHandle<Result<Summary, Error>>>>,
}

#[pymethods]
impl Crawl {
    #[new]
    fn new(
        py: Python<'_>,
        arguments: Vec<String>,
        out: PathBuf,
        seeds: Vec<String>,
        list: Option<PathBuf>,
        url_column: Option<String>,
    ) -> PyResult<Self> {
        let options = options::parse(arguments)?;
        let plan = || {
            options.policy()?;
            let crawl = seeds
                .iter()
                .try_fold(adab_crawl::Crawl::new(options, out), adab_crawl::Crawl::seed)?;
            list.iter().try_fold(crawl, |crawl, list| crawl.seed_list(list, url_column.as_deref()))
        };
        let mut crawl = py.detach(plan).map_err(failure)?;
        let (threads, monitor) = (Threads::of_this_process(py)?, crawl.monitor());
        let (notices, pages) = (Notices::of(&monitor), Arc::new(crawl.pages().into()));
        let running = Some(threads.runtime()?.spawn(crawl.run())).into();
        Ok(Self { threads, monitor, notices, pages, running })
    }

    /// The next response, or None at the end.
    fn next(&self) -> PyResult<Call> {
        let pages = self.pages.clone();
        self.threads.start(async move {
            pages.lock().await.recv().await.map(convert::response).transpose()
        })
    }

    fn take_notices(&self) -> Vec<String> {
        self.notices.take()
    }

    /// Ends the crawl, resumably, and gives its summary as JSON. Later calls give None.
    fn finish(&self) -> PyResult<Call> {
        let (monitor, pages) = (self.monitor.clone(), self.pages.clone());
        let running = self.running.lock().take();
        self.threads.start(async move {
            let Some(running) = running else { return Ok(None) };
            monitor.interrupt();
            pages.lock().await.close();
            let ended =
                running.await.map_err(|fault| convert::Error::new_err(fault.to_string()))?;
            convert::json(&ended.map_err(failure)?).map(Some)
        })
    }
}

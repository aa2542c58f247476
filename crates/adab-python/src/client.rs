//! The polite client.

use std::path::PathBuf;

use bytes::Bytes;
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::call::{Call, Threads};
use crate::convert::{self, Pairs, bad_input, failure};
use crate::options;

#[pyclass(frozen, module = "adab._native")]
pub struct Client {
    threads: Threads,
    client: Mutex<Option<adab_crawl::Client>>,
}

impl Client {
    fn open(&self) -> PyResult<adab_crawl::Client> {
        self.client.lock().clone().ok_or_else(|| bad_input("the client is closed"))
    }
}

#[pymethods]
impl Client {
    #[new]
    fn new(py: Python<'_>, arguments: Vec<String>, out: Option<PathBuf>) -> PyResult<Self> {
        let options = options::parse(arguments)?;
        let client = py.detach(|| match out {
            Some(out) => adab_crawl::Client::logging_to(options, out),
            None => adab_crawl::Client::new(options),
        });
        Ok(Self {
            threads: Threads::of_this_process(py)?,
            client: Some(client.map_err(failure)?).into(),
        })
    }

    fn get(&self, url: &str) -> PyResult<Call> {
        let (client, url) = (self.open()?, convert::url(url)?);
        self.threads
            .start(async move { convert::response(client.get(&url).await.map_err(failure)?) })
    }

    fn decide(&self, url: &str, headers: Pairs<'_>, body: &[u8]) -> PyResult<Call> {
        let (client, url) = (self.open()?, convert::url(url)?);
        let (headers, body) = (convert::headers(&headers)?, Bytes::copy_from_slice(body));
        self.threads.start(async move {
            convert::json(&client.decide(&url, Some((&headers, body))).await.map_err(failure)?)
        })
    }

    fn close(&self) -> PyResult<Call> {
        let client = self.client.lock().take();
        self.threads.start(async move {
            let Some(client) = client else { return Ok(()) };
            client.close().await.map(drop).map_err(failure)
        })
    }
}

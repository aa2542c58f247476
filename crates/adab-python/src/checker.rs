//! `recheck`'s decisions, for batches of URLs.

use std::path::PathBuf;

use adab_policy::{Decision, parse_url};
use pyo3::prelude::*;

use crate::call::{Call, Threads};
use crate::convert::failure;
use crate::options;

#[pyclass(frozen, module = "adab._native")]
pub struct Checker {
    threads: Threads,
    checker: adab_recheck::Checker,
}

#[pymethods]
impl Checker {
    #[new]
    fn new(
        py: Python<'_>,
        arguments: Vec<String>,
        out: Option<PathBuf>,
        rules: Option<PathBuf>,
    ) -> PyResult<Self> {
        let options = options::parse(arguments)?;
        let checker = py.detach(|| match &rules {
            Some(rules) => adab_recheck::Checker::by_rules(rules, options, out.as_deref()),
            None => adab_recheck::Checker::new(options, out.as_deref()),
        });
        Ok(Self { threads: Threads::of_this_process(py)?, checker: checker.map_err(failure)? })
    }

    /// For each URL, None where it may be used, and otherwise the rule or "unreadable".
    fn refusals(&self, urls: Vec<String>) -> PyResult<Call> {
        let checker = self.checker.clone();
        self.threads.start(async move {
            let mut refusals = vec![Some("unreadable"); urls.len()];
            let readable = urls
                .iter()
                .enumerate()
                .filter_map(|(index, url)| Some((index, parse_url(url).ok()?)));
            let (indexes, urls): (Vec<usize>, _) = readable.unzip();
            for (index, line) in
                indexes.into_iter().zip(checker.check(urls).await.map_err(failure)?)
            {
                refusals[index] = (line.decision != Decision::Fetch).then(|| line.rule.into());
            }
            Ok(refusals)
        })
    }

    fn close(&self) -> PyResult<Call> {
        let checker = self.checker.clone();
        self.threads.start(async move { checker.close().await.map(drop).map_err(failure) })
    }
}

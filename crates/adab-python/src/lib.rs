//! `adab._native`, which the modules under `python/adab` wrap. `_native.pyi` there gives its types.
#![cfg(feature = "python")]

mod call;
mod checker;
mod client;
mod convert;
mod corpus;
mod crawl;
mod extract;
mod offline;
mod options;
mod robots;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        call::Call,
        checker::Checker,
        client::Client,
        convert::{Error, decode, markdown},
        corpus::{Pages, refine},
        crawl::Crawl,
        extract::extract,
        offline::Reader,
        options::option_names,
        robots::{Robots, token_of},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `adab` command, and returns its exit status.
    #[pyfunction]
    fn run(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| {
            let status = adab::run(arguments);
            _ = std::io::stdout().flush();
            status
        })
    }
}

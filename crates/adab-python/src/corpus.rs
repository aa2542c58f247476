//! What datatrove's steps need: the pages that a recheck kept, and the rules that refine a text.

use std::path::PathBuf;

use adab_folder::{Archive, FolderError, Output, Place};
use adab_policy::Purpose;
use adab_refine::{Language, Words, find_flaw, mask};
use jiff::Timestamp;
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::convert::Error;

/// A page's id, URL, date and source file.
type Facts = (Option<String>, String, Option<String>, Option<String>);

/// The web pages in a folder that may be trained on, each as its facts and its HTML.
#[pyclass(frozen, module = "adab._native")]
pub struct Pages(Mutex<(std::vec::IntoIter<(Facts, Place)>, Archive)>);

fn failed(cause: FolderError) -> PyErr {
    Error::new_err(cause.to_string())
}

#[pymethods]
impl Pages {
    #[new]
    fn new(py: Python<'_>, folder: PathBuf) -> PyResult<Self> {
        let list = || {
            let (output, mut pages) = (Output::open([folder])?, Vec::new());
            for record in output.usable(Purpose::Train, Timestamp::now())?.records()? {
                let record = record?;
                if record.is_allowed() {
                    let line = record.entry.line;
                    let date = line.fetched_at.map(|time| time.to_string());
                    let facts = (line.id, line.url, date, line.source_file);
                    pages.extend(line.warc.map(|place| (facts, place)));
                }
            }
            Ok(Self(Mutex::new((pages.into_iter(), output.archive()))))
        };
        py.detach(list).map_err(failed)
    }

    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__(&self, py: Python<'_>) -> PyResult<Option<(Facts, String)>> {
        let next = || {
            let (pages, archive) = &mut *self.0.lock();
            for (facts, place) in pages {
                if let Some(page) = archive.content(&place)?
                    && adab_scan::is_html(page.content_type(), &page.body)
                {
                    let html = adab_scan::decode(&page.body, page.content_type()).text;
                    return Ok(Some((facts, html.into_owned())));
                }
            }
            Ok(None)
        };
        py.detach(next).map_err(failed)
    }
}

/// Returns the text with its personal data masked, its words, and the first quality rule that it fails.
#[pyfunction]
pub fn refine(py: Python<'_>, text: &str, language: Option<&str>) -> (String, u64, Option<String>) {
    py.detach(|| {
        let language =
            language.and_then(|tag| Language::of(tag, text).or_else(|| Language::named(tag)));
        let flaw = find_flaw(text, language).map(|flaw| serde_json::json!(flaw));
        let flaw = flaw.and_then(|name| Some(name.as_str()?.to_owned()));
        (mask(text).text.into_owned(), Words::of(text).count(), flaw)
    })
}

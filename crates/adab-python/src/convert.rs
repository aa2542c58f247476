//! Values and errors on their way between Python and the crates.

use std::sync::Arc;

use adab_crawl::{Fetched, Monitor};
use http::{HeaderMap, HeaderName, HeaderValue};
use parking_lot::Mutex;
use pyo3::exceptions::{PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use serde::Serialize;
use url::Url;

pyo3::create_exception!(
    adab,
    Error,
    PyRuntimeError,
    "The work could not be done. A site's refusal is never an error."
);

pub fn failure(error: impl Into<adab_recheck::Error>) -> PyErr {
    let error = error.into();
    if error.is_bad_input() { bad_input(error) } else { Error::new_err(error.to_string()) }
}

pub fn bad_input(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

pub fn url(text: &str) -> PyResult<Url> {
    adab_policy::parse_url(text).map_err(bad_input)
}

/// The bytes of a `str` or `bytes`, without a copy.
pub fn bytes_of<'a>(value: &'a Bound<'_, PyAny>) -> PyResult<&'a [u8]> {
    if let Ok(text) = value.cast::<PyString>() {
        Ok(text.to_str()?.as_bytes())
    } else if let Ok(bytes) = value.cast::<PyBytes>() {
        Ok(bytes.as_bytes())
    } else {
        Err(PyTypeError::new_err(format!(
            "expected str or bytes, not {}",
            value.get_type().name()?
        )))
    }
}

pub type Pairs<'py> = Vec<(Bound<'py, PyAny>, Bound<'py, PyAny>)>;

pub fn headers(pairs: &Pairs<'_>) -> PyResult<HeaderMap> {
    let mut headers = HeaderMap::new();
    for (name, value) in pairs {
        // HTTP/2's `:status` and the like carry no signal, while a folded value may.
        let Ok(name) = HeaderName::from_bytes(bytes_of(name)?.trim_ascii()) else { continue };
        let unfolded =
            bytes_of(value)?.iter().map(|&byte| if byte.is_ascii_control() { b' ' } else { byte });
        let value = HeaderValue::from_bytes(unfolded.collect::<Vec<u8>>().trim_ascii())
            .map_err(bad_input)?;
        headers.try_append(name, value).map_err(|_| bad_input("there are too many headers"))?;
    }
    Ok(headers)
}

pub fn json(value: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(|cause| Error::new_err(cause.to_string()))
}

/// A response as Python gets it: its redirects' lines and its own as a JSON array, its headers, its body, and
/// its snippet limit.
pub type Response = (String, Vec<(String, String)>, Option<Vec<u8>>, Option<usize>);

pub fn response(fetched: Fetched) -> PyResult<Response> {
    let Fetched { line, headers, body, snippet_limit, mut redirects, .. } = fetched;
    redirects.push(line);
    let headers = (headers.iter())
        .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()));
    Ok((json(&redirects)?, headers.collect(), body.map(Vec::from), snippet_limit))
}

/// A response's main text as Markdown, within its snippet limit.
#[pyfunction]
pub fn markdown(
    py: Python<'_>,
    line: &str,
    pairs: Pairs<'_>,
    body: &[u8],
    snippet_limit: Option<usize>,
) -> PyResult<Option<String>> {
    let fetched = Fetched {
        line: serde_json::from_str(line).map_err(bad_input)?,
        headers: headers(&pairs)?,
        body: Some(bytes::Bytes::copy_from_slice(body)),
        rendered: None,
        snippet_limit,
        redirects: Vec::new(),
    };
    Ok(py.detach(|| fetched.read(adab_extract::TextFormat::Markdown)).ok().map(|page| page.text))
}

/// A body as text, in the encoding that a browser would take.
#[pyfunction]
pub fn decode(py: Python<'_>, body: &[u8], content_type: Option<&str>) -> String {
    py.detach(|| adab_scan::decode(body, content_type).text.into_owned())
}

/// What a monitor has had to say, kept until Python takes it.
pub struct Notices(Arc<Mutex<Vec<String>>>);

impl Notices {
    pub fn of(monitor: &Monitor) -> Self {
        let notices = Arc::<Mutex<Vec<String>>>::default();
        let heard = notices.clone();
        monitor.on_notice(move |notice| heard.lock().push(notice.to_owned()));
        Self(notices)
    }

    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock())
    }
}

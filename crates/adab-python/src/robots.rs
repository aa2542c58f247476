//! robots.txt, parsed once and asked about often.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use adab_robots::{Agent, Dialect, Rules};
use parking_lot::Mutex;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString, PyType};

use crate::convert::{bad_input, bytes_of};

/// A smaller file is parsed in less time than it can take to get the GIL back.
const LARGE_FILE: usize = 64 << 10;
/// The URLs that are checked between two looks for Ctrl-C.
const BATCH: usize = 16 << 10;

/// A robots.txt file. `dialect` is "rfc", or "google" for the reading of Google's matcher.
///
/// A `user_agent` is a token, such as "ExampleBot", or a whole User-Agent. A `url` may also be just a path.
#[pyclass(frozen, module = "adab")]
pub struct Robots {
    robots: adab_robots::Robots<'static>,
    dialect: Dialect,
    /// Most files are only ever asked about one agent, which then costs no lock.
    first: OnceLock<(Vec<u8>, Rules)>,
    others: Mutex<Vec<(Vec<u8>, Arc<Rules>)>>,
}

/// The token by which robots.txt addresses the sender of a User-Agent.
#[pyfunction]
pub fn token_of(user_agent: &str) -> &str {
    let words = || user_agent.split([' ', ';', ',', '(', ')']).filter(|word| !word.is_empty());
    let word = match words().next() {
        // A crawler in a browser's clothes names itself after "compatible", or as the last product.
        Some(first) if first.starts_with("Mozilla/") => {
            (words().skip_while(|&word| word != "compatible").nth(1))
                .or_else(|| words().rfind(|word| word.contains('/') && !word.contains(':')))
        }
        first => first,
    };
    match Agent::of_value(word.unwrap_or_default().as_bytes(), Dialect::Rfc) {
        Agent::Token(token) => token,
        _ => "",
    }
}

fn text_of<'a>(value: &'a Bound<'_, PyAny>) -> PyResult<Cow<'a, str>> {
    match value.cast::<PyString>() {
        Ok(text) => text.to_str().map(Cow::Borrowed),
        Err(_) => bytes_of(value).map(String::from_utf8_lossy),
    }
}

impl Robots {
    fn with_rules<T>(
        &self,
        agent: &Bound<'_, PyAny>,
        ask: impl FnOnce(&Rules) -> T,
    ) -> PyResult<T> {
        const MOST_OTHERS: usize = 32;
        let agent = bytes_of(agent)?;
        let select = || self.robots.rules_for(&[token_of(&String::from_utf8_lossy(agent))]);
        let (first, rules) = self.first.get_or_init(|| (agent.to_owned(), select()));
        if first == agent {
            return Ok(ask(rules));
        }
        let mut others = self.others.lock();
        let known = others.iter().find(|(other, _)| other == agent).map(|(_, rules)| rules.clone());
        let rules = known.unwrap_or_else(|| {
            let rules = Arc::new(select());
            others.truncate(MOST_OTHERS);
            others.push((agent.to_owned(), rules.clone()));
            rules
        });
        drop(others);
        Ok(ask(&rules))
    }
}

#[pymethods]
impl Robots {
    #[new]
    #[pyo3(signature = (body, dialect = "rfc"))]
    fn new(body: &Bound<'_, PyAny>, dialect: &str) -> PyResult<Self> {
        let dialect = match dialect {
            "rfc" => Dialect::Rfc,
            "google" => Dialect::Google,
            other => {
                return Err(bad_input(format!("dialect is \"rfc\" or \"google\", not {other:?}")));
            }
        };
        let bytes = bytes_of(body)?;
        let parse = || adab_robots::Robots::parse_as(bytes, dialect).into_owned();
        let robots = if bytes.len() < LARGE_FILE { parse() } else { body.py().detach(parse) };
        Ok(Self { robots, dialect, first: OnceLock::new(), others: Mutex::default() })
    }

    /// Whether the agent may fetch the URL.
    fn allowed(&self, url: &Bound<'_, PyAny>, user_agent: &Bound<'_, PyAny>) -> PyResult<bool> {
        let url = text_of(url)?;
        self.with_rules(user_agent, |rules| rules.check(&url).allowed)
    }

    /// Whether the agent may fetch each URL. The GIL is released meanwhile.
    fn allowed_many(
        &self,
        urls: &Bound<'_, PyAny>,
        user_agent: &Bound<'_, PyAny>,
    ) -> PyResult<Vec<bool>> {
        if bytes_of(urls).is_ok() {
            return Err(PyTypeError::new_err("expected several URLs; for one, use allowed()"));
        }
        let (py, mut urls, mut verdicts) = (urls.py(), urls.try_iter()?, Vec::new());
        loop {
            let batch = urls.by_ref().take(BATCH).collect::<PyResult<Vec<_>>>()?;
            let texts = batch.iter().map(text_of).collect::<PyResult<Vec<_>>>()?;
            self.with_rules(user_agent, |rules| {
                py.detach(|| verdicts.extend(texts.iter().map(|url| rules.check(url).allowed)));
            })?;
            py.check_signals()?;
            if batch.len() < BATCH {
                return Ok(verdicts);
            }
        }
    }

    /// The number and text of the line that decides, or None where no rule matches.
    fn rule(
        &self,
        url: &Bound<'_, PyAny>,
        user_agent: &Bound<'_, PyAny>,
    ) -> PyResult<Option<(u32, String)>> {
        let url = text_of(url)?;
        self.with_rules(user_agent, |rules| {
            rules.check(&url).rule.map(|rule| (rule.line(), rule.to_string()))
        })
    }

    /// The agent's Crawl-delay in seconds, or None.
    fn crawl_delay(&self, user_agent: &Bound<'_, PyAny>) -> PyResult<Option<f64>> {
        self.with_rules(user_agent, |rules| {
            rules.crawl_delay().map(|(delay, _)| delay.as_secs_f64())
        })
    }

    /// The values of the Sitemap lines.
    fn sitemaps(&self) -> Vec<String> {
        self.robots.sitemaps().into_iter().map(|entry| entry.value).collect()
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> (Bound<'py, PyType>, (Bound<'py, PyBytes>, &'static str)) {
        let dialect = if self.dialect == Dialect::Rfc { "rfc" } else { "google" };
        (py.get_type::<Self>(), (PyBytes::new(py, self.robots.text()), dialect))
    }
}

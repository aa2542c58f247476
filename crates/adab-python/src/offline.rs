//! Decisions on what the caller fetched, with no request.

use adab_crawl::{Options, Site};
use adab_folder::Settings;
use adab_policy::{Identity, RobotsFile, TdmFile};
use pyo3::prelude::*;

use crate::convert::{self, Pairs, bad_input, bytes_of, failure};
use crate::options;

#[pyclass(frozen, module = "adab._native")]
pub struct Reader {
    options: Options,
    settings: Settings,
}

#[pymethods]
impl Reader {
    #[new]
    fn new(arguments: Vec<String>) -> PyResult<Self> {
        // Nothing is sent, so nobody needs a contact. This one only lets the other options be checked.
        let options = Options { contact: "unused.invalid".into(), ..options::parse(arguments)? };
        let mut policy = options.policy().map_err(failure)?;
        policy.identity = Identity::for_reading(&options.token).map_err(bad_input)?;
        Ok(Self { settings: Settings::new(policy, "client", 1, options.clock.now()), options })
    }

    /// Returns the URL's line, as JSON.
    fn decide(
        &self,
        url: &str,
        headers: Pairs<'_>,
        body: &[u8],
        robots: &Bound<'_, PyAny>,
        tdmrep: &Bound<'_, PyAny>,
    ) -> PyResult<String> {
        let (py, url, headers) = (robots.py(), convert::url(url)?, convert::headers(&headers)?);
        let (robots, tdmrep) = (bytes_of(robots)?, bytes_of(tdmrep)?);
        py.detach(|| {
            let robots = RobotsFile::read(robots, &self.settings.policy);
            let site = Site { refusal: None, robots, tdm: TdmFile::read(tdmrep) };
            let now = self.options.clock.now();
            convert::json(&adab_recheck::decide_offline(
                &url,
                &headers,
                body,
                &site,
                &self.settings,
                now,
            ))
        })
    }
}

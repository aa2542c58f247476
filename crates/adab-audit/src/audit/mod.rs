//! An owner's look at their own site (I7).

mod evidence;
mod gather;
mod meaning;
mod probes;
mod proposal;
mod report;
mod rules;
mod session;
pub(crate) mod site;
mod uses;

use std::time::Duration;

use adab_crawl::{Error, Options};
use adab_lint::{FixOptions, Intent};
use url::Url;

pub use evidence::Request;
pub use meaning::Meaning;
pub use report::Report;
pub use uses::{UseStatus, UseVerdict};

/// An audit that has not begun.
#[derive(Clone, Debug)]
pub struct Audit {
    /// A page of the site, usually its home page. The matrix and the verdicts are about this page.
    pub url: Url,
    /// The network, the delay and the clock. The identity is always adab's own.
    pub options: Options,
    /// What the owner wants.
    pub intent: Intent,
    /// The owner's copy of robots.txt. The live file is compared with it, and the diff applies to it.
    pub source: Option<Vec<u8>>,
    /// What the diff may do beyond the intent and the safe repairs.
    pub fix: FixOptions,
    /// No request is begun that the site's pace would put later than this.
    pub max_time: Duration,
}

impl Audit {
    /// The default of [`Audit::max_time`].
    pub const MAX_TIME: Duration = Duration::from_secs(180);

    /// An audit with no stated intent.
    pub fn new(url: Url, options: Options) -> Self {
        let (intent, source, fix) = Default::default();
        Self { url, options, intent, source, fix, max_time: Self::MAX_TIME }
    }

    /// Asks the site, and judges its answers. `watch` sees each request as it ends.
    ///
    /// A site that refuses or cannot be reached is a finding. An address that may not be contacted is an error.
    pub async fn run(
        self,
        watch: impl Fn(&Request) + Send + Sync + 'static,
    ) -> Result<Report, Error> {
        let site = site::Site::of(&self.url);
        let session = session::Session::start(site, self.options.clone(), self.max_time, watch)?;
        let evidence = gather::gather(session, &self.url, &self.intent).await?;
        Ok(Report::new(evidence, &self))
    }
}

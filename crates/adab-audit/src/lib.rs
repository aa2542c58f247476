//! Audits a live site for its owner, and surveys the opt-outs of many.
//!
//! Both send every request through [`adab_crawl::Client`]. An [`Audit`] first gathers evidence, and then runs pure
//! rules on it. A [`Survey`] writes a row for each host, and a report of them all.
//!
//! ```
//! use adab_lint::Check;
//! use adab_audit::Audit;
//! use adab_crawl::Options;
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let site = adab_testweb::Web::new().site("127.0.0.1");
//! # site.on("/robots.txt", adab_testweb::Reply::status(500));
//! # let url = site.url("/").parse()?;
//! let mut options = Options::default();
//! options.network.allow_typed(&url);
//! let report = Audit::new(url, options).run(|_request| {}).await?;
//! assert_eq!(report.findings[0].check, Check::ServerError);
//! # Ok(()) }
//! ```

mod audit;
mod declaration;
mod survey;

pub use audit::{Audit, Meaning, Report, Request, UseStatus, UseVerdict};
pub use declaration::Declaration;
pub use survey::{
    Access, Census, CrawlerCounts, HostList, HostRow, Preference, RobotsState, Survey, Surveyed,
};

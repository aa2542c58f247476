//! Finds in access logs which crawlers visit and how they behave.
//!
//! The result does not depend on the order of lines or files, short of the limits on what is
//! remembered about addresses and unlisted programs.
//!
//! ```
//! use adab_traffic::{Analysis, Options};
//!
//! let log = r#"192.0.2.1 - - [01/May/2026:10:00:00 +0000] "GET /a HTTP/1.1" 200 512 "-" "GPTBot/1.3""#;
//! let mut options = Options::default();
//! options.robots.add("robots.txt", None, b"User-agent: GPTBot\nDisallow: /")?;
//! let mut analysis = Analysis::new(options);
//! analysis.read("access.log", log.as_bytes())?;
//! let report = analysis.finish();
//! assert_eq!(report.crawlers[0].token, "GPTBot");
//! assert_eq!(report.crawlers[0].robots.as_ref().unwrap().violations.total(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod format;
mod history;
mod identity;
mod lines;
mod notes;
mod proxies;
mod render;
mod report;
mod tally;
mod timeline;
mod visitors;

pub use analysis::{Analysis, Options};
pub use format::{LogFormat, LogFormatError};
pub use history::{HistoryError, RobotsHistory};
pub use identity::{DnsCheck, MAX_DNS_LOOKUPS};
pub use report::*;

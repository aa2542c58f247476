//! Accounts for a crawl: replays its evidence, and explains and reports its decisions.
//!
//! - [`verify()`] checks, offline, that every promise was kept.
//! - [`explain()`] says why one URL got its decision.
//! - [`similar_urls()`] finds a page that someone names by another spelling of its URL.
//! - [`status()`] sums a crawl up, also while it runs.
//!
//! ```no_run
//! let output = adab_folder::Output::open(["crawl"])?;
//! let verification = adab_verify::verify(&output)?;
//! for finding in &verification.findings {
//!     println!("{}: {}", finding.promise, finding.message);
//! }
//! # Ok::<(), adab_folder::FolderError>(())
//! ```

mod explain;
mod line;
mod similar;
mod sorter;
mod status;
mod verify;

pub use explain::{Explanation, Grounds, Quote, Subject, explain, grounds};
pub use similar::similar_urls;
pub use status::{Activity, HostStatus, Loss, Shortfall, Status, status};
pub use verify::{Check, Finding, LogEnd, Promise, Verification, verify, verify_against};

//! Applies today's opt-outs to yesterday's data. `docs/recheck.md` is the manual.
//!
//! A [`Recheck`] copies a dataset without the rows that may no longer be used. A [`Checker`] gives the same
//! decisions for URLs that the caller holds. Both ask each origin for its rules, and fetch no page.
//!
//! ```no_run
//! let options = adab_crawl::Options::new("team@example.org");
//! let report = adab_recheck::Recheck::new(options, "pages.parquet", "rechecked").run()?;
//! println!("{} of {} rows may still be used", report.counts.kept, report.counts.rows);
//! # Ok::<(), adab_recheck::Error>(())
//! ```

mod archive;
mod checker;
mod crawl;
mod decide;
mod erase;
mod error;
mod input;
mod items;
mod logged;
mod outage;
mod output;
mod progress;
mod recheck;
mod refused_text;
mod report;
mod row;
mod rules;
mod shards;
mod spill;
mod upload;
mod verdict;

pub use checker::Checker;
pub use erase::{ErasedData, erase_from_data};
pub use error::Error;
pub use progress::{Progress, Stage};
pub use recheck::{Asking, Recheck};
pub use report::{Counts, DomainLoss, Report, RuleLoss};
pub use shards::{Share, check_rules_given, finished_rechecks};
pub use upload::uploaded_settings;
pub use verdict::decide_offline;

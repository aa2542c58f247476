//! Turns a crawl into a publishable dataset, takes records down, and indexes the archive for replay.
//! `docs/datasets.md` describes what is written.
//!
//! ```no_run
//! use adab_dataset::{Release, ReleaseOptions, Takedown};
//! use adab_folder::Output;
//!
//! let takedown = Takedown::begin("crawl".as_ref(), vec!["example.org".parse()?])?;
//! println!("erased {} records", takedown.finish()?.records);
//!
//! let options = ReleaseOptions { language: vec!["ar".into()], ..ReleaseOptions::default() };
//! let release = Release { options, ..Release::default() };
//! let manifest = release.write(&Output::open(["crawl"])?, "dataset".as_ref())?;
//! println!("version {} has {} rows", manifest.version, manifest.totals.rows);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cdxj;
mod check;
mod error;
mod release;
mod takedown;

pub use cdxj::{ReplayIndex, write_cdxj};
pub use check::{Leak, check_release};
pub use error::Error;
pub use release::{
    Changes, DataFormat, Declarations, Domain, FunnelStep, LeftOut, Manifest, RELEASE_FORMAT,
    Release, ReleaseCheck, ReleaseOptions, Saved, TextFormat, Totals, refine_capture,
    verify_release,
};
pub use takedown::{Erased, NotFound, Request, RequestError, Takedown};

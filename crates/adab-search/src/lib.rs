//! A ranked search index of a crawl that obeys its opt-outs. `docs/search.md` describes the ranking.
//!
//! Every search is given the crawl as it now stands, and an index that is behind it is brought up to date
//! first. So there is no way to get an answer from content that has been withdrawn.
//!
//! ```no_run
//! use adab_search::{Index, Query};
//!
//! let crawl = adab_folder::Output::open(["crawl"])?;
//! let index = Index::of("crawl".as_ref());
//! for hit in index.search(&crawl, &Query::new("green tea"), jiff::Timestamp::now())?.hits {
//!     println!("{} {:?}", hit.url, hit.snippet);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attributes;
mod build;
mod error;
mod index;
mod locale;
mod query;
mod schema;
mod store;
mod watermark;
pub mod web;
mod words;

pub use build::Updated;
pub use error::SearchError;
pub use index::{Index, erase};
pub use locale::{Language, Region};
pub use query::{Clicks, Contents, Factor, Hit, Query, Results};

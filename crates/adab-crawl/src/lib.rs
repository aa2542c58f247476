//! A web crawler that keeps its promises to site owners.
//!
//! A [`Crawl`] follows links into an output folder, a [`Download`] fetches listed files, and a [`Client`] fetches
//! single URLs for its caller. All three send every request through one gate, which enforces `docs/policy.md`.
//!
//! ```
//! use adab_crawl::{Crawl, Options};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let web = adab_testweb::Web::new();
//! # let site = web.site("127.0.0.1");
//! # site.page("/", "<title>Home</title>");
//! # let (seed, out) = (site.url("/"), tempfile::tempdir()?);
//! let mut options = Options::new("team@example.org");
//! # options.network.allow_network.push("127.0.0.1/32".parse()?);
//! # options.delay = Some(0.0);
//! options.max_pages = Some(100);
//! let summary = Crawl::new(options, &out).seed(&seed)?.run().await?;
//! println!("kept {} pages", summary.stored());
//! # assert_eq!(summary.stored(), 1);
//! # Ok(()) }
//! ```

mod absence;
mod batch;
mod client;
mod clock;
mod crawl;
mod download;
mod engine;
mod erased_text;
mod error;
mod fetched;
mod fingerprints;
mod frontier;
mod gate;
mod options;
mod page;
mod progress;
mod queue_watch;
mod render;
mod replay;
mod scheduler;
mod startup;
mod store;
mod summary;
mod takedown_watch;
mod tls;
mod url_list;
mod visit;
mod writer;

pub use absence::Absence;
pub use adab_folder::{HostProblem, Kind, Line, Listing, Outcome, Queue, Tally};
pub use adab_policy::{Decision, Limits, Purpose, Rule, Scope};
pub use batch::Batch;
pub use client::{Client, MOST_PROBES, Site, fetch_robots};
pub use clock::Clock;
pub use crawl::Crawl;
pub use download::{Download, ListedFile};
pub use engine::read_blocklist;
pub use error::Error;
pub use fetched::Fetched;
pub use frontier::Patterns;
pub use options::{Database, NetworkOptions, Options, Resolve, Viewport, parse_dns_server};
pub use progress::{LeftOut, Monitor, Progress, Transfer, Waiting};
pub use startup::{Rebuilt, rebuild};
pub use store::{forget_pages, share_takedowns};
pub use summary::Summary;
pub use url_list::UrlList;

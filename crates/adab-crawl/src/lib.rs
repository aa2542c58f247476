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

mod admission;
mod batch;
mod client;
mod clock;
mod crawl;
mod documents;
mod download;
mod engine;
mod error;
mod fetch;
mod frontier;
mod gate;
mod network_options;
mod options;
mod page;
mod progress;
mod records;
mod render;
mod scheduler;
mod startup;
mod store;
mod summary;
mod url_list;
mod visit;
mod writer;

pub use adab_folder::{Kind, Line, Listing, Outcome};
pub use adab_policy::{Decision, Limits, Purpose, Rule, Scope};
pub use batch::Batch;
pub use client::{Client, Fetched, MOST_PROBES, Site, fetch_robots};
pub use clock::Clock;
pub use crawl::Crawl;
pub use download::{Download, ListedFile};
pub use engine::read_blocklist;
pub use error::Error;
pub use frontier::Patterns;
pub use network_options::{NetworkOptions, Resolve, parse_dns_server};
pub use options::{Options, Viewport};
pub use progress::{Monitor, Progress, Transfer, Waiting};
pub use startup::{LogAppender, check_log_length, committed_log_end, was_closed};
pub use store::{Database, share_takedowns};
pub use summary::{HostProblem, Summary, Tally};
pub use url_list::UrlList;

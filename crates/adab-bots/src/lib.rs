//! A registry of known crawlers, and checks that a visitor is one.
//!
//! The facts are in `crawlers.toml`. With default features this crate does no I/O.
//!
//! ```
//! use adab_bots::{Role, registry};
//!
//! let applebot = registry().get("applebot").unwrap();
//! assert_eq!(applebot.fallbacks(), ["Googlebot"]);
//! assert_eq!(applebot.governing_token(Role::Training), Some("Applebot-Extended"));
//! assert_eq!(registry().identify("CCBot/2.0").unwrap().operator, "Common Crawl");
//! ```

#[macro_use]
mod named;

mod crawler;
#[cfg(feature = "dns")]
mod dns;
mod proxy;
mod range_files;
mod ranges;
mod registry;
mod user_agent;
mod verify;

pub use crawler::{Confirmed, Crawler, Kind, Obedience, Role};
#[cfg(feature = "dns")]
pub use dns::Resolver;
pub use proxy::Proxy;
pub use range_files::{MAX_LIST_BYTES, RangeError, RangeFile};
pub use ranges::{ListFinding, RangeList, Ranges};
pub use registry::{Registry, registry};
pub use user_agent::Visitor;
pub use verify::{DnsFinding, Evidence, Identity};

//! A registry of known crawlers, and checks that a visitor is one.
//!
//! The facts are in `crawlers.toml`. With default features this crate does no I/O.
//!
//! ```
//! use adab_bots::{Purpose, registry};
//!
//! let applebot = registry().get("applebot").unwrap();
//! assert_eq!(applebot.fallbacks(), ["Googlebot"]);
//! assert_eq!(applebot.governing_token(Purpose::Training), Some("Applebot-Extended"));
//! assert_eq!(registry().identify("CCBot/2.0").unwrap().operator, "Common Crawl");
//! ```

mod crawler;
mod registry;
mod user_agent;

pub use crawler::{Confirmed, Crawler, Kind, Obedience, Purpose};
pub use registry::{Registry, registry};
pub use user_agent::Visitor;

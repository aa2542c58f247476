//! Replays a crawl's evidence, and explains and reports its decisions.

mod verify;

pub use verify::{Check, Finding, LogEnd, Promise, Verification, verify, verify_with_links};

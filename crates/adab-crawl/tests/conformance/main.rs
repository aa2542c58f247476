//! The conformance suite: each statement of `docs/policy.md`, against real servers on loopback.
//!
//! A test is judged by what the servers saw and by the bytes on disk. Its name starts with the id of the
//! statement (`p5_`) or of the crawl case (`c11_`) that it proves. Waits pass on a simulated clock.

mod client;
mod dns;
mod downloads;
mod harness;
mod http;
mod identity;
mod limits;
mod links;
mod listed;
mod outage;
mod pace;
mod redundancy;
mod refresh;
mod rendering;
mod resume;
mod robots;
mod scope;
mod stops;
mod table;
mod usage;

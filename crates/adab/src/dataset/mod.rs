//! The commands that publish a crawl and honour removals: `release`, `takedown` and `cdxj`.

mod cdxj;
pub mod release;
mod takedown;

use crate::exit::{Ending, Failure};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a crawl as a dataset that may be published and trained on
    Release(Box<release::Args>),
    /// Erase pages from a crawl, and keep them out of it and of its releases
    Takedown(takedown::Args),
    /// Index a crawl's archive, so that pywb replays it
    Cdxj(cdxj::Args),
}

impl Command {
    pub fn run(self) -> Ending {
        match self {
            Self::Release(args) => args.run(),
            Self::Takedown(args) => args.run(),
            Self::Cdxj(args) => args.run(),
        }
    }
}

/// Tells the user's mistakes from the machine's.
pub fn failure(error: adab_dataset::Error) -> Failure {
    Failure::new(error.is_bad_input(), error)
}

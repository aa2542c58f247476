//! `index`, `search` and `serve`.

mod index;
mod location;
mod search;
mod serve;

use crate::exit::Ending;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build a crawl's search index, or bring it up to date
    Index(index::Arguments),
    /// Search a crawl, within its pages' opt-outs
    Search(search::Arguments),
    /// Serve a search page and a JSON search API on this machine
    Serve(serve::Arguments),
}

impl Command {
    pub fn run(self) -> Ending {
        match self {
            Self::Index(arguments) => arguments.run(),
            Self::Search(arguments) => arguments.run(),
            Self::Serve(arguments) => arguments.run(),
        }
    }
}

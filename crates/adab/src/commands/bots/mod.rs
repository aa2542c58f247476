//! `adab bots`: the crawler registry, and proof of who a visitor is.

pub mod dns;
mod list;
pub mod ranges;
mod update;
mod verify;

use std::path::Path;

use crate::exit::Ending;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the crawlers that adab knows, or all that it knows of some
    List(list::Args),
    /// Check that an address belongs to the crawler that a User-Agent names
    ///
    /// Exits 0 where the claim is verified, 1 where it is spoofed, and 3 where that is unknown.
    Verify(verify::Args),
    /// Fetch the lists of addresses that operators publish for their crawlers
    Update(update::Args),
}

impl Command {
    pub fn run(self) -> Ending {
        match self {
            Self::List(args) => list::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Update(args) => update::run(args),
        }
    }
}

/// The registry's entry for a token that the user typed.
fn known(token: &str) -> anyhow::Result<&'static adab_bots::Crawler> {
    let crawler = adab_bots::registry().get(token);
    crawler
        .ok_or_else(|| anyhow::anyhow!("no known crawler is called {token}: see `adab bots list`"))
}

/// Splits `LABEL=PATH`, unless a file has that very name.
pub fn labelled(argument: &Path) -> Option<(&str, &Path)> {
    let (label, path) = argument.to_str().filter(|_| !argument.exists())?.split_once('=')?;
    Some((label, Path::new(path)))
}

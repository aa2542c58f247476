//! The commands that account for a crawl: `status`, `explain`, `verify` and `policy`.

mod verify;

use std::path::PathBuf;

use adab_folder::{FolderError, Output};

pub use self::verify::write_verification;
use crate::exit::{Ending, Failure, crawl_failure};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Replay a crawl's evidence, offline: were all promises kept?
    Verify(verify::Args),
}

impl Command {
    pub fn run(self) -> Ending {
        match self {
            Self::Verify(args) => args.run(),
        }
    }
}

/// Opens the crawl at these locations.
fn open(locations: &[PathBuf]) -> Result<Output, Failure> {
    Output::open(locations).map_err(folder_failure)
}

fn folder_failure(error: FolderError) -> Failure {
    crawl_failure(error.into())
}

//! The commands that account for a crawl: `status`, `explain`, `verify` and `policy`.

mod explain;
mod policy;
mod status;
mod verify;

use adab_folder::FolderError;

pub use self::verify::write_verification;
use crate::exit::{Ending, Failure, crawl_failure};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Sum up a crawl, also while it runs
    Status(status::Args),
    /// Say why a URL got its decision
    Explain(explain::Args),
    /// Replay a crawl's evidence, offline: were all promises kept?
    Verify(verify::Args),
    /// Write crawler.json and the public policy page, in English and Arabic
    Policy(Box<policy::Args>),
}

impl Command {
    pub fn run(self) -> Ending {
        match self {
            Self::Status(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Verify(args) => args.run(),
            Self::Policy(args) => args.run(),
        }
    }
}

fn folder_failure(error: FolderError) -> Failure {
    crawl_failure(error.into())
}

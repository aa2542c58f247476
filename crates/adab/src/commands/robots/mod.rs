//! `adab robots`: the commands that work on a robots.txt file.

mod check;
mod diff;
mod fix;
pub mod intent;
pub mod lint;
pub mod matrix;
pub mod source;
pub mod wishes;

use crate::exit::Ending;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Tell who may fetch a URL, and which line decides
    #[command(alias = "test")]
    Check(check::Args),
    /// Find mistakes, and say how to correct them
    Lint(lint::Args),
    /// Print the smallest change that allows or blocks some uses of the site
    Fix(fix::Args),
    /// Tell what changes between two files, and for which crawlers
    Diff(diff::Args),
}

impl Command {
    pub fn run(self) -> Ending {
        match self {
            Self::Check(args) => args.run(),
            Self::Lint(args) => args.run(),
            Self::Fix(args) => args.run(),
            Self::Diff(args) => args.run(),
        }
    }
}

fn today() -> jiff::civil::Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}

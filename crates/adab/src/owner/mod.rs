//! Commands for site owners.

mod check;
mod diff;
mod fix;
pub mod intent;
pub mod lint;
pub mod matrix;
pub mod source;
mod tester;

use crate::exit::Ending;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Test, lint, fix or compare robots.txt files
    #[command(subcommand)]
    Robots(Box<RobotsCommand>),
    /// Try a robots.txt in the browser, as you type
    Tester(tester::Args),
}

#[derive(clap::Subcommand)]
pub enum RobotsCommand {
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
            Self::Robots(command) => match *command {
                RobotsCommand::Check(args) => args.run(),
                RobotsCommand::Lint(args) => args.run(),
                RobotsCommand::Fix(args) => args.run(),
                RobotsCommand::Diff(args) => args.run(),
            },
            Self::Tester(args) => args.run(),
        }
    }
}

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
    Tester(tester::Arguments),
}

#[derive(clap::Subcommand)]
pub enum RobotsCommand {
    /// Tell who may fetch a URL, and which line decides
    Check(check::Arguments),
    /// Find mistakes, and say how to correct them
    Lint(lint::Arguments),
    /// Print the smallest change that allows or blocks some uses of the site
    Fix(fix::Arguments),
    /// Tell what changes between two files, and for which crawlers
    Diff(diff::Arguments),
}

impl Command {
    pub fn run(self) -> Ending {
        match self {
            Self::Robots(command) => match *command {
                RobotsCommand::Check(arguments) => arguments.run(),
                RobotsCommand::Lint(arguments) => arguments.run(),
                RobotsCommand::Fix(arguments) => arguments.run(),
                RobotsCommand::Diff(arguments) => arguments.run(),
            },
            Self::Tester(arguments) => arguments.run(),
        }
    }
}

/// `1 error`, `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

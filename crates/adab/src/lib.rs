//! The `adab` command line. The work itself is done by the library crates, such as `adab-crawl`.

mod exit;
mod output;
mod owner;
mod visitors;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

/// A web crawler that keeps its promises to site owners, and can prove it.
#[derive(Parser)]
#[command(name = "adab", bin_name = "adab", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Owner(owner::Command),
    #[command(flatten)]
    Visitors(visitors::Command),
}

/// Runs the command with these arguments, the first being the program's name, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => return exit::usage(&error),
    };
    exit::status(match cli.command {
        Command::Owner(command) => command.run(),
        Command::Visitors(command) => command.run(),
    })
}

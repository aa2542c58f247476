//! The `adab` command line. The work itself is done by the library crates, such as `adab-crawl`.

mod arguments;
mod config;
mod crawling;
mod dataset;
mod exit;
mod locations;
mod manual;
mod output;
mod owner;
mod proof;
mod recheck;
mod searching;
mod sites;
mod visitors;

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser, Subcommand};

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
    Crawling(crawling::Command),
    #[command(flatten)]
    Dataset(dataset::Command),
    /// Apply today's opt-outs to an existing dataset, without fetching its pages
    Recheck(recheck::Args),
    #[command(flatten)]
    Proof(proof::Command),
    #[command(flatten)]
    Searching(searching::Command),
    #[command(flatten)]
    Owner(owner::Command),
    #[command(flatten)]
    Sites(sites::Command),
    #[command(flatten)]
    Visitors(visitors::Command),
    #[command(flatten)]
    Manual(manual::Command),
}

/// Runs the command with these arguments, the first being the program's name, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = match config::with_settings(Cli::command(), arguments.into_iter().collect()) {
        Ok(arguments) => arguments,
        Err(error) => return exit::status(Err(exit::Failure::Input(error))),
    };
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => return exit::usage(&with_suggestion(error)),
    };
    exit::status(match cli.command {
        Command::Crawling(command) => command.run(),
        Command::Dataset(command) => command.run(),
        Command::Recheck(args) => args.run(),
        Command::Proof(command) => command.run(),
        Command::Searching(command) => command.run(),
        Command::Sites(command) => command.run(),
        Command::Owner(command) => command.run(),
        Command::Visitors(command) => command.run(),
        Command::Manual(command) => command.run(),
    })
}

/// Points `adab lint` to `adab robots lint`, where clap would look only among the commands beside it.
fn with_suggestion(mut error: clap::Error) -> clap::Error {
    let Some(typed) = error.get(ContextKind::InvalidSubcommand).map(ToString::to_string) else {
        return error;
    };
    let program = Cli::command();
    if let Some(parent) = program.get_subcommands().find(|it| it.find_subcommand(&typed).is_some())
    {
        let suggestion = format!("adab {} {typed}", parent.get_name());
        error.insert(ContextKind::SuggestedSubcommand, ContextValue::String(suggestion));
    }
    error
}

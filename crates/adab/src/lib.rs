//! The `adab` command line. The work itself is done by the library crates, such as `adab-crawl`.

mod arguments;
mod assistant;
mod commands;
mod config;
mod exit;
mod index_location;
mod locations;
mod metrics;
mod output;
mod progress;
mod runtime;
mod summary;

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser};

/// A web crawler that keeps its promises to site owners, and can prove it.
#[derive(Parser)]
#[command(name = "adab", bin_name = "adab", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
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
    exit::status(cli.command.run())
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

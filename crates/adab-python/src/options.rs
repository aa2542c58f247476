//! Keyword options. They arrive as the command's arguments, so each is defined and checked once.

use adab_crawl::Options;
use clap::{Args, Command, FromArgMatches};
use pyo3::prelude::*;

use crate::convert::bad_input;

fn command() -> Command {
    let command = Options::augment_args(Command::new("adab").no_binary_name(true));
    // Whatever sends requests refuses an empty contact, in words that fit Python too.
    command.mut_arg("contact", |contact| contact.required(false).default_value(""))
}

pub fn parse(arguments: Vec<String>) -> PyResult<Options> {
    let matches = command().try_get_matches_from(arguments);
    matches.and_then(|matches| Options::from_arg_matches(&matches)).map_err(|error| {
        let text = error.to_string();
        let cause = text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
        bad_input(cause.map(str::trim).collect::<Vec<_>>().join(" "))
    })
}

/// The options' long names.
#[pyfunction]
pub fn option_names() -> Vec<String> {
    command().get_arguments().filter_map(|option| Some(option.get_long()?.to_owned())).collect()
}

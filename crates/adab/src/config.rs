//! `--config FILE`: a TOML file whose keys are the command's long options.
//!
//! Its settings become arguments, so each option is defined, checked and documented once.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, Command};
use encoding_rs_io::DecodeReaderBytes;
use toml::{Table, Value};

/// The option itself, for the commands that take crawl options.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct ConfigFile {
    /// A TOML file of options, such as `delay = 5`; the command line wins over it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

/// The arguments, with the settings of any `--config` file added.
pub fn with_settings(
    program: Command,
    mut arguments: Vec<OsString>,
) -> anyhow::Result<Vec<OsString>> {
    if !arguments.iter().any(|argument| argument.as_encoded_bytes().starts_with(b"--config")) {
        return Ok(arguments);
    }
    let Ok(matches) = program.clone().ignore_errors(true).try_get_matches_from(&arguments) else {
        return Ok(arguments);
    };
    let Some((name, given)) = matches.subcommand() else { return Ok(arguments) };
    let (Ok(Some(path)), Some(command)) =
        (given.try_get_one::<PathBuf>("config"), program.find_subcommand(name))
    else {
        return Ok(arguments);
    };

    let is_remembering = option(command, "off").is_some();
    let mut added = Vec::new();
    for (key, value) in read(path).with_context(|| path.display().to_string())? {
        let long = match &*key.to_ascii_lowercase().replace('_', "-") {
            "urls" => "url".to_owned(),
            long => long.to_owned(),
        };
        // In a file that also serves `crawl`, a list of URLs is the seeds, and not where a release is published.
        if name == "release" && long == "url" && value.is_array() {
            continue;
        }
        match option(command, &long) {
            Some(option) => {
                let is_given =
                    given.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine);
                if !is_given || matches!(option.get_action(), ArgAction::Append) {
                    add(&long, option.get_action().takes_values(), &value, &mut added)
                        .with_context(|| format!("{}: {key}", path.display()))?;
                }
                if !is_given && is_remembering && value.as_bool() == Some(false) {
                    added.push(format!("--off={long}").into());
                }
            }
            // One file can serve `crawl`, `policy` and `recheck`.
            None if program.get_subcommands().any(|other| option(other, &long).is_some()) => {}
            None => bail!("{}: {key:?} is not an option of `adab {name}`", path.display()),
        }
    }
    arguments.splice(2..2, added);
    Ok(arguments)
}

fn option<'a>(command: &'a Command, long: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|option| option.get_long() == Some(long) && long != "config")
}

/// The settings, with those under a `[heading]` among the rest.
fn read(path: &Path) -> anyhow::Result<Vec<(String, Value)>> {
    let table: Table = io::read_to_string(DecodeReaderBytes::new(File::open(path)?))?.parse()?;
    let flattened = table.into_iter().flat_map(|(key, value)| match value {
        Value::Table(section) => section.into_iter().collect(),
        value => vec![(key, value)],
    });
    Ok(flattened.collect())
}

fn add(
    long: &str,
    takes_value: bool,
    value: &Value,
    arguments: &mut Vec<OsString>,
) -> anyhow::Result<()> {
    match value {
        Value::Boolean(_) if takes_value => bail!("expected a value, not true or false"),
        _ if !takes_value && !value.is_bool() => bail!("expected true or false, without quotes"),
        Value::Boolean(false) => {}
        Value::Boolean(true) => arguments.push(format!("--{long}").into()),
        Value::String(text) => arguments.push(format!("--{long}={text}").into()),
        Value::Integer(number) => arguments.push(format!("--{long}={number}").into()),
        Value::Float(number) => arguments.push(format!("--{long}={number}").into()),
        Value::Array(values) => {
            values.iter().try_for_each(|value| add(long, takes_value, value, arguments))?
        }
        Value::Datetime(_) | Value::Table(_) => {
            bail!("expected text, a number, true or false, or a list of them")
        }
    }
    Ok(())
}

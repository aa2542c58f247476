//! `adab key`.

use std::io::{self, Write};
use std::path::PathBuf;

use adab_report::printable;
use adab_signing::{Error, SigningKey};
use serde_json::json;

use crate::exit::{Done, Ending, Failure};
use crate::output::{Format, json_line};

#[derive(clap::Args)]
pub struct Args {
    /// A new file for the private key, which only you can read
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Ending {
        let key = SigningKey::create(&self.file)
            .map_err(|error| Failure::new(matches!(error, Error::Exists(_)), error))?;
        let (id, file) = (key.public_key().id(), self.file.to_string_lossy());
        let mut out = io::stdout().lock();
        match self.format {
            Format::Json => json_line(&mut out, &json!({"file": file, "key_id": id}))?,
            Format::Text => writeln!(
                out,
                "Wrote a private key to {file}. Its public id is {id}. Keep the file out of what you publish.\n\
                 Give crawl, release and policy `--signing-key {file} --key-directory https://YOUR-HOST`,\n\
                 and serve there what `adab policy` writes.",
                file = printable(&file)
            )?,
        }
        Ok(Done::Clean)
    }
}

//! `adab cdxj`.

use std::io::{self, Write};
use std::path::PathBuf;

use adab_report::{printable, thousands};

use crate::exit::dataset_failure;
use crate::exit::{Done, Ending};
use crate::output::{Format, json_line};

#[derive(clap::Args)]
pub struct Args {
    /// A crawl's folder, or the folders of its workers; each gets indexes/index.cdxj
    #[arg(value_name = "DIR", required = true)]
    crawls: Vec<PathBuf>,
    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Ending {
        let crawl = adab_folder::Output::open(&self.crawls)
            .map_err(|error| dataset_failure(error.into()))?;
        let indexes = adab_dataset::write_cdxj(&crawl).map_err(dataset_failure)?;
        let mut out = io::stdout().lock();
        for index in indexes {
            match self.format {
                Format::Json => json_line(&mut out, &index)?,
                Format::Text => writeln!(
                    out,
                    "Wrote {}. Captures: {}.",
                    printable(&index.path.to_string_lossy()),
                    thousands(index.captures),
                )?,
            }
        }
        Ok(Done::Clean)
    }
}

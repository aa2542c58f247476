//! `adab status`.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use adab_report::{byte_size, printable, thousands};
use adab_verify::{Status, status};
use anyhow::{Context, anyhow};

use crate::exit::folder_failure;
use crate::exit::{BadInput, Done, Ending};
use crate::locations::{Locations, Part};
use crate::output::{PageFormat, json_line};
use crate::summary::write_troubles;

/// The rest are in `--format json` and `--html`.
const MOST_HOSTS: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// The crawl's folder, or the folders of a fleet's workers
    #[arg(value_name = "DIR", required_unless_present = "html")]
    crawl: Vec<PathBuf>,
    /// Write a self-contained report with charts to this file, or to standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    html: Option<PathBuf>,
    /// The form of the summary
    #[arg(long, value_enum, default_value_t)]
    format: PageFormat,
}

impl Args {
    pub fn run(mut self) -> Ending {
        // In `adab status --html DIR`, the option has taken the folder for its file.
        if self.crawl.is_empty() {
            let folder = self.html.replace("-".into()).filter(|path| path.is_dir());
            self.crawl.push(folder.ok_or_else(|| anyhow!("give the crawl's folder")).bad_input()?);
        }
        let status =
            status(&Locations::reach(&self.crawl, Part::Logs)?.open()?).map_err(folder_failure)?;
        let mut out = io::stdout().lock();
        if let Some(path) = &self.html {
            if path.as_os_str() == "-" {
                out.write_all(status.to_html().as_bytes())?;
                return Ok(Done::Clean);
            }
            fs::write(path, status.to_html()).with_context(|| path.display().to_string())?;
        }
        match self.format {
            PageFormat::Text => write_status(&mut out, &status)?,
            PageFormat::Json => json_line(&mut out, &status)?,
            PageFormat::Html => out.write_all(status.to_html().as_bytes())?,
        }
        Ok(Done::Clean)
    }
}

fn write_status(out: &mut impl Write, status: &Status) -> io::Result<()> {
    writeln!(out, "{}", printable(&status.headline()))?;
    writeln!(
        out,
        "Hosts: {}, requests: {}, received: {}.",
        thousands(status.hosts),
        thousands(status.tally.requests),
        byte_size(status.tally.bytes)
    )?;
    let rules = status.rule_table();
    if !rules.is_empty() {
        write!(out, "\n{rules}")?;
    }
    if let Some(others) = status.other_urls() {
        writeln!(out, "{others}")?;
    }
    if status.hosts > 0 {
        write!(out, "\n{}", status.host_table(MOST_HOSTS))?;
    }
    if let Some(rest @ 1..) = status.hosts.checked_sub(MOST_HOSTS as u64) {
        writeln!(out, "and {} more", thousands(rest))?;
    }
    write_troubles(out, &status.troubles)
}

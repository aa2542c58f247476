//! `adab crawl` and `adab fetch`.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use adab_crawl::{Crawl, Options};
use adab_policy::parse_url;
use anyhow::Context;

use super::{Reporting, run_watched, summary};
use crate::config::ConfigFile;
use crate::exit::{BadInput, Done, Ending, crawl_failure};
use crate::output::{Format, json_line};

#[derive(clap::Args)]
pub struct Args {
    /// Where to start; a bare domain means https
    #[arg(value_name = "URL")]
    typed: Vec<String>,
    /// Seeds from a --config file, which do not open non-public addresses as typed ones do
    #[arg(long, hide = true)]
    url: Vec<String>,
    /// URLs, one a line, or a CSV, JSON Lines or Parquet file with a URL column; - is standard input
    #[arg(long, value_name = "FILE")]
    input: Vec<PathBuf>,
    /// The input's URL column, where its name doesn't say so
    #[arg(long, value_name = "NAME")]
    url_column: Option<String>,
    /// The output folder, or s3://BUCKET/PREFIX; the same one again resumes the crawl
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    config: ConfigFile,
    /// The form of the summary
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    reporting: Reporting,
    /// Serve Prometheus metrics at /metrics and a health check at /health on this address
    #[arg(long, value_name = "ADDRESS:PORT", help_heading = "Fleet")]
    metrics: Option<SocketAddr>,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run(mut self) -> Ending {
        for (index, text) in self.typed.iter().enumerate() {
            let url = parse_url(text).with_context(|| name_argument(index, text)).bad_input()?;
            self.options.network.allow_typed(&url);
        }
        let mut crawl = Crawl::new(self.options, &self.out);
        for url in self.typed.iter().chain(&self.url) {
            crawl = crawl.seed(url).map_err(crawl_failure)?;
        }
        for list in &self.input {
            crawl = crawl.seed_list(list, self.url_column.as_deref()).map_err(crawl_failure)?;
        }
        if let Some(address) = self.metrics {
            super::metrics::serve(address, crawl.monitor())?;
        }
        let started = std::time::Instant::now();
        let summary = run_watched(&crawl.monitor(), self.reporting, crawl.run())?;
        let mut out = io::stdout().lock();
        match self.format {
            Format::Text => summary::write(&mut out, &summary, &self.out, started.elapsed())?,
            Format::Json => json_line(&mut out, &summary)?,
        }
        Ok(Done::Clean)
    }
}

/// Names a URL argument in a message, without repeating a password that it may hold (I2).
pub(super) fn name_argument(index: usize, text: &str) -> String {
    match text {
        _ if text.contains('@') => format!("URL number {}", index + 1),
        _ if std::path::Path::new(text).is_file() => {
            format!("{text:?} (give a file of URLs with --input)")
        }
        _ => format!("{text:?}"),
    }
}

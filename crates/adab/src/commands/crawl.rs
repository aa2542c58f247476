//! `adab crawl` and `adab fetch`.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use adab_crawl::{Crawl, LeftOut, Progress, Summary};
use adab_folder::Turnover;
use adab_verify::Status;
use serde::Serialize;

use crate::arguments::{CrawlArgs, typed_urls};
use crate::exit::{Done, Ending, crawl_failure};
use crate::locations::{Locations, Part};
use crate::output::{Format, json_line};
use crate::runtime::run_watched;
use crate::summary;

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
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    crawl: CrawlArgs,
    /// Serve Prometheus metrics at /metrics and a health check at /health on this address
    #[arg(long, value_name = "ADDRESS:PORT", help_heading = "Fleet")]
    metrics: Option<SocketAddr>,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    summary: Summary,
    queued: Option<u64>,
    left_out: LeftOut,
    #[serde(skip_serializing_if = "Option::is_none")]
    turnover: Option<Turnover>,
}

/// What a refresh did to the pages that were kept. A fleet's worker cannot tell, as it lacks the others' lines.
fn turnover(out: &Path) -> Option<Turnover> {
    let locations = Locations::reach(&[out.to_owned()], Part::Logs).ok()?;
    locations.open().ok()?.turnover().ok()?
}

fn takedowns_length(out: &Path) -> Option<u64> {
    Some(adab_folder::Folder::at(out).takedowns_path().metadata().ok()?.len())
}

impl Args {
    pub fn run(mut self) -> Ending {
        let options = &mut self.crawl.options;
        // The depth of 0 that `fetch` implies is not remembered, so that a crawl in the same folder keeps its own.
        if options.depth == 0 && !options.overrides.given.iter().any(|name| name == "depth") {
            options.overrides.passing.push("depth".to_owned());
        }
        typed_urls(&self.typed, &mut self.crawl.options.network)?;
        let refresh = self.crawl.options.refresh;
        let is_worker = self.crawl.options.frontier.is_some();
        let mut crawl = Crawl::new(self.crawl.options, &self.out);
        for url in self.typed.iter().chain(&self.url) {
            crawl = crawl.seed(url).map_err(crawl_failure)?;
        }
        for list in &self.input {
            crawl = crawl.seed_list(list, self.url_column.as_deref()).map_err(crawl_failure)?;
        }
        if let Some(address) = self.metrics {
            crate::metrics::serve(address, crawl.monitor())?;
        }
        let started = std::time::Instant::now();
        let monitor = crawl.monitor();
        let takedowns = takedowns_length(&self.out);
        let summary = run_watched(&monitor, self.crawl.reporting, crawl.run())?;
        let Progress { left_out, queue, .. } = monitor.progress();
        // A takedown that came meanwhile could not write to the state, nor add to the log.
        if takedowns_length(&self.out) != takedowns {
            let failures = super::takedown::take_down(&self.out, Vec::new(), None)?.failures;
            failures
                .iter()
                .for_each(|failure| eprintln!("adab: a takedown is unfinished: {failure}"));
        }
        let turnover = if refresh && !is_worker { turnover(&self.out) } else { None };
        let outage = summary.outage;
        let mut out = io::stdout().lock();
        match self.crawl.format {
            Format::Text => {
                summary::write(&mut out, &summary, &self.out, started.elapsed())?;
                if let Some(queue @ adab_crawl::Queue { finished: false, .. }) = &queue {
                    writeln!(out, "{}", Status::what_is_left(queue).en)?;
                }
                summary::write_left_out(&mut out, &summary, &left_out)?;
                turnover.iter().try_for_each(|it| summary::write_turnover(&mut out, it))?;
                if refresh && is_worker {
                    writeln!(
                        out,
                        "`adab status --removed` on all workers' output says what left."
                    )?;
                }
            }
            Format::Json => json_line(
                &mut out,
                &Report { summary, queued: queue.map(|queue| queue.queued), left_out, turnover },
            )?,
        }
        match outage {
            Some(cause) => Err(crawl_failure(adab_crawl::Error::Outage(cause))),
            None => Ok(Done::Clean),
        }
    }
}

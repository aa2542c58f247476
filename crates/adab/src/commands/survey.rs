//! `adab survey`

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use adab_audit::{Survey, Surveyed};
use adab_crawl::UrlList;
use adab_report::{printable, thousands};
use anyhow::anyhow;

use crate::arguments::CrawlArgs;
use crate::exit::{BadInput, Done, Ending, crawl_failure};
use crate::output::{Format, json_line, notice};
use crate::runtime::run_watched;

/// A list in the wrong format would otherwise fill the screen.
const MOST_COMPLAINTS: usize = 10;

#[derive(clap::Args)]
#[command(
    after_help = "Example: adab survey --input hosts.txt --out census --contact you@example.org"
)]
pub struct Args {
    /// Hosts or URLs, one a line, or a CSV, JSON Lines or Parquet file with such a column; - is standard input
    #[arg(long, value_name = "FILE", required = true)]
    input: Vec<PathBuf>,
    /// The input's column of hosts, where its name doesn't say so
    #[arg(long, value_name = "NAME")]
    url_column: Option<String>,
    /// The folder for the tables, the report and the log; the same folder again resumes the survey
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Ask a host with a longer Crawl-delay than this for robots.txt only
    #[arg(long, value_name = "SECONDS", default_value_t = Survey::MAX_CRAWL_DELAY.as_secs())]
    max_crawl_delay: u64,
    #[command(flatten)]
    crawl: CrawlArgs,
}

impl Args {
    pub fn run(self) -> Ending {
        let lists = self.input.iter().map(|path| UrlList::open(path, self.url_column.as_deref()));
        let lists = lists.collect::<Result<_, _>>().map_err(crawl_failure)?;
        let mut survey = Survey::open(self.crawl.options, &self.out).map_err(crawl_failure)?;
        survey.max_crawl_delay = Duration::from_secs(self.max_crawl_delay);
        let mut complaints = 0;
        let complain = |message: &str| {
            complaints += 1;
            if complaints <= MOST_COMPLAINTS {
                notice(self.crawl.reporting.log_format, message);
            }
        };
        let surveyed =
            run_watched(&survey.monitor(), self.crawl.reporting, survey.run(lists, complain))?;
        if surveyed.finished && surveyed.census.hosts == 0 {
            return Err(anyhow!("the input names no host")).bad_input();
        }
        let mut out = io::stdout().lock();
        match self.crawl.format {
            Format::Text => write(&mut out, &surveyed)?,
            Format::Json => json_line(&mut out, &surveyed)?,
        }
        Ok(Done::Clean)
    }
}

fn write(out: &mut impl Write, surveyed: &Surveyed) -> io::Result<()> {
    let census = &surveyed.census;
    let [answered, hosts] = [census.answered, census.hosts].map(thousands);
    writeln!(out, "{answered} of {hosts} hosts answered. Shares are of those.\n")?;
    let tables = [census.crawler_table(), census.signal_table(), census.not_asked_table()];
    for table in tables.iter().skip(usize::from(census.answered == 0)).filter(|it| !it.is_empty()) {
        writeln!(out, "{table}")?;
    }
    if surveyed.bad_lines > 0 {
        writeln!(out, "Lines without a host: {}.", thousands(surveyed.bad_lines))?;
    }
    for path in &surveyed.files {
        writeln!(out, "Wrote {}", printable(&path.to_string_lossy()))?;
    }
    if !surveyed.finished {
        writeln!(
            out,
            "Some hosts are left. The same command, without --refresh, goes on from here."
        )?;
    }
    Ok(())
}

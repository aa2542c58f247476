//! `adab survey`

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use adab_audit::{HostList, Survey, Surveyed};
use adab_crawl::UrlList;
use adab_i18n::{Language, text};
use adab_report::{printable, thousands};
use serde::{Deserialize, Serialize};

use super::page_args::PageArgs;
use crate::arguments::CrawlArgs;
use crate::exit::{Done, Ending, crawl_failure};
use crate::output::{Format, PageFormat, json_line, notice};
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
    page: PageArgs,
    #[command(flatten)]
    crawl: CrawlArgs,
}

/// The options that the folder remembers besides a crawl's.
#[derive(Serialize, Deserialize)]
struct OwnOptions {
    url_column: Option<String>,
    max_crawl_delay: u64,
}

impl Default for OwnOptions {
    fn default() -> Self {
        Self { url_column: None, max_crawl_delay: Survey::MAX_CRAWL_DELAY.as_secs() }
    }
}

impl Args {
    pub fn run(self) -> Ending {
        self.page.check()?;
        let mut own =
            OwnOptions { url_column: self.url_column, max_crawl_delay: self.max_crawl_delay };
        let options = self.crawl.recall(&mut own, &self.out)?;
        let lists = self.input.iter().map(|path| UrlList::open(path, own.url_column.as_deref()));
        let lists = lists.collect::<Result<_, _>>().map_err(crawl_failure)?;
        let mut complaints = 0;
        let complain = |message: &str| {
            complaints += 1;
            if complaints <= MOST_COMPLAINTS {
                notice(self.crawl.reporting.log_format, message);
            }
        };
        // With --refresh, opening the folder ends the last survey, so the input must be known to be good by then.
        let hosts = HostList::read(lists, complain).map_err(crawl_failure)?;
        let mut survey = Survey::open(options, &self.out).map_err(crawl_failure)?;
        survey.max_crawl_delay = Duration::from_secs(own.max_crawl_delay);
        survey.language = self.page.language;
        let surveyed = run_watched(&survey.monitor(), self.crawl.reporting, survey.run(hosts))?;
        if !self.page.write(PageFormat::Text, |_| surveyed.page.clone())? {
            let mut out = io::stdout().lock();
            match self.crawl.format {
                Format::Text => write(&mut out, &surveyed, self.page.language)?,
                Format::Json => json_line(&mut out, &surveyed)?,
            }
        }
        Ok(Done::Clean)
    }
}

fn write(out: &mut impl Write, surveyed: &Surveyed, language: Language) -> io::Result<()> {
    let census = &surveyed.census;
    if !surveyed.finished {
        writeln!(out, "{}", census.unfinished(surveyed.listed).get(language))?;
    }
    let [answered, hosts, bad_lines] =
        [census.answered, census.hosts, surveyed.bad_lines].map(thousands);
    let headline = text!(
        "{answered} of {hosts} hosts answered. Shares are of those.",
        "المضيفات التي أجابت: {answered} من أصل {hosts}، ومنها تُحسب النسب."
    );
    writeln!(out, "{}\n", headline.get(language))?;
    let tables = [
        census.crawler_table(language),
        census.signal_table(language),
        census.not_asked_table(language),
    ];
    for table in tables.iter().skip(usize::from(census.answered == 0)).filter(|it| !it.is_empty()) {
        writeln!(out, "{table}")?;
    }
    let mut notes = census.signal_notes();
    if surveyed.bad_lines > 0 {
        notes.push(text!(
            "Lines without a host: {bad_lines}.",
            "الأسطر التي ليس فيها مضيف: {bad_lines}."
        ));
    }
    notes.iter().try_for_each(|note| writeln!(out, "{}", note.get(language)))?;
    for path in &surveyed.files {
        writeln!(
            out,
            "{} {}",
            language.pick("Wrote", "كُتب الملف"),
            printable(&path.to_string_lossy())
        )?;
    }
    Ok(())
}

//! A census of many hosts: who blocks which crawlers, and who sets which signals.

mod ask;
mod census;
mod hosts;
mod html;
mod row;
mod table;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use adab_crawl::{Client, Error, Monitor, Options};
use adab_policy::origin_of;
use adab_report::{Language, Page};
use serde::Serialize;
use tokio::task::{JoinError, JoinSet};

use self::ask::Asker;
pub use self::census::{Census, CrawlerCounts};
pub use self::hosts::HostList;
pub use self::row::{Access, HostRow, Preference, RobotsState};
use self::table::Table;

/// A host spends nearly all of its time waiting for its turn, so many are in hand at once.
const HOSTS_AT_ONCE: usize = 2048;

/// A survey, with its folder open.
pub struct Survey {
    /// A host with a longer `Crawl-delay` is asked for robots.txt only.
    pub max_crawl_delay: Duration,
    /// The language of `survey.html`.
    pub language: Language,
    asker: Arc<Asker>,
    table: Table,
    hosts_at_once: usize,
    most_hosts: Option<usize>,
}

/// How a survey ended.
#[derive(Debug, Serialize)]
pub struct Surveyed {
    /// Whether every host of the lists has its row.
    pub finished: bool,
    /// How many hosts the lists name.
    pub listed: u64,
    /// The lines of the lists that hold no host or URL.
    pub bad_lines: u64,
    /// The tables and the report.
    pub files: Vec<PathBuf>,
    /// The report.
    #[serde(skip)]
    pub page: Page,
    /// The counts of all rows, those of earlier starts included.
    #[serde(flatten)]
    pub census: Census,
}

impl Survey {
    /// The default of [`Survey::max_crawl_delay`]. Without a limit, a few hosts would hold a survey up for half an hour.
    pub const MAX_CRAWL_DELAY: Duration = Duration::from_secs(30);

    /// Opens a folder, and resumes what it holds unless the options say `refresh`. `max_pages` counts hosts.
    pub fn open(options: Options, out: &Path) -> Result<Self, Error> {
        let (refresh, most_hosts) = (options.refresh, options.max_pages);
        let hosts_at_once = options.concurrency.unwrap_or(HOSTS_AT_ONCE);
        let asker = Asker::new(options, |options| Client::logging_to(options, out))?;
        asker.client.end_on_outage();
        // The client holds the folder's lock by now.
        let table = Table::open(out, refresh)?;
        Ok(Self {
            max_crawl_delay: Self::MAX_CRAWL_DELAY,
            language: Language::English,
            asker: Arc::new(asker),
            table,
            hosts_at_once,
            most_hosts,
        })
    }

    /// A handle for watching it, and for ending it resumably.
    pub fn monitor(&self) -> Monitor {
        self.asker.client.monitor()
    }

    /// Asks each origin of the list once, and writes the tables and the report.
    pub async fn run(mut self, hosts: HostList) -> Result<Surveyed, Error> {
        let (mut asking, mut begun) = (JoinSet::new(), 0);
        let mut finished = true;
        for url in hosts.urls() {
            let url = url?;
            if !self.table.claim(origin_of(&url)) {
                continue;
            }
            while let Some(done) = match asking.len() < self.hosts_at_once {
                true => asking.try_join_next(),
                false => asking.join_next().await,
            } {
                finished &= self.record(done)?;
            }
            finished &= self.most_hosts != Some(begun);
            if !finished {
                break;
            }
            begun += 1;
            let (asker, max_crawl_delay) = (self.asker.clone(), self.max_crawl_delay);
            asking.spawn(async move { asker.ask(&url, max_crawl_delay).await });
        }
        while let Some(done) = asking.join_next().await {
            finished &= self.record(done)?;
        }
        let (census, showcase, sheet) = self.table.finish()?;
        let unfinished = (!finished).then(|| census.unfinished(hosts.count));
        let page = html::report(&census, showcase, unfinished, self.language);
        let report = sheet.with_extension("html");
        std::fs::write(&report, page.to_html()).map_err(adab_folder::FolderError::io(&report))?;
        if let Some(cause) = self.asker.client.clone().close().await?.outage {
            return Err(Error::Outage(cause));
        }
        let files = vec![report, sheet.clone(), sheet.with_extension("jsonl")];
        Ok(Surveyed {
            finished,
            listed: hosts.count,
            bad_lines: hosts.bad_lines,
            files,
            page,
            census,
        })
    }

    /// Returns whether there was a row. The client gives none once it is interrupted, or has failed, which closing tells.
    fn record(&mut self, done: Result<Result<HostRow, Error>, JoinError>) -> Result<bool, Error> {
        match done.map_err(|error| Error::State(error.to_string()))? {
            Ok(row) => self.table.add(&row).map(|()| true),
            Err(_) => Ok(false),
        }
    }
}

//! A whole recheck: gather the rows by host, decide them, and copy those that are kept.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use adab_crawl::Options;
use adab_folder::{Folder, Usable};
use adab_policy::{Policy, parse_url};

use crate::checker::RuledOut;
use crate::decide::Decider;
use crate::input::{Input, Shard};
use crate::logged::Logged;
use crate::outage::Outage;
use crate::output::{self, DATA, Drafts};
use crate::report::Tally;
use crate::row::{KeptRows, Past};
use crate::spill::Spill;
use crate::{Checker, Error, Progress, Report, Stage, crawl, warc};

/// A recheck of one dataset into an output folder. Running it again on the same folder resumes it.
pub struct Recheck {
    options: Options,
    input: PathBuf,
    out: PathBuf,
    url_column: Option<String>,
    progress: Progress,
}

/// The first pass's result so far.
pub(crate) struct Gathered<'a> {
    recheck: &'a Recheck,
    spill: Spill,
    rows: u64,
    tally: Tally,
}

impl Gathered<'_> {
    pub(crate) fn add(&mut self, url: &str, past: Option<&Past>) -> Result<(), Error> {
        self.spill.push(self.rows, url, past).map_err(Error::writing(&self.recheck.out))?;
        self.rows += 1;
        self.recheck.progress.add(1);
        Ok(())
    }

    /// Counts a row that the last pass will ask about, and that is never kept.
    pub(crate) fn add_unreadable(&mut self, fault: impl FnOnce() -> String) {
        self.tally.add_unreadable(fault);
        self.rows += 1;
    }
}

impl Recheck {
    /// `input` is a Parquet, JSON Lines, CSV or WARC file, a folder of them, or an adab crawl.
    pub fn new(options: Options, input: impl AsRef<Path>, out: impl AsRef<Path>) -> Self {
        let (input, out) = (input.as_ref().to_owned(), out.as_ref().to_owned());
        Self { options, input, out, url_column: None, progress: Progress::default() }
    }

    /// Names the tables' URL column, where its name doesn't say so.
    #[must_use]
    pub fn url_column(self, url_column: Option<String>) -> Self {
        Self { url_column, ..self }
    }

    /// A handle for watching it.
    pub fn progress(&self) -> Progress {
        self.progress.clone()
    }

    /// Does the work. It blocks, so it must not be called on a runtime. It may be killed at any moment.
    pub fn run(self) -> Result<Report, Error> {
        let policy = self.options.policy()?;
        let mut ruled_out = RuledOut::by(&self.options)?;
        let mut notices = Vec::new();
        let input = Input::open(&self.input, &self.out, &mut notices)?;
        output::claim(&self.out)?;
        let folder = Folder::at(&self.out);
        let mut takedowns = folder.takedowns()?;
        let mut usable = None;
        if let Input::Crawl(crawl) = &input {
            for folder in crawl.folders() {
                takedowns.extend(folder.takedowns()?);
            }
            usable = Some(crawl::judged(crawl, self.options.clock.now())?);
            let token = crawl.settings().last().map(|settings| settings.policy.identity.token());
            notices.extend(token.filter(|token| !token.eq_ignore_ascii_case(&self.options.token)).map(|token| {
                format!("the crawl was made with --token {token}; what sites say to that name was not applied")
            }));
        }
        ruled_out.takedowns = takedowns.iter().map(|takedown| &takedown.target).collect();

        // All input is read before any host is asked, so a bad file costs no request.
        let Gathered { spill, rows, mut tally, .. } =
            self.gather(&input, usable.as_ref(), &policy)?;
        let (spilled, hosts) = spill.finish().map_err(Error::writing(&self.out))?;

        let runtime = tokio::runtime::Runtime::new().map_err(Error::work)?;
        let checker = Checker::with(ruled_out, self.options.clone(), Some(&self.out))?;
        let decide_and_write = || {
            self.progress.begin(Stage::Deciding, rows);
            let kept = Arc::new(KeptRows::none_of(rows));
            let outage = Arc::new(Outage::before_run(&folder)?);
            let decider = Decider {
                checker: checker.clone(),
                spilled,
                logged: Logged::read(&folder, checker.clock.now())?,
                outage: outage.clone(),
                kept: kept.clone(),
                progress: self.progress(),
            };
            tally.merge(runtime.block_on(decider.run(hosts))?);
            if let Some(fault) = tally.only_faults() {
                return Err(Error::in_file(
                    &self.input,
                    format!("no row has a URL that can be checked ({fault})"),
                ));
            }
            if outage.expired() > 0 && (tally.unasked() + outage.kept()) * 10 > rows * 9 {
                return Err(Error::work(
                    "next to no host could be asked, so the earlier output was not replaced; check the network, or give --out a new folder",
                ));
            }
            if outage.kept() > 0 {
                notices.push(format!(
                    "rows whose host could not be asked stay as an earlier run allowed them, for 30 days at most: {}",
                    outage.kept()
                ));
            }
            if let Some(crawl) = &usable {
                runtime.block_on(crawl::withdraw_missing(
                    crawl,
                    &kept,
                    &self.out,
                    &checker.client,
                ))?;
            }
            let keeps = &mut kept.in_order(rows, &self.progress);
            match &usable {
                Some(crawl) => self.write_crawl(crawl, keeps),
                None => self.write_shards(input.shards(), keeps, &mut notices),
            }
        };
        let files = { decide_and_write }();
        let summary = runtime.block_on(checker.close());
        let (files, summary) = (files?, summary?);
        let report = tally.report(policy.purpose, summary, files, notices);
        output::write_report(&self.out, &report)?;
        Ok(report)
    }

    fn gather(
        &self,
        input: &Input,
        crawl: Option<&Usable<'_>>,
        policy: &Policy,
    ) -> Result<Gathered<'_>, Error> {
        let spill = Spill::new_in(&self.out).map_err(Error::writing(&self.out))?;
        let mut gathered = Gathered { recheck: self, spill, rows: 0, tally: Tally::default() };
        match crawl {
            Some(crawl) => crawl::read(crawl, &mut gathered)?,
            None => input.shards().iter().try_for_each(|shard| match shard.is_warc {
                true => warc::read(&shard.path, policy, &mut gathered),
                false => self.read_table(shard, &mut gathered),
            })?,
        }
        Ok(gathered)
    }

    fn read_table(&self, shard: &Shard, gathered: &mut Gathered<'_>) -> Result<(), Error> {
        for cell in
            adab_table::read_urls(&shard.path, self.url_column.as_deref()).map_err(Error::input)?
        {
            match cell {
                // Parsing is left to the second pass, but only here can a fault be told with its line.
                Ok(cell) if cell.text.starts_with("http") => gathered.add(&cell.text, None)?,
                Ok(cell) => match parse_url(&cell.text) {
                    Ok(url) => gathered.add(url.as_str(), None)?,
                    Err(cause) => gathered.add_unreadable(|| {
                        format!("{}, line {}: {cause}", shard.path.display(), cell.line)
                    }),
                },
                Err(fault) if fault.is_bad_line() => gathered.add_unreadable(|| fault.to_string()),
                Err(fault) => return Err(Error::input(fault)),
            }
        }
        Ok(())
    }

    /// Returns the files that were written.
    fn write_crawl(
        &self,
        crawl: &Usable<'_>,
        keeps: &mut dyn FnMut() -> bool,
    ) -> Result<Vec<PathBuf>, Error> {
        let mut drafts = Drafts::begin(&self.out);
        crawl::copy(crawl, &mut drafts, keeps)?;
        let files = drafts.publish()?;
        crawl::remove_stale(&self.out, &files)?;
        Ok(files)
    }

    /// Returns the files that were written.
    fn write_shards(
        &self,
        shards: &[Shard],
        keeps: &mut dyn FnMut() -> bool,
        notices: &mut Vec<String>,
    ) -> Result<Vec<PathBuf>, Error> {
        let mut drafts = Drafts::begin(&self.out);
        for shard in shards {
            shard.check_unchanged()?;
            let draft = drafts.path(shard.name.clone())?;
            if shard.is_warc {
                warc::copy(&shard.path, &draft, keeps)?;
            } else {
                adab_table::filter_rows(
                    &shard.path,
                    &draft,
                    self.url_column.as_deref(),
                    &mut *keeps,
                )
                .map_err(Error::work)?;
            }
            shard.check_unchanged()?;
        }
        let files = drafts.publish()?;
        let earlier = output::earlier_files(&self.out, DATA, &files);
        notices.extend(earlier.first().map(|first| {
            format!(
                "files of earlier runs were left as they are: {}, such as {}",
                earlier.len(),
                first.display()
            )
        }));
        Ok(files)
    }
}

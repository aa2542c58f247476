//! A whole recheck: gather the rows by host, decide them, and copy those that are kept.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use adab_bucket::Bucket;
use adab_crawl::Options;
use adab_folder::{Folder, Usable};
use adab_policy::{Policy, Purpose, parse_url};

use crate::archive::{self, Archive, Captures, Contents};
use crate::checker::{Answers, RuledOut};
use crate::decide::Decider;
use crate::input::{Input, Shard};
use crate::items::RefusingItems;
use crate::logged::Logged;
use crate::outage::Outage;
use crate::output::{self, DATA, Drafts};
use crate::report::Tally;
use crate::row::{KeptRows, Past};
use crate::rules::{self, Rules, RulesWriter};
use crate::spill::Spill;
use crate::upload::{Upload, share_location};
use crate::{Checker, Error, Progress, Report, Share, Stage, crawl};

/// A recheck of one dataset into an output folder. Running it again on the same folder resumes it.
pub struct Recheck {
    options: Options,
    input: PathBuf,
    out: PathBuf,
    url_column: Option<String>,
    asking: Asking,
    share: Share,
    refines: bool,
    /// Where `out` is only a place to work in.
    upload: Option<Upload>,
    progress: Progress,
}

/// Which stages of a recheck one process does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Asking {
    /// It asks the origins, and copies the kept rows.
    #[default]
    AndCopying,
    /// It only asks, and keeps the answers in its output folder.
    Only,
    /// It sends no request, and takes the answers from the folder of a recheck that only asked.
    Done(PathBuf),
}

/// The numbers of a file's rows, and an archive's contents.
type Noted = (std::ops::Range<u64>, Option<Contents>);

/// What all archives of one run are read with.
#[derive(Clone, Copy)]
struct Archives<'a> {
    policy: &'a Policy,
    scratch: &'a Path,
    refined: Option<&'a File>,
}

impl<'a> Archives<'a> {
    /// `None` for a table.
    fn of(self, shard: &'a Shard) -> Option<Archive<'a>> {
        let Self { policy, scratch, refined } = self;
        Some(Archive { shard, packing: shard.packing?, policy, scratch, refined })
    }
}

/// The first pass's result so far.
pub(crate) struct Gathered<'a> {
    recheck: &'a Recheck,
    /// The hosts whose rows are taken.
    hosts: Share,
    spill: Spill,
    rows: u64,
    tally: Tally,
    /// A line of JSON for each file, with what is [`Noted`] of it.
    contents: BufWriter<File>,
    pub(crate) items: RefusingItems,
}

impl Gathered<'_> {
    /// Adds a row, and returns its number.
    pub(crate) fn add(&mut self, url: &str, past: Option<&Past>) -> Result<u64, Error> {
        if !self.hosts.has_host_of(url) {
            // Only a run that copies nothing leaves hosts out, and that has no use for the number.
            return Ok(self.rows);
        }
        self.spill.push(self.rows, url, past).map_err(Error::writing(&self.recheck.out))?;
        self.rows += 1;
        self.recheck.progress.add(1);
        Ok(self.rows - 1)
    }

    /// The same for a row that is never kept.
    pub(crate) fn add_unreadable(&mut self, fault: impl FnOnce() -> String) -> u64 {
        self.tally.add_unreadable(fault);
        self.rows += 1;
        self.rows - 1
    }

    /// Whether the rows' lines will be logged, and so need their content described.
    pub(crate) fn describes(&self) -> bool {
        self.recheck.asking != Asking::Only
    }
}

impl Recheck {
    /// `input` is a Parquet, JSON Lines, CSV or WARC file, a folder of them, or an adab crawl. Files may be at
    /// an `s3://` location, and with [`Asking::Done`] so may `out`.
    pub fn new(options: Options, input: impl AsRef<Path>, out: impl AsRef<Path>) -> Self {
        let (input, out) = (input.as_ref().to_owned(), out.as_ref().to_owned());
        Self {
            options,
            input,
            out,
            url_column: None,
            asking: Asking::default(),
            share: Share::WHOLE,
            refines: true,
            upload: None,
            progress: Progress::default(),
        }
    }

    /// Names the tables' URL column, where its name doesn't say so.
    #[must_use]
    pub fn url_column(self, url_column: Option<String>) -> Self {
        Self { url_column, ..self }
    }

    /// Does one stage of the work, so that many machines can share it.
    #[must_use]
    pub fn asking(self, asking: Asking) -> Self {
        Self { asking, ..self }
    }

    /// Takes only a share of the input's files. Each share would ask the same hosts, so it needs [`Asking::Done`], or
    /// [`Asking::Only`] in a fleet. There, it takes a share of the hosts of a single file.
    #[must_use]
    pub fn share(self, share: Share) -> Self {
        Self { share, ..self }
    }

    /// Whether the text of archives' pages is extracted and refined for a release, as it is by default for training.
    #[must_use]
    pub fn refining(self, refines: bool) -> Self {
        Self { refines, ..self }
    }

    /// A handle for watching it.
    pub fn progress(&self) -> Progress {
        self.progress.clone()
    }

    /// Does the work. It blocks, so it must not be called on a runtime. It may be killed at any moment.
    pub fn run(mut self) -> Result<Report, Error> {
        let applies_rules = matches!(self.asking, Asking::Done(_));
        let asks_in_fleet = self.asking == Asking::Only && self.options.frontier.is_some();
        if self.share != Share::WHOLE && !applies_rules && !asks_in_fleet {
            return Err(Error::input(
                "--shard needs --rules DIR, or --rules-only with --frontier; otherwise each shard would ask the same hosts",
            ));
        }
        if let Some(location) = Bucket::location_of(&self.out) {
            if !applies_rules {
                return Err(Error::input(
                    "s3:// output needs --rules; a run that asks hosts keeps their pace in a local folder",
                ));
            }
            let location = share_location(location, &self.options, self.share);
            self.options.worker.get_or_insert_with(|| self.share.name());
            let upload = Upload::begin(&location, self.options.spool.as_deref())?;
            self.options.is_uploaded_later = true;
            self.out = upload.path().to_owned();
            self.upload = Some(upload);
        }
        let report = self.run_in_folder()?;
        self.upload.iter().try_for_each(Upload::finish)?;
        Ok(report)
    }

    fn run_in_folder(&self) -> Result<Report, Error> {
        let policy = self.options.policy()?;
        let mut ruled_out = RuledOut::by(&self.options)?;
        let mut notices = Vec::new();
        let now = self.options.clock.now();
        let stored = match &self.asking {
            Asking::Done(rules) => Some(Rules::open(rules, now)?),
            _ => None,
        };
        let input = Input::open(&self.input, &self.out, &mut notices)?;
        let (files, hosts) = match self.asking == Asking::Only && input.shards().len() == 1 {
            true => (Share::WHOLE, self.share),
            false => (self.share, Share::WHOLE),
        };
        let input = input.narrow(files)?;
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

        let refines =
            self.refines && self.asking != Asking::Only && policy.purpose == Purpose::Train;
        let refined = refines.then(|| tempfile::tempfile_in(&self.out)).transpose();
        let refined = refined.map_err(Error::writing(&self.out))?;
        let archives = Archives { policy: &policy, scratch: &self.out, refined: refined.as_ref() };

        // All input is read before any host is asked, so a bad file costs no request.
        let Gathered { spill, rows, mut tally, contents, items, .. } =
            self.gather(&input, hosts, usable.as_ref(), archives)?;
        let (spilled, hosts) = spill.finish().map_err(Error::writing(&self.out))?;

        let runtime = tokio::runtime::Runtime::new().map_err(Error::work)?;
        let answers = match stored {
            Some(rules) => Answers::Stored(rules),
            None if self.asking == Asking::Only => {
                Answers::Recorded(RulesWriter::new_in(&self.out, now)?)
            }
            None => Answers::Asked,
        };
        let mut checker = Checker::with(ruled_out, answers, self.options.clone(), Some(&self.out))?;
        let progress = self.progress();
        checker.client.monitor().on_notice(move |notice| progress.notify(notice));
        // Another shard may keep pages of a site that refuses all of this one's. Asking alone takes no fingerprints,
        // and so need not remember which sites are open.
        checker.fingerprint_all |= self.share != Share::WHOLE || self.asking == Asking::Only;
        let mut packs_log = matches!(*checker.answers, Answers::Stored(_));
        let decide_and_write = || {
            self.progress.begin(Stage::Deciding, rows);
            let kept = Arc::new(KeptRows::none_of(rows));
            let outage = Arc::new(Outage::before_run(&folder)?);
            let logged = Arc::new(Logged::read(&folder, checker.clock.now())?);
            packs_log &= !logged.has_documents;
            let captures =
                Arc::new(Captures::new_in(&self.out).map_err(Error::writing(&self.out))?);
            let item_lines = items.lines(&checker.client, &logged);
            if item_lines.size() > 0 {
                runtime.block_on(checker.client.log(item_lines))?;
            }
            let decider = Decider {
                items,
                checker: checker.clone(),
                spilled,
                logged: logged.clone(),
                captures: captures.clone(),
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
            if let Answers::Recorded(rules) = &*checker.answers {
                return rules.publish().map(|()| vec![rules::FILE.into()]);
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
                runtime.block_on(crate::refused_text::log(
                    crawl,
                    &kept,
                    &self.out,
                    &checker.client,
                ))?;
            }
            if let Some(crawl) = &usable {
                return self.write_crawl(crawl, &mut kept.in_order(rows, &self.progress));
            }
            self.progress.begin(Stage::Writing, rows);
            let files = self.write_shards(input.shards(), contents, &kept, &captures, archives)?;
            let copies = runtime.block_on(captures.log(&checker.client, &logged))?;
            archive::remove_unused(&self.out, &copies, now)?;
            let earlier = output::earlier_files(&self.out, DATA, &files);
            notices.extend(earlier.first().map(|first| {
                format!(
                    "files of earlier runs were left as they are: {}, such as {}",
                    earlier.len(),
                    first.display()
                )
            }));
            Ok(files)
        };
        let files = { decide_and_write }();
        let summary = runtime.block_on(checker.close());
        let (files, summary) = (files?, summary?);
        if packs_log {
            folder.pack_log()?;
        }
        let mut report = tally.report(policy.purpose, summary, files, notices);
        report.shard = (self.share != Share::WHOLE).then(|| self.share.to_string());
        report.url_column.clone_from(&self.url_column);
        if let Asking::Done(rules) = &self.asking {
            report.rules_from = Some(rules.display().to_string());
        }
        output::write_report(&self.out, &report)?;
        Ok(report)
    }

    fn gather(
        &self,
        input: &Input,
        hosts: Share,
        crawl: Option<&Usable<'_>>,
        archives: Archives<'_>,
    ) -> Result<Gathered<'_>, Error> {
        let spill = Spill::new_in(&self.out).map_err(Error::writing(&self.out))?;
        let failed = Error::writing(&self.out);
        let contents = BufWriter::new(tempfile::tempfile_in(&self.out).map_err(failed)?);
        let (tally, items) = Default::default();
        let mut gathered =
            Gathered { recheck: self, hosts, spill, rows: 0, tally, contents, items };
        if let Some(crawl) = crawl {
            crawl::read(crawl, &mut gathered)?;
        }
        for shard in input.shards() {
            let first_row = gathered.rows;
            let contents = shard.read_whole(|| match archives.of(shard) {
                Some(archive) => archive.read(&mut gathered).map(Some),
                None => self.read_table(shard, &mut gathered).map(|()| None),
            })?;
            if gathered.describes() {
                let noted: Noted = (first_row..gathered.rows, contents);
                serde_json::to_writer(&mut gathered.contents, &noted)
                    .map_err(|it| failed(it.into()))?;
                gathered.contents.write_all(b"\n").map_err(failed)?;
            }
        }
        Ok(gathered)
    }

    fn read_table(&self, shard: &Shard, gathered: &mut Gathered<'_>) -> Result<(), Error> {
        let table = shard.on_disk(&self.out).map_err(Error::writing(&self.out))?;
        for cell in
            adab_table::read_urls(&table.path, self.url_column.as_deref()).map_err(Error::input)?
        {
            _ = match cell {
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
            };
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
        noted: BufWriter<File>,
        kept: &KeptRows,
        captures: &Captures,
        archives: Archives<'_>,
    ) -> Result<Vec<PathBuf>, Error> {
        let failed = Error::writing(&self.out);
        let mut noted = noted.into_inner().map_err(|error| failed(error.into()))?;
        noted.rewind().map_err(failed)?;
        self.upload.iter().try_for_each(Upload::mark_unfinished)?;
        let mut drafts = Drafts::begin(&self.out).uploading(self.upload.as_ref());
        for (shard, line) in shards.iter().zip(BufReader::new(noted).lines()) {
            let parsed: io::Result<Noted> = line.and_then(|line| Ok(serde_json::from_str(&line)?));
            let (mut rows, contents) = parsed.map_err(failed)?;
            self.progress.add(rows.end - rows.start);
            shard.read_whole(|| {
                if let Some((archive, contents)) = archives.of(shard).zip(contents) {
                    captures.place(archive.copy(&contents, kept, &mut drafts)?);
                    return archive.fingerprint(&contents, captures);
                }
                let table = shard.on_disk(&self.out).map_err(failed)?;
                let draft = drafts.path(shard.name.clone())?;
                let keeps = || rows.next().is_some_and(|row| kept.contains(row));
                adab_table::filter_rows(&table.path, &draft, self.url_column.as_deref(), keeps)
                    .map(drop)
                    .map_err(Error::work)
            })?;
            drafts.upload()?;
        }
        drafts.publish()
    }
}

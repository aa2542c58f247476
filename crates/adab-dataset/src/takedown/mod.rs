//! Takes records down (U12), and erases their text from the site's other pages (U17).
//!
//! The intent is recorded first, and from then on no crawl, release or index touches what it covers. Every later
//! step works from the log and from all takedowns so far, so any takedown finishes one that a crash cut short.

mod copies;
mod erase;
mod matching;
mod request;
mod survey;

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use adab_folder::{Folder, FolderError, Line, LogAppender, Output, Takedowns, Target};
use adab_policy::Rule;
use jiff::Timestamp;
use serde::Serialize;
use url::Url;

use self::copies::Copies;
use self::matching::Matches;
pub use self::request::{Request, RequestError};
use self::survey::Survey;
use crate::error::At;
use crate::{Error, cdxj};

/// How many lines are appended at once, which bounds memory.
const BATCH: usize = 10_000;
/// How long a running crawl is given to notice a takedown. It looks twice a second.
const NOTICE: Duration = Duration::from_secs(2);

/// A takedown that is recorded and not yet carried out. No other can begin while it lives.
pub struct Takedown {
    report: Erased,
    /// One for each of the output's folders, or `None` where a crawl is running in it.
    appenders: Vec<Option<LogAppender>>,
    output: Output,
    survey: Survey,
    _locks: Vec<File>,
}

/// What a takedown did, or would do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Erased {
    /// The pages and files that the requests come to, whether this run or an earlier one erased them.
    pub urls: Vec<String>,
    /// The records that were overwritten in the archive.
    pub records: u64,
    /// The downloads, whole or partial, that were deleted.
    pub files: u64,
    /// The lines that were removed from a CDXJ index.
    pub cdxj_lines: u64,
    /// The requests that matched nothing.
    pub not_found: Vec<NotFound>,
    /// The same site's copies, listings and feeds. Their versions that held the text are erased too.
    pub copies: Vec<String>,
    /// Its pages that quote the text. They stay in the archive, and releases and the index cut the passage.
    pub quoting: Vec<String>,
    /// Other sites' pages that hold the text. They stay.
    pub elsewhere: Vec<String>,
    /// Whether a crawl is running. It finishes the takedown when it ends.
    pub is_crawl_running: bool,
    /// What could not be erased, and why.
    pub failures: Vec<String>,
}

/// A request that matched nothing in the crawl. It is recorded all the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NotFound {
    /// The URL, prefix, id or domain.
    pub request: String,
    /// The front page, section or listing that it redirects to, which is not taken down with it.
    pub redirects_to: Option<Url>,
}

/// What some requests come to, with all that the crawl has taken down before.
struct Plan {
    /// What they cover themselves.
    asked: Takedowns,
    all: Takedowns,
    report: Erased,
}

impl Plan {
    /// Calls `record` with the requests' targets as soon as they are known, and again with what their text leads to.
    fn make(
        output: &Output,
        requests: &[Request],
        mut record: impl FnMut(&[Target]) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let Matches { targets, not_found } = Matches::find(output, requests)?;
        record(&targets)?;
        let report = Erased { not_found, ..Erased::default() };
        let mut plan =
            Self { asked: Takedowns::default(), all: output.takedowns().clone(), report };
        plan.add(&targets);

        // With no request, all earlier ones are looked for again, in what workers have stored without knowing of them.
        let mut sought = if requests.is_empty() { &plan.all } else { &plan.asked }.clone();
        // A takedown that was cut short may not have looked for copies yet.
        if !output.takedowns().is_empty() {
            for url in Survey::make(output, output.takedowns())?.unerased(output) {
                sought.add(&Target::Url(url.clone()));
            }
        }
        let copies = Copies::find(output, &sought, &plan.all)?;
        record(&copies.targets)?;
        plan.add(&copies.targets);
        let staying = |urls: std::collections::BTreeSet<Url>| {
            urls.into_iter().filter(|url| !plan.all.covers(url)).map(String::from).collect()
        };
        plan.report.copies = staying(copies.erased);
        plan.report.quoting = staying(copies.quoting);
        plan.report.elsewhere = staying(copies.elsewhere);
        Ok(plan)
    }

    fn add(&mut self, targets: &[Target]) {
        for target in targets {
            self.asked.add(target);
            self.all.add(target);
        }
    }

    /// The report, with the pages that the requests come to.
    fn into_report(self, survey: &Survey) -> Erased {
        let pages =
            survey.urls.iter().filter(|(url, known)| known.has_answered && self.asked.covers(*url));
        Erased { urls: pages.map(|(url, _)| url.to_string()).collect(), ..self.report }
    }
}

impl Takedown {
    /// What the requests would erase. Nothing is changed.
    pub fn preview(output: &Output, requests: &[Request]) -> Result<Erased, Error> {
        let plan = Plan::make(output, requests, |_| Ok(()))?;
        let survey = Survey::make(output, &plan.all)?;
        let mut archive = output.archive();
        let records =
            survey.records.keys().filter(|place| survey::is_unerased(place, &mut archive));
        let files = survey.downloads.keys().filter(|path| path.is_file());
        let (records, files) = (records.count() as u64, files.count() as u64);
        Ok(Erased { records, files, ..plan.into_report(&survey) })
    }

    /// Records the requests in a crawl's folder, or in each of its workers' folders, with the copies that they lead to.
    pub fn begin(crawl: &Path, requests: Vec<Request>) -> Result<Self, Error> {
        let folders = Output::open([crawl])?.folders().to_vec();
        let _locks = folders.iter().map(lock_takedowns).collect::<Result<_, _>>()?;
        let appenders = folders.iter().map(|folder| match LogAppender::open(folder.path()) {
            Err(FolderError::Busy(_)) => Ok(None),
            opened => opened.map(Some),
        });
        let appenders = appenders.collect::<Result<Vec<_>, _>>()?;
        let open = || Output::open(folders.iter().map(Folder::path));
        let make_plan = || Plan::make(&open()?, &requests, |targets| record(&folders, targets));
        let mut plan = make_plan()?;
        // Until a running crawl has noticed, it may store more pages that hold the text.
        if appenders.iter().any(Option::is_none) {
            std::thread::sleep(NOTICE);
            plan = make_plan()?;
        }
        let output = open()?;
        let survey = Survey::make(&output, output.takedowns())?;
        let report = plan.into_report(&survey);
        Ok(Self { report, appenders, output, survey, _locks })
    }

    /// The crawl, with these takedowns among its own: for erasing them elsewhere too, such as in a search index.
    pub fn output(&self) -> &Output {
        &self.output
    }

    /// Erases the content and the titles of everything that is taken down, and logs that for each URL.
    pub fn finish(self) -> Result<Erased, Error> {
        let Self { mut report, appenders, output, survey, _locks } = self;
        let takedowns = output.takedowns();
        // The new lines must be the last of their URLs, even if a worker's clock was ahead.
        let now = Timestamp::now().max(survey.latest);
        erase::all(&output, &survey, now, &mut report)?;
        for (index, (folder, appender)) in output.folders().iter().zip(appenders).enumerate() {
            match cdxj::erase(folder, takedowns) {
                Ok(lines) => report.cdxj_lines += lines,
                Err(error) => report.failures.push(error.to_string()),
            }
            folder.erase_titles(|line| takedowns.covers_line(line))?;
            let Some(mut appender) = appender else {
                report.is_crawl_running = true;
                continue;
            };
            report.failures.extend(folder.forget_pages(takedowns).err().map(|it| it.to_string()));
            let unlogged = survey.urls.iter().filter(|(_, it)| it.folder == index && !it.is_logged);
            for batch in unlogged.collect::<Vec<_>>().chunks(BATCH) {
                let lines = batch.iter().map(|(url, known)| {
                    let mut line = Line::new(url, known.kind, now, appender.settings());
                    line.refuse(Rule::Takedown);
                    line
                });
                appender.append(lines.collect())?;
            }
            appender.close()?;
        }
        Ok(report)
    }
}

/// Waits for any other takedown in the folder to end. A running crawl holds the folder's own lock.
fn lock_takedowns(folder: &Folder) -> Result<File, Error> {
    let path = folder.path().join(".takedown.lock");
    File::create(&path).and_then(|file| file.lock().map(|()| file)).at(&path)
}

/// Adds targets to each folder's takedowns. Each gets the others' too, since a crash may have come between two.
fn record(folders: &[Folder], targets: &[Target]) -> Result<(), Error> {
    let mut all = Vec::new();
    for folder in folders {
        all.extend(folder.takedowns()?);
    }
    let time = Timestamp::now();
    all.extend(targets.iter().cloned().map(|target| adab_folder::Takedown {
        format: adab_folder::Takedown::FORMAT,
        time,
        target,
    }));
    for folder in folders {
        let mut held: Takedowns = folder.takedowns()?.iter().map(|it| &it.target).collect();
        let new: Vec<_> = all.iter().filter(|it| held.add(&it.target)).cloned().collect();
        if !new.is_empty() {
            folder.add_takedowns(&new)?;
        }
    }
    Ok(())
}

//! Takes records down (U12).
//!
//! The intent is recorded first, and from then on no crawl, release or index touches what it covers. Every later
//! step works from the log and from all takedowns so far, so any takedown finishes one that a crash cut short.

mod erase;
mod request;
mod survey;

use std::path::Path;

use adab_folder::{FORMAT, Folder, Line, LogAppender, Output, Takedowns};
use adab_policy::Rule;
use jiff::Timestamp;
use serde::Serialize;
use url::Url;

pub use self::request::{Request, RequestError};
use self::survey::Survey;
use crate::{Error, cdxj};

/// How many lines are appended at once, which bounds memory.
const BATCH: usize = 10_000;

/// A takedown that is recorded and not yet carried out. The crawl's folders stay locked while it lives.
pub struct Takedown {
    requests: Vec<Request>,
    /// One for each of the output's folders.
    appenders: Vec<LogAppender>,
    output: Output,
}

/// What a takedown did.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Erased {
    /// The pages and files that the requests name, whether this run or an earlier one erased them.
    pub urls: Vec<String>,
    /// The records that were overwritten in the archive.
    pub records: u64,
    /// The downloads, whole or partial, that were deleted.
    pub files: u64,
    /// The lines that were removed from a CDXJ index.
    pub cdxj_lines: u64,
    /// The requests that name no record, or that redirect to a URL which stays.
    pub not_found: Vec<NotFound>,
    /// Other URLs that were kept with the same bytes. They stay in the archive, and releases leave them out.
    pub copies: Vec<String>,
    /// What could not be erased, and why.
    pub failures: Vec<String>,
}

/// A request whose content the crawl does not hold under that name. It is recorded all the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NotFound {
    /// The URL, id or domain.
    pub request: String,
    /// Where it redirects. That URL is not taken down with it.
    pub redirects_to: Option<Url>,
}

impl Takedown {
    /// Locks a crawl's folder, or each of its workers' folders, and records the requests in all of them.
    pub fn begin(crawl: &Path, requests: Vec<Request>) -> Result<Self, Error> {
        let folders = Output::open([crawl])?.folders().to_vec();
        let appenders = folders.iter().map(|folder| LogAppender::open(folder.path()));
        let appenders = appenders.collect::<Result<Vec<_>, _>>()?;
        // Each folder gets the others' too: a crash may have come between two of them.
        let (mut all, time) = (Vec::new(), Timestamp::now());
        for folder in &folders {
            all.extend(folder.takedowns()?);
        }
        let targets = requests.iter().flat_map(|request| request.targets.iter().cloned());
        all.extend(targets.map(|target| adab_folder::Takedown { format: FORMAT, time, target }));
        for folder in &folders {
            let mut held: Takedowns = folder.takedowns()?.iter().map(|it| &it.target).collect();
            let new: Vec<_> = all.iter().filter(|it| held.add(&it.target)).cloned().collect();
            if !new.is_empty() {
                folder.add_takedowns(&new)?;
            }
        }
        let output = Output::open(folders.iter().map(Folder::path))?;
        Ok(Self { requests, appenders, output })
    }

    /// The crawl, with these takedowns among its own: for erasing them elsewhere too, such as in a search index.
    pub fn output(&self) -> &Output {
        &self.output
    }

    /// Erases the content of everything that is taken down, and logs that for each URL.
    pub fn finish(self) -> Result<Erased, Error> {
        let Self { requests, appenders, output } = self;
        let survey = Survey::make(&output)?;
        // The new lines must be the last of their URLs, even if a worker's clock was ahead.
        let now = Timestamp::now().max(survey.latest);
        let (urls, not_found) = survey.answer(&requests);
        let mut report = Erased {
            copies: survey.copies(&output, &urls)?,
            urls: urls.into_iter().map(Url::to_string).collect(),
            not_found,
            ..Erased::default()
        };
        erase::all(&output, &survey, now, &mut report)?;
        for (index, mut appender) in appenders.into_iter().enumerate() {
            match cdxj::erase(&output.folders()[index], output.takedowns()) {
                Ok(lines) => report.cdxj_lines += lines,
                Err(error) => report.failures.push(error.to_string()),
            }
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

//! Finds in the log where everything that is taken down lies.

use std::collections::BTreeMap;
use std::path::PathBuf;

use adab_folder::{Archive, Entry, Kind, Line, Outcome, Output, Place, Takedowns};
use adab_policy::{Decision, MAX_REDIRECTS, Rule, record_id};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use url::Url;

use crate::Error;

/// What all takedowns so far cover, and not only the latest, so that any run finishes an earlier one.
#[derive(Default)]
pub(super) struct Survey {
    /// The pages and files.
    pub(super) urls: BTreeMap<Url, Known>,
    /// The records of all their versions and of their copies, each with its URL.
    pub(super) records: BTreeMap<Place, Url>,
    /// The saved downloads.
    pub(super) downloads: BTreeMap<PathBuf, Url>,
    /// The time of the last line in any log.
    pub(super) latest: Timestamp,
    /// Every URL that was downloaded, taken down or not, with where it last redirected.
    listed: HashMap<Url, Option<Url>>,
}

/// What the log says of one page or file.
pub(super) struct Known {
    pub(super) kind: Kind,
    /// The folder that holds its last line.
    pub(super) folder: usize,
    /// Whether that line says that it is taken down.
    pub(super) is_logged: bool,
    /// Whether it was ever served, kept or not.
    pub(super) has_answered: bool,
}

impl Survey {
    pub(super) fn make(output: &Output, takedowns: &Takedowns) -> Result<Self, Error> {
        let mut survey = Self::default();
        for entry in output.lines()? {
            let entry = entry?;
            survey.latest = survey.latest.max(entry.line.time);
            // robots.txt and the like stay: they are the evidence for decisions, and hold no content (U13).
            if entry.line.kind.document().is_none() {
                survey.add(output, takedowns, entry)?;
            }
        }
        Ok(survey)
    }

    fn add(&mut self, output: &Output, takedowns: &Takedowns, entry: Entry) -> Result<(), Error> {
        let (url, download) = (output.url_of(&entry)?, output.download_of(&entry)?);
        let Entry { folder, line, .. } = entry;
        if line.kind == Kind::File {
            self.listed.insert(url.clone(), line.location.clone());
        }
        let places = line.warc.iter().chain(&line.rendered).cloned();
        if takedowns.covers(&url)
            || line.warc.as_ref().is_some_and(|it| takedowns.covers_record(it))
        {
            self.records.extend(line.refined.clone().map(|place| (place, url.clone())));
        }
        if !takedowns.covers(&url) {
            let copies = places.filter(|place| takedowns.covers_record(place));
            self.records.extend(copies.map(|place| (place, url.clone())));
            // Another URL's download has taken the name.
            if let Some(path) = download {
                self.downloads.remove(&path);
            }
            return Ok(());
        }
        self.downloads.extend(download.map(|path| (path, url.clone())));
        self.records.extend(places.map(|place| (place, url.clone())));
        if line.kind.is_content() {
            let has_answered =
                was_had(&line) || self.urls.get(&url).is_some_and(|known| known.has_answered);
            let is_logged = line.rule == Rule::Takedown;
            self.urls.insert(url, Known { kind: line.kind, folder, is_logged, has_answered });
        }
        Ok(())
    }

    /// The ids of the downloads that may go on. A partial file is named by the URL that was listed.
    pub(super) fn resumable(&self, output: &Output) -> HashSet<String> {
        let is_free = |listed: &&Url| {
            std::iter::successors(Some(*listed), |url| self.listed.get(url)?.as_ref())
                .take(MAX_REDIRECTS + 1)
                .all(|url| !output.takedowns().covers(url))
        };
        self.listed.keys().filter(is_free).map(|url| record_id(url.as_str())).collect()
    }

    /// The pages and files of which some content is still there.
    pub(super) fn unerased<'a>(&'a self, output: &Output) -> impl Iterator<Item = &'a Url> {
        let mut archive = output.archive();
        let records =
            self.records.iter().filter(move |(place, _)| is_unerased(place, &mut archive));
        let downloads = self.downloads.iter().filter(|(path, _)| path.is_file());
        let urls = records.map(|(_, url)| url).chain(downloads.map(|(_, url)| url));
        urls.filter(|url| self.urls.contains_key(url))
    }
}

/// Whether the line is of a page that was served, kept or not, or of a row that a recheck kept.
pub(super) fn was_had(line: &Line) -> bool {
    let is_kept_row = line.decision == Decision::Fetch && line.outcome == Outcome::NotRequested;
    line.is_record() || is_kept_row || matches!(line.status, Some(200..=299))
}

pub(super) fn is_unerased(place: &Place, archive: &mut Archive) -> bool {
    !archive.is_replaced(place) && !archive.record(place).is_ok_and(|record| record.is_erased())
}

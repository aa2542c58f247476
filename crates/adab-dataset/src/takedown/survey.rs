//! Finds in the log where everything that is taken down lies.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use adab_folder::{Entry, Kind, Output, Place, Target};
use adab_policy::{MAX_REDIRECTS, Rule, domains_of, duplicate_key, host_of, record_id};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use url::Url;

use super::{NotFound, Request};
use crate::Error;

/// What all takedowns so far cover, and not only the latest, so that any run finishes an earlier one.
#[derive(Default)]
pub(super) struct Survey {
    /// The pages and files.
    pub(super) urls: BTreeMap<Url, Known>,
    /// The records of all their versions.
    pub(super) records: BTreeSet<Place>,
    /// The saved downloads.
    pub(super) downloads: BTreeSet<PathBuf>,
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
    /// The hashes of its versions.
    hashes: Vec<String>,
    redirects_to: Option<Url>,
}

impl Survey {
    pub(super) fn make(output: &Output) -> Result<Self, Error> {
        let mut survey = Self::default();
        for entry in output.lines()? {
            let entry = entry?;
            survey.latest = survey.latest.max(entry.line.time);
            // robots.txt and the like stay: they are the evidence for decisions, and hold no content (U13).
            if entry.line.kind.document().is_none() {
                survey.add(output, entry)?;
            }
        }
        Ok(survey)
    }

    fn add(&mut self, output: &Output, entry: Entry) -> Result<(), Error> {
        let (url, download) = (output.url_of(&entry)?, output.download_of(&entry)?);
        let Entry { folder, line, .. } = entry;
        if line.kind == Kind::File {
            self.listed.insert(url.clone(), line.location.clone());
        }
        if !output.takedowns().covers(&url) {
            // Another URL's download has taken the name.
            if let Some(path) = download {
                self.downloads.remove(&path);
            }
            return Ok(());
        }
        let hash = line.sha256.clone().filter(|_| line.is_record());
        self.downloads.extend(download);
        self.records.extend(line.warc.into_iter().chain(line.rendered));
        if line.kind.is_content() {
            let (kind, is_logged) = (line.kind, line.rule == Rule::Takedown);
            let (mut hashes, earlier_target) =
                self.urls.remove(&url).map(|it| (it.hashes, it.redirects_to)).unwrap_or_default();
            hashes.extend(hash.filter(|hash| hashes.last() != Some(hash)));
            let redirects_to = line.location.or(earlier_target);
            self.urls.insert(url, Known { kind, folder, is_logged, hashes, redirects_to });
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

    /// The URLs that these requests name, and the requests that left something to say.
    pub(super) fn answer(&self, requests: &[Request]) -> (Vec<&Url>, Vec<NotFound>) {
        let mut matches: HashMap<&str, Vec<&Url>> = HashMap::default();
        let keys: Vec<Vec<String>> =
            requests.iter().map(|request| request.targets.iter().map(key_of).collect()).collect();
        matches.extend(keys.iter().flatten().map(|key| (&**key, Vec::new())));
        for url in self.urls.keys() {
            let (page, id) = (duplicate_key(url), record_id(url.as_str()));
            for key in [&*page, &id].into_iter().chain(domains_of(host_of(url))) {
                if let Some(urls) = matches.get_mut(key) {
                    urls.push(url);
                }
            }
        }
        let (mut found, mut not_found) = (BTreeSet::new(), Vec::new());
        for (request, keys) in requests.iter().zip(&keys) {
            let urls = keys.iter().flat_map(|key| &matches[&**key]).copied();
            let recorded: Vec<&Url> =
                urls.clone().filter(|url| !self.urls[*url].hashes.is_empty()).collect();
            let redirects_to = urls
                .filter_map(|url| self.urls[url].redirects_to.clone())
                .find(|target| !self.urls.contains_key(target));
            if recorded.is_empty() || redirects_to.is_some() {
                not_found.push(NotFound { request: request.name().to_owned(), redirects_to });
            }
            found.extend(recorded);
        }
        (found.into_iter().collect(), not_found)
    }

    /// Other URLs whose kept bytes are the same as one of these had.
    pub(super) fn copies(&self, output: &Output, urls: &[&Url]) -> Result<Vec<String>, Error> {
        let hashes: HashSet<&String> =
            urls.iter().flat_map(|url| &self.urls[*url].hashes).collect();
        let mut copies = Vec::new();
        for entry in
            (!hashes.is_empty()).then(|| output.latest()).transpose()?.into_iter().flatten()
        {
            let entry = entry?;
            let line = &entry.line;
            let is_kept = line.rendered.is_none() && (line.warc.is_some() || line.file.is_some());
            if is_kept
                && line.sha256.as_ref().is_some_and(|hash| hashes.contains(hash))
                && !output.takedowns().covers(&output.url_of(&entry)?)
            {
                copies.push(entry.line.url);
            }
        }
        Ok(copies)
    }
}

fn key_of(target: &Target) -> String {
    match target {
        Target::Url(url) => duplicate_key(url).into_owned(),
        Target::Id(name) | Target::Domain(name) => name.clone(),
    }
}

//! Checks what downloads left in `files/` and `partial/`, and that `warc/` holds only archives.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use adab_folder::{Folder, FolderError, Line, Outcome, Output};
use adab_policy::signals::{in_file, in_response};
use adab_policy::{Decision, MAX_REDIRECTS, Policy, Signal, record_id};
use foldhash::HashMap;
use http::{HeaderMap, HeaderValue, header};
use sha2::{Digest, Sha256};
use url::Url;
use walkdir::WalkDir;

use super::older;
use super::replay::omission;
use super::report::{Findings, Promise};

/// One folder's lines about files. A download takes a second a file at least, so they are few.
pub(super) struct Downloads<'a> {
    output: &'a Output,
    folder: &'a Folder,
    findings: &'a Findings,
    /// The last line that saved each path, and its number.
    saved: BTreeMap<PathBuf, (u64, &'a Line)>,
    /// The last line of each URL, by record id.
    last: HashMap<String, &'a Line>,
}

impl<'a> Downloads<'a> {
    /// `lines` are in the log's order, with their numbers.
    pub(super) fn new(
        output: &'a Output,
        folder: &'a Folder,
        lines: impl Iterator<Item = (u64, &'a Line)>,
        findings: &'a Findings,
    ) -> Self {
        let (saved, last) = Default::default();
        let mut downloads = Self { output, folder, findings, saved, last };
        for (number, line) in lines {
            if let Some(file) = line.file.as_ref().filter(|_| line.decision == Decision::Fetch) {
                downloads.saved.insert(folder.path().join(file), (number, line));
            }
            downloads.last.insert(record_id(&line.url), line);
        }
        downloads
    }

    /// Returns how many files there are. A live folder may hold some that the log was not read up to.
    pub(super) fn check(mut self, is_live: bool) -> Result<u64, FolderError> {
        let log = self.folder.log_path();
        let files = files_under(&self.folder.path().join("files"))?;
        for path in &files {
            let Some((number, line)) = self.saved.remove(path) else {
                if !is_live {
                    self.findings.at(path).broken(Promise::Storage, "no line permits this file");
                }
                continue;
            };
            let spot = self.findings.at(&log).line(number).about(&line.url);
            if self.is_taken_down(line) {
                let message =
                    format!("{} is still there, although it was taken down", path.display());
                spot.broken(Promise::Takedowns, message);
            } else if let Some((promise, message)) =
                self.examine(path, line).map_err(FolderError::io(path))?
            {
                spot.broken(promise, message);
            }
        }
        for (path, &(number, line)) in &self.saved {
            if !self.is_taken_down(line) {
                let spot = self.findings.at(&log).line(number).about(&line.url);
                spot.broken(Promise::Digests, format!("{} is missing", path.display()));
            }
        }
        let archives = self.folder.warc_files()?;
        for path in files_under(&self.folder.warc_path())? {
            let is_mark = path.extension().is_some_and(|it| it == adab_folder::Archive::REPLACED)
                && path.metadata().is_ok_and(|file| file.len() == 0);
            if archives.binary_search(&path).is_err() && !is_mark && !is_live {
                self.findings.at(&path).broken(Promise::Storage, "it is no part of the archive");
            }
        }
        self.check_partials()?;
        Ok(files.len() as u64)
    }

    fn is_taken_down(&self, line: &Line) -> bool {
        Url::parse(&line.url).is_ok_and(|url| self.output.takedowns().covers(&url))
    }

    fn examine(&self, path: &Path, line: &Line) -> io::Result<Option<(Promise, String)>> {
        let mut file = File::open(path)?;
        if line.sha256.as_ref() != Some(&sha256_of(&mut file)?) {
            let message = format!("{} does not have the logged SHA-256", path.display());
            return Ok(Some((Promise::Digests, message)));
        }
        let (Ok(url), Ok(settings)) = (Url::parse(&line.url), self.output.settings_of(line)) else {
            return Ok(None);
        };
        let mut found = signals_in(&mut file, line, &url, &settings.policy)?;
        if self.output.has_older_signals(line) {
            // Most files have their metadata near the start.
            let mut start = Vec::new();
            file.rewind()?;
            file.take(1 << 20).read_to_end(&mut start)?;
            found.retain(|signal| older::was_collected_from(signal, &start));
        }
        Ok(omission(&found, line.signals.iter()).map(|message| (Promise::Signals, message)))
    }

    fn check_partials(&self) -> Result<(), FolderError> {
        let starts = self.folder.settings()?;
        let downloads: Vec<_> = starts.iter().filter(|start| start.policy.pace.all_bulk).collect();
        // A download that is cut off in mid-request leaves one partial file, and no line for it.
        let mut cut_off = downloads.len();
        for path in files_under(&self.folder.partial_path())? {
            let spot = self.findings.at(&path);
            let id = path.file_stem().unwrap_or_default().to_string_lossy();
            let trail = std::iter::successors(self.last.get(&*id), |line| {
                self.last.get(&record_id(line.location.as_ref()?.as_str()))
            });
            let trail = trail.take(MAX_REDIRECTS + 1);
            let end = trail.clone().find(|line| self.is_taken_down(line)).or(trail.last());
            let is_refused = |line: &Line| {
                line.rule.is_usage_signal()
                    && downloads.last().is_some_and(|start| start.id == line.settings)
            };
            match end {
                Some(line) if self.is_taken_down(line) => {
                    let message = "part of a file that was taken down is still there";
                    spot.about(&line.url).broken(Promise::Takedowns, message);
                }
                Some(line) if is_refused(line) => {
                    let message = format!("part of a file that {} refuses was kept", line.rule);
                    spot.about(&line.url).broken(Promise::Storage, message);
                }
                Some(line) if line.outcome != Outcome::Stored && !line.rule.is_usage_signal() => {}
                _ if cut_off > 0 && const_hex::decode_to_array::<_, 16>(&*id).is_ok() => {
                    cut_off -= 1;
                    spot.note("it has no line yet, as when a download is under way or was cut off");
                }
                _ => spot.broken(Promise::Storage, "no line permits this file"),
            }
        }
        Ok(())
    }
}

/// Everything under a folder that is not a folder. A missing folder has nothing.
fn files_under(folder: &Path) -> Result<Vec<PathBuf>, FolderError> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.map_err(|error| FolderError::io(folder)(error.into()))?;
        // File managers leave these in any folder that someone has looked at.
        let is_litter = matches!(entry.file_name().to_str(), Some(".DS_Store" | "Thumbs.db"));
        if !entry.file_type().is_dir() && !is_litter {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn sha256_of(file: &mut File) -> io::Result<String> {
    let (mut hash, mut buffer) = (Sha256::new(), vec![0; 1 << 18]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(const_hex::encode(hash.finalize())),
            read => hash.update(&buffer[..read]),
        }
    }
}

/// The signals in a saved file. As in the download, one too large for memory is searched on disk.
fn signals_in(file: &mut File, line: &Line, url: &Url, policy: &Policy) -> io::Result<Vec<Signal>> {
    let is_small = file.metadata()?.len() <= policy.limits.max_page_size as u64;
    let mut body = Vec::new();
    file.rewind()?;
    file.take(4096).read_to_end(&mut body)?;
    if is_small && adab_scan::is_html(line.content_type.as_deref(), &body) {
        file.read_to_end(&mut body)?;
        let label = line.content_type.as_deref().and_then(|it| HeaderValue::from_str(it).ok());
        let headers: HeaderMap = label.map(|it| (header::CONTENT_TYPE, it)).into_iter().collect();
        return Ok(in_response(&headers, &body, url, policy).unwrap_or_default());
    }
    file.rewind()?;
    in_file(file, url)
}

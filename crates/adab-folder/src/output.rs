//! A whole crawl's output, read as one: a single folder, or the folders of a fleet's workers.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use foldhash::quality::FixedState;
use jiff::Timestamp;
use serde::Deserialize;

use crate::folder::entries;
use crate::{Archive, Folder, FolderError, Kind, Line, Log, Settings, Takedowns};

/// A crawl's output. It shows the logs as they were when it was opened, so several passes agree during a crawl.
pub struct Output {
    folders: Vec<Folder>,
    logs: Vec<Log>,
    settings: Vec<Settings>,
    takedowns: Takedowns,
}

/// A log line and where it stands.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The index of its folder in [`Output::folders`].
    pub folder: usize,
    /// Its number in that folder's log, from 1.
    pub number: u64,
    /// The line.
    pub line: Line,
}

/// The fields that say which URL a line is about.
#[derive(Deserialize)]
struct Subject<'a> {
    time: Timestamp,
    #[serde(borrow)]
    url: Cow<'a, str>,
    kind: Kind,
}

impl Output {
    /// Opens the crawl at these paths. Each is a crawl's folder, or a folder of workers' folders.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, FolderError> {
        let mut folders = Vec::new();
        for path in paths {
            let path = path.as_ref();
            let found = if Folder::at(path).exists() {
                vec![path.to_owned()]
            } else {
                entries(path, |path| Folder::at(path).exists())?
            };
            if found.is_empty() {
                return Err(FolderError::NotACrawl(path.to_owned()));
            }
            folders.extend(found.into_iter().map(Folder::at));
        }
        // A folder that is named twice would count twice.
        let mut seen = foldhash::HashSet::default();
        folders.retain(|it| it.path().canonicalize().map_or(true, |path| seen.insert(path)));
        let mut output = Self {
            logs: Vec::new(),
            settings: Vec::new(),
            takedowns: Takedowns::default(),
            folders,
        };
        for folder in &output.folders {
            // The log first: every line that it holds then has its settings.
            output.logs.push(folder.log()?);
            output.settings.extend(folder.settings()?);
            for takedown in folder.takedowns()? {
                output.takedowns.add(&takedown.target);
            }
        }
        output.settings.sort_by_key(|settings| settings.started_at);
        Ok(output)
    }

    /// The workers' folders.
    pub fn folders(&self) -> &[Folder] {
        &self.folders
    }

    /// The settings of every start, oldest first.
    pub fn settings(&self) -> &[Settings] {
        &self.settings
    }

    /// The settings that were in force for a line.
    pub fn settings_of(&self, line: &Line) -> Result<&Settings, FolderError> {
        self.settings.iter().rfind(|settings| settings.id == line.settings).ok_or_else(|| {
            let path = self.folders.first().map(Folder::settings_path).unwrap_or_default();
            FolderError::damaged(
                &path,
                format!("the log names the settings {}, which it does not hold", line.settings),
            )
        })
    }

    /// What is taken down.
    pub fn takedowns(&self) -> &Takedowns {
        &self.takedowns
    }

    /// A reader of the records that lines point to. Use one for each thread.
    pub fn archive(&self) -> Archive {
        Archive::new(self.folders.iter().map(Folder::warc_path).collect::<Vec<PathBuf>>())
    }

    /// One folder's log, for reading it raw.
    pub fn log(&self, folder: usize) -> Result<Log, FolderError> {
        self.logs[folder].reopen()
    }

    /// Every line: each log in its own order, and the logs merged by time.
    pub fn lines(
        &self,
    ) -> Result<impl Iterator<Item = Result<Entry, FolderError>> + use<>, FolderError> {
        self.merged(vec![None; self.logs.len()])
    }

    /// The last line of each page and file, which is its standing decision. It takes 32 bytes a line.
    pub fn latest(
        &self,
    ) -> Result<impl Iterator<Item = Result<Entry, FolderError>> + use<>, FolderError> {
        #[derive(PartialEq, Eq, PartialOrd, Ord)]
        struct Key {
            url: [u64; 2],
            /// The latest time so far in its log, so that the log's own order always holds.
            time: i64,
            folder: u16,
            number: [u16; 3],
        }
        let mut keys = Vec::new();
        let mut wanted = Vec::new();
        for (folder, log) in self.logs.iter().enumerate() {
            let (mut log, mut time, mut lines) = (log.reopen()?, i64::MIN, 0);
            while let Some(raw) = log.next_raw()? {
                let subject: Subject<'_> = raw.parse()?;
                (time, lines) = (time.max(subject.time.as_microsecond()), raw.number);
                if subject.kind.is_content() {
                    let url = [1, 2].map(|seed| FixedState::with_seed(seed).hash_one(&subject.url));
                    keys.push(Key {
                        url,
                        time,
                        folder: folder as u16,
                        number: [32, 16, 0].map(|shift| (raw.number >> shift) as u16),
                    });
                }
            }
            wanted.push(vec![false; lines as usize + 1]);
        }
        keys.sort_unstable();
        for last in keys.chunk_by(|a, b| a.url == b.url).filter_map(<[Key]>::last) {
            let number =
                last.number.iter().fold(0, |number, &part| number << 16 | usize::from(part));
            wanted[usize::from(last.folder)][number] = true;
        }
        self.merged(wanted.into_iter().map(Some).collect())
    }

    fn merged(
        &self,
        wanted: Vec<Option<Vec<bool>>>,
    ) -> Result<impl Iterator<Item = Result<Entry, FolderError>> + use<>, FolderError> {
        let mut logs = Vec::new();
        for (folder, (log, wanted)) in self.logs.iter().zip(wanted).enumerate() {
            let mut log = log.reopen()?;
            let mut next = move || {
                while let Some(raw) = log.next_raw()? {
                    if wanted
                        .as_ref()
                        .is_none_or(|wanted| wanted.get(raw.number as usize) == Some(&true))
                    {
                        return Ok(Some(Entry { folder, number: raw.number, line: raw.parse()? }));
                    }
                }
                Ok(None)
            };
            logs.push(std::iter::from_fn(move || next().transpose()).peekable());
        }
        Ok(std::iter::from_fn(move || {
            let heads = logs.iter_mut().filter_map(|log| {
                Some((log.peek()?.as_ref().ok().map(|entry| entry.line.time), log))
            });
            heads.min_by_key(|(time, _)| *time)?.1.next()
        }))
    }
}

//! A whole crawl's output, read as one: a single folder, or the folders of a fleet's workers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use adab_policy::Purpose;

use crate::folder::entries;
use crate::history::{History, LineSet};
use crate::warc_files::WarcFiles;
use crate::{Archive, Folder, FolderError, Line, Log, Remote, Settings, Takedowns};

/// A crawl's output. It shows the logs as they were when it was opened, so several passes agree during a crawl.
pub struct Output {
    folders: Vec<Folder>,
    logs: Vec<Log>,
    settings: Vec<Settings>,
    takedowns: Takedowns,
    warc_files: Arc<WarcFiles>,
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
            warc_files: Arc::new(WarcFiles::of(&folders)?),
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

    /// Adds a file of the archive that is read from elsewhere, under the path that it would have in its folder.
    pub fn add_remote(&mut self, path: PathBuf, file: Arc<dyn Remote>) {
        Arc::make_mut(&mut self.warc_files).add_remote(path, file);
    }

    /// Fails if a read of such a file has. Readers pass over some records that are damaged, and this is no damage.
    pub fn check_reads(&self) -> Result<(), FolderError> {
        self.warc_files.check_reads()
    }

    /// The same settings, takedowns and archive with another log, which holds some of this crawl's lines.
    pub fn with_log_of(&self, folder: Folder) -> Result<Self, FolderError> {
        Ok(Self {
            logs: vec![folder.log()?],
            folders: vec![folder],
            settings: self.settings.clone(),
            takedowns: self.takedowns.clone(),
            warc_files: self.warc_files.clone(),
        })
    }

    /// The files of one folder's archive, for [`Archive::open`].
    pub fn warc_files(&self, folder: usize) -> Result<Vec<PathBuf>, FolderError> {
        let (folder, remote) = (&self.folders[folder], self.warc_files.remote_paths());
        let mut paths = folder.warc_files()?;
        paths.extend(remote.filter(|path| path.starts_with(folder.path())).cloned());
        paths.sort();
        Ok(paths)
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
        Archive::of(self.folders.iter().map(Folder::warc_path).collect(), self.warc_files.clone())
    }

    /// One folder's log, for reading it raw.
    pub fn log(&self, folder: usize) -> Result<Log, FolderError> {
        self.logs[folder].reopen()
    }

    /// Every line: each log in its own order, and the logs merged by time.
    pub fn lines(
        &self,
    ) -> Result<impl Iterator<Item = Result<Entry, FolderError>> + use<>, FolderError> {
        self.merged(None)
    }

    /// The last line of each page and file. It takes 32 bytes a line.
    pub fn latest(
        &self,
    ) -> Result<impl Iterator<Item = Result<Entry, FolderError>> + use<>, FolderError> {
        let history = History::of(self, Purpose::default())?;
        let mut lines = history.no_lines();
        history.by_url().filter_map(<[_]>::last).for_each(|last| lines.add(last));
        self.lines_in(lines)
    }

    pub(crate) fn lines_in(
        &self,
        wanted: LineSet,
    ) -> Result<impl Iterator<Item = Result<Entry, FolderError>> + use<>, FolderError> {
        self.merged(Some(Arc::new(wanted)))
    }

    fn merged(
        &self,
        wanted: Option<Arc<LineSet>>,
    ) -> Result<impl Iterator<Item = Result<Entry, FolderError>> + use<>, FolderError> {
        let mut logs = Vec::new();
        for (folder, log) in self.logs.iter().enumerate() {
            let mut log = log.reopen()?;
            let wanted = wanted.clone();
            let mut next = move || {
                while let Some(raw) = log.next_raw()? {
                    if wanted.as_ref().is_none_or(|wanted| wanted.contains(folder, raw.number)) {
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

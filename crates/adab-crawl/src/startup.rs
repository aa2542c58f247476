//! Opens a folder for writing: takes its lock, checks whose crawl it is, repairs it, and begins or resumes a run.

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use adab_folder::{Chain, Folder, FolderError, Line, Settings, Takedowns};
use adab_policy::{Policy, Purpose};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::ledger::{Books, Files, Ledger, Mark};
use crate::options::key_of;
use crate::store::{Change, Requeue, Sqlite, Store};
use crate::{Clock, Error, Monitor, Options};

pub(crate) struct Started {
    pub(crate) ledger: Ledger,
    pub(crate) settings: Arc<Settings>,
    pub(crate) takedowns: Takedowns,
    /// Whether the last process here may have left requests in flight.
    pub(crate) crashed: bool,
    pub(crate) resumed: bool,
}

/// What the store knows of the crawl as a whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    token: String,
    purpose: Purpose,
    number: u32,
    /// Whether it was begun by `--refresh` and has not ended, so that the same command resumes it.
    pub(crate) refreshing: bool,
    /// Whether its URLs have been queued again.
    queued: bool,
    reach: i64,
    /// A key of the options that URLs are set aside by.
    bounds: i64,
}

impl Run {
    pub(crate) const KEY: &str = "run";
}

pub(crate) fn start(
    options: &Options,
    policy: Policy,
    out: Option<&Path>,
    monitor: &Monitor,
) -> Result<Started, Error> {
    let clock = &options.clock;
    let Some(out) = out else {
        let settings = Arc::new(Settings::new(
            policy,
            options.worker.as_deref().unwrap_or("client"),
            1,
            clock.now(),
        ));
        let books = Books { store: Box::new(Sqlite::open(None)?), files: None };
        let ledger = Ledger::start(books, clock.clone(), monitor.clone())?;
        return Ok(Started {
            ledger,
            settings,
            takedowns: Takedowns::default(),
            crashed: false,
            resumed: false,
        });
    };

    fs::create_dir_all(out).map_err(FolderError::io(out))?;
    let Opened { folder, lock, mut store, mark, earlier } = Opened::at(out)?;
    let (run, resumed) = enter_run(&mut *store, options, monitor, out)?;
    let made_up = || format!("{:08x}", fastrand::u32(..));
    let worker = options
        .worker
        .clone()
        .or_else(|| Some(earlier.last()?.worker.to_string()))
        .unwrap_or_else(made_up);
    let settings = Arc::new(Settings::new(policy, &worker, run, clock.now()));
    let takedowns = folder.takedowns()?.iter().map(|takedown| &takedown.target).collect();
    let crashed = !mark.tidy && !earlier.is_empty();

    let files = Files::open(
        folder.clone(),
        lock,
        mark,
        settings.clone(),
        clock.clone(),
        options.warc_size,
    )?;
    let mut books = Books { store, files: Some(files) };
    // From here on, a kill is known to have been one.
    books.commit(&mut Vec::new())?;
    folder.add_settings(&settings)?;
    Ok(Started {
        ledger: Ledger::start(books, clock.clone(), monitor.clone())?,
        settings,
        takedowns,
        crashed,
        resumed,
    })
}

/// A locked and repaired folder.
struct Opened {
    folder: Folder,
    store: Box<dyn Store>,
    lock: File,
    mark: Mark,
    earlier: Vec<Settings>,
}

impl Opened {
    fn at(path: &Path) -> Result<Self, Error> {
        let folder = Folder::at(path);
        let lock = folder.lock()?.ok_or_else(|| Error::Busy(path.to_owned()))?;
        let earlier = folder.settings()?;
        let has_output = folder.log_path().metadata().is_ok_and(|log| log.len() > 0)
            || !folder.warc_files()?.is_empty();
        let lost_state = || {
            FolderError::damaged(
                &folder.state_path(),
                "it is missing or empty, but the folder holds a crawl's output; restore it, or crawl into a new folder",
            )
        };
        if has_output && !folder.state_path().exists() {
            return Err(lost_state().into());
        }
        let mut store: Box<dyn Store> = Box::new(Sqlite::open(Some(&folder.state_path()))?);
        let mut mark: Mark = match store.note(Mark::KEY)? {
            Some(note) => note.value()?,
            None if has_output => return Err(lost_state().into()),
            None => Mark::default(),
        };
        // Queued again before the files are cut, or a crash between the two would lose those URLs.
        if let Some(length) = mark.lost_from(&folder)? {
            store.requeue(Requeue::LoggedFrom(length))?;
        }
        mark.repair(&folder)?;
        Ok(Self { folder, store, lock, mark, earlier })
    }
}

/// Returns the run's number, and whether it was under way already.
fn enter_run(
    store: &mut dyn Store,
    options: &Options,
    monitor: &Monitor,
    out: &Path,
) -> Result<(u32, bool), Error> {
    let reach = options.reach_key();
    let blocklists: Vec<_> = options
        .blocklist
        .iter()
        .map(|path| path.metadata().and_then(|file| file.modified()).ok())
        .collect();
    let bounds = key_of(&(reach, options.network.key(), &options.limits, blocklists));
    let (token, purpose) = (options.token.clone(), options.purpose);
    let mut run = Run { token, purpose, number: 1, refreshing: false, queued: true, reach, bounds };
    let mut resumed = false;
    if let Some(earlier) = store.note(Run::KEY)?.map(|note| note.value::<Run>()).transpose()? {
        if !earlier.token.eq_ignore_ascii_case(&run.token) || earlier.purpose != run.purpose {
            let (folder, token, purpose) = (out.display(), earlier.token, earlier.purpose);
            return Err(Error::Input(format!(
                "{folder} holds a crawl with --token {token} --purpose {purpose}; use those, or another folder"
            )));
        }
        resumed = !options.refresh || earlier.refreshing;
        (run.number, run.refreshing, run.queued) = if resumed {
            (earlier.number, earlier.refreshing, earlier.queued)
        } else {
            (earlier.number + 1, true, false)
        };
        if resumed && earlier.reach != reach {
            monitor.notify("the depth or scope has changed; add --refresh to follow the links of pages that are already fetched");
        }
        store.requeue(Requeue::Due(if earlier.bounds == bounds {
            options.clock.now()
        } else {
            Timestamp::MAX
        }))?;
    }
    store.commit(&[Change::noting(Run::KEY, &run)], 0)?;
    if !run.queued {
        store.requeue(Requeue::Everything)?;
        store.commit(&[Change::noting(Run::KEY, &Run { queued: true, ..run.clone() })], 0)?;
    }
    Ok((run.number, resumed))
}

/// A folder that no crawl is using, locked and repaired, so that lines can be added to its log.
pub struct Amendment {
    books: Books,
    settings: Arc<Settings>,
    tidy: bool,
}

impl Amendment {
    /// Opens a crawl's folder. It stays locked until this is dropped or closed.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if !Folder::at(path).exists() {
            return Err(FolderError::NotACrawl(path.to_owned()).into());
        }
        let Opened { folder, lock, store, mark, mut earlier } = Opened::at(path)?;
        let settings =
            Arc::new(earlier.pop().ok_or_else(|| FolderError::NotACrawl(path.to_owned()))?);
        let tidy = mark.tidy;
        let files = Files::open(folder, lock, mark, settings.clone(), Clock::default(), u64::MAX)?;
        let mut books = Books { store, files: Some(files) };
        books.commit(&mut Vec::new())?;
        Ok(Self { books, settings, tidy })
    }

    /// The latest settings, for making lines.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Appends lines to the log, all or none.
    pub fn append(&mut self, lines: Vec<Line>) -> Result<(), Error> {
        self.books.commit(&mut vec![Change { lines, ..Change::default() }])
    }

    /// Syncs the log and frees the folder.
    pub fn close(self) -> Result<(), Error> {
        self.books.close(self.tidy)
    }
}

/// The length and last link that the crawl's state records for its log, which show whether lines were taken off
/// the end. `None` where the folder has no state, or a crawl is using it. Nothing is changed.
pub fn committed_log_end(path: &Path) -> Result<Option<(u64, Chain)>, Error> {
    let note = Sqlite::peek(&Folder::at(path).state_path(), Mark::KEY)?;
    Ok(note.map(|note| note.value::<Mark>()).transpose()?.map(|mark| mark.log_end()))
}

//! Opens a folder for writing: takes its lock, finds its state, repairs it, and begins or resumes a run.

mod rebuild;
mod run;
mod segments;
mod take_up;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use adab_bucket::{Bucket, Mirror, Part};
use adab_folder::{Checkpoint, Folder, FolderError, Settings, Takedowns, Target};
use adab_policy::{Policy, fingerprint};

pub use self::rebuild::{Rebuilt, rebuild};
pub(crate) use self::run::Run;
pub(crate) use self::segments::Backlog;
use crate::store::{Joining, Lease, Postgres, RecordKey, Sqlite, Store};
use crate::writer::{Committer, Files, Shipper, Writer};
use crate::{Error, Monitor, Options};

pub(crate) struct Started {
    pub(crate) writer: Writer,
    pub(crate) folder: Option<Folder>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) takedowns: Takedowns,
    pub(crate) lease: Option<Arc<Lease>>,
    /// Whether the last process here may have left requests in flight.
    pub(crate) crashed: bool,
    pub(crate) resumed: bool,
    pub(crate) backlog: Option<Backlog>,
}

/// `blocklist` is the entries of the options' block lists.
pub(crate) fn start(
    options: &Options,
    policy: Policy,
    blocklist: &str,
    out: Option<&Path>,
    monitor: &Monitor,
) -> Result<Started, Error> {
    let Some(out) = out else {
        let settings = Arc::new(Settings::new(
            policy,
            options.worker.as_deref().unwrap_or("client"),
            1,
            options.clock.now(),
        ));
        let writer = Writer::start(
            Committer::new(Box::new(Sqlite::open(None)?), None),
            options.clock.clone(),
            monitor.clone(),
        )?;
        return Ok(Started {
            writer,
            folder: None,
            settings,
            takedowns: Takedowns::default(),
            lease: None,
            crashed: false,
            resumed: false,
            backlog: None,
        });
    };
    // The database's and the storage's clients run runtimes of their own, which cannot nest in the caller's.
    let opened = std::thread::scope(|scope| {
        scope.spawn(|| start_in(out, options, policy, blocklist, monitor)).join()
    });
    opened.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// The options with those that the output's folder remembers. An S3 location's are in its spool.
pub(crate) fn recall(options: Options, out: &Path, monitor: &Monitor) -> Result<Options, Error> {
    let folder = own_folder(&options, out)?;
    let (options, notice) = options.recall(folder.path())?;
    notice.inspect(|notice| monitor.notify(notice));
    Ok(options)
}

/// Whether a process has worked on this output before.
pub(crate) fn has_begun(options: &Options, out: &Path) -> Result<bool, Error> {
    Ok(own_folder(options, out)?.exists())
}

fn own_folder(options: &Options, out: &Path) -> Result<Folder, Error> {
    Ok(match Bucket::location_of(out) {
        Some(location) => free_spool(location, options)?.0,
        None => Folder::at(out),
    })
}

fn start_in(
    out: &Path,
    options: &Options,
    policy: Policy,
    blocklist: &str,
    monitor: &Monitor,
) -> Result<Started, Error> {
    let location = Bucket::location_of(out);
    let (folder, lock) = match location {
        Some(location) => free_spool(location, options)?,
        None => locked(out)?.ok_or_else(|| Error::Busy(out.to_owned()))?,
    };
    let mirror = location.map(|at| Mirror::of(Bucket::open(at)?, Part::Takedowns)).transpose()?;
    let takedowns =
        targets(&mirror.as_ref().map_or_else(|| vec![folder.clone()], Mirror::folders))?;
    let earlier = folder.settings()?.pop();
    // A client keeps no pages, so its lines would hide a crawl's pages from later releases.
    let shared = run::shares_folder(options);
    if earlier.as_ref().is_some_and(|earlier| earlier.shared != shared) {
        let holds = if shared { "a crawl" } else { "the log of `adab get`" };
        return Err(Error::Input(format!("{} holds {holds}; give another --out", out.display())));
    }
    let worker = worker_name(options, earlier.as_ref(), location.is_some(), out)?;
    if let (None, Some(mirror)) = (&earlier, &mirror) {
        refuse_forgotten_spool(mirror, &worker, options, out)?;
    }

    let joining =
        Joining { worker: &worker, returns: earlier.is_some(), uploads: location.is_some() };
    let mut store = open_store(&folder, options, &joining, monitor)?;
    let mut checkpoint = match stored_checkpoint(&mut *store)? {
        Some(checkpoint) => checkpoint,
        // What was uploaded is no longer in the folder, and is taken up from storage.
        None if !folder.has_output()? => Checkpoint::empty(location.is_some()),
        None if options.frontier.is_some() => {
            return Err(Error::Input(format!(
                "{0} holds output that this frontier does not know; if the database was lost, run `adab rebuild {0} --frontier URL` for each worker first",
                out.display()
            )));
        }
        None => return Err(folder.lost_state().into()),
    };
    let source = segments::recover(&mut checkpoint, &folder, location, &worker)?;
    take_up::all_but_the_frontier(&mut *store, &mut checkpoint, &source, options.clock.now())?;
    let backlog = checkpoint.unqueued_from.map(|from| Backlog { source, from });
    let remembers = earlier.as_ref().is_some_and(|settings| settings.options.is_some());
    if !remembers {
        run::refuse_forgotten_bounds(&mut *store, options, &policy)?;
    }
    let (run, resumed) = run::enter(&mut *store, options, &policy, monitor, out)?;
    let settings = Arc::new(
        Settings {
            shared,
            fleet_id: run.fleet_id,
            bounds: Some(options.bounds()),
            options: Some(options.remembered(earlier.as_ref())?),
            ..Settings::new(policy, &worker, run.number, options.clock.now())
        }
        .kept(options.frontier.is_some(), location.is_some() || options.is_uploaded_later),
    );
    if !options.blocklist.is_empty() {
        folder.save_blocklist(blocklist)?;
    }
    folder.add_settings(&settings)?;
    tracing::info!(folder = ?folder.path(), worker, run = settings.run, resumed, log_bytes = checkpoint.written.log, "started");
    store.started(&takedowns)?;
    let lease = store.lease_on_hosts();

    let crashed = !checkpoint.tidy;
    let files = Files::open(
        folder.clone(),
        lock,
        checkpoint,
        settings.clone(),
        options.clock.clone(),
        options.warc_size,
    )?
    .signed_by(options.signing.signer().map_err(Error::input)?);
    let mut committer = Committer::new(store, Some(files));
    if let Some(location) = location {
        let shipper = Shipper::start(
            Bucket::open(location)?,
            folder.clone(),
            settings.worker.clone(),
            committer.safe.clone(),
            monitor,
        )?;
        committer.upload(shipper, Duration::from_secs_f64(options.upload_every))?;
    }
    committer.open()?;
    let writer = Writer::start(committer, options.clock.clone(), monitor.clone())?;
    Ok(Started {
        writer,
        folder: Some(folder),
        settings,
        takedowns: takedowns.iter().collect(),
        lease,
        crashed,
        resumed,
        backlog,
    })
}

/// Keeps a new spool from overwriting a worker's output, or from beginning a crawl again without its options and stops.
fn refuse_forgotten_spool(
    mirror: &Mirror,
    worker: &str,
    options: &Options,
    out: &Path,
) -> Result<(), Error> {
    let out = out.display();
    if mirror.path().join(worker).exists() {
        return Err(Error::Input(format!(
            "{out} holds the output of a worker named {worker}; give its --spool, or another --worker"
        )));
    }
    if !mirror.is_empty() && options.frontier.is_none() && options.worker.is_none() {
        return Err(Error::Input(format!(
            "{out} holds a crawl that this spool does not know; give its --spool, --worker or --frontier, or run `adab rebuild {out}` if its spool is lost"
        )));
    }
    Ok(())
}

fn locked(path: &Path) -> Result<Option<(Folder, File)>, FolderError> {
    fs::create_dir_all(path).map_err(FolderError::io(path))?;
    let folder = Folder::at(path);
    Ok(folder.lock()?.map(|lock| (folder, lock)))
}

/// The first of this machine's folders for an S3 location that no worker is using. So a worker that is started again
/// finds what it had not uploaded.
fn free_spool(location: &str, options: &Options) -> Result<(Folder, File), Error> {
    let default = || Some(dirs::data_local_dir()?.join("adab/spool"));
    let spool: PathBuf = options
        .spool
        .clone()
        .or_else(default)
        .ok_or_else(|| Error::input("name a local folder for uploads with --spool"))?;
    let crawl = spool.join(format!("{:016x}", fingerprint(location.trim_end_matches('/'))));
    let workers = if options.frontier.is_some() && options.worker.is_none() { 1024 } else { 1 };
    for place in 0..workers {
        if let Some(free) =
            locked(&crawl.join(options.worker.clone().unwrap_or_else(|| place.to_string())))?
        {
            return Ok(free);
        }
    }
    Err(Error::Busy(location.into()))
}

fn targets(folders: &[Folder]) -> Result<Vec<Target>, FolderError> {
    let takedowns = folders.iter().map(Folder::takedowns).collect::<Result<Vec<_>, _>>()?;
    Ok(takedowns.into_iter().flatten().map(|takedown| takedown.target).collect())
}

fn worker_name(
    options: &Options,
    earlier: Option<&Settings>,
    uploads: bool,
    out: &Path,
) -> Result<String, Error> {
    let Some(earlier) = earlier else {
        return Ok(options.worker.clone().unwrap_or_else(|| format!("{:08x}", fastrand::u32(..))));
    };
    let name = options.worker.as_deref().unwrap_or(&earlier.worker);
    let problem = match (earlier.fleet, options.frontier.is_some()) {
        (true, false) => "holds the output of a fleet's worker; give its --frontier".to_owned(),
        (false, true) => {
            "holds a crawl with a frontier of its own; a worker needs a new folder".to_owned()
        }
        (fleet, _) if (fleet || uploads) && name != &*earlier.worker => {
            format!("belongs to the worker {}", earlier.worker)
        }
        _ => return Ok(name.to_owned()),
    };
    Err(Error::Input(format!("{} {problem}", out.display())))
}

/// Opens the folder's own state, or joins its fleet's.
fn open_store(
    folder: &Folder,
    options: &Options,
    joining: &Joining<'_>,
    monitor: &Monitor,
) -> Result<Box<dyn Store>, Error> {
    match &options.frontier {
        Some(database) => {
            Ok(Box::new(Postgres::join(database, &options.network, joining, monitor)?))
        }
        None if folder.has_output()? && !folder.state_path().exists() => {
            Err(folder.lost_state().into())
        }
        None => Ok(Box::new(Sqlite::open(Some(&folder.state_path()))?)),
    }
}

fn stored_checkpoint(store: &mut dyn Store) -> Result<Option<Checkpoint>, Error> {
    store.record(&RecordKey::checkpoint())?.map(|record| record.value()).transpose()
}

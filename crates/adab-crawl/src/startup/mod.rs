//! Opens a folder for writing: takes its lock, finds its state, repairs it, and begins or resumes a run.

mod run;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use adab_bucket::{Bucket, Mirror, Part};
use adab_folder::{Checkpoint, Folder, FolderError, Settings, Takedowns, Target};
use adab_policy::{Policy, fingerprint};

pub(crate) use self::run::Run;
use crate::store::{Joining, Lease, Postgres, RecordKey, Requeue, Sqlite, Store};
use crate::writer::{Committer, Files, Shipper, Writer};
use crate::{Error, Monitor, Options};

pub(crate) struct Started {
    pub(crate) writer: Writer,
    pub(crate) settings: Arc<Settings>,
    pub(crate) takedowns: Takedowns,
    pub(crate) lease: Option<Arc<Lease>>,
    /// Whether the last process here may have left requests in flight.
    pub(crate) crashed: bool,
    pub(crate) resumed: bool,
}

pub(crate) fn start(
    options: &Options,
    policy: Policy,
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
            settings,
            takedowns: Takedowns::default(),
            lease: None,
            crashed: false,
            resumed: false,
        });
    };
    // The database's and the storage's clients run runtimes of their own, which cannot nest in the caller's.
    let opened =
        std::thread::scope(|scope| scope.spawn(|| start_in(out, options, policy, monitor)).join());
    opened.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn start_in(
    out: &Path,
    options: &Options,
    policy: Policy,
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
    let worker = worker_name(options, earlier.as_ref(), location.is_some(), out)?;
    // Its files would have the names of those that are there, and S3 replaces an object without a word.
    if earlier.is_none() && mirror.is_some_and(|mirror| mirror.path().join(&worker).exists()) {
        return Err(Error::Input(format!(
            "{} holds the output of a worker named {worker}; give its --spool, or another --worker",
            out.display()
        )));
    }

    let mut store: Box<dyn Store> = match &options.frontier {
        Some(database) => {
            let joining = Joining {
                worker: &worker,
                returns: earlier.is_some(),
                uploads: location.is_some(),
            };
            Box::new(Postgres::join(database, &options.network, &joining, monitor)?)
        }
        None => Box::new(embedded_store(&folder)?),
    };
    let checkpoint = repair(&folder, &mut *store, location.is_some())?;
    let (run, resumed) = run::enter(&mut *store, options, &policy, monitor, out)?;
    let settings = Arc::new(
        Settings::new(policy, &worker, run, options.clock.now())
            .kept(options.frontier.is_some(), location.is_some()),
    );
    folder.add_settings(&settings)?;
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
    )?;
    let mut committer = Committer::new(store, Some(files));
    if let Some(location) = location {
        let shipper = Shipper::start(
            Bucket::open(location)?,
            folder,
            settings.worker.clone(),
            committer.safe.clone(),
            monitor,
        )?;
        committer.upload(shipper, Duration::from_secs_f64(options.upload_every))?;
    }
    committer.open()?;
    let writer = Writer::start(committer, options.clock.clone(), monitor.clone())?;
    Ok(Started { writer, settings, takedowns: takedowns.iter().collect(), lease, crashed, resumed })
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

fn embedded_store(folder: &Folder) -> Result<Sqlite, Error> {
    if folder.has_output()? && !folder.state_path().exists() {
        return Err(folder.lost_state().into());
    }
    Sqlite::open(Some(&folder.state_path()))
}

/// Brings the files and the store back into step, and returns the checkpoint that both are at.
fn repair(folder: &Folder, store: &mut dyn Store, in_segments: bool) -> Result<Checkpoint, Error> {
    let in_fleet = store.lease_on_hosts().is_some();
    let mut checkpoint: Checkpoint = match store.record(&RecordKey::checkpoint())? {
        Some(record) => record.value()?,
        None if !folder.has_output()? => return Ok(Checkpoint::empty(in_segments)),
        None if in_fleet => {
            return Err(Error::Input(format!(
                "{} holds output that this frontier does not know",
                folder.path().display()
            )));
        }
        None => return Err(folder.lost_state().into()),
    };
    // Queued again before the files are cut, or a crash between the two would lose those URLs.
    checkpoint.fall_back_if_short(folder)?;
    if let Some(length) = checkpoint.redo_from.take() {
        store.requeue(Requeue::LoggedFrom(length))?;
    }
    if in_fleet && checkpoint.closed {
        checkpoint.adopt_lines(folder)?;
    }
    checkpoint.repair(folder)?;
    Ok(checkpoint)
}

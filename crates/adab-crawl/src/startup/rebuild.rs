//! Makes a missing, damaged or older state whole again, from the log and the archive.

use std::fs;
use std::path::Path;

use adab_bucket::{Bucket, Mirror, Part};
use adab_folder::{Checkpoint, Folder, FolderError};
use serde::Serialize;

use super::{free_spool, locked, segments, stored_checkpoint, take_up, targets};
use crate::store::{Change, Joining, Postgres, RecordKey, Sqlite, Store};
use crate::{Error, Monitor, Options};

/// What a rebuild did.
#[derive(Clone, Debug, Serialize)]
pub struct Rebuilt {
    /// The worker whose folder it is.
    pub worker: String,
    /// Whether the state was made anew. Otherwise it was sound, and at most behind the log.
    pub is_new: bool,
    /// How many lines the state did not know.
    pub lines: u64,
}

/// Brings the state of one worker's folder, or of its spool for an `s3://` location, up to its log. It sends no
/// request to a site, and it blocks.
///
/// Only the options that say where the state is are read. A log or an archive that has lost its end is an error
/// unless `accept_loss` is set. The frontier follows when the crawl is next started, under that start's scope.
pub fn rebuild(out: &Path, options: &Options, accept_loss: bool) -> Result<Rebuilt, Error> {
    let location = Bucket::location_of(out);
    let (folder, _lock) = match location {
        Some(location) => free_spool(location, options)?,
        None if !Folder::at(out).exists() => return Err(FolderError::NotACrawl(out.into()).into()),
        None => locked(out)?.ok_or_else(|| Error::Busy(out.to_owned()))?,
    };
    if let Some(location) = location.filter(|_| !folder.exists()) {
        restore_settings(location, options, &folder)?;
    }
    let last = folder.settings()?.pop().ok_or_else(|| FolderError::NotACrawl(out.into()))?;
    // Among others that go on, a worker's rows cannot be told from theirs, and so cannot be dropped.
    let starts_over = accept_loss && !last.fleet;
    let mut store: Box<dyn Store> = match (&options.frontier, last.fleet) {
        (Some(database), true) => {
            let joining = Joining { worker: &last.worker, returns: true, uploads: false };
            Box::new(Postgres::join(database, &options.network, &joining, &Monitor::default())?)
        }
        (None, false) => Box::new(embedded_store(&folder, starts_over)?),
        (None, true) => {
            return Err(Error::Input(format!(
                "{} belongs to a fleet; give its --frontier",
                out.display()
            )));
        }
        (Some(_), false) => {
            return Err(Error::Input(format!(
                "{} has a frontier of its own; leave --frontier out",
                out.display()
            )));
        }
    };

    let stored = stored_checkpoint(&mut *store)?;
    let is_new = stored.is_none();
    let mut checkpoint = match stored {
        Some(_) if accept_loss => {
            return Err(Error::input(
                "this frontier knows pages that may be lost; rebuild every worker with --accept-loss into a new schema",
            ));
        }
        Some(checkpoint) => checkpoint,
        None if accept_loss && location.is_none() => {
            let checkpoint = Checkpoint::accepting_loss(&folder)?;
            folder.record_end(&checkpoint.written)?;
            checkpoint
        }
        None => Checkpoint::empty(location.is_some()),
    };
    let source = match segments::recover(&mut checkpoint, &folder, location, &last.worker) {
        Err(Error::Folder(error))
            if matches!(*error, FolderError::State { .. }) && !last.fleet && !is_new =>
        {
            // It is the state of another log.
            drop(store);
            remove_state(&folder)?;
            drop(_lock);
            return rebuild(out, options, accept_loss);
        }
        source => source?,
    };
    let lines =
        take_up::all_but_the_frontier(&mut *store, &mut checkpoint, &source, options.clock.now())?;
    checkpoint.closed = true;
    store.commit(
        &[Change::recording(RecordKey::checkpoint(), &checkpoint)],
        checkpoint.written.log,
    )?;
    store.started(&targets(std::slice::from_ref(&folder))?)?;
    store.sync()?;
    Ok(Rebuilt { worker: last.worker.to_string(), is_new, lines })
}

/// The folder's own state if it is sound, since only that holds the seeds that are not yet fetched, or else a new one.
fn embedded_store(folder: &Folder, starts_over: bool) -> Result<Sqlite, Error> {
    let open = || Sqlite::open(Some(&folder.state_path()));
    if !starts_over {
        match open() {
            Ok(mut store) => {
                if store.is_sound() && matches!(stored_checkpoint(&mut store), Ok(Some(_))) {
                    return Ok(store);
                }
            }
            // It is in a newer format.
            Err(error) if error.is_bad_input() => return Err(error),
            Err(_) => {}
        }
    }
    remove_state(folder)?;
    open()
}

fn remove_state(folder: &Folder) -> Result<(), FolderError> {
    for ending in ["sqlite-wal", "sqlite-shm", "sqlite"] {
        let path = folder.state_path().with_extension(ending);
        if path.exists() {
            fs::remove_file(&path).map_err(FolderError::io(&path))?;
        }
    }
    Ok(())
}

/// Gives a new spool the settings of the worker whose machine was lost.
fn restore_settings(location: &str, options: &Options, spool: &Folder) -> Result<(), Error> {
    let mirror = Mirror::of(Bucket::open(location)?, Part::Takedowns)?;
    let mut workers = mirror.folders();
    workers
        .retain(|folder| options.worker.as_ref().is_none_or(|name| folder.path().ends_with(name)));
    let [worker] = &workers[..] else {
        return Err(Error::Input(format!("name one of the workers in {location} with --worker")));
    };
    let path = spool.settings_path();
    fs::copy(worker.settings_path(), &path).map_err(FolderError::io(&path))?;
    Ok(())
}

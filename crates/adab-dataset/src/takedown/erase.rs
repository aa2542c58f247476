//! Overwrites records and deletes files.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use adab_folder::{FolderError, Output, Place};
use jiff::Timestamp;
use url::Url;

use super::Erased;
use super::survey::Survey;
use crate::Error;
use crate::error::{At, if_present};

/// Erases the survey's records and files. One that cannot be reached is reported, and costs no other.
pub(super) fn all(
    output: &Output,
    survey: &Survey,
    now: Timestamp,
    report: &mut Erased,
) -> Result<(), Error> {
    let mut files: BTreeMap<PathBuf, Vec<(&Place, &Url)>> = BTreeMap::new();
    let archive = output.archive();
    for (place, url) in survey.records.iter().filter(|(place, _)| !archive.is_replaced(place)) {
        files.entry(archive.path_of(place)).or_default().push((place, url));
    }
    for (path, places) in files {
        if let Err(error) = overwrite(output, &path, &places, now, report) {
            report.failures.push(error.to_string());
        }
    }
    for path in survey.downloads.keys().chain(&partials(output, survey)?) {
        match if_present(fs::remove_file(path)).at(path) {
            Ok(removed) => report.files += u64::from(removed.is_some()),
            Err(error) => report.failures.push(error.to_string()),
        }
        // A host's folder goes once it is empty.
        _ = path.parent().map(fs::remove_dir);
    }
    Ok(())
}

/// The log's places say where to write, so a record that an earlier overwrite tore is mended too.
fn overwrite(
    output: &Output,
    path: &Path,
    places: &[(&Place, &Url)],
    now: Timestamp,
    report: &mut Erased,
) -> Result<(), Error> {
    let mut file = OpenOptions::new().write(true).open(path).at(path)?;
    let (mut archive, size) = (output.archive(), file.metadata().at(path)?.len());
    for &(place, logged) in places {
        let damaged = |cause| {
            FolderError::damaged(path, format!("the record at byte {} {cause}", place.offset))
        };
        match archive.record(place) {
            Ok(record) if record.is_erased() => continue,
            Ok(record) => {
                let url = record.target().and_then(|target| Url::parse(target).ok());
                let takedowns = output.takedowns();
                let is_another = |url: Url| url != *logged && !takedowns.covers(&url);
                if !takedowns.covers_record(place) && url.is_some_and(is_another) {
                    report
                        .failures
                        .push(damaged("is of another URL than the log says").to_string());
                    continue;
                }
            }
            Err(_) => {}
        }
        // Of a file that is cut short, what is left of the record is erased.
        let length = place.length.min(size.saturating_sub(place.offset)) as usize;
        let filler = adab_warc::erased(length, now).unwrap_or_else(|| vec![0; length]);
        file.seek(SeekFrom::Start(place.offset)).and_then(|_| file.write_all(&filler)).at(path)?;
        report.records += u64::from(length > 0);
    }
    file.sync_data().at(path)
}

/// Unfinished downloads, but for those that the log shows to be of something else. The rest can be fetched again.
fn partials(output: &Output, survey: &Survey) -> Result<Vec<PathBuf>, Error> {
    let (resumable, mut paths) = (survey.resumable(output), Vec::new());
    for folder in output.folders().iter().map(adab_folder::Folder::partial_path) {
        for entry in if_present(fs::read_dir(&folder)).at(&folder)?.into_iter().flatten() {
            paths.push(entry.at(&folder)?.path());
        }
    }
    paths.retain(|path| {
        !resumable.contains(&*path.file_stem().unwrap_or_default().to_string_lossy())
    });
    Ok(paths)
}

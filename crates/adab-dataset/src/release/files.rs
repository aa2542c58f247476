//! The downloads and media that are copied into a release.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use adab_folder::{Line, Original, Record};
use url::Url;

use super::ReleaseOptions;
use super::checksummed::Checksummed;
use crate::Error;
use crate::error::At;

pub(super) const FILES: &str = "files";

/// Downloads and images were asked for. Any other file is one that a link happened to lead to.
pub(super) fn is_copied(line: &Line, options: &ReleaseOptions) -> bool {
    let media_type = line.content_type.as_deref().unwrap_or_default().trim().to_ascii_lowercase();
    let was_asked_for = line.file.is_some() || media_type.starts_with("image/");
    !options.no_files && (was_asked_for || options.copy_files)
}

/// Copies a file into the release under the name of its hash, and returns that path.
pub(super) fn copy(original: &Original, record: &Record, release: &Path) -> Result<String, Error> {
    let entry = &record.entry;
    // Threads may copy the same bytes at once, so each writes under a name of its own first.
    let aside = format!("{FILES}/{}-{}", entry.folder, entry.number);
    let mut copy = Checksummed::create(release, &aside)?;
    let (mut source, origin): (Box<dyn Read>, _) = match original {
        Original::Download(path) => (Box::new(File::open(path).at(path)?), path.clone()),
        Original::Media(body) => (Box::new(&body[..]), release.join(&aside)),
    };
    io::copy(&mut source, &mut copy).at(&release.join(&aside))?;
    let sha256 = copy.finish()?.sha256;
    entry.line.check_hash(&sha256, &origin)?;

    let folder = format!("{FILES}/{}", &sha256[..2]);
    let name = format!("{folder}/{sha256}{}", extension(&record.url));
    fs::create_dir_all(release.join(folder))
        .and_then(|()| fs::rename(release.join(aside), release.join(&name)))
        .at(&release.join(&name))?;
    Ok(name)
}

fn extension(url: &Url) -> String {
    let is_plain = |ending: &&str| {
        (1..=8).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    let path = url.path().to_ascii_lowercase();
    match path.rsplit_once('.').filter(|(_, ending)| is_plain(ending)) {
        Some((stem, ending)) if stem.ends_with(".tar") => format!(".tar.{ending}"),
        Some((_, ending)) => format!(".{ending}"),
        None => String::new(),
    }
}

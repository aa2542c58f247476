//! What a row takes from its record's content: the text, or a file to copy.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use adab_extract::License;
use adab_folder::{Original, Record};
use url::Url;

use super::checksummed::Checksummed;
use crate::Error;
use crate::error::At;

pub(super) const FILES: &str = "files";

/// What a record says, and what may be copied of it.
#[derive(Default)]
pub(super) struct Reading {
    pub(super) title: Option<String>,
    pub(super) text: Option<String>,
    pub(super) description: Option<String>,
    pub(super) language: Option<&'static str>,
    pub(super) license: Option<License>,
    pub(super) original: Option<Original>,
}

impl Reading {
    pub(super) fn of(record: &Record, content: adab_folder::Reading) -> Self {
        let Some(page) = content.extract else {
            return Self {
                title: record.entry.line.title.clone(),
                license: content.license,
                original: content.original,
                ..Self::default()
            };
        };
        Self {
            language: adab_extract::language(&page.text, page.declared_language.as_deref()),
            title: page.title,
            text: Some(page.text),
            description: page.description,
            license: content.license,
            original: content.original,
        }
    }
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

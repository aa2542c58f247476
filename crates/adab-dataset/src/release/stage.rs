//! Writes a release aside, inside its folder, and then moves it into place.
//!
//! One rename marks the new release as whole. Until then the earlier one is untouched; after it, the move is
//! finished by this run or by the next. Whatever else the folder holds, such as `.git`, stays.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use adab_policy::sha256_hex;

use super::changes::{CHANGES, FINGERPRINTS};
use super::files::FILES;
use super::shards::DATA;
use super::{Manifest, card, croissant, manifest, omitted, report, signature, transparency};
use crate::Error;
use crate::error::{At, if_present};

const WRITING: &str = ".adab-writing";
const WHOLE: &str = ".adab-whole";
const PARTS: [&str; 13] = [
    DATA,
    FILES,
    CHANGES,
    FINGERPRINTS,
    omitted::FILE,
    report::FILE,
    croissant::FILE,
    card::FILE,
    transparency::JSON,
    transparency::ENGLISH,
    transparency::ARABIC,
    manifest::FILE,
    signature::FILE,
];

pub(super) struct Stage {
    out: PathBuf,
    path: PathBuf,
    is_new: bool,
    own_section: String,
    _lock: Option<File>,
}

impl Stage {
    pub(super) fn open(out: &Path) -> Result<Self, Error> {
        let is_new = !out.exists();
        if !is_new && !out.is_dir() {
            return Err(Error::Input(format!("{} is a file, not a folder", out.display())));
        }
        fs::create_dir_all(out).at(out)?;
        // Not every system can open or lock a folder.
        let lock = File::open(out).ok();
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            return Err(Error::Busy(out.to_owned()));
        }
        move_into_place(out).at(out)?;
        let own_section = check_replaceable(out)?;
        let stage =
            Self { out: out.to_owned(), path: out.join(WRITING), is_new, own_section, _lock: lock };
        if_present(fs::remove_dir_all(&stage.path)).at(&stage.path)?;
        for folder in [DATA, FILES] {
            fs::create_dir_all(stage.path.join(folder)).at(&stage.path)?;
        }
        Ok(stage)
    }

    /// Where the release is written.
    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// What the publisher added to the card of the release that this one replaces.
    pub(super) fn own_section(&self) -> &str {
        &self.own_section
    }

    pub(super) fn publish(self) -> Result<(), Error> {
        fs::rename(&self.path, self.out.join(WHOLE))
            .and_then(|()| move_into_place(&self.out))
            .at(&self.out)
    }
}

impl Drop for Stage {
    /// If this fails, the next release clears up.
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.path);
        if self.is_new {
            _ = fs::remove_dir(&self.out);
        }
    }
}

/// The manifest of the newest whole release in a folder, even where a crash cut its move into place short.
pub(super) fn newest_manifest(out: &Path) -> Result<Option<Manifest>, Error> {
    if !out.is_dir() {
        return Ok(None);
    }
    match Manifest::read(&out.join(WHOLE))? {
        None => Manifest::read(out),
        waiting => Ok(waiting),
    }
}

/// Does nothing unless a whole release is waiting. It can be cut short and run again.
fn move_into_place(out: &Path) -> io::Result<()> {
    let whole = out.join(WHOLE);
    if !whole.exists() {
        return Ok(());
    }
    // The signature moves after the manifest, so this is an unsigned release, which must not keep the last one's.
    if whole.join(manifest::FILE).exists() && !whole.join(signature::FILE).exists() {
        if_present(fs::remove_file(out.join(signature::FILE)))?;
    }
    for part in PARTS.into_iter().filter(|part| whole.join(part).exists()) {
        if_present(fs::rename(out.join(part), whole.join(format!("old-{part}"))))?;
        fs::rename(whole.join(part), out.join(part))?;
    }
    // It goes only if it is empty.
    _ = fs::remove_dir(out.join(FILES));
    fs::remove_dir_all(whole)
}

/// Only an empty folder or an unedited release is written over. Returns the publisher's own section of its card.
fn check_replaceable(out: &Path) -> Result<String, Error> {
    let refuse = |path: &Path, cause| Err(Error::Input(format!("{} {cause}", path.display())));
    let Some(manifest) = Manifest::read(out)? else {
        return match visible_names(out)?.is_empty() {
            true => Ok(String::new()),
            false => refuse(out, "is neither empty nor a release; choose another folder"),
        };
    };
    let listed = |name: &str| manifest.files.iter().find(|file| file.path == name);
    for name in visible_names(&out.join(DATA))?.iter().map(|name| format!("{DATA}/{name}")) {
        if listed(&name).is_none() {
            return refuse(&out.join(name), "is not part of the release there; move it away");
        }
    }
    for name in [
        omitted::FILE,
        report::FILE,
        croissant::FILE,
        transparency::JSON,
        transparency::ENGLISH,
        transparency::ARABIC,
    ] {
        let path = out.join(name);
        let found = if_present(fs::read(&path)).at(&path)?.map(|bytes| sha256_hex(&bytes));
        if found.is_some() && found.as_ref() != listed(name).map(|file| &file.sha256) {
            return refuse(&path, "was edited, and a new release would replace it; move it away");
        }
    }
    card::own_section(out, &manifest)
}

fn visible_names(folder: &Path) -> Result<Vec<String>, Error> {
    let mut names = Vec::new();
    for entry in if_present(fs::read_dir(folder)).at(folder)?.into_iter().flatten() {
        names.push(entry.at(folder)?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| !name.starts_with('.') && name != "lost+found");
    Ok(names)
}

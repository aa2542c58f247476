//! A release's signature, and the check of a release that has come without its crawl (I9).
//!
//! `manifest.sig` is a signed note with the hash of the manifest, which has the hashes of the other files and the
//! checkpoints of the logs.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use adab_folder::{LogPoint, Output};
use adab_policy::sha256_hex;
use adab_signing::{KeyDirectory, Note, Signer, SigningOptions};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::files::FILES;
use super::{Manifest, Saved, checksummed, manifest};
use crate::Error;
use crate::error::{At, if_present};

pub(super) const FILE: &str = "manifest.sig";
const TITLE: &str = "adab release v1\n";

/// The signer that the options name, or else the one that the crawl last used.
pub(super) fn signer(options: &SigningOptions, output: &Output) -> Result<Option<Signer>, Error> {
    let last_signed = output.settings().iter().rfind(|it| it.policy.signing_key_id.is_some());
    let Some(settings) = last_signed.filter(|_| !options.unsigned) else {
        return options.signer().map_err(Error::input);
    };
    let remembered = serde_json::to_value(&settings.options).and_then(serde_json::from_value);
    let remembered: SigningOptions = remembered.unwrap_or_default();
    let options = SigningOptions {
        signing_key: options.signing_key.clone().or(remembered.signing_key),
        key_directory: options.key_directory.clone().or(remembered.key_directory),
        ..options.clone()
    };
    let remedy =
        "the crawl is signed, so give its --signing-key and --key-directory, or --unsigned";
    match options.signer() {
        Ok(Some(signer)) => Ok(Some(signer)),
        Ok(None) => Err(Error::input(remedy)),
        Err(error) => Err(Error::Input(format!("{error}; {remedy}"))),
    }
}

/// A signed checkpoint of the end of each log, given a signer. A log that was tampered with is not signed.
pub(super) fn checkpoints(output: &Output, signer: Option<&Signer>) -> Result<Vec<String>, Error> {
    let mut notes = Vec::new();
    let Some(signer) = signer else { return Ok(notes) };
    for (index, folder) in output.folders().iter().enumerate() {
        let log = output.checkpointed_log(index)?;
        // A crawl that is still running may have signed more since the log was opened.
        let files = folder.signed_checkpoints()?;
        let mut due =
            log.checkpoints.iter().zip(&files).filter(|(_, file)| file.0 <= log.end.bytes);
        if !log.is_whole || due.any(|(checkpoint, _)| !checkpoint.is_in_log) {
            return Err(Error::Input(format!(
                "{} was changed after it was written, so it is not signed; `adab verify` shows where",
                folder.log_path().display()
            )));
        }
        notes.push(log.end.signed(signer));
    }
    Ok(notes)
}

/// Signs a release whose manifest has been saved.
pub(super) fn save(release: &Path, signer: &Signer) -> Result<(), Error> {
    checksummed::save(release, FILE, &signer.sign_note(&text_to_sign(release)?)).map(drop)
}

/// The manifest does not list `files/`, where each name is a hash, so the note covers those names itself.
fn text_to_sign(release: &Path) -> Result<String, Error> {
    let path = release.join(manifest::FILE);
    let manifest = sha256_hex(&fs::read(&path).at(&path)?);
    let names: String =
        names_under(release, FILES)?.iter().map(|name| format!("{name}\n")).collect();
    Ok(format!("{TITLE}manifest {manifest}\nfiles {}\n", sha256_hex(names.as_bytes())))
}

/// The files under a folder of the release, by their paths in it. Hidden ones, such as `.git`, are not the release's.
fn names_under(release: &Path, folder: &str) -> Result<BTreeSet<String>, Error> {
    let path = release.join(folder);
    let mut names = BTreeSet::new();
    for entry in if_present(fs::read_dir(&path)).at(&path)?.into_iter().flatten() {
        let entry = entry.at(&path)?;
        let own_name = entry.file_name().to_string_lossy().into_owned();
        let name = format!("{folder}/{own_name}").trim_start_matches('/').to_owned();
        if own_name.starts_with('.') {
            continue;
        } else if entry.file_type().at(&path)?.is_dir() {
            names.extend(names_under(release, &name)?);
        } else {
            names.insert(name);
        }
    }
    Ok(names)
}

/// What checking a release by itself showed.
#[derive(Clone, Debug, Serialize)]
pub struct ReleaseCheck {
    /// Whether nothing is wrong.
    pub ok: bool,
    /// The release's version.
    pub version: String,
    /// How many files were checked against their hashes.
    pub files: u64,
    /// The id of the directory's key that signed it.
    pub signed_by: Option<String>,
    /// The last links of the logs that it was made from, for `adab verify CRAWL --link`.
    pub links: Vec<String>,
    /// What is wrong.
    pub findings: Vec<String>,
    /// What was not checked.
    pub notes: Vec<String>,
    /// What no check of a release can show.
    pub cannot_prove: &'static [&'static str],
}

/// Checks the release in a folder against its manifest and, given keys, its signature. `None` where there is no release.
pub fn verify_release(
    release: &Path,
    keys: Option<&KeyDirectory>,
) -> Result<Option<ReleaseCheck>, Error> {
    let Some(manifest) = Manifest::read(release)? else { return Ok(None) };
    let mut check = ReleaseCheck {
        ok: false,
        version: manifest.version.clone(),
        files: 0,
        signed_by: None,
        links: Vec::new(),
        findings: Vec::new(),
        notes: Vec::new(),
        cannot_prove: &[
            "That the crawl kept its promises, or that these rows came from it. That takes the crawl's folder.",
            "That the operator told the truth. A signature shows only who vouches for these bytes.",
            "That this is the latest release. A later one may have taken pages down.",
        ],
    };
    check.check_files(release, &manifest)?;
    check.check_signatures(release, &manifest, keys)?;
    check.ok = check.findings.is_empty();
    Ok(Some(check))
}

impl ReleaseCheck {
    fn check_files(&mut self, release: &Path, manifest: &Manifest) -> Result<(), Error> {
        // Only files that are found in the folder are opened, wherever a manifest may point.
        let mut unlisted = names_under(release, "")?;
        for file in &manifest.files {
            if !unlisted.remove(&file.path) {
                self.findings.push(format!("{} is missing", file.path));
            } else if let Some(start) = manifest.card.as_ref().filter(|it| it.path == file.path) {
                self.check_card(release, start, file)?;
            } else {
                self.check_hash(release, &file.path, &file.sha256)?;
            }
        }
        for name in unlisted.iter().filter(|name| ![manifest::FILE, FILE].contains(&name.as_str()))
        {
            match name.split_once('/') {
                Some((FILES, rest)) => {
                    let file_name = rest.rsplit('/').next().unwrap_or_default();
                    self.check_hash(
                        release,
                        name,
                        file_name.split('.').next().unwrap_or_default(),
                    )?;
                }
                // Readers of a dataset take every file in its folders.
                Some(_) => self.findings.push(format!("{name} is not part of the release")),
                None => self
                    .notes
                    .push(format!("{name} is not part of the release, and was not checked")),
            }
        }
        Ok(())
    }

    /// A publisher may write more under the part of the dataset card that adab wrote.
    fn check_card(&mut self, release: &Path, start: &Saved, whole: &Saved) -> Result<(), Error> {
        let path = release.join(&whole.path);
        let card = fs::read(&path).at(&path)?;
        self.files += 1;
        if card.get(..start.bytes as usize).is_none_or(|it| sha256_hex(it) != start.sha256) {
            self.findings.push(format!("{} does not have its hash", whole.path));
        } else if sha256_hex(&card) != whole.sha256 {
            self.notes
                .push(format!("the publisher's own section of {} was changed since", whole.path));
        }
        Ok(())
    }

    fn check_hash(&mut self, release: &Path, name: &str, expected: &str) -> Result<(), Error> {
        let path = release.join(name);
        let mut file = BufReader::with_capacity(1 << 18, File::open(&path).at(&path)?);
        let mut hash = Sha256::new();
        while let chunk @ [_, ..] = file.fill_buf().at(&path)? {
            hash.update(chunk);
            let length = chunk.len();
            file.consume(length);
        }
        self.files += 1;
        if const_hex::encode(hash.finalize()) != expected {
            self.findings.push(format!("{name} does not have its hash"));
        }
        Ok(())
    }

    fn check_signatures(
        &mut self,
        release: &Path,
        manifest: &Manifest,
        keys: Option<&KeyDirectory>,
    ) -> Result<(), Error> {
        let points =
            manifest.checkpoints.iter().filter_map(|text| LogPoint::of(&Note::parse(text)?));
        self.links = points.map(|point| point.link.to_string()).collect();
        let path = release.join(FILE);
        let Some(bytes) = if_present(fs::read(&path)).at(&path)? else {
            match keys {
                Some(_) => self.findings.push("it is not signed".into()),
                None => self
                    .notes
                    .push("it is not signed, so anyone could have made its manifest".into()),
            }
            return Ok(());
        };
        let text = String::from_utf8_lossy(&bytes);
        let note = Note::parse(&text);
        if note.map(|note| note.text) != Some(&text_to_sign(release)?) {
            self.findings.push(format!("the manifest or {FILES}/ was changed after it was signed"));
        }
        match keys.map(|keys| note?.signer_in(keys)) {
            Some(Some(key)) => self.signed_by = Some(key.id()),
            Some(None) => self.findings.push("no key of the directory signed it".into()),
            None => self.notes.push("it is signed; give --key to check by whom".into()),
        }
        Ok(())
    }
}

//! `manifest.json`: what a release is, what it holds, and the checksums of its files.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use adab_folder::{FolderError, Output, Remembered};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Changes, DataFormat, ReleaseOptions, Saved, Totals, checksummed};
use crate::Error;
use crate::error::{At, if_present};

pub(super) const FILE: &str = "manifest.json";

/// The version of a release's layout, columns and manifest.
pub const RELEASE_FORMAT: u32 = 2;

/// A release's manifest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// See [`RELEASE_FORMAT`]. This field marks a folder as a release.
    pub release_format: u32,
    /// The release of adab that wrote it.
    pub software: String,
    /// The dataset's name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Its place in the series, from 1.
    pub number: u64,
    /// When the last of the crawl's decisions was made.
    pub date: Timestamp,
    /// What it is about.
    pub description: String,
    /// Who publishes it.
    pub creator: String,
    /// Where it is published.
    pub url: String,
    /// Whom site owners can ask.
    pub contact: String,
    /// The names that the crawler went by.
    pub user_agents: BTreeSet<String>,
    /// The format of the shards.
    pub data_format: DataFormat,
    /// The filters and other options that differ from their defaults. The next release starts from them.
    #[serde(default)]
    pub options: Remembered,
    /// A hash of all rows. Releases with the same digest differ at most in when and how their pages were served.
    pub digest: String,
    /// What it holds.
    #[serde(flatten)]
    pub totals: Totals,
    /// What changed since the last release.
    pub changes: Changes,
    /// A signed checkpoint of each log that it was made from, if it is signed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checkpoints: Vec<String>,
    /// Every file but the manifest, its signature and those under `files/`, which are named by their SHA-256.
    pub files: Vec<Saved>,
    /// The start of the dataset card, which adab wrote. What follows it there is the publisher's own.
    #[serde(default)]
    pub card: Option<Saved>,
}

impl Manifest {
    pub(super) const DESCRIPTION: &str =
        "Pages from the web, with the text of those whose sites allow training.";

    /// A manifest that still lacks its version, totals, changes and files.
    pub(super) fn new(
        options: &ReleaseOptions,
        output: &Output,
        date: Timestamp,
        out: &Path,
    ) -> Result<Self, Error> {
        let identities = output.settings().iter().map(|settings| &settings.policy.identity);
        let contact = identities.clone().rev().find_map(|it| it.contact()).unwrap_or_default();
        let contact_url =
            if contact.contains(':') { contact.to_owned() } else { format!("mailto:{contact}") };
        Ok(Self {
            release_format: RELEASE_FORMAT,
            software: concat!("adab/", env!("CARGO_PKG_VERSION")).to_owned(),
            name: options.name.clone(),
            version: String::new(),
            number: 1,
            date,
            description: options
                .description
                .clone()
                .unwrap_or_else(|| Self::DESCRIPTION.to_owned()),
            creator: options.creator.clone().unwrap_or_else(|| contact.to_owned()),
            url: options.url.as_ref().map_or(contact_url, url::Url::to_string),
            contact: contact.to_owned(),
            user_agents: identities.map(|identity| identity.user_agent().to_owned()).collect(),
            data_format: options.format,
            options: options.remembered(out)?,
            digest: String::new(),
            totals: Totals::default(),
            changes: Changes::default(),
            checkpoints: Vec::new(),
            files: Vec::new(),
            card: None,
        })
    }

    /// The same version for the same rows. Otherwise the next major one, or this release's number.
    pub(super) fn version_after(&self, previous: Option<&Self>) -> String {
        if let Some(same) = previous.filter(|previous| previous.digest == self.digest) {
            return same.version.clone();
        }
        let major = previous.and_then(|it| it.version.split_once('.')?.0.parse::<u32>().ok());
        format!("{}.0.0", major.map_or(self.number, |major| u64::from(major) + 1))
    }

    /// The manifest of the release in a folder, or `None` where the folder holds no release.
    pub fn read(release: &Path) -> Result<Option<Self>, Error> {
        #[derive(Deserialize)]
        struct Marked {
            release_format: u32,
        }
        let path = release.join(FILE);
        let bytes = if_present(fs::read(&path)).at(&path)?.unwrap_or_default();
        let Ok(Marked { release_format }) = serde_json::from_slice(&bytes) else { return Ok(None) };
        adab_io::check_format(path.display(), release_format, RELEASE_FORMAT)
            .map_err(Error::input)?;
        serde_json::from_slice(&bytes).map_err(|error| FolderError::damaged(&path, error).into())
    }

    pub(super) fn save(&self, release: &Path) -> Result<(), Error> {
        let text = serde_json::to_string_pretty(self).expect("a manifest has only string keys");
        checksummed::save(release, FILE, &(text + "\n")).map(drop)
    }
}

//! `manifest.json`: what a release is, what it holds, and the checksums of its files.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::net::Ipv4Addr;
use std::path::Path;

use adab_folder::{FolderError, Output};
use adab_policy::{Decision, Rule};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::annotations::Annotations;
use super::filter::NONE;
use super::row::Row;
use super::{Changes, DataFormat, Release, Saved, checksummed};
use crate::Error;
use crate::error::{At, if_present};

pub(super) const FILE: &str = "manifest.json";
const TOP_DOMAINS: usize = 100;

/// The version of a release's layout, columns and manifest.
pub const RELEASE_FORMAT: u32 = 1;

/// A release's manifest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// A hash of all rows. Releases with the same digest have the same rows.
    pub digest: String,
    /// What it holds.
    #[serde(flatten)]
    pub totals: Totals,
    /// What changed since the last release.
    pub changes: Changes,
    /// Every file but the manifest and those under `files/`, which are named by their SHA-256.
    pub files: Vec<Saved>,
}

/// What a release holds, and what it leaves out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// All rows.
    pub rows: u64,
    /// Rows with text.
    pub rows_with_text: u64,
    /// The length of that text, in UTF-8.
    pub text_bytes: u64,
    /// Rows whose download or media is copied.
    pub rows_with_file: u64,
    /// Rows without content, by the rule that withholds it.
    pub index_only: BTreeMap<Rule, u64>,
    /// Rows that may be used, by language.
    pub languages: BTreeMap<String, u64>,
    /// Rows that may be used, by licence: an SPDX identifier, `other` or `none`.
    pub licenses: BTreeMap<String, u64>,
    /// How many registered domains the rows come from.
    pub domains: u64,
    /// The hundred of them with the most text.
    pub top_domains: Vec<Domain>,
    /// The crawl's records that have no row.
    pub left_out: BTreeMap<LeftOut, u64>,
    /// Pages in the annotation tables that have no row.
    pub unmatched_annotations: u64,
}

/// One registered domain's share.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Domain {
    /// The domain, or an address.
    pub domain: String,
    /// Its rows.
    pub rows: u64,
    /// The length of their text.
    pub text_bytes: u64,
}

/// Why a page or file that the crawl recorded has no row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "`LeftOut::meaning` documents each reason, for users too")]
pub enum LeftOut {
    Refused,
    TakenDown,
    CopyOfRefused,
    CopyOfTakenDown,
    Duplicate,
    Replaced,
    Language,
    License,
}

impl LeftOut {
    /// The reason, in a few words.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Refused => "no longer available, by the site's own date",
            Self::TakenDown => "taken down",
            Self::CopyOfRefused => "the same bytes are refused at another URL",
            Self::CopyOfTakenDown => "the same bytes were taken down at another URL",
            Self::Duplicate => "an exact duplicate",
            Self::Replaced => "replaced by a later download",
            Self::Language => "in another language",
            Self::License => "under another licence",
        }
    }
}

/// Counts rows as they are written.
#[derive(Default)]
pub(super) struct Tally {
    totals: Totals,
    /// The rows and the bytes of text of each domain.
    domains: HashMap<String, (u64, u64)>,
    joined: HashSet<usize>,
}

impl Tally {
    pub(super) fn add(&mut self, row: &Row) {
        let (totals, reading) = (&mut self.totals, &row.reading);
        let text_bytes = reading.text.as_ref().map_or(0, String::len) as u64;
        totals.rows += 1;
        totals.rows_with_text += u64::from(text_bytes > 0);
        totals.text_bytes += text_bytes;
        totals.rows_with_file += u64::from(row.file.is_some());
        if row.verdict.decision == Decision::Fetch {
            let license = reading.license.as_ref().map(|it| it.spdx.as_deref().unwrap_or("other"));
            *totals.languages.entry(reading.language.unwrap_or(NONE).to_owned()).or_default() += 1;
            *totals.licenses.entry(license.unwrap_or(NONE).to_owned()).or_default() += 1;
        } else {
            *totals.index_only.entry(row.verdict.rule).or_default() += 1;
        }
        let host = &*row.line.host;
        let domain = psl::domain_str(host).filter(|_| host.parse::<Ipv4Addr>().is_err());
        let (rows, bytes) = self.domains.entry(domain.unwrap_or(host).to_owned()).or_default();
        (*rows, *bytes) = (*rows + 1, *bytes + text_bytes);
        self.joined.extend(&row.joined);
    }

    pub(super) fn leave_out(&mut self, reason: LeftOut) {
        *self.totals.left_out.entry(reason).or_default() += 1;
    }

    fn finish(self, annotations: &Annotations) -> Totals {
        let mut domains: Vec<_> = self.domains.into_iter().collect();
        domains.sort_unstable_by(|(a, (a_rows, a_bytes)), (b, (b_rows, b_bytes))| {
            (Reverse((a_bytes, a_rows)), a).cmp(&(Reverse((b_bytes, b_rows)), b))
        });
        Totals {
            domains: domains.len() as u64,
            top_domains: domains
                .into_iter()
                .take(TOP_DOMAINS)
                .map(|(domain, (rows, text_bytes))| Domain { domain, rows, text_bytes })
                .collect(),
            unmatched_annotations: (annotations.len() - self.joined.len()) as u64,
            ..self.totals
        }
    }
}

impl Manifest {
    /// A manifest that still lacks its version, changes and files.
    pub(super) fn new(
        release: &Release,
        output: &Output,
        date: Timestamp,
        tally: Tally,
        annotations: &Annotations,
    ) -> Self {
        let identities = output.settings().iter().map(|settings| &settings.policy.identity);
        let contact = identities.clone().rev().find_map(|it| it.contact()).unwrap_or_default();
        let contact_url =
            if contact.contains(':') { contact.to_owned() } else { format!("mailto:{contact}") };
        let description = "Pages from the web, with the text of those whose sites allow training.";
        Self {
            release_format: RELEASE_FORMAT,
            software: concat!("adab/", env!("CARGO_PKG_VERSION")).to_owned(),
            name: release.name.clone(),
            version: String::new(),
            number: 1,
            date,
            description: release.description.clone().unwrap_or_else(|| description.to_owned()),
            creator: release.creator.clone().unwrap_or_else(|| contact.to_owned()),
            url: release.url.as_ref().map_or(contact_url, url::Url::to_string),
            contact: contact.to_owned(),
            user_agents: identities.map(|identity| identity.user_agent().to_owned()).collect(),
            data_format: release.format,
            digest: String::new(),
            totals: tally.finish(annotations),
            changes: Changes::default(),
            files: Vec::new(),
        }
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
        match serde_json::from_slice(&bytes) {
            Err(_) => Ok(None),
            Ok(Marked { release_format: found }) if found > RELEASE_FORMAT => {
                Err(Error::Input(format!(
                    "{} is in format {found}, from a newer adab; this one reads format {RELEASE_FORMAT}",
                    path.display()
                )))
            }
            Ok(_) => serde_json::from_slice(&bytes)
                .map_err(|error| FolderError::damaged(&path, error).into()),
        }
    }

    pub(super) fn save(&self, release: &Path) -> Result<(), Error> {
        let text = serde_json::to_string_pretty(self).expect("a manifest has only string keys");
        checksummed::save(release, FILE, &(text + "\n")).map(drop)
    }
}

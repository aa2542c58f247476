//! The options that a release remembers, so that one which is forgotten the next time widens nothing.

use std::path::{Component, Path, PathBuf};

use adab_folder::{Overrides, Remembered};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{DataFormat, Declarations, LeftOut, Manifest, stage};
use crate::Error;
use crate::error::At;

/// What a release holds and says. Each field is the option of `adab release` that has its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReleaseOptions {
    /// The format of the shards.
    #[serde(rename = "as")]
    pub format: DataFormat,
    /// The format of the `text` column.
    pub text: TextFormat,
    /// Keeps only these languages, as BCP 47 tags or FineWeb-2's names; `none` is a row without one.
    pub language: Vec<String>,
    /// A fastText model that tells languages, in place of adab's own rules.
    pub language_model: Option<PathBuf>,
    /// Keeps only these licences, as SPDX identifiers with or without a version, `open` or `none`.
    pub license: Vec<String>,
    /// Licences that sites state in one place, each as `SITE,LICENCE,PAGE`.
    pub site_license: Vec<String>,
    /// Omits the URLs that match these regular expressions.
    pub exclude: Vec<String>,
    /// Omits rows with fewer words.
    pub min_words: u64,
    /// Omits text that fails FineWeb-2's repetition and quality rules.
    pub filter_quality: bool,
    /// Keeps archive, tag and search listings, soft 404s and password notices.
    pub keep_listings: bool,
    /// Keeps exact and near duplicates.
    pub keep_duplicates: bool,
    /// Masks no email addresses, phone numbers, IBANs or card numbers.
    pub keep_personal_data: bool,
    /// Copies crawled files too, beside downloads and images.
    pub copy_files: bool,
    /// Copies no file. They are listed either way.
    pub no_files: bool,
    /// Tables whose columns are joined to the rows by URL or id.
    pub annotations: Vec<PathBuf>,
    /// The megabytes of values, before compression, at which a shard ends.
    pub shard_size: f64,
    /// The dataset's name.
    pub name: String,
    /// What it is about.
    pub description: Option<String>,
    /// Who publishes it. By default, the crawl's contact.
    pub creator: Option<String>,
    /// Where it is published. By default, the crawl's contact.
    pub url: Option<Url>,
    /// What the operator says in the summary for regulators.
    #[serde(flatten)]
    pub declarations: Declarations,
}

/// The format of a release's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TextFormat {
    /// A line for each paragraph, list item or table row.
    #[default]
    Plain,
    /// Markdown.
    Markdown,
}

impl Default for ReleaseOptions {
    fn default() -> Self {
        Self {
            format: DataFormat::default(),
            text: TextFormat::default(),
            language: Vec::new(),
            language_model: None,
            license: Vec::new(),
            site_license: Vec::new(),
            exclude: Vec::new(),
            min_words: 0,
            filter_quality: false,
            keep_listings: false,
            keep_duplicates: false,
            keep_personal_data: false,
            copy_files: false,
            no_files: false,
            annotations: Vec::new(),
            shard_size: 500.0,
            name: "web-crawl".to_owned(),
            description: None,
            creator: None,
            url: None,
            declarations: Declarations::default(),
        }
    }
}

impl ReleaseOptions {
    /// Fills in what was left out from the release in a folder, if there is one, and returns that beside the whole.
    pub fn recall(
        &self,
        release: &Path,
        overrides: &Overrides,
    ) -> Result<(Self, Remembered), Error> {
        let mut earlier = match stage::newest_manifest(release)? {
            None => Self::default(),
            Some(manifest) if manifest.release_format == 1 => Self::of_format_1(&manifest),
            Some(manifest) => {
                let recalled =
                    manifest.options.recall(&Self::default(), &Overrides::default(), &[]);
                recalled.map_err(Error::input)?.0
            }
        };
        for path in earlier.paths() {
            *path = without_parents(&release.canonicalize().at(release)?.join(&path));
        }
        earlier.no_files &= !self.copy_files;
        earlier.copy_files &= !self.no_files;
        let earlier = Remembered::of(&earlier).map_err(Error::input)?;
        earlier.recall(self, overrides, &["exclude"]).map_err(Error::input)
    }

    /// The options as the manifest records them. It is published, so its paths start at the release's folder.
    pub(super) fn remembered(&self, release: &Path) -> Result<Remembered, Error> {
        let mut options = self.clone();
        for path in options.paths() {
            // A pipe has no path that a later release could read.
            if let Ok(whole) = path.canonicalize() {
                *path = relative(&whole, &release.canonicalize().at(release)?);
            }
        }
        Remembered::of(&options).map_err(Error::input)
    }

    fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.annotations.iter_mut().chain(&mut self.language_model)
    }

    /// Format 1 did not record its filters. Where one left pages out, what it kept stands for it.
    fn of_format_1(last: &Manifest) -> Self {
        let totals = &last.totals;
        let kept = |reason, names: Vec<&String>| match totals.left_out.contains_key(&reason) {
            true => names.into_iter().cloned().collect(),
            false => Vec::new(),
        };
        // What came from the crawl's contact follows the crawl.
        let is_own = |text: &&String| text.strip_prefix("mailto:").unwrap_or(text) != last.contact;
        Self {
            format: last.data_format,
            language: kept(LeftOut::Language, totals.languages.keys().collect()),
            license: kept(LeftOut::License, totals.licenses.keys().collect()),
            name: last.name.clone(),
            description: Some(last.description.clone()).filter(|it| it != Manifest::DESCRIPTION),
            creator: Some(&last.creator).filter(is_own).cloned(),
            url: Some(&last.url).filter(is_own).and_then(|url| url.parse().ok()),
            ..Self::default()
        }
    }
}

/// The way from a folder to a path, both without links.
fn relative(path: &Path, from: &Path) -> PathBuf {
    let shared = path.components().zip(from.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    if shared == 0 { path.to_owned() } else { up.chain(path.components().skip(shared)).collect() }
}

fn without_parents(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}

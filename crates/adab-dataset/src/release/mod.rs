//! A release: the part of a crawl that may be published and trained on (U11).
//!
//! Records are read, filtered and masked on every core, into drafts that wait on disk. Duplicates are then found among
//! all drafts, and the rest are written in the log's order.

mod annotations;
mod card;
mod changes;
mod checksummed;
mod columns;
mod croissant;
mod drafts;
mod duplicates;
mod files;
mod filter;
mod licenses;
mod manifest;
mod omitted;
mod options;
mod parquet;
mod refiner;
mod removals;
mod report;
mod row;
mod shards;
mod signature;
mod stage;
mod totals;
mod transparency;
mod writer;

use std::num::NonZero;
use std::path::{Path, PathBuf};

use adab_folder::{Folder, Output};
use adab_policy::Purpose;
use adab_signing::SigningOptions;
use jiff::Timestamp;

use self::annotations::Annotations;
pub use self::changes::Changes;
pub use self::checksummed::Saved;
use self::drafts::Drafts;
pub use self::manifest::{Manifest, RELEASE_FORMAT};
pub use self::omitted::LeftOut;
pub use self::options::{ReleaseOptions, TextFormat};
use self::refiner::Refiner;
pub use self::shards::DataFormat;
pub use self::signature::{ReleaseCheck, verify_release};
use self::stage::Stage;
pub use self::totals::{Domain, FunnelStep, Totals};
pub use self::transparency::Declarations;
use self::writer::Writer;
use crate::Error;

/// What to release, and how. The same crawl and options give the same bytes.
#[derive(Clone, Debug)]
pub struct Release {
    /// What the release holds and says. [`ReleaseOptions::recall`] fills in those of the last release.
    pub options: ReleaseOptions,
    /// The release to compare with, in place of the one in the output folder.
    pub previous: Option<PathBuf>,
    /// Its version. By default the first is 1.0.0, and each release whose rows differ takes the next major number.
    pub version: Option<String>,
    /// The key to sign with. By default, the one that signed the crawl.
    pub signing: SigningOptions,
    /// The time at which `unavailable_after` is judged. It is not written anywhere.
    pub now: Timestamp,
    /// How many pages are extracted at once.
    pub threads: NonZero<usize>,
}

impl Default for Release {
    fn default() -> Self {
        Self {
            options: ReleaseOptions::default(),
            previous: None,
            version: None,
            signing: SigningOptions::default(),
            now: Timestamp::now(),
            threads: std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
        }
    }
}

impl Release {
    /// Writes the release to a new folder, or in the place of an earlier release, which a failure leaves whole.
    pub fn write(&self, output: &Output, out: &Path) -> Result<Manifest, Error> {
        self.write_watched(output, out, |_, _| {})
    }

    /// As [`Release::write`], telling `progress` how many records are done and how many there are.
    pub fn write_watched(
        &self,
        output: &Output,
        out: &Path,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Manifest, Error> {
        output.folders().iter().try_for_each(Folder::check_log_length)?;
        let annotations = Annotations::read(&self.options.annotations)?;
        let signer = signature::signer(&self.signing, output)?;
        let checkpoints = signature::checkpoints(output, signer.as_ref())?;
        let stage = Stage::open(out)?;
        let refiner = Refiner::new(&self.options, &annotations, stage.path())?;
        let previous_folder = self.previous.as_deref().unwrap_or(out);
        let previous = Manifest::read(previous_folder)?;
        if previous.is_none() && self.previous.is_some() {
            let folder = previous_folder.display();
            return Err(Error::Input(format!("{folder} is not a release: it has no manifest")));
        }

        let usable = output.usable(Purpose::Train, self.now)?;
        let is_recheck = |folder: &Folder| folder.path().join("recheck.json").exists();
        if usable.is_empty() && previous.is_none() && output.folders().iter().any(is_recheck) {
            return Err(Error::input(
                "this recheck holds no pages: rechecked tables are ready in its data/ folder, and a release needs \
                 `adab recheck ARCHIVES --out DIR` on WARC, ARC or WACZ files",
            ));
        }
        let mut drafts = Drafts::new(stage.path())?;
        adab_io::map_in_order(
            usable.records()?,
            |record| record.as_ref().ok().and_then(|it| it.entry.line.bytes).unwrap_or(0),
            self.threads,
            || output.archive(),
            |archive, record| refiner.draft(&usable, archive, record?),
            |draft| {
                progress(drafts.len() as u64 + 1, usable.len() as u64);
                drafts.add(draft?)
            },
        )?;
        let mut writer = Writer::new(stage.path(), &self.options, &annotations)?;
        drafts.finish(|fate| writer.add(fate))?;

        let mut manifest = Manifest::new(&self.options, output, usable.date(), out)?;
        let previous = previous.as_ref().map(|manifest| (previous_folder, manifest));
        let (samples, contents) = writer.finish(&usable, previous, &mut manifest)?;
        filter::check_matched(&self.options, &manifest, previous.map(|(_, it)| it))?;
        manifest.version = match &self.version {
            Some(version) => version.clone(),
            None => manifest.version_after(previous.map(|(_, it)| it)),
        };

        manifest.checkpoints = checkpoints;
        let declarations = &self.options.declarations;
        let summary = transparency::save(stage.path(), declarations, output, &manifest, contents)?;
        manifest.files.extend(summary);

        let columns = columns::with(&annotations);
        let card = card::write(&manifest, &self.options, &columns);
        manifest.card = Some(Saved::of(card::FILE, &card));
        let own_section = match (stage.own_section(), previous) {
            ("", Some((folder, previous))) => card::own_section(folder, previous)?,
            (section, _) => section.to_owned(),
        };
        for (name, text) in [
            (report::FILE, report::write(&manifest, &samples)),
            (croissant::FILE, croissant::write(&manifest, &columns)),
            (card::FILE, card + &own_section),
        ] {
            manifest.files.push(checksummed::save(stage.path(), name, &text)?);
        }
        manifest.save(stage.path())?;
        if let Some(signer) = &signer {
            signature::save(stage.path(), signer)?;
        }
        stage.publish()?;
        Ok(manifest)
    }
}

/// The start of a hash or an id.
fn key(hex: &str) -> Option<[u8; 16]> {
    const_hex::decode_to_array(hex.get(..32)?).ok()
}

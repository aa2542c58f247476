//! A release: the part of a crawl that may be published and trained on (U11).
//!
//! Records are read, filtered and masked on every core, into drafts that wait on disk. Duplicates are then found among
//! all drafts, and the rest are written in the log's order. Many shards are judged a part at a time.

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
mod parts;
mod refined;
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

use adab_folder::{Folder, Output, Record, WithheldContent};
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
use self::parts::Parts;
pub use self::refined::refine_capture;
use self::refiner::Refiner;
use self::removals::Removals;
pub use self::shards::DataFormat;
pub use self::signature::{ReleaseCheck, verify_release};
use self::stage::Stage;
pub use self::totals::{Domain, FunnelStep, Totals};
pub use self::transparency::Declarations;
use self::transparency::Logged;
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
    /// How many bytes of the logs of a recheck's shards are judged at once, which bounds the memory.
    pub part_bytes: u64,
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
            part_bytes: 128 << 20,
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
        progress: impl FnMut(u64, u64),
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

        let mut gathered = Gathered {
            drafts: Drafts::new(stage.path())?,
            removals: Removals::new(stage.path(), previous.is_some()),
            logged: Logged::default(),
            date: Timestamp::UNIX_EPOCH,
        };
        let parts = Parts::of(output, self.part_bytes, stage.path())?;
        self.gather(parts, &refiner, &mut gathered, progress)?;
        output.check_reads()?;
        let Gathered { drafts, removals, logged, date } = gathered;
        let is_recheck = |folder: &Folder| folder.path().join("recheck.json").exists();
        if drafts.len() == 0 && previous.is_none() && output.folders().iter().any(is_recheck) {
            return Err(Error::input(
                "this recheck holds no pages: rechecked tables are ready in its data/ folder, and a release needs \
                 `adab recheck ARCHIVES --out DIR` on WARC, ARC or WACZ files",
            ));
        }
        let mut writer = Writer::new(stage.path(), &self.options, &annotations, removals)?;
        drafts.finish(|fate| writer.add(fate))?;

        let mut manifest = Manifest::new(&self.options, output, date, out)?;
        let previous = previous.as_ref().map(|manifest| (previous_folder, manifest));
        let (samples, contents) = writer.finish(previous, &mut manifest)?;
        filter::check_matched(&self.options, &manifest, previous.map(|(_, it)| it))?;
        manifest.version = match &self.version {
            Some(version) => version.clone(),
            None => manifest.version_after(previous.map(|(_, it)| it)),
        };

        manifest.checkpoints = checkpoints;
        let declarations = &self.options.declarations;
        let summary =
            transparency::save(stage.path(), declarations, output, &manifest, contents, &logged)?;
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

    /// Judges and drafts every record.
    fn gather(
        &self,
        parts: Parts<'_>,
        refiner: &Refiner<'_>,
        gathered: &mut Gathered<'_>,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<(), Error> {
        // Bytes that are refused on one site are withheld on all, so that must be known of every part first.
        let (mut withheld, mut all_parts) = (WithheldContent::default(), None);
        if parts.is_split() {
            parts.each(|part| {
                let usable = part.usable(Purpose::Train, self.now)?;
                withheld.extend(usable.withheld_content());
                *all_parts.get_or_insert(0) += usable.len() as u64;
                Ok(())
            })?;
        }
        parts.each(|part| {
            let mut usable = part.usable(Purpose::Train, self.now)?;
            usable.withhold(&withheld);
            let records = all_parts.unwrap_or(usable.len() as u64);
            adab_io::map_in_order(
                usable.records()?,
                |record| record.as_ref().map_or(0, size_of_content),
                self.threads,
                || part.archive(),
                |archive, record| refiner.draft(&usable, archive, record?),
                |draft| {
                    progress(gathered.drafts.len() + 1, records);
                    gathered.drafts.add(draft?)
                },
            )?;
            gathered.date = gathered.date.max(usable.date());
            gathered.removals.add_absent(&usable)?;
            gathered.logged.add(part)
        })
    }
}

/// What the crawl's parts have given so far.
struct Gathered<'a> {
    drafts: Drafts<'a>,
    removals: Removals<'a>,
    logged: Logged,
    date: Timestamp,
}

/// About how many bytes a record's content has. A rechecked capture's line gives only its compressed size.
fn size_of_content(record: &Record) -> u64 {
    const USUAL_RATIO: u64 = 5;
    let line = &record.entry.line;
    line.bytes.or(line.warc.as_ref().map(|it| it.length * USUAL_RATIO)).unwrap_or(0)
}

/// The start of a hash or an id.
fn key(hex: &str) -> Option<[u8; 16]> {
    const_hex::decode_to_array(hex.get(..32)?).ok()
}

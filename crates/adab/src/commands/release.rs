//! `adab release`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use adab_dataset::{DataFormat, LeftOut, Manifest, Release};
use adab_report::{Cell, Table, byte_size, printable, thousands};
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressFinish};

use crate::exit::dataset_failure;
use crate::exit::{Done, Ending};
use crate::locations::{Locations, Part};
use crate::output::{Format, json_line, notice};

#[derive(clap::Args)]
pub struct Args {
    /// A crawl's folder, or the folders of its workers
    #[arg(value_name = "DIR", required = true)]
    crawls: Vec<PathBuf>,
    /// A new folder, or an earlier release to replace
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// The format of the shards
    #[arg(long = "as", value_name = "FORMAT", default_value = "parquet", ignore_case = true, value_parser = data_format())]
    data_format: DataFormat,
    /// Keep only this language, such as ar; repeatable
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    language: Vec<String>,
    /// Keep only this licence, such as CC-BY-4.0, or CC-BY for every version; repeatable
    #[arg(long, alias = "licence", value_name = "SPDX", value_delimiter = ',')]
    license: Vec<String>,
    /// A CSV, JSON Lines or Parquet table whose columns are joined by URL or id; repeatable
    #[arg(long, value_name = "FILE")]
    annotations: Vec<PathBuf>,
    /// Keep a row for each URL that serves the same bytes
    #[arg(long)]
    keep_duplicates: bool,
    /// List downloads and media without copying them
    #[arg(long)]
    no_files: bool,
    /// The megabytes of a shard, before compression
    #[arg(long, value_name = "MB", default_value_t = Release::default().shard_size as u32 / 1_000_000, value_parser = clap::value_parser!(u32).range(1..))]
    shard_size: u32,
    /// The release to compare with; the one in --out by default
    #[arg(long, value_name = "DIR")]
    previous: Option<PathBuf>,
    /// The dataset's name; that of the last release, or web-crawl, by default
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// Its version; by default 1.0.0, then the next major number whenever the rows differ
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    version: Option<String>,
    /// What it is about, for the dataset card; as in the last release by default
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// Who publishes it; as in the last release, or the crawl's contact, by default
    #[arg(long, value_name = "NAME")]
    creator: Option<String>,
    /// Where it is published; as in the last release, or the crawl's contact, by default
    #[arg(long, value_parser = adab_policy::parse_url)]
    url: Option<url::Url>,
    /// How to report; json prints the manifest
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn data_format() -> impl TypedValueParser<Value = DataFormat> {
    PossibleValuesParser::new(["parquet", "jsonl"]).map(|name| {
        if name.eq_ignore_ascii_case("jsonl") { DataFormat::Jsonl } else { DataFormat::Parquet }
    })
}

impl Args {
    pub fn run(self) -> Ending {
        // The release itself reports a manifest that cannot be read.
        let last = Manifest::read(self.previous.as_ref().unwrap_or(&self.out)).ok().flatten();
        let usual = last.as_ref().map_or_else(Release::default, described_as);
        let release = Release {
            format: self.data_format,
            languages: self.language,
            licenses: self.license,
            annotations: self.annotations,
            keep_duplicates: self.keep_duplicates,
            copy_files: !self.no_files,
            shard_size: u64::from(self.shard_size) * 1_000_000,
            previous: self.previous,
            name: self.name.unwrap_or(usual.name),
            version: self.version,
            description: self.description.or(usual.description),
            creator: self.creator.or(usual.creator),
            url: self.url.or(usual.url),
            ..Release::default()
        };
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        let progress = move |done, all| {
            if done == 1 {
                bar.set_length(all);
            }
            bar.set_position(done);
        };
        let manifest = release
            .write_watched(
                &Locations::reach(&self.crawls, Part::Everything)?.open()?,
                &self.out,
                progress,
            )
            .map_err(dataset_failure)?;
        surprises(&release, &manifest, last.as_ref()).for_each(|it| notice(Format::Text, it));
        let mut out = io::stdout().lock();
        match self.format {
            Format::Json => json_line(&mut out, &manifest)?,
            Format::Text => write_summary(&mut out, &manifest, &self.out)?,
        }
        Ok(Done::Clean)
    }
}

/// What the publisher said of an earlier release. What came from the crawl's contact follows the crawl.
fn described_as(last: &Manifest) -> Release {
    let is_own = |text: &&String| text.strip_prefix("mailto:").unwrap_or(text) != last.contact;
    Release {
        name: last.name.clone(),
        description: Some(last.description.clone()),
        creator: Some(&last.creator).filter(is_own).cloned(),
        url: Some(&last.url).filter(is_own).and_then(|url| url.parse().ok()),
        ..Release::default()
    }
}

/// What the publisher may not have meant, and should know before uploading.
fn surprises(
    release: &Release,
    made: &Manifest,
    last: Option<&Manifest>,
) -> impl Iterator<Item = &'static str> {
    let left_out = |manifest: &Manifest, why| manifest.totals.left_out.contains_key(&why);
    let dropped =
        |filter: &[String], why| filter.is_empty() && last.is_some_and(|it| left_out(it, why));
    let is_empty = made.totals.rows == 0;
    [
        (
            dropped(&release.licenses, LeftOut::License),
            "the last release kept only some licences, and this one keeps all; give --license again if you meant the same",
        ),
        (
            dropped(&release.languages, LeftOut::Language),
            "the last release kept only some languages, and this one keeps all; give --language again if you meant the same",
        ),
        (
            is_empty && left_out(made, LeftOut::Language),
            "no page is left; languages go by their shortest tag, such as ar and not ara",
        ),
        (
            is_empty && left_out(made, LeftOut::License),
            "no page is left; most pages state no licence, and `--license none` keeps those",
        ),
        (
            is_empty && made.totals.left_out.is_empty(),
            "the crawl has kept no page; `adab status` says why",
        ),
    ]
    .into_iter()
    .filter_map(|(holds, words)| holds.then_some(words))
}

pub fn write_summary(out: &mut impl Write, manifest: &Manifest, folder: &Path) -> io::Result<()> {
    let (totals, changes) = (&manifest.totals, &manifest.changes);
    let mut counts = vec![
        (totals.rows_with_text, format!("with text, {} in all", byte_size(totals.text_bytes))),
        (totals.rows_with_file, "with a file".to_owned()),
    ];
    let withheld = totals.index_only.iter();
    counts.extend(withheld.map(|(rule, &rows)| (rows, format!("listed only: {}", rule.meaning()))));
    let left_out = totals.left_out.iter();
    counts.extend(left_out.map(|(why, &pages)| (pages, format!("left out: {}", why.meaning()))));
    counts.push((totals.unmatched_annotations, "annotated, but not in the release".to_owned()));
    let mut table = Table::new(["URLs", "In the release"]);
    for (count, words) in counts.into_iter().filter(|(count, _)| *count > 0) {
        table.row([Cell::from(count), words.into()]);
    }
    if !table.is_empty() {
        writeln!(out, "{table}")?;
    }
    writeln!(
        out,
        "Released version {} in {}. Rows: {}.",
        printable(&manifest.version),
        printable(&folder.to_string_lossy()),
        thousands(totals.rows),
    )?;
    let Some(since) = &changes.since else { return Ok(()) };
    let [added, changed, removed] =
        [changes.added, changes.changed, changes.removed].map(thousands);
    writeln!(
        out,
        "Since {}: {added} added, {changed} changed, {removed} removed.",
        printable(since)
    )
}

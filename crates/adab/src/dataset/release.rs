//! `adab release`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use adab_dataset::{DataFormat, Manifest, Release};
use adab_report::{Cell, Table, byte_size, printable, thousands};
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressFinish};

use super::failure;
use crate::exit::{Done, Ending};
use crate::locations::{Locations, Part};
use crate::output::{Format, json_line};

#[derive(clap::Args)]
pub struct Args {
    /// A crawl's folder, or the folders of its workers
    #[arg(value_name = "DIR", required = true)]
    crawls: Vec<PathBuf>,
    /// A new folder, or an earlier release to replace
    #[arg(long, value_name = "DIR")]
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
    /// The dataset's name
    #[arg(long, default_value_t = Release::default().name, value_parser = NonEmptyStringValueParser::new())]
    name: String,
    /// Its version; by default 1.0.0, then the next major number whenever the rows differ
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    version: Option<String>,
    /// What it is about, for the dataset card
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// Who publishes it; the crawl's contact by default
    #[arg(long, value_name = "NAME")]
    creator: Option<String>,
    /// Where it is published; the crawl's contact by default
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
        let release = Release {
            format: self.data_format,
            languages: self.language,
            licenses: self.license,
            annotations: self.annotations,
            keep_duplicates: self.keep_duplicates,
            copy_files: !self.no_files,
            shard_size: u64::from(self.shard_size) * 1_000_000,
            previous: self.previous,
            name: self.name,
            version: self.version,
            description: self.description,
            creator: self.creator,
            url: self.url,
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
            .map_err(failure)?;
        let mut out = io::stdout().lock();
        match self.format {
            Format::Json => json_line(&mut out, &manifest)?,
            Format::Text => write_summary(&mut out, &manifest, &self.out)?,
        }
        Ok(Done::Clean)
    }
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

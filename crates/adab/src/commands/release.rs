//! `adab release`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use adab_dataset::{
    DataFormat, Declarations, LeftOut, Manifest, Release, ReleaseOptions, TextFormat,
};
use adab_folder::{Folder, Overrides};
use adab_report::{Cell, Table, byte_size, counted, printable, thousands};
use adab_signing::SigningOptions;
use anyhow::anyhow;
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressFinish};

use crate::config::ConfigFile;
use crate::exit::{Done, Ending, Failure, dataset_failure};
use crate::locations::{Locations, Part};
use crate::output::{Format, json_line, notice};

const FILTERS: &str = "Which pages get a row";
const CONTENT: &str = "What a row holds";
const SUMMARY: &str = "The summary for regulators";
const CARD: &str = "The dataset card";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    overrides: Overrides,
    /// A crawl's folder, or the folders of its workers
    #[arg(value_name = "DIR", required = true)]
    crawls: Vec<PathBuf>,
    /// A new folder, or an earlier release to replace, whose options are remembered
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// The release to compare with, whose options a new folder takes; the one in --out by default
    #[arg(long, value_name = "DIR")]
    previous: Option<PathBuf>,
    /// The dataset's version; by default 1.0.0, then the next major number whenever the rows differ
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    version: Option<String>,
    /// How to report; json prints the manifest
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigFile,
    #[command(flatten)]
    options: OptionArgs,
    #[command(flatten)]
    signing: SigningOptions,
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct OptionArgs {
    /// The format of the shards
    #[arg(id = "as", long = "as", value_name = "FORMAT", default_value = "parquet", ignore_case = true, value_parser = data_format())]
    data_format: DataFormat,
    /// The megabytes of a shard, before compression
    #[arg(long, value_name = "MB", default_value_t = ReleaseOptions::default().shard_size as u32, value_parser = clap::value_parser!(u32).range(1..))]
    shard_size: u32,

    /// Keep only this language, such as ar or arb_Arab; repeatable
    #[arg(long, value_name = "TAG", value_delimiter = ',', help_heading = FILTERS)]
    language: Vec<String>,
    /// Keep only this licence: open, CC-BY-4.0, or CC-BY for every version; repeatable
    #[arg(long, alias = "licence", value_name = "SPDX", value_delimiter = ',', help_heading = FILTERS)]
    license: Vec<String>,
    /// Omit URLs that match this regular expression; repeatable
    #[arg(long, value_name = "REGEX", help_heading = FILTERS)]
    exclude: Vec<String>,
    /// Omit rows with fewer words
    #[arg(long, value_name = "N", help_heading = FILTERS)]
    min_words: Option<u64>,
    /// Omit text that fails FineWeb-2's repetition and quality rules for its language
    #[arg(long, help_heading = FILTERS)]
    filter_quality: bool,
    /// Keep archive, tag and search listings, soft 404s and password notices
    #[arg(long, help_heading = FILTERS)]
    keep_listings: bool,
    /// Keep exact and near duplicates
    #[arg(long, help_heading = FILTERS)]
    keep_duplicates: bool,

    /// The format of the text
    #[arg(long, value_name = "FORMAT", default_value = "plain", ignore_case = true, value_parser = text_format(), help_heading = CONTENT)]
    text: TextFormat,
    /// Mask no email addresses, phone numbers, IBANs or card numbers
    #[arg(long, help_heading = CONTENT)]
    keep_personal_data: bool,
    /// A fastText model that tells languages, such as GlotLID for dialects
    #[arg(long, value_name = "FILE", help_heading = CONTENT)]
    language_model: Option<PathBuf>,
    /// A site's licence and the page that states it, as example.org,CC-BY-4.0,https://example.org/terms; repeatable
    #[arg(long, alias = "site-licence", value_name = "SITE,SPDX,URL", help_heading = CONTENT)]
    site_license: Vec<String>,
    /// A CSV, JSON Lines or Parquet table whose columns are joined by URL or id; repeatable
    #[arg(long, value_name = "FILE", help_heading = CONTENT)]
    annotations: Vec<PathBuf>,
    /// Copy crawled files too, beside downloads and images
    #[arg(long, help_heading = CONTENT)]
    copy_files: bool,
    /// List downloads and images without copying them
    #[arg(long, conflicts_with = "copy_files", help_heading = CONTENT)]
    no_files: bool,

    /// The dataset's name
    #[arg(long, default_value_t = ReleaseOptions::default().name, value_parser = NonEmptyStringValueParser::new(), help_heading = CARD)]
    name: String,
    /// What it is about
    #[arg(long, value_name = "TEXT", help_heading = CARD)]
    description: Option<String>,
    /// Who publishes it; the crawl's contact by default
    #[arg(long, value_name = "NAME", help_heading = CARD)]
    creator: Option<String>,
    /// Where it is published; the crawl's contact by default
    #[arg(long, value_parser = adab_policy::parse_url, help_heading = CARD)]
    url: Option<url::Url>,

    /// Who ran the crawler
    #[arg(long, value_name = "NAME", help_heading = SUMMARY)]
    operator: Option<String>,
    /// Their authorised representative in the EU
    #[arg(long, value_name = "TEXT", help_heading = SUMMARY)]
    representative: Option<String>,
    /// What kinds of site were crawled, and how they were chosen
    #[arg(long, value_name = "TEXT", help_heading = SUMMARY)]
    site_kinds: Option<String>,
    /// What you did to keep illegal content out, besides block lists
    #[arg(long, value_name = "TEXT", help_heading = SUMMARY)]
    illegal_content_measures: Option<String>,
}

fn data_format() -> impl TypedValueParser<Value = DataFormat> {
    PossibleValuesParser::new(["parquet", "jsonl"]).map(|name| {
        if name.eq_ignore_ascii_case("jsonl") { DataFormat::Jsonl } else { DataFormat::Parquet }
    })
}

fn text_format() -> impl TypedValueParser<Value = TextFormat> {
    PossibleValuesParser::new(["plain", "markdown"]).map(|name| {
        if name.eq_ignore_ascii_case("markdown") { TextFormat::Markdown } else { TextFormat::Plain }
    })
}

impl From<OptionArgs> for ReleaseOptions {
    fn from(args: OptionArgs) -> Self {
        Self {
            format: args.data_format,
            text: args.text,
            language: args.language,
            language_model: args.language_model,
            license: args.license,
            site_license: args.site_license,
            exclude: args.exclude,
            min_words: args.min_words.unwrap_or(0),
            filter_quality: args.filter_quality,
            keep_listings: args.keep_listings,
            keep_duplicates: args.keep_duplicates,
            keep_personal_data: args.keep_personal_data,
            copy_files: args.copy_files,
            no_files: args.no_files,
            annotations: args.annotations,
            shard_size: args.shard_size.into(),
            name: args.name,
            description: args.description,
            creator: args.creator,
            url: args.url,
            declarations: Declarations {
                operator: args.operator,
                representative: args.representative,
                site_kinds: args.site_kinds,
                illegal_content_measures: args.illegal_content_measures,
            },
        }
    }
}

impl Args {
    pub fn run(self) -> Ending {
        if let Some(location) = adab_bucket::Bucket::location_of(&self.out) {
            let advice = "give --out a local folder, and upload that";
            return Err(Failure::Input(anyhow!(
                "a release cannot be written to {location}: {advice}"
            )));
        }
        // A folder's own options come before those of a release that it is only compared with.
        let last = match (&self.previous, Manifest::read(&self.out)) {
            (Some(previous), Ok(None)) => previous,
            _ => &self.out,
        };
        let given = ReleaseOptions::from(self.options);
        let (options, recalled) = given.recall(last, &self.overrides).map_err(dataset_failure)?;
        if !recalled.is_empty() {
            let message =
                format!("remembered from the last release: {recalled} (--reset NAME forgets one)");
            notice(Format::Text, &message);
        }
        let release = Release {
            options,
            previous: self.previous,
            version: self.version,
            signing: self.signing,
            ..Release::default()
        };
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        let progress = move |done, all| {
            if done == 1 {
                bar.set_length(all);
            }
            bar.set_position(done);
        };
        // The logs of a crawl in S3 are copied for only as long as `locations`.
        let locations = Locations::reach(&self.crawls, Part::AllButArchive)?.finished()?;
        let output = locations.open()?;
        let manifest =
            release.write_watched(&output, &self.out, progress).map_err(dataset_failure)?;
        if manifest.totals.records() == 0 {
            notice(Format::Text, "the crawl has kept no page; `adab status` says why");
        }
        if manifest.totals.funnel().any(|step| step.reason == LeftOut::AwaitsFingerprints) {
            notice(Format::Text, &advice_on_unread_pages(&self.crawls));
        }
        let mut out = io::stdout().lock();
        match self.format {
            Format::Json => json_line(&mut out, &manifest)?,
            Format::Text => write_summary(&mut out, &manifest, &self.out)?,
        }
        Ok(Done::Clean)
    }
}

/// What to do about the pages that are withheld because the text of their site's refused pages is not known (U17).
pub fn advice_on_unread_pages(crawls: &[PathBuf]) -> String {
    let remedy = match crawls {
        [crawl] if Folder::at(crawl).exists() && !crawl.join("recheck.json").exists() => {
            format!("`adab crawl --out {}` asks for them again", crawl.display())
        }
        _ => "run each crawl or recheck again with --fingerprint-all".to_owned(),
    };
    format!(
        "some pages are withheld, since they may quote refused pages that were dropped unread; {remedy}"
    )
}

pub fn write_summary(out: &mut impl Write, manifest: &Manifest, folder: &Path) -> io::Result<()> {
    let (totals, changes) = (&manifest.totals, &manifest.changes);
    let mut funnel = Table::new(["Left", "Omitted", "From pages to rows"]);
    funnel.row([totals.records().into(), Cell::from("").numeric(), "recorded by the crawl".into()]);
    for step in totals.funnel() {
        funnel.row([Cell::from(step.left), step.omitted.into(), step.reason.meaning().into()]);
    }
    writeln!(out, "{funnel}")?;

    let text =
        format!("with text: {}, {}", counted(totals.words, "word"), byte_size(totals.text_bytes));
    let allowed = totals.rows - totals.index_only.values().sum::<u64>();
    let mut counts = vec![
        (totals.rows_with_text, text),
        (
            allowed - totals.rows_with_text,
            "without text, such as images, data and scans".to_owned(),
        ),
        (totals.rows_truncated, "marked as truncated, since their text is cut short".to_owned()),
        (totals.rows_with_file, "with a file".to_owned()),
    ];
    let withheld = totals.index_only.iter();
    counts.extend(withheld.map(|(rule, &rows)| (rows, format!("listed only: {}", rule.meaning()))));
    counts.push((totals.unmatched_annotations, "annotated, but not in the release".to_owned()));
    let mut table = Table::new(["Rows", "In the release"]);
    for (count, words) in counts.into_iter().filter(|(count, _)| *count > 0) {
        table.row([Cell::from(count), words.into()]);
    }
    if !table.is_empty() {
        writeln!(out, "{table}")?;
    }
    if !totals.masked.is_empty() {
        let masked = totals
            .masked
            .iter()
            .map(|(kind, &count)| format!("{} {}", thousands(count), kind.mask()));
        writeln!(out, "Masked: {}.", masked.collect::<Vec<_>>().join(", "))?;
    }
    writeln!(
        out,
        "Released version {} in {}. Rows: {}. See report.html there.",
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

//! `adab recheck`: today's opt-outs over yesterday's data.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use adab_crawl::Options;
use adab_recheck::{Progress, Recheck, Report, Stage};
use adab_report::{Cell, Table, percent, printable, thousands};
use indicatif::ProgressBar;

use crate::config::ConfigFile;
use crate::crawling::summary::write_troubles;
use crate::exit::{Done, Ending, Failure};
use crate::output::{Format, json_line};

/// The rest are in `--format json`.
const MOST_DOMAINS: usize = 20;
const MOST_TROUBLES: usize = 5;
/// The crawl options that have no bearing here. They are accepted, so that one `--config` serves both commands.
const IDLE_OPTIONS: [&str; 10] = [
    "depth",
    "scope",
    "include",
    "no_sitemaps",
    "images",
    "max_pages",
    "max_segment_repeats",
    "max_host_pages",
    "max_sitemap_nesting",
    "max_url_length",
];

#[derive(clap::Args)]
#[command(mut_args(|option| {
    let is_hidden = option.is_hide_set() || IDLE_OPTIONS.contains(&option.get_id().as_str());
    option.hide(is_hidden)
}))]
pub struct Args {
    /// A Parquet, JSON Lines, CSV or WARC file, a folder of them, or an adab crawl
    #[arg(value_name = "FILE_OR_DIR")]
    input: PathBuf,
    /// The input's URL column, where its name doesn't say so
    #[arg(long, value_name = "NAME")]
    url_column: Option<String>,
    /// The folder for the kept rows and the signals log; the same folder again resumes
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    config: ConfigFile,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run(self) -> Ending {
        let recheck =
            Recheck::new(self.options, &self.input, &self.out).url_column(self.url_column);
        let progress = recheck.progress();
        let result = std::thread::scope(|scope| {
            let (_running, ended) = mpsc::channel();
            if !self.quiet {
                scope.spawn(move || show(&progress, &ended));
            }
            recheck.run()
        });
        let report = result.map_err(|error| match error.is_bad_input() {
            true => Failure::Input(error.into()),
            false => Failure::Work(error.into()),
        })?;
        for notice in report.faults.iter().chain(&report.notices) {
            _ = writeln!(io::stderr(), "adab: {}", printable(notice));
        }
        let mut out = io::stdout().lock();
        match self.format {
            Format::Text => write_report(&mut out, &report, &self.out)?,
            Format::Json => json_line(&mut out, &report)?,
        }
        Ok(Done::Clean)
    }
}

fn show(progress: &Progress, ended: &mpsc::Receiver<()>) {
    let (spinner, on_terminal) = (ProgressBar::new_spinner(), io::stderr().is_terminal());
    let pause = Duration::from_millis(if on_terminal { 200 } else { 30_000 });
    while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
        let (stage, done, total) = progress.now();
        let doing = match stage {
            Stage::Reading => "Reading",
            Stage::Deciding => "Asking hosts for their rules",
            Stage::Writing => "Writing",
        };
        let total = total.map(|total| format!(" of {}", thousands(total))).unwrap_or_default();
        let text = format!("{doing}: {}{total} rows", thousands(done));
        if on_terminal {
            spinner.set_message(text);
        } else {
            _ = writeln!(io::stderr(), "{text}");
        }
    }
    spinner.finish_and_clear();
}

fn write_report(out: &mut impl Write, report: &Report, folder: &Path) -> io::Result<()> {
    let counts = &report.counts;
    let share = |part, whole| Cell::from(percent(part, whole)).numeric();
    let mut fates = Table::new(["", "Rows", "Share"]);
    for (fate, rows) in [
        (&*format!("Kept for {}", report.purpose), counts.kept),
        ("Refused", counts.refused),
        ("Host could not be asked", counts.unasked),
        ("Unreadable", counts.unreadable),
        ("All", counts.rows),
    ] {
        fates.row([fate.into(), rows.into(), share(rows, counts.rows)]);
    }
    let mut rules = Table::new(["Rule", "Rows lost", "Share", "Meaning"]);
    for loss in &report.rules {
        let (name, meaning) = (loss.rule.to_string().into(), loss.rule.meaning().into());
        rules.row([name, loss.rows.into(), share(loss.rows, counts.rows), meaning]);
    }
    let mut domains = Table::new(["Domain", "Rows lost", "Of its rows", "Main rule"]);
    for loss in report.domains.iter().take(MOST_DOMAINS) {
        let main_rule = loss.rules.iter().max_by_key(|(_, rows)| **rows);
        let main_rule = main_rule.map(|(rule, _)| rule.to_string()).unwrap_or_default();
        let lost = loss.counts.lost();
        domains.row([
            (&loss.domain).into(),
            lost.into(),
            share(lost, loss.counts.rows),
            main_rule.into(),
        ]);
    }
    for table in [fates, rules, domains].iter().filter(|table| !table.is_empty()) {
        writeln!(out, "{table}")?;
    }
    let place = match &report.files[..] {
        [only] if only.starts_with("data") => folder.join(only),
        [first, ..] if first.starts_with("data") => folder.join("data"),
        _ => folder.to_owned(),
    };
    let shown = |path: &Path| printable(&path.to_string_lossy()).into_owned();
    writeln!(out, "The kept rows are in {}.", shown(&place))?;
    writeln!(
        out,
        "The full report is {}, and the signals log beside it has every row's decision. Requests sent: {}.",
        shown(&folder.join("recheck.json")),
        thousands(report.requests),
    )?;
    write_troubles(out, &report.troubles[..report.troubles.len().min(MOST_TROUBLES)])
}

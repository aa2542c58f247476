//! `adab recheck`: today's opt-outs over yesterday's data.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use adab_crawl::Rule;
use adab_folder::Folder;
use adab_recheck::{Asking, Progress, Recheck, Report, Share, Stage, uploaded_settings};
use adab_report::{Cell, Table, percent, printable, thousands};
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::arguments::{CrawlArgs, Reporting, hide_idle};
use crate::exit::{Done, Ending, Failure};
use crate::output::{Format, json_line, log_event, notice};
use crate::summary::write_troubles;

/// The rest are in `--format json`.
const MOST_DOMAINS: usize = 20;
const MOST_TROUBLES: usize = 5;

#[derive(clap::Args)]
#[command(mut_args(hide_unused))]
pub struct Args {
    /// A Parquet, JSON Lines, CSV, WARC, ARC or WACZ file, a folder or s3:// prefix of them, or an adab crawl
    #[arg(value_name = "FILE_OR_DIR")]
    input: PathBuf,
    /// The input's URL column, where its name doesn't say so
    #[arg(long, value_name = "NAME")]
    url_column: Option<String>,
    /// The folder for the kept rows and the signals log; the same folder again resumes. With --rules, it may be in s3://
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Only ask each origin of the input for its rules, and keep them for --rules
    #[arg(long, conflicts_with = "rules")]
    rules_only: bool,
    /// Send no request, and decide by the folder that --rules-only wrote
    #[arg(long, value_name = "DIR")]
    rules: Option<PathBuf>,
    /// With --rules or --frontier, take only this share of the input, from 0/N
    #[arg(long, value_name = "I/N")]
    shard: Option<Share>,
    /// Leave the extraction of archives' text to `release`, which is quicker where only the filtered archives are wanted
    #[arg(long)]
    no_text: bool,
    #[command(flatten)]
    crawl: CrawlArgs,
}

/// The options that the folder remembers besides a crawl's.
#[derive(Default, Serialize, Deserialize)]
struct OwnOptions {
    url_column: Option<String>,
    shard: Option<String>,
    no_text: bool,
}

/// Hides the crawl options that have no effect here.
fn hide_unused(option: clap::Arg) -> clap::Arg {
    match option.get_id().as_str() {
        "frontier" => option.help("With --rules-only, a PostgreSQL database through which workers share their pace and answers"),
        "spool" => option.help("With --out s3://, where each file waits for its upload; the temporary folder by default"),
        "fingerprint_all" => option,
        _ => hide_idle(option, &["include", "max_pages"]),
    }
}

impl Args {
    pub fn run(self) -> Ending {
        let Reporting { quiet, verbose, log_format } = self.crawl.reporting;
        if verbose {
            crate::progress::show_events(log_format);
        }
        let asking = match self.rules {
            Some(rules) => Asking::Done(rules),
            None if self.rules_only => Asking::Only,
            None => Asking::AndCopying,
        };
        let failure = |error: adab_recheck::Error| Failure::new(error.is_bad_input(), error);
        let share = self.shard.unwrap_or(Share::WHOLE);
        let uploaded = uploaded_settings(&self.out, &self.crawl.options, share).map_err(failure)?;
        let mut own = OwnOptions {
            url_column: self.url_column,
            shard: self.shard.map(|share| share.to_string()),
            no_text: self.no_text,
        };
        let remembering = uploaded.as_ref().map_or(&*self.out, |copy| copy.path());
        let options = self.crawl.recall(&mut own, remembering)?;
        let recheck = Recheck::new(options, &self.input, &self.out)
            .url_column(own.url_column)
            .asking(asking)
            .refining(!own.no_text)
            .share(own.shard.and_then(|share| share.parse().ok()).unwrap_or(share));
        let progress = recheck.progress();
        progress.on_notice(move |message| notice(log_format, message));
        let result = std::thread::scope(|scope| {
            let (_running, ended) = mpsc::channel();
            if !quiet {
                scope.spawn(move || show(&progress, log_format, &ended));
            }
            recheck.run()
        });
        let report = result.map_err(failure)?;
        report.faults.iter().chain(&report.notices).for_each(|it| notice(log_format, it));
        // The archives still hold the listings and copies that a takedown erased from the earlier output.
        if Folder::at(&self.out).takedowns_path().exists() {
            for failure in super::takedown::take_down(&self.out, Vec::new(), None)?.failures {
                notice(log_format, &format!("a takedown is unfinished: {failure}"));
            }
        }
        let mut out = io::stdout().lock();
        match self.crawl.format {
            Format::Text => write_report(&mut out, &report, &self.out)?,
            Format::Json => json_line(&mut out, &report)?,
        }
        Ok(Done::Clean)
    }
}

fn show(progress: &Progress, format: Format, ended: &mpsc::Receiver<()>) {
    let spinner = ProgressBar::new_spinner();
    let on_terminal = format == Format::Text && io::stderr().is_terminal();
    let pause = Duration::from_millis(if on_terminal { 200 } else { 30_000 });
    while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
        let (stage, done, total) = progress.now();
        let doing = match stage {
            Stage::Reading => "Reading",
            Stage::Deciding => "Asking hosts for their rules",
            Stage::Writing => "Writing",
        };
        if format == Format::Json {
            log_event("progress", json!({"stage": doing, "rows": done, "total": total}));
            continue;
        }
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
    let is_uploaded = adab_bucket::Bucket::location_of(folder).is_some();
    let place = match &report.files[..] {
        _ if is_uploaded => folder.to_owned(),
        [only] if only.starts_with("data") => folder.join(only),
        [first, ..] if first.starts_with("data") => folder.join("data"),
        _ => folder.to_owned(),
    };
    let shown = |path: &Path| printable(&path.to_string_lossy()).into_owned();
    let has_rows = report.files != [Path::new("rules.bin")];
    if has_rows {
        writeln!(out, "The kept rows are in {}.", shown(&place))?;
    } else {
        let rules = match report.shard {
            Some(_) => "DIR`, where DIR holds the folders of all workers".to_owned(),
            None => format!("{}`", shown(folder)),
        };
        writeln!(out, "The rules hold for 24 hours. Apply them with `--rules {rules}.")?;
    }
    writeln!(
        out,
        "The full report is {}, and the signals log beside it has {}. Requests sent: {}.",
        shown(&folder.join(if is_uploaded { "*/recheck.json" } else { "recheck.json" })),
        if has_rows { "every row's decision" } else { "every request" },
        thousands(report.requests),
    )?;
    if report.rules.iter().any(|loss| loss.rule == Rule::Address) {
        writeln!(out, "If a network that is not public is yours, open it with --allow-network.")?;
    }
    write_troubles(out, &report.troubles[..report.troubles.len().min(MOST_TROUBLES)])
}

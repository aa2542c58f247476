//! `adab verify`.

use std::io::{self, Write};
use std::path::PathBuf;

use adab_dataset::{ReleaseCheck, verify_release};
use adab_folder::Chain;
use adab_report::{Cell, Table, printable, thousands};
use adab_signing::KeyDirectory;
use adab_verify::{Finding, Verification, verify_against};

use crate::exit::{BadInput, Done, Ending};
use crate::exit::{dataset_failure, folder_failure};
use crate::locations::{Locations, Part};
use crate::output::{Format, json_line};

/// The rest of a promise's findings are in `--format json`.
const MOST_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// The crawl's folder, the folders of a fleet's workers, or a release by itself
    #[arg(value_name = "DIR", required = true)]
    crawl: Vec<PathBuf>,
    /// A last link that was published earlier, which the log must still lead through; repeatable
    #[arg(long, value_name = "LINK", value_parser = parse_link)]
    link: Vec<Chain>,
    /// A release of the crawl, to be checked for refused pages, passages and feeds
    #[arg(long, value_name = "DIR")]
    release: Option<PathBuf>,
    /// The operator's key directory, one of whose keys must have signed it
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn parse_link(text: &str) -> Result<Chain, &'static str> {
    serde_json::from_value(text.trim().into()).or(Err("a link is 32 hexadecimal digits"))
}

impl Args {
    pub fn run(self) -> Ending {
        let keys = self.key.as_deref().map(KeyDirectory::read).transpose().bad_input()?;
        if let [folder] = &self.crawl[..]
            && self.release.is_none()
            && let Some(mut check) =
                verify_release(folder, keys.as_ref()).map_err(dataset_failure)?
        {
            for link in self.link.iter().filter(|link| !check.links.contains(&link.to_string())) {
                check.findings.push(format!("it was not made from a log that ends in {link}"));
                check.ok = false;
            }
            return report(self.format, check.ok, &check, write_release_check);
        }
        let locations = Locations::reach(&self.crawl, Part::AllButArchive)?;
        let output = locations.open()?;
        adab_recheck::check_rules_given(output.folders()).bad_input()?;
        let mut verification =
            verify_against(&output, &self.link, keys.as_ref()).map_err(folder_failure)?;
        if let Some(release) = &self.release {
            let leaks = adab_dataset::check_release(&output, release, jiff::Timestamp::now());
            let leaks = leaks.map_err(dataset_failure)?.into_iter();
            let mut found: Vec<_> =
                leaks.map(|it| (it.file, it.url, it.message.to_owned())).collect();
            if let Some(keys) = &keys
                && let Some(check) = verify_release(release, Some(keys)).map_err(dataset_failure)?
            {
                let version = format!("version {}", check.version);
                found.extend(
                    check.findings.into_iter().map(|it| (release.clone(), version.clone(), it)),
                );
            }
            verification.add_release(found.into_iter());
        }
        report(self.format, verification.ok, &verification, write_verification)
    }
}

fn report<T: serde::Serialize>(
    format: Format,
    is_ok: bool,
    result: &T,
    write_text: impl FnOnce(&mut io::StdoutLock<'static>, &T) -> io::Result<()>,
) -> Ending {
    let mut out = io::stdout().lock();
    let written = match format {
        Format::Text => write_text(&mut out, result),
        Format::Json => json_line(&mut out, result),
    };
    // A closed pipe must not turn a broken promise into status 0.
    if is_ok {
        written?;
    }
    Ok(Done::found_if(!is_ok))
}

/// Writes the check of a release for a person.
pub fn write_release_check(out: &mut impl Write, check: &ReleaseCheck) -> io::Result<()> {
    let verdict = if check.ok { "is whole" } else { "FAILS" };
    let (version, files) = (printable(&check.version), thousands(check.files));
    writeln!(out, "Release {version} {verdict}. Files checked: {files}.")?;
    if let Some(key) = &check.signed_by {
        writeln!(out, "Signed with the key {key}")?;
    }
    for link in &check.links {
        writeln!(out, "Made from a log whose last link was {link}")?;
    }
    write_list(out, "What is wrong", &check.findings)?;
    write_list(out, "Notes", &check.notes)?;
    write_list(out, "What this cannot prove", check.cannot_prove)
}

/// Writes the report for a person.
pub fn write_verification(out: &mut impl Write, verification: &Verification) -> io::Result<()> {
    let mut table = Table::new(["Promise", "Result", "Meaning"]);
    for check in &verification.checks {
        let result = match check.broken {
            0 => "kept".to_owned(),
            times => format!("BROKEN ({})", thousands(times)),
        };
        table.row([Cell::from(check.promise.to_string()), result.into(), check.statement.into()]);
    }
    write!(out, "{table}")?;
    for check in verification.checks.iter().filter(|check| check.broken > 0) {
        writeln!(out, "\n{}:", check.promise)?;
        let found = verification.findings.iter().filter(|it| it.promise == check.promise);
        found.take(MOST_SHOWN).try_for_each(|finding| write_finding(out, finding))?;
        if let Some(more @ 1..) = check.broken.checked_sub(MOST_SHOWN as u64) {
            writeln!(out, "  and {} more", thousands(more))?;
        }
    }
    write_list(out, "Notes", &verification.notes)?;
    write_list(out, "What this cannot prove", verification.cannot_prove)?;
    writeln!(out)?;
    for log in &verification.logs {
        writeln!(
            out,
            "Last link of {}: {}",
            printable(&log.file.to_string_lossy()),
            log.last_link
        )?;
    }
    for key in &verification.signed_by {
        writeln!(out, "Signed with the key {key}")?;
    }
    let lines = verification.logs.iter().map(|log| log.lines).sum();
    let verdict = if verification.ok { "Every promise was kept" } else { "Promises were broken" };
    writeln!(
        out,
        "{verdict}. Log lines: {}, requests: {}, records: {}, files: {}.",
        thousands(lines),
        thousands(verification.requests),
        thousands(verification.records),
        thousands(verification.files),
    )
}

fn write_finding(out: &mut impl Write, finding: &Finding) -> io::Result<()> {
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    let url = finding.url.as_ref().map(|url| format!("{url}: ")).unwrap_or_default();
    let text = format!("{}{line}: {url}{}", finding.file.display(), finding.message);
    writeln!(out, "  {}", printable(&text))
}

fn write_list(out: &mut impl Write, heading: &str, items: &[impl AsRef<str>]) -> io::Result<()> {
    if !items.is_empty() {
        writeln!(out, "\n{heading}:")?;
    }
    items.iter().try_for_each(|item| writeln!(out, "  - {}", printable(item.as_ref())))
}

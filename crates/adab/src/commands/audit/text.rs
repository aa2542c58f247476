//! An audit's report for the terminal, and the parts that the HTML report shares.

use std::io::{self, Write};

use adab_audit::{Report, UseStatus, UseVerdict};
use adab_lint::Column;
use adab_lint::{findings_as_text, listed};
use adab_report::{Table, Tone, counted, printable, printable_lines};

use crate::commands::robots::{lint, matrix};
use crate::output::in_colour;

pub(super) fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let requests = counted(report.requests.len() as u64, "request");
    writeln!(out, "Audit of {}, from {requests}\n", report.url)?;
    let findings = findings_as_text(report.robots_url.as_str(), &report.findings, in_colour());
    writeln!(out, "{findings}{}\n", lint::summary(|it| report.count(it)))?;
    for what in &report.unchecked {
        writeln!(out, "Not checked: {}\n", printable(what))?;
    }
    writeln!(out, "{}: {}", report.robots_url, printable(&report.robots_answer))?;
    writeln!(out, "{}", meanings(report))?;
    for verdict in &report.uses {
        writeln!(out, "{}: {}", Column::Use(verdict.about).title(), use_status(verdict.verdict).0)?;
        reasons(verdict).iter().try_for_each(|reason| writeln!(out, "  {reason}"))?;
    }
    writeln!(out, "\n{}", matrix::as_text(&report.matrix))?;
    if let Some(note) = &report.diff_note {
        writeln!(out, "{note}")?;
    }
    out.write_all(printable_lines(&report.diff.replace("\r\n", "\n")).as_bytes())
}

/// What the answer to the request for robots.txt means to each crawler.
pub(super) fn meanings(report: &Report) -> Table {
    let mut table = Table::new(["Crawlers", "What it means to them"]);
    report.robots_meanings.iter().for_each(|it| _ = table.row([it.crawlers, it.effect]));
    table
}

pub(super) fn use_status(use_status: UseStatus) -> (&'static str, Tone) {
    match use_status {
        UseStatus::Open => ("open", Tone::Good),
        UseStatus::PartlyRefused => ("partly refused", Tone::Warning),
        UseStatus::Asked => ("asked not to", Tone::Warning),
        UseStatus::Refused => ("refused", Tone::Bad),
        UseStatus::Conflicting => ("in conflict", Tone::Warning),
        UseStatus::Unknown => ("unknown", Tone::Muted),
    }
}

pub(super) fn reasons(verdict: &UseVerdict) -> Vec<String> {
    let said = verdict.statements.iter().map(|statement| {
        format!("{} by {}", if statement.allows { "allowed" } else { "refused" }, statement.text)
    });
    let is_mixed = verdict.verdict != UseStatus::Open && !verdict.open_to.is_empty();
    said.chain(is_mixed.then(|| format!("open to {}", listed(&verdict.open_to)))).collect()
}

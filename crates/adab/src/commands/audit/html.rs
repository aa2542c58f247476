//! An audit's report as one HTML file.

use adab_audit::Report;
use adab_lint::Column;
use adab_lint::{Finding, Severity};
use adab_policy::host_of;
use adab_report::{Cell, Page, Table, Tone, counted};

use super::text::{meanings, reasons, use_status};
use crate::commands::robots::matrix;

pub(super) fn page(report: &Report) -> Page {
    let mut page = Page::new(format!("Audit of {}", host_of(&report.url)));
    let (time, requests) = (report.time.strftime("%F %R"), report.requests.len() as u64);
    page.subtitle(format!("{}, {time} UTC, {}", report.url, counted(requests, "request")));
    for (label, severity) in [("Errors", Severity::Error), ("Warnings", Severity::Warning)] {
        let count = report.count(severity);
        page.toned_figure(label, count, if count == 0 { Tone::Good } else { tone(severity) });
    }
    for verdict in &report.uses {
        let (words, tone) = use_status(verdict.verdict);
        page.toned_figure(Column::Use(verdict.about).title(), words, tone);
    }

    page.section("Findings");
    if report.findings.is_empty() {
        page.notice("No findings.", Tone::Good);
    }
    report.findings.iter().for_each(|finding| add_finding(&mut page, finding));
    if !report.unchecked.is_empty() {
        page.section("Not checked").list(&report.unchecked);
    }
    page.section("How robots.txt is served")
        .paragraph(format!("{}: {}", report.robots_url, report.robots_answer))
        .table(meanings(report));
    page.section("Each use, across all signals");
    for verdict in &report.uses {
        let title = Column::Use(verdict.about).title();
        page.subsection(format!("{title}: {}", use_status(verdict.verdict).0));
        match reasons(verdict) {
            reasons if reasons.is_empty() => page.notice("No signal speaks of it.", Tone::Muted),
            reasons => page.list(reasons),
        };
    }
    page.section("Each crawler")
        .table(matrix::as_table(&report.matrix))
        .list(matrix::legend(&report.matrix));
    page.section("The change to robots.txt");
    if let Some(note) = &report.diff_note {
        page.paragraph(note);
    }
    if !report.diff.is_empty() {
        page.diff(&report.diff);
    }
    page.section("Requests").table(request_table(report));
    page
}

fn tone(severity: Severity) -> Tone {
    match severity {
        Severity::Error => Tone::Bad,
        Severity::Warning => Tone::Warning,
        Severity::Note => Tone::Plain,
    }
}

fn add_finding(page: &mut Page, finding: &Finding) {
    page.subsection(format!("{} ({})", finding.check.id(), finding.severity))
        .notice(&finding.message, tone(finding.severity));
    match (finding.line.zip(finding.excerpt.as_ref()), &finding.url) {
        (Some((line, excerpt)), _) => page.preformatted(&format!("{line} | {}", excerpt.text)),
        (None, Some(url)) => page.notice(url, Tone::Muted),
        (None, None) => page,
    };
    page.paragraph(format!("What to do: {}", finding.help));
}

fn request_table(report: &Report) -> Table {
    let mut table = Table::new(["URL", "Answer", "User-Agent"]);
    for request in &report.requests {
        let [url, agent] = [&request.url, &request.user_agent].map(|it| Cell::from(it).code());
        table.row([url, Cell::from(&request.answer), agent]);
    }
    table
}

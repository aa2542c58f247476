//! An audit's report as one HTML file.

use adab_audit::Report;
use adab_i18n::{Language, text};
use adab_lint::{Column, Finding, Severity};
use adab_policy::host_of;
use adab_report::{Cell, Page, Table, Tone, readable_host};

use super::text::{headline, meanings, reasons, requests, summary, use_status};
use crate::commands::robots::{matrix, wishes};

pub(super) fn page(report: &Report, language: Language) -> Page {
    let say = |en, ar| language.pick(en, ar);
    let (host, url, time) =
        (readable_host(host_of(&report.url)), &report.url, report.time.strftime("%F %R"));
    let mut page =
        Page::in_language(language, text!("Audit of {host}", "فحص الموقع `{host}`").get(language));
    let subtitle = text!(
        "{url}, {time} UTC, {requests}",
        "{url}، `{time}` بالتوقيت العالمي، {requests}",
        requests = requests(report)
    );
    page.subtitle(subtitle.get(language));
    for (label, severity) in [
        (say("Errors", "الأخطاء"), Severity::Error),
        (say("Warnings", "التحذيرات"), Severity::Warning),
    ] {
        let count = report.count(severity);
        page.toned_figure(label, count, if count == 0 { Tone::Good } else { tone(severity) });
    }
    for verdict in &report.uses {
        let (words, tone) = use_status(verdict.verdict);
        page.toned_figure(
            Column::Use(verdict.about).title().get(language),
            words.get(language),
            tone,
        );
    }

    page.section(say("Findings", "نتائج الفحص"));
    if report.findings.is_empty() {
        page.notice(
            summary(report).get(language),
            if report.unchecked.is_empty() { Tone::Good } else { Tone::Plain },
        );
    }
    report.findings.iter().for_each(|finding| add_finding(&mut page, finding, language));
    if !report.unchecked.is_empty() {
        page.section(say("Not checked", "ما لم يُفحص"))
            .list(report.unchecked.iter().map(|it| it.get(language)));
    }
    page.section(say("The change to robots.txt", "التعديل المقترح على robots.txt"));
    if !report.diff.is_empty() {
        page.diff(&report.diff);
    }
    if let Some(note) = &report.diff_note {
        page.paragraph(note.get(language));
    }
    wishes::add_to(&mut page, &report.wishes, language);
    page.section(say("How robots.txt is served", "كيف يُقدَّم ملف robots.txt"))
        .paragraph(format!("{}: {}", report.robots_url, report.robots_answer.get(language)))
        .table(meanings(report, language));
    page.section(say("Each use, across all signals", "كل استخدام بحسب الإشارات كلها"));
    for verdict in &report.uses {
        page.subsection(headline(verdict).get(language));
        match reasons(verdict) {
            reasons if reasons.is_empty() => {
                page.notice(say("No signal speaks of it.", "لا تتناوله أي إشارة."), Tone::Muted)
            }
            reasons => page.list(reasons.iter().map(|it| it.get(language))),
        };
    }
    page.section(say("Each crawler", "ما المسموح لكل زاحف"))
        .table(matrix::as_table(&report.matrix, language))
        .list(matrix::legend(&report.matrix, language));
    page.section(say("Requests", "الطلبات")).table(request_table(report, language));
    page
}

fn tone(severity: Severity) -> Tone {
    match severity {
        Severity::Error => Tone::Bad,
        Severity::Warning => Tone::Warning,
        Severity::Note => Tone::Plain,
    }
}

fn add_finding(page: &mut Page, finding: &Finding, language: Language) {
    page.subsection(format!(
        "`{}` ({})",
        finding.check.id(),
        finding.severity.name().get(language)
    ))
    .notice(finding.message.get(language), tone(finding.severity));
    match (finding.line.zip(finding.excerpt.as_ref()), &finding.url) {
        (Some((line, excerpt)), _) => page.preformatted(&format!("{line} | {}", excerpt.text)),
        (None, Some(url)) => page.notice(url, Tone::Muted),
        (None, None) => page,
    };
    page.paragraph(format!(
        "{}: {}",
        language.pick("What to do", "الحل"),
        finding.help.get(language)
    ));
}

fn request_table(report: &Report, language: Language) -> Table {
    let mut table = Table::new(
        language.pick(["URL", "Answer", "User-Agent"], ["الرابط", "الردّ", "User-Agent"]),
    );
    for request in &report.requests {
        table.row([
            Cell::url(&request.url),
            request.answer.get(language).into(),
            Cell::from(&request.user_agent).code(),
        ]);
    }
    table
}

//! An audit's report for the terminal, and the parts that the HTML report shares.

use std::io::{self, Write};

use adab_audit::{Report, UseStatus, UseVerdict};
use adab_i18n::{Language, Text, listed, text};
use adab_lint::{Column, Severity, findings_as_text};
use adab_report::{Table, Tone, counted, printable, printable_lines, readable_url};

use crate::commands::robots::{lint, matrix, wishes};
use crate::output::in_colour;

pub(super) fn write(out: &mut impl Write, report: &Report, language: Language) -> io::Result<()> {
    let url = readable_url(report.url.as_str());
    let title = text!(
        "Audit of {url}, from {requests}",
        "فحص {url}، {requests}",
        requests = requests(report)
    );
    writeln!(out, "{}\n", title.get(language))?;
    let robots_url = readable_url(report.robots_url.as_str());
    let findings = findings_as_text(&robots_url, &report.findings, in_colour(), language);
    writeln!(out, "{findings}{}\n", summary(report).get(language))?;
    for what in &report.unchecked {
        writeln!(
            out,
            "{}: {}\n",
            language.pick("Not checked", "لم يُفحص"),
            printable(what.get(language))
        )?;
    }
    writeln!(out, "{robots_url}: {}", printable(report.robots_answer.get(language)))?;
    writeln!(out, "{}", meanings(report, language))?;
    for verdict in &report.uses {
        writeln!(out, "{}", headline(verdict).get(language))?;
        reasons(verdict)
            .iter()
            .try_for_each(|reason| writeln!(out, "  {}", reason.get(language)))?;
    }
    writeln!(out, "\n{}", matrix::as_text(&report.matrix, language))?;
    out.write_all(printable_lines(&report.diff.replace("\r\n", "\n")).as_bytes())?;
    if let Some(note) = &report.diff_note {
        writeln!(out, "{}", note.get(language))?;
    }
    out.write_all(wishes::as_text(&report.wishes, language).as_bytes())
}

pub(super) fn requests(report: &Report) -> Text {
    let count = report.requests.len() as u64;
    Text::each(|language| language.pick(counted(count, "request"), format!("عدد الطلبات {count}")))
}

/// How many findings there are. An audit that left something out gives no all-clear.
pub(super) fn summary(report: &Report) -> Text {
    if !report.findings.is_empty() {
        let [errors, warnings, notes] =
            [Severity::Error, Severity::Warning, Severity::Note].map(|it| report.count(it));
        let arabic = format!("الأخطاء: {errors}، التحذيرات: {warnings}، الملاحظات: {notes}.");
        Text { en: lint::summary(|it| report.count(it)).into(), ar: arabic.into() }
    } else if report.unchecked.is_empty() {
        Text::new("No findings.", "لم تُرصد أي مشكلة.")
    } else {
        Text::new("No findings in what was checked.", "لم تُرصد أي مشكلة في ما فُحص.")
    }
}

/// What the answer to the request for robots.txt means to each crawler.
pub(super) fn meanings(report: &Report, language: Language) -> Table {
    let mut table = Table::new(
        language.pick(["Crawlers", "What it means to them"], ["الزواحف", "ما يعنيه ذلك لها"]),
    );
    for meaning in &report.robots_meanings {
        table.row([meaning.crawlers.get(language), meaning.effect.get(language)]);
    }
    table
}

pub(super) fn use_status(use_status: UseStatus) -> (Text, Tone) {
    match use_status {
        UseStatus::Open => (Text::new("open", "مفتوح"), Tone::Good),
        UseStatus::PartlyRefused => (Text::new("partly refused", "مرفوض جزئيًا"), Tone::Warning),
        UseStatus::Asked => (Text::new("asked not to", "طُلب الامتناع"), Tone::Warning),
        UseStatus::Refused => (Text::new("refused", "مرفوض"), Tone::Bad),
        UseStatus::Conflicting => (Text::new("in conflict", "إشارات متعارضة"), Tone::Warning),
        UseStatus::Unknown => (Text::new("unknown", "غير معروف"), Tone::Muted),
    }
}

pub(super) fn headline(verdict: &UseVerdict) -> Text {
    text!(
        "{title}: {status}",
        "{title}: {status}",
        title = Column::Use(verdict.about).title(),
        status = use_status(verdict.verdict).0
    )
}

pub(super) fn reasons(verdict: &UseVerdict) -> Vec<Text> {
    let said = verdict.statements.iter().map(|statement| match statement.allows {
        true => text!("allowed by {signal}", "تتيحه الإشارة {signal}", signal = statement.text),
        false => text!("refused by {signal}", "ترفضه الإشارة {signal}", signal = statement.text),
    });
    let is_mixed = verdict.verdict != UseStatus::Open && !verdict.open_to.is_empty();
    let open = is_mixed.then(|| {
        text!("open to {tokens}", "مفتوح أمام {tokens}", tokens = listed(&verdict.open_to))
    });
    said.chain(open).collect()
}

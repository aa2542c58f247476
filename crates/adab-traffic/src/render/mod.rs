//! A report as text and as a page. Both show the same answers and tables.

mod charts;
mod headline;
mod tables;

use std::fmt;

use adab_i18n::{Language, Text, text};
use adab_report::{Page, Tone, byte_size, percent, printable, thousands};
use jiff::Timestamp;

use crate::{CrawlerReport, Report};

impl Report {
    /// One self-contained HTML file, with charts, in English.
    pub fn to_html(&self) -> String {
        self.to_page(Language::English).to_html()
    }

    /// The same page in any language.
    pub fn to_page(&self, language: Language) -> Page {
        let say = |en, ar| language.pick(en, ar);
        let mut page = Page::in_language(
            language,
            say("Crawlers in the access log", "الزواحف في سجل الزيارات"),
        );
        let alarm = |count| if count > 0 { Tone::Bad } else { Tone::Plain };
        page.subtitle(self.period().get(language))
            .figure(say("Requests", "الطلبات"), thousands(self.requests));
        if self.files.iter().any(|file| file.with_user_agent > 0) {
            let known = self.sum(|crawler| crawler.identity.not_spoofed());
            page.figure(
                say("From AI crawlers", "من زواحف الذكاء الاصطناعي"),
                percent(self.ai.requests, self.requests),
            )
            .figure(
                say("From all known crawlers", "من كل الزواحف المعروفة"),
                percent(known, self.requests),
            );
        }
        if self.sum(|it| it.robots.as_ref().map_or(0, |it| it.checked)) > 0 {
            let violations =
                self.sum(|it| it.robots.as_ref().map_or(0, |it| it.violations.not_spoofed()));
            page.toned_figure(
                say("Broke robots.txt", "مخالفات robots.txt"),
                thousands(violations),
                alarm(violations),
            );
        }
        if self.has_identities() {
            let spoofed = self.sum(|crawler| crawler.identity.spoofed);
            page.toned_figure(
                say("From impostors", "من المنتحلين"),
                thousands(spoofed),
                alarm(spoofed),
            );
        }
        for (answer, tone) in headline::answers(self) {
            page.notice(answer.get(language), tone);
        }
        if !self.notes.is_empty() {
            page.list(self.notes.iter().map(|note| note.get(language)));
        }
        for chart in charts::all(self, language) {
            page.chart(chart);
        }
        for section in tables::all(self, language) {
            page.section(section.heading);
            if !section.about.is_empty() {
                page.notice(section.about, Tone::Muted);
            }
            page.table(section.table);
        }
        page
    }

    /// The report for a terminal, in any language.
    pub fn to_text(&self, language: Language) -> String {
        let mut lines: Vec<String> = Vec::new();
        lines.extend(
            headline::answers(self)
                .iter()
                .map(|(answer, _)| printable(answer.get(language)).into()),
        );
        let totals = text!(
            "{period}. Requests: {requests} ({size}).",
            "{period}. الطلبات: {requests} (`{size}`).",
            period = self.period(),
            requests = thousands(self.requests),
            size = byte_size(self.bytes)
        );
        lines.push(totals.get(language).into());
        for section in tables::all(self, language) {
            lines.push(format!("\n{}\n{}", section.heading, section.table.to_string().trim_end()));
        }
        if !self.notes.is_empty() {
            lines.push(String::new());
        }
        let label = language.pick("note", "ملاحظة");
        lines.extend(
            self.notes.iter().map(|note| format!("{label}: {}", printable(note.get(language)))),
        );
        lines.join("\n") + "\n"
    }

    fn sum(&self, count: impl Fn(&CrawlerReport) -> u64) -> u64 {
        self.crawlers.iter().map(count).fold(0, u64::saturating_add)
    }

    fn has_identities(&self) -> bool {
        self.crawlers.iter().any(|crawler| crawler.identity.unknown < crawler.requests)
    }

    fn has_robots(&self) -> bool {
        self.crawlers.iter().any(|crawler| crawler.robots.is_some())
    }

    fn period(&self) -> Text {
        match (self.first.map(minute), self.last.map(minute)) {
            (Some(first), Some(last)) => {
                text!("{first} to {last} UTC", "من `{first}` إلى `{last}` بالتوقيت العالمي")
            }
            _ => Text::new("No requests", "لا طلبات"),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text(Language::English))
    }
}

fn minute(time: Timestamp) -> String {
    time.strftime("%F %R").to_string()
}

/// A heading that says where its list is cut.
fn first_of(heading: &str, shown: usize, all: u64, language: Language) -> String {
    if all > shown as u64 {
        format!("{heading} ({shown} {} {})", language.pick("of", "من"), thousands(all))
    } else {
        heading.into()
    }
}

//! A report as text and as a page. Both show the same tables.

mod charts;
mod tables;

use std::fmt;

use adab_report::{Page, Tone, byte_size, percent, printable, thousands};
use jiff::Timestamp;

use crate::{CrawlerReport, Report};

impl Report {
    /// One self-contained HTML file, with charts.
    pub fn to_html(&self) -> String {
        let mut page = Page::new("Crawlers in the access log");
        let from_crawlers = self.sum(|crawler| crawler.requests);
        let alarm = |count| if count > 0 { Tone::Bad } else { Tone::Plain };
        page.subtitle(self.period())
            .figure("Requests", thousands(self.requests))
            .figure("From known crawlers", percent(from_crawlers, self.requests))
            .figure("Sent to them", byte_size(self.sum(|crawler| crawler.bytes)));
        if self.has_identities() {
            let spoofed = self.sum(|crawler| crawler.identity.spoofed);
            page.figure(
                "Verified",
                percent(self.sum(|crawler| crawler.identity.verified), from_crawlers),
            )
            .toned_figure("Spoofed", thousands(spoofed), alarm(spoofed));
        }
        if self.has_robots() {
            let violations =
                self.sum(|it| it.robots.as_ref().map_or(0, |it| it.violations.total()));
            page.toned_figure("Broke robots.txt", thousands(violations), alarm(violations));
        }
        for chart in charts::all(self) {
            page.chart(chart);
        }
        for section in tables::all(self) {
            page.section(section.heading);
            if !section.about.is_empty() {
                page.notice(section.about, Tone::Muted);
            }
            page.table(section.table);
        }
        if !self.notes.is_empty() {
            page.section("Notes").list(&self.notes);
        }
        page.to_html()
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

    fn period(&self) -> String {
        match (self.first, self.last) {
            (Some(first), Some(last)) => format!("{} to {} UTC", minute(first), minute(last)),
            _ => "No requests".into(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.period())?;
        let from_crawlers = self.sum(|crawler| crawler.requests);
        if self.requests > 0 {
            writeln!(
                f,
                "Requests: {} ({}). From known crawlers: {} ({}).",
                thousands(self.requests),
                byte_size(self.bytes),
                thousands(from_crawlers),
                percent(from_crawlers, self.requests),
            )?;
        }
        for section in tables::all(self) {
            write!(f, "\n{}\n{}", section.heading, section.table)?;
        }
        if !self.notes.is_empty() {
            writeln!(f)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {}", printable(note)))
    }
}

fn minute(time: Timestamp) -> String {
    time.strftime("%F %R").to_string()
}

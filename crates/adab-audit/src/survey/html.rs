//! The survey's report.

use std::cmp::Reverse;

use adab_lint::Column;
use adab_lint::listed;
use adab_policy::Rule;
use adab_report::{Cell, Chart, Page, Table, Tone, percent, thousands};
use adab_signals::{Purpose, SignalKind};
use jiff::Timestamp;

use super::census::Census;
use super::row::{HostRow, Preference, RobotsState};

const MOST_SHOWN: usize = 100;

/// The hosts that say most, in bounded memory, and the days that all rows span.
#[derive(Default)]
pub(super) struct Showcase {
    rows: Vec<HostRow>,
    outspoken: u64,
    span: Option<(Timestamp, Timestamp)>,
}

impl Showcase {
    pub(super) fn offer(&mut self, row: HostRow) {
        let (first, last) = self.span.unwrap_or((row.time, row.time));
        self.span = Some((first.min(row.time), last.max(row.time)));
        if weight(&row) > 0 {
            self.outspoken += 1;
            self.rows.push(row);
        }
        if self.rows.len() > 2 * MOST_SHOWN {
            self.trim();
        }
    }

    fn trim(&mut self) {
        self.rows.sort_by_cached_key(|row| (Reverse(weight(row)), row.origin.clone()));
        self.rows.truncate(MOST_SHOWN);
    }
}

fn weight(row: &HostRow) -> usize {
    row.blocked_by_name().len() + row.marks.len()
}

impl Census {
    /// Each crawler, with the hosts that block it.
    pub fn crawler_table(&self) -> Table {
        let mut table =
            Table::new(["Crawler", "Operator", "Blocked", "Share", "By name", "Partly", "Open"]);
        for it in &self.crawlers {
            let share = Cell::from(percent(it.all_blocked(), self.answered)).numeric();
            let start = [it.token.into(), it.operator.into(), it.all_blocked().into(), share];
            table.row(
                start.into_iter().chain([it.blocked_by_name, it.partly, it.open].map(Cell::from)),
            );
        }
        table
    }

    /// Each signal that some host sets.
    pub fn signal_table(&self) -> Table {
        let mut table = Table::new(["Signal", "Hosts", "Share"]);
        for (mark, &count) in &self.signals {
            let share = Cell::from(percent(count, self.answered)).numeric();
            table.row([title_of(mark).into(), count.into(), share]);
        }
        table
    }

    /// Why hosts could not be asked.
    pub fn not_asked_table(&self) -> Table {
        let mut table = Table::new(["Could not be asked", "Hosts"]);
        for (reason, &count) in &self.not_asked {
            let words = reason
                .parse::<Rule>()
                .map_or_else(|_| format!("robots.txt: {reason}"), |rule| rule.meaning().to_owned());
            table.row([Cell::from(words), count.into()]);
        }
        table
    }
}

pub(super) fn report(census: &Census, mut showcase: Showcase) -> String {
    let mut page = Page::new("Who blocks which crawlers");
    if let Some((first, last)) = showcase.span {
        let mut days = [first, last].map(|time| time.strftime("%F").to_string()).to_vec();
        days.dedup();
        page.subtitle(format!(
            "A survey of {} hosts, {}",
            thousands(census.hosts),
            days.join(" to ")
        ));
    }
    let with_file = census.robots.get(&RobotsState::Found).copied().unwrap_or(0);
    page.figure("Hosts that answered", thousands(census.answered))
        .figure("Could not be asked", thousands(census.hosts - census.answered))
        .figure("Have a robots.txt", percent(with_file, census.answered))
        .figure("Home pages read", thousands(census.homes_read));
    add_crawlers(&mut page, census);
    add_signals(&mut page, census);
    if !census.not_asked.is_empty() {
        page.section("Hosts that could not be asked")
            .paragraph(
                "They count in no share: a host that refuses this crawler may well refuse others.",
            )
            .table(census.not_asked_table());
    }
    showcase.trim();
    if !showcase.rows.is_empty() {
        add_hosts(&mut page, &showcase);
    }
    page.to_html()
}

fn add_crawlers(page: &mut Page, census: &Census) {
    let bars = census.crawlers.iter().map(|it| (it.token, [it.blocked_by_name, it.blocked]));
    let title = format!("Hosts that block each crawler, of {}", thousands(census.answered));
    page.section("Crawlers")
        .paragraph("A crawler is blocked where robots.txt closes the whole site to it, but for any exceptions. Shares are of the hosts that answered.")
        .chart(Chart::stacked(&title, ["by name", "through * or a fallback"], bars))
        .table(census.crawler_table());
}

fn add_signals(page: &mut Page, census: &Census) {
    let count = |kind: SignalKind| census.signals.get(kind.key).copied().unwrap_or(0);
    let preferences = [Preference::Refused, Preference::Conflicting, Preference::Allowed];
    let stated = |about: Purpose| {
        let counts = preferences.map(|it| census.uses.get(&about).and_then(|all| all.get(&it)));
        (Column::Use(about).title(), counts.map(|count| count.copied().unwrap_or(0)))
    };
    let marks = SignalKind::all().into_iter().map(|kind| (kind.title, count(kind)));
    let series = preferences.map(|it| it.to_string());
    let uses = Chart::stacked("What those signals say", series, Purpose::FOR_OWNERS.map(stated));
    page.section("Signals")
        .paragraph("From the * group of robots.txt, tdmrep.json and, where it could be read, the home page. Other pages may carry more.")
        .chart(Chart::bars("Hosts that set each signal", marks))
        .chart(uses.tones([Tone::Bad, Tone::Warning, Tone::Good]));
}

fn add_hosts(page: &mut Page, showcase: &Showcase) {
    let mut table = Table::new(["Host", "Blocks by name", "Signals"]);
    for row in &showcase.rows {
        let marks: Vec<&str> = row.marks.iter().map(|mark| title_of(mark)).collect();
        let host = Cell::from(&row.host).link(&format!("{}/robots.txt", row.origin));
        table.row([host, listed(&row.blocked_by_name()).into(), marks.join(", ").into()]);
    }
    page.section("Hosts").paragraph(format!(
        "Hosts that block a crawler by name or set a signal: {}. These do so most; survey.csv has every host.",
        thousands(showcase.outspoken)
    ));
    page.table(table);
}

fn title_of(key: &str) -> &str {
    SignalKind::all().iter().find(|kind| kind.key == key).map_or(key, |kind| kind.title)
}

//! The tables of a report.

use adab_bots::Obedience;
use adab_report::{Cell, Table, Tone, byte_size, percent, thousands};

use crate::{ByIdentity, Compliance, CrawlerReport, Report};

const MOST_ROWS: usize = 10;

pub struct Section {
    pub heading: String,
    /// An explanation, for the page.
    pub about: &'static str,
    pub table: Table,
}

/// The sections that have anything to show.
pub fn all(report: &Report) -> impl Iterator<Item = Section> {
    let sections =
        [crawlers, broken_rules, violations, too_fast, impostors, unlisted, files, unreadable];
    sections.into_iter().map(|section| section(report)).filter(|section| !section.table.is_empty())
}

fn crawlers(report: &Report) -> Section {
    let headings = [
        "Crawler", "Kind", "Requests", "Bytes", "Mean/min", "Peak/min", "Verified", "Spoofed",
        "Refused",
    ];
    let mut table =
        Table::new(headings.into_iter().chain(report.has_robots().then_some("Broke robots.txt")));
    for crawler in &report.crawlers {
        let ByIdentity { verified, spoofed, unknown } = crawler.identity;
        let settled = |cell: Cell| match unknown < crawler.requests {
            true => cell.numeric(),
            false => Cell::from("?").numeric().tone(Tone::Muted),
        };
        let cells = [
            crawler.token.into(),
            Cell::from(crawler.kind.as_str()).tone(Tone::Muted),
            crawler.requests.into(),
            Cell::from(byte_size(crawler.bytes)).numeric(),
            Cell::from(format!("{:.1}", crawler.pace.mean_per_minute)).numeric(),
            u64::from(crawler.pace.peak_per_minute).into(),
            settled(percent(verified, crawler.requests).into()),
            settled(Cell::from(spoofed).tone(if spoofed > 0 { Tone::Bad } else { Tone::Muted })),
            with_spoofed(crawler.refusals, Tone::Warning),
        ];
        let violations = crawler.robots.as_ref().map(|it| with_spoofed(it.violations, Tone::Bad));
        table.row(cells.into_iter().chain(violations));
    }
    let about = "Pace counts the minutes with any request, and leaves impostors out. Refused means an answer of 401, \
                 402, 403, 429, 444 or 451. A question mark means that no request could be checked.";
    Section { heading: "Known crawlers".into(), about, table }
}

/// A crawler is not blamed for what its impostors did.
fn with_spoofed(counts: ByIdentity, tone: Tone) -> Cell {
    let own = counts.total() - counts.spoofed;
    let cell = match counts.spoofed {
        0 => Cell::from(own),
        spoofed => {
            Cell::from(format!("{} + {} spoofed", thousands(own), thousands(spoofed))).numeric()
        }
    };
    cell.tone(if own > 0 { tone } else { Tone::Muted })
}

fn checked(report: &Report) -> impl Iterator<Item = (&CrawlerReport, &Compliance)> {
    report.crawlers.iter().filter_map(|crawler| Some((crawler, crawler.robots.as_ref()?)))
}

fn broken_rules(report: &Report) -> Section {
    let mut table = Table::new(["Crawler", "Requests", "Rule", "Where", ""]);
    for (crawler, compliance) in checked(report) {
        for rule in compliance.rules.iter().take(MOST_ROWS) {
            let remark = match (rule.allowed_a_day_before, crawler.obeys_robots_txt) {
                (_, Some(Obedience::No)) => "known to ignore robots.txt".into(),
                (_, Some(Obedience::MayNot)) => "not always bound by robots.txt".into(),
                (0, _) => String::new(),
                (cached, _) => format!("{} within a day of a change", thousands(cached)),
            };
            table.row([
                crawler.token.into(),
                with_spoofed(rule.violations, Tone::Plain),
                Cell::from(&rule.rule).code(),
                format!("{}:{}", rule.file, rule.line).into(),
                Cell::from(remark).tone(Tone::Muted),
            ]);
        }
    }
    let about = "Each request is held against the version in force at its time. A crawler may keep a copy for a day.";
    Section { heading: "Most broken rules".into(), about, table }
}

fn violations(report: &Report) -> Section {
    let mut table = Table::new(["Crawler", "Time (UTC)", "Address", "Identity", "Status", "Path"]);
    for (crawler, compliance) in checked(report) {
        for example in &compliance.examples {
            table.row([
                crawler.token.into(),
                example.time.strftime("%F %T").to_string().into(),
                example.address.map_or("-".into(), |address| address.to_string()).into(),
                example.identity.as_str().into(),
                u64::from(example.status).into(),
                Cell::from(&example.path).code(),
            ]);
        }
    }
    Section { heading: "First requests that broke robots.txt".into(), about: "", table }
}

fn too_fast(report: &Report) -> Section {
    let mut table =
        Table::new(["Crawler", "Minutes too fast", "Minutes active", "Obeys Crawl-delay"]);
    for (crawler, compliance) in checked(report).filter(|(_, it)| it.minutes_over_crawl_delay > 0) {
        let stated = adab_bots::registry().get(crawler.token).and_then(|it| it.obeys_crawl_delay);
        table.row([
            Cell::from(crawler.token),
            compliance.minutes_over_crawl_delay.into(),
            crawler.pace.active_minutes.into(),
            stated.map_or("unknown", |obeys| if obeys { "said to" } else { "said not to" }).into(),
        ]);
    }
    Section { heading: "Faster than Crawl-delay".into(), about: "", table }
}

fn impostors(report: &Report) -> Section {
    let claims = report
        .crawlers
        .iter()
        .flat_map(|it| it.impostors.iter().map(|impostor| (it.token, impostor)));
    let mut claims: Vec<_> = claims.collect();
    claims.sort_by_key(|(_, impostor)| std::cmp::Reverse(impostor.requests));
    let mut table = Table::new(["Address", "Claimed to be", "Requests"]);
    for (token, impostor) in claims.into_iter().take(MOST_ROWS) {
        table.row([
            Cell::from(impostor.address.to_string()),
            token.into(),
            impostor.requests.into(),
        ]);
    }
    Section { heading: "Busiest impostors".into(), about: "", table }
}

fn unlisted(report: &Report) -> Section {
    let mut table = Table::new(["Name", "Requests", "Bytes"]);
    for program in report.unlisted.iter().take(MOST_ROWS) {
        table.row([
            (&program.name).into(),
            program.requests.into(),
            Cell::from(byte_size(program.bytes)).numeric(),
        ]);
    }
    let about = "They show themselves to be programs, but are not in adab's registry.";
    Section {
        heading: first_of("Other programs", MOST_ROWS, report.unlisted.len() as u64),
        about,
        table,
    }
}

fn files(report: &Report) -> Section {
    let mut table = Table::new(["File", "Format", "Requests", "Unreadable"]);
    for file in report.files.iter().take(MOST_ROWS) {
        let name = Cell::from(&file.name);
        table.row([
            name,
            file.formats.join(", ").into(),
            file.requests.into(),
            file.unreadable.into(),
        ]);
    }
    Section { heading: first_of("Files", MOST_ROWS, report.files.len() as u64), about: "", table }
}

fn unreadable(report: &Report) -> Section {
    let mut table = Table::new(["Where", "Cause", "Line"]);
    for line in &report.unreadable_examples {
        let place = format!("{}:{}", line.file, line.line);
        table.row([place.into(), line.cause.into(), Cell::from(&line.text).code()]);
    }
    let heading = first_of("Unreadable lines", report.unreadable_examples.len(), report.unreadable);
    Section { heading, about: "", table }
}

fn first_of(heading: &str, shown: usize, all: u64) -> String {
    if all > shown as u64 {
        format!("{heading} ({shown} of {})", thousands(all))
    } else {
        heading.into()
    }
}

//! A status as tables, and as a page with charts.

use adab_folder::Outcome;
use adab_policy::{Decision, Rule};
use adab_report::{Cell, Chart, Page, Table, Tone, byte_size, percent, thousands};
use jiff::Timestamp;

use super::{Activity, HostStatus, Status};

const DECISIONS: [(Decision, Tone); 4] = [
    (Decision::Fetch, Tone::Good),
    (Decision::IndexOnly, Tone::Warning),
    (Decision::Skip, Tone::Muted),
    (Decision::Stopped, Tone::Bad),
];
const CHARTED_HOSTS: usize = 15;
const LISTED_TROUBLES: usize = 200;

fn minute(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

fn tone_of(decision: Decision) -> Tone {
    DECISIONS.iter().find(|(it, _)| *it == decision).map_or(Tone::Plain, |&(_, tone)| tone)
}

impl Status {
    /// Who crawled and when, in a sentence.
    pub fn headline(&self) -> String {
        let workers = match self.workers.len() {
            0 | 1 => String::new(),
            count => format!(", {count} workers"),
        };
        let last = self
            .last_line_at
            .map_or("nothing logged yet".to_owned(), |time| format!("last line {}", minute(time)));
        let Self { user_agent, purpose, run, .. } = self;
        format!(
            "{user_agent}, for {purpose}. Run {run}{workers}; started {}, {last}.",
            minute(self.started_at)
        )
    }

    /// How many pages and files stand at this decision.
    pub fn count(&self, decision: Decision) -> u64 {
        self.tally.decisions.get(&decision).map_or(0, |rules| rules.values().sum())
    }

    fn rules(&self) -> impl Iterator<Item = (Decision, Rule, u64)> {
        let decisions = self.tally.decisions.iter();
        decisions.flat_map(|(&decision, rules)| {
            rules.iter().map(move |(&rule, &count)| (decision, rule, count))
        })
    }

    /// The URLs by standing decision and rule.
    pub fn rule_table(&self) -> Table {
        let total = self.rules().map(|(.., count)| count).sum();
        let mut table = Table::new(["Decision", "Rule", "URLs", "Share", "Meaning"]);
        for (decision, rule, count) in self.rules() {
            table.row([
                Cell::from(decision.to_string()).tone(tone_of(decision)),
                Cell::from(rule.to_string()).code(),
                count.into(),
                Cell::from(percent(count, total)).numeric(),
                rule.meaning().into(),
            ]);
        }
        table
    }

    /// The URLs that led to no decision about content, in a sentence, if there are any.
    pub fn other_urls(&self) -> Option<String> {
        let kinds = [
            (Outcome::Redirect, "redirected"),
            (Outcome::HttpError, "answered with an error"),
            (Outcome::Failed, "gave no whole answer"),
            (Outcome::Retry, "will be tried again"),
        ];
        let counts = kinds.into_iter().map(|(outcome, words)| (self.tally.count(outcome), words));
        let parts: Vec<String> = counts
            .filter(|&(count, _)| count > 0)
            .map(|(count, words)| format!("{} {words}", thousands(count)))
            .collect();
        (!parts.is_empty()).then(|| format!("Other URLs: {}.", parts.join(", ")))
    }

    /// The busiest hosts, up to `most`.
    pub fn host_table(&self, most: usize) -> Table {
        let mut table = Table::new([
            "Host",
            "Requests",
            "Received",
            "fetch",
            "index_only",
            "skip",
            "stopped",
            "Shortest gap",
            "Trouble",
        ]);
        for host in self.busiest_hosts.iter().take(most) {
            let gap = host.shortest_gap.map_or("-".to_owned(), |gap| format!("{gap:.2} s"));
            let trouble = host.trouble.map(|rule| rule.to_string()).unwrap_or_default();
            let start = [
                Cell::from(&host.host),
                host.requests.into(),
                Cell::from(byte_size(host.bytes)).numeric(),
            ];
            let end = [Cell::from(gap).numeric(), Cell::from(trouble).code().tone(Tone::Bad)];
            table.row(start.into_iter().chain(decision_counts(host).map(Cell::from)).chain(end));
        }
        table
    }

    /// One HTML file that needs nothing else.
    pub fn to_html(&self) -> String {
        let mut page = Page::new("Crawl status");
        page.subtitle(self.headline());
        for ((decision, tone), label) in
            DECISIONS.into_iter().zip(["Kept", "Index only", "Skipped", "Stopped"])
        {
            let count = self.count(decision);
            page.toned_figure(label, thousands(count), if count > 0 { tone } else { Tone::Muted });
        }
        page.figure("Hosts", thousands(self.hosts))
            .figure("Requests", thousands(self.tally.requests))
            .figure("Received", byte_size(self.tally.bytes));
        if self.lines > 0 {
            self.add_decisions(&mut page);
            self.add_hosts(&mut page);
            self.add_pace(&mut page);
        }
        page.to_html()
    }

    fn add_decisions(&self, page: &mut Page) {
        let bars = self.rules().map(|(decision, rule, count)| {
            (rule.to_string(), DECISIONS.map(|(it, _)| if it == decision { count } else { 0 }))
        });
        page.section("Decisions")
            .paragraph("Each page and file counts once, by its latest decision.");
        page.chart(by_decision("URLs by rule", bars)).table(self.rule_table());
        if let Some(others) = self.other_urls() {
            page.paragraph(others);
        }
    }

    fn add_hosts(&self, page: &mut Page) {
        let bars = self.busiest_hosts.iter().take(CHARTED_HOSTS);
        let bars = bars.map(|host| (host.host.clone(), decision_counts(host)));
        page.section("Hosts").chart(by_decision("URLs of the busiest hosts", bars));
        page.table(self.host_table(usize::MAX));
        add_rest(page, self.hosts, self.busiest_hosts.len());
        if self.troubles.is_empty() {
            return;
        }
        let mut table = Table::new(["Host", "Rule", "What happened", "What to do"]);
        for trouble in self.troubles.iter().take(LISTED_TROUBLES) {
            table.row([
                Cell::from(&trouble.host),
                Cell::from(trouble.rule.map(|rule| rule.to_string()).unwrap_or_default())
                    .code()
                    .tone(Tone::Bad),
                format!("{}: {}", trouble.url, trouble.evidence).into(),
                trouble.advice().into(),
            ]);
        }
        page.subsection("Stopped or unavailable").table(table);
        add_rest(page, self.troubled_hosts, LISTED_TROUBLES);
    }

    fn add_pace(&self, page: &mut Page) {
        let (period, format) = match self.activity.period_seconds {
            seconds @ ..60 => (format!("{seconds} s"), "%H:%M:%S"),
            seconds @ ..3600 => (format!("{} min", seconds / 60), "%b %d %H:%M"),
            seconds => (format!("{} h", seconds / 3600), "%Y-%m-%d %H:%M"),
        };
        let periods = self.activity.all_periods().map(|(start, counts)| {
            (Timestamp::from_second(start).unwrap_or_default().strftime(format).to_string(), counts)
        });
        let requests =
            Chart::over_time(&format!("Requests per {period} (UTC)"), Activity::SERIES, periods);
        let classes = Self::GAP_BOUNDS.iter().enumerate().map(|(class, from)| {
            let label = match Self::GAP_BOUNDS.get(class + 1) {
                Some(to) => format!("{from} to {to} s"),
                None => format!("{from} s or more"),
            };
            (label, self.gaps[class])
        });
        let answered: u64 = self.statuses.values().sum();
        let statuses = self.statuses.iter().map(|(status, &count)| (status.to_string(), count));
        let silent = Some(self.tally.requests.saturating_sub(answered)).filter(|&count| count > 0);
        page.section("Pace")
            .chart(requests.tones([Tone::Plain, Tone::Muted, Tone::Warning, Tone::Bad]))
            .chart(Chart::bars("Gaps from a host's answer to its next request", classes))
            .chart(Chart::bars(
                "Answers by status",
                statuses.chain(silent.map(|count| ("none".to_owned(), count))),
            ));
    }
}

fn decision_counts(host: &HostStatus) -> [u64; 4] {
    DECISIONS.map(|(decision, _)| host.decisions.get(&decision).copied().unwrap_or(0))
}

fn by_decision(title: &str, bars: impl Iterator<Item = (String, [u64; 4])>) -> Chart {
    Chart::stacked(title, DECISIONS.map(|(decision, _)| decision.to_string()), bars)
        .tones(DECISIONS.map(|(_, tone)| tone))
}

fn add_rest(page: &mut Page, all: u64, shown: usize) {
    if let Some(rest @ 1..) = all.checked_sub(shown as u64) {
        page.notice(format!("Hosts not shown: {}.", thousands(rest)), Tone::Muted);
    }
}

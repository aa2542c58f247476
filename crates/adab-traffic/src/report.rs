//! What the logs showed. Its JSON is what `adab logs --format json` prints.

use std::collections::BTreeMap;
use std::net::IpAddr;

use adab_bots::{Identity, Kind, Obedience};
use adab_i18n::Text;
use jiff::Timestamp;
use serde::Serialize;

/// The result of an [`Analysis`](crate::Analysis). `Display` gives it as text.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// The version of this layout.
    pub version: u32,
    /// The files, as they were read.
    pub files: Vec<FileSummary>,
    /// Requests by anyone.
    pub requests: u64,
    /// Bytes sent to anyone.
    pub bytes: u64,
    /// The time of the earliest request.
    pub first: Option<Timestamp>,
    /// The time of the latest.
    pub last: Option<Timestamp>,
    /// How much of the traffic was AI crawlers'.
    pub ai: AiTraffic,
    /// The known crawlers, busiest first.
    pub crawlers: Vec<CrawlerReport>,
    /// Programs that are not in the registry, busiest first.
    pub unlisted: Vec<Unlisted>,
    /// The known crawlers' requests over time.
    pub timeline: Timeline,
    /// How many lines could not be read.
    pub unreadable: u64,
    /// The first few of them.
    pub unreadable_examples: Vec<UnreadableLine>,
    /// What the figures leave out, and why.
    pub notes: Vec<Text>,
}

/// The requests of crawlers that mainly work for AI, without their impostors'.
#[derive(Debug, Default, Serialize)]
pub struct AiTraffic {
    /// How many there were.
    pub requests: u64,
    /// How many of them are proved genuine.
    pub verified: u64,
    /// Each operator's part, the largest first.
    pub operators: Vec<OperatorTraffic>,
}

/// The requests of one operator's AI crawlers.
#[derive(Debug, Serialize)]
pub struct OperatorTraffic {
    /// Its name.
    pub operator: &'static str,
    /// Their number.
    pub requests: u64,
}

impl AiTraffic {
    pub(crate) fn of(crawlers: &[CrawlerReport]) -> Self {
        let (mut traffic, mut by_operator) = (Self::default(), BTreeMap::new());
        for crawler in crawlers.iter().filter(|it| it.ai && it.identity.not_spoofed() > 0) {
            traffic.requests += crawler.identity.not_spoofed();
            traffic.verified += crawler.identity.verified;
            *by_operator.entry(crawler.operator).or_default() += crawler.identity.not_spoofed();
        }
        let operators = by_operator
            .into_iter()
            .map(|(operator, requests)| OperatorTraffic { operator, requests });
        traffic.operators = operators.collect();
        traffic.operators.sort_by_key(|it| std::cmp::Reverse(it.requests));
        traffic
    }
}

/// One file.
#[derive(Debug, Default, Serialize)]
pub struct FileSummary {
    /// As it was given.
    pub name: String,
    /// The formats of its lines.
    pub formats: Vec<&'static str>,
    /// All its lines, blank ones, headers and the server's own messages included.
    pub lines: u64,
    /// The lines that held a request, for any host.
    pub requests: u64,
    /// The requests that had a User-Agent.
    pub with_user_agent: u64,
    /// The lines that could not be read.
    pub unreadable: u64,
    /// Why reading ended early, as it does in a gzip file that was cut short.
    pub error: Option<String>,
}

/// A line that could not be read.
#[derive(Debug, Serialize)]
pub struct UnreadableLine {
    /// Its file.
    pub file: String,
    /// Counted from 1.
    pub line: u64,
    /// What is wrong with it.
    pub cause: Text,
    /// Its start.
    pub text: String,
}

/// Requests, by whether they really were the crawler's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ByIdentity {
    /// From the operator's addresses.
    pub verified: u64,
    /// From someone else's.
    pub spoofed: u64,
    /// Not settled.
    pub unknown: u64,
}

impl ByIdentity {
    /// All three.
    pub fn total(&self) -> u64 {
        self.verified + self.spoofed + self.unknown
    }

    /// Those that the crawler answers for.
    pub fn not_spoofed(&self) -> u64 {
        self.verified + self.unknown
    }

    pub(crate) fn acquit(&mut self) {
        self.unknown += std::mem::take(&mut self.spoofed);
    }

    pub(crate) fn count(&mut self, identity: Identity) {
        match identity {
            Identity::Verified => self.verified += 1,
            Identity::Spoofed => self.spoofed += 1,
            Identity::Unknown => self.unknown += 1,
        }
    }
}

/// The requests that named one crawler.
#[derive(Debug, Serialize)]
pub struct CrawlerReport {
    /// Its robots.txt token.
    pub token: &'static str,
    /// Who runs it.
    pub operator: &'static str,
    /// What it is for.
    pub kind: Kind,
    /// Whether it mainly works for AI.
    pub ai: bool,
    /// What is said of it.
    pub obeys_robots_txt: Option<Obedience>,
    /// Requests in its name.
    pub requests: u64,
    /// Bytes sent in answer.
    pub bytes: u64,
    /// The time of the earliest.
    pub first: Timestamp,
    /// The time of the latest.
    pub last: Timestamp,
    /// The same requests, by who sent them.
    pub identity: ByIdentity,
    /// How many addresses they came from, or `None` for too many to count.
    pub addresses: Option<usize>,
    /// The busiest impostors.
    pub impostors: Vec<Impostor>,
    /// How many impostors there were, among the addresses that were remembered.
    pub impostor_addresses: usize,
    /// Requests by the status of the answer; 0 is none.
    pub statuses: BTreeMap<u16, u64>,
    /// Answers of 401, 402, 403, 429, 444 and 451.
    pub refusals: ByIdentity,
    /// How fast it asked.
    pub pace: Pace,
    /// How it kept to robots.txt, where one was given.
    pub robots: Option<Compliance>,
}

/// An address that used a crawler's name.
#[derive(Debug, Serialize)]
pub struct Impostor {
    /// The address.
    pub address: IpAddr,
    /// Its spoofed requests.
    pub requests: u64,
}

/// Requests by clock minute, leaving out spoofed ones.
#[derive(Debug, Default, Serialize)]
pub struct Pace {
    /// The minutes with any request.
    pub active_minutes: usize,
    /// The mean over those minutes.
    pub mean_per_minute: f64,
    /// The most in one minute.
    pub peak_per_minute: u32,
    /// The first minute with that many.
    pub peak_at: Option<Timestamp>,
}

/// A crawler's requests, held against the robots.txt of their time.
#[derive(Debug, Default, Serialize)]
pub struct Compliance {
    /// The requests for a path, made while a known version was in force.
    pub checked: u64,
    /// Those that it disallowed.
    pub violations: ByIdentity,
    /// The minutes with more requests than `Crawl-delay` leaves room for.
    pub minutes_over_crawl_delay: usize,
    /// The rules that were broken, the most broken first.
    pub rules: Vec<BrokenRule>,
    /// The earliest violations, spoofed ones last.
    pub examples: Vec<Violation>,
}

/// A rule, and how often it was broken.
#[derive(Debug, Serialize)]
pub struct BrokenRule {
    /// The version of robots.txt that it is in.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// As in `Disallow: /private/`.
    pub rule: String,
    /// The requests that broke it.
    pub violations: ByIdentity,
    /// Those, not spoofed, that a copy up to a day old allowed. RFC 9309 lets a crawler keep one.
    pub allowed_a_day_before: u64,
}

/// A request that broke robots.txt.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Violation {
    /// When it was made.
    pub time: Timestamp,
    /// Its path and query.
    pub path: String,
    /// Where it came from.
    pub address: Option<IpAddr>,
    /// Whether that is the crawler's.
    pub identity: Identity,
    /// The answer.
    pub status: u16,
    /// The version of robots.txt in force.
    pub robots_file: String,
    /// The rule's line in it.
    pub line: u32,
    /// The rule.
    pub rule: String,
}

/// A program that is not in the registry.
#[derive(Debug, Serialize)]
pub struct Unlisted {
    /// The word of its User-Agent that seems to name it.
    pub name: String,
    /// Its requests.
    pub requests: u64,
    /// Bytes sent to it.
    pub bytes: u64,
}

/// Requests in periods of equal length.
#[derive(Debug, Default, Serialize)]
pub struct Timeline {
    /// The length of a period.
    pub period_seconds: i64,
    /// When each starts.
    pub periods: Vec<Timestamp>,
    /// By token, the requests in each period that were not spoofed.
    pub requests: BTreeMap<&'static str, Vec<u64>>,
    /// The spoofed ones in each period.
    pub spoofed: Vec<u64>,
}

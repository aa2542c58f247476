//! One pass over any number of logs.

use std::collections::BTreeMap;
use std::io::{self, Read};

use adab_bots::{Identity, Proxy, Ranges, registry};

use crate::format::{LogFormat, Parser, Request};
use crate::identity::{DnsCheck, Verifier};
use crate::proxies::ProxyEvidence;
use crate::tally::{Tally, Visit};
use crate::timeline::{timeline, timestamp};
use crate::visitors::Visitors;
use crate::{AiTraffic, FileSummary, Report, RobotsHistory, UnreadableLine, lines, notes};

const MOST_UNREADABLE_SHOWN: usize = 10;
const LONGEST_SHOWN: usize = 160;
const MOST_HOSTS: usize = 8;
const MOST_WAITING_BYTES: usize = 8 << 20;

/// What to hold the logs against. The default verifies nothing and uses no network.
pub struct Options {
    /// The site's robots.txt.
    pub robots: RobotsHistory,
    /// The operators' address lists.
    pub ranges: Ranges,
    /// A way to ask DNS about the addresses that no list has.
    pub dns: Option<DnsCheck>,
    /// Leaves out requests that the log shows to be for another host. In ASCII.
    pub host: Option<String>,
    /// Takes the visitor's address from `X-Forwarded-For`.
    pub behind_proxy: bool,
    /// How many of each crawler's violations to keep.
    pub examples: usize,
    /// The layout of lines that are in no format that is known.
    pub log_format: Option<LogFormat>,
}

impl Default for Options {
    fn default() -> Self {
        let (robots, ranges, dns, host, behind_proxy) = Default::default();
        Self { robots, ranges, dns, host, behind_proxy, examples: 5, log_format: None }
    }
}

/// Give it logs with [`read`](Self::read), then [`finish`](Self::finish).
pub struct Analysis {
    pub(crate) robots: RobotsHistory,
    pub(crate) host: Option<String>,
    behind_proxy: bool,
    examples: usize,
    log_format: Option<LogFormat>,
    pub(crate) proxies: ProxyEvidence,
    /// Whether the log as a whole shows its addresses to be a proxy's, so that none was taken for an impostor.
    pub(crate) is_proxied: bool,
    pub(crate) verifier: Verifier,
    /// The visits whose addresses DNS is yet to be asked about.
    waiting: Vec<Visit<'static>>,
    waiting_bytes: usize,
    visitors: Visitors,
    /// By the crawler's index in the registry.
    tallies: Vec<Option<Tally>>,
    span: Option<(i64, i64)>,
    /// The first few hosts that crawlers asked, with their requests.
    pub(crate) hosts: BTreeMap<String, u64>,
    pub(crate) for_other_hosts: u64,
    pub(crate) without_host: u64,
    pub(crate) without_address: u64,
    pub(crate) before_robots: u64,
    report: Report,
}

impl Analysis {
    /// An analysis of no logs yet.
    pub fn new(options: Options) -> Self {
        Self {
            robots: options.robots,
            host: options.host,
            behind_proxy: options.behind_proxy,
            examples: options.examples,
            log_format: options.log_format,
            proxies: ProxyEvidence::default(),
            is_proxied: false,
            verifier: Verifier::new(options.ranges, options.dns),
            waiting: Vec::new(),
            waiting_bytes: 0,
            visitors: Visitors::default(),
            tallies: registry().all().iter().map(|_| None).collect(),
            span: None,
            hosts: BTreeMap::new(),
            for_other_hosts: 0,
            without_host: 0,
            without_address: 0,
            before_robots: 0,
            report: Report { version: 1, ..Report::default() },
        }
    }

    /// Reads a log, gzipped or not. It fails only where the file cannot be started on: a fault further in
    /// goes into the report, with all that came before it.
    pub fn read(&mut self, name: &str, source: impl Read) -> io::Result<()> {
        let mut file = FileSummary { name: name.to_owned(), ..FileSummary::default() };
        let mut parser = Parser::new(self.log_format.clone());
        let ending = lines::for_each(lines::open(source)?, |line| {
            file.lines += 1;
            match parser.parse(line) {
                Ok(Some((request, format))) => {
                    if !file.formats.contains(&format) {
                        file.formats.push(format);
                    }
                    file.requests += 1;
                    file.with_user_agent += u64::from(!matches!(*request.user_agent, [] | [b'-']));
                    self.add(&request);
                }
                Ok(None) => {}
                Err(cause) => {
                    file.unreadable += 1;
                    if self.report.unreadable_examples.len() < MOST_UNREADABLE_SHOWN {
                        let text =
                            String::from_utf8_lossy(&line[..line.len().min(LONGEST_SHOWN)]).into();
                        let example = UnreadableLine {
                            file: name.into(),
                            line: file.lines,
                            cause: cause.text(),
                            text,
                        };
                        self.report.unreadable_examples.push(example);
                    }
                }
            }
        });
        file.error = ending.err().map(|error| error.to_string());
        self.report.unreadable += file.unreadable;
        self.report.files.push(file);
        Ok(())
    }

    /// What the logs showed.
    pub fn finish(mut self) -> Report {
        self.settle_waiting();
        let mut tallies: Vec<Tally> = self.tallies.drain(..).flatten().collect();
        self.is_proxied = self.proxies.is_proxied(&tallies, self.behind_proxy);
        for tally in &mut tallies {
            if self.is_proxied {
                tally.acquit();
            }
            tally.minutes.merge();
        }
        let spoofed: Vec<_> = tallies.iter().map(|tally| &tally.spoofed_minutes).collect();
        let minutes: Vec<_> =
            tallies.iter().map(|it| (it.crawler.token.as_str(), &it.minutes)).collect();
        let mut report = Report {
            first: self.span.map(|(first, _)| timestamp(first)),
            last: self.span.map(|(_, last)| timestamp(last)),
            timeline: timeline(&minutes, &spoofed),
            unlisted: std::mem::take(&mut self.visitors).into_unlisted(),
            ..std::mem::take(&mut self.report)
        };
        report.crawlers =
            tallies.into_iter().map(|tally| tally.into_report(&self.robots)).collect();
        report.crawlers.sort_by_key(|crawler| std::cmp::Reverse(crawler.requests));
        report.ai = AiTraffic::of(&report.crawlers);
        report.notes = notes::about(&self, &report);
        report
    }

    fn add(&mut self, request: &Request<'_>) {
        if let Some(wanted) = &self.host {
            match request.host() {
                Some(host) if !host.eq_ignore_ascii_case(wanted) => {
                    self.for_other_hosts += 1;
                    return;
                }
                Some(_) => {}
                None => self.without_host += 1,
            }
        }
        let time = request.time;
        self.report.requests += 1;
        self.report.bytes = self.report.bytes.saturating_add(request.bytes);
        self.span =
            Some(self.span.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
        let crawler = self.visitors.sort(&request.user_agent, request.bytes);
        self.proxies.note(request, crawler.is_some(), self.behind_proxy);
        let Some(crawler) = crawler else { return };

        let has_robots = !self.robots.versions.is_empty();
        if has_robots {
            self.before_robots += u64::from(self.robots.in_force(time).is_none());
            self.note_host(request);
        }
        let address = request.address(self.behind_proxy);
        self.without_address += u64::from(address.is_none());
        self.count(Visit {
            crawler,
            time,
            address,
            status: if request.status < 1000 { request.status as u16 } else { 0 },
            bytes: request.bytes,
            path: has_robots.then(|| request.path()).flatten(),
        });
        if self.verifier.round_is_full() || self.waiting_bytes > MOST_WAITING_BYTES {
            self.settle_waiting();
        }
    }

    fn note_host(&mut self, request: &Request<'_>) {
        let Some(host) = request.host().map(str::to_ascii_lowercase) else { return };
        if self.hosts.len() < MOST_HOSTS || self.hosts.contains_key(&host) {
            *self.hosts.entry(host).or_default() += 1;
        }
    }

    fn count(&mut self, visit: Visit<'_>) {
        let Some(identity) =
            self.verifier.identity(visit.crawler, visit.address, timestamp(visit.time))
        else {
            self.waiting_bytes +=
                size_of::<Visit>() + visit.path.as_ref().map_or(0, |path| path.len());
            self.waiting
                .push(Visit { path: visit.path.map(|path| path.into_owned().into()), ..visit });
            return;
        };
        if identity == Identity::Unknown {
            self.proxies.known.extend(visit.address.and_then(Proxy::at));
        }
        self.tallies[visit.crawler.index]
            .get_or_insert_with(|| Tally::new(visit.crawler, &self.robots, self.examples))
            .count(&visit, identity, &self.robots);
    }

    fn settle_waiting(&mut self) {
        self.verifier.ask_dns();
        self.waiting_bytes = 0;
        for visit in std::mem::take(&mut self.waiting) {
            self.count(visit);
        }
    }
}

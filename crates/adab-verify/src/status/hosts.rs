//! Sums up each host from rows that are sorted by host, so that only one host is in memory at a time.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;

use adab_folder::{HostProblem, Kind, Line, Outcome, Settings, Tally};
use adab_policy::signals::name;
use adab_policy::{DOCUMENT_LIFE, Decision, Document, Rule, fingerprint};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Status;
use crate::line::{causes_stop, has_verdict};

const MOST_HOSTS: usize = 50;
const MOST_TROUBLES: usize = 100_000;

/// One host's share of a crawl.
#[derive(Clone, Debug, Default, Serialize)]
pub struct HostStatus {
    /// Its name.
    pub host: String,
    /// The requests that it got.
    pub requests: u64,
    /// The bytes of body that they brought.
    pub bytes: u64,
    /// Its pages and files, by standing decision.
    pub decisions: BTreeMap<Decision, u64>,
    /// The shortest time from one of its answers to the next request, in seconds.
    pub shortest_gap: Option<f64>,
    /// The rule that stops it or keeps it from being crawled.
    pub trouble: Option<Rule>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Row {
    host: Box<str>,
    fact: Fact,
}

/// Within a host, requests come in the order that they were sent, and each URL's latest line comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Fact {
    /// Times are in microseconds.
    Request {
        sent_at: i64,
        done_at: i64,
        bytes: u64,
        is_robots: bool,
    },
    Stop(Box<Cause>),
    Url {
        key: i64,
        number: Reverse<u64>,
        verdict: Verdict,
        obstacle: Option<Box<Cause>>,
    },
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Verdict {
    decision: Decision,
    rule: Rule,
    outcome: Outcome,
    limit: Option<Box<str>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Cause {
    rule: Rule,
    url: String,
    evidence: String,
}

impl Row {
    /// What a line says. Stops count only where it `is_current`, since they end with their run.
    pub(super) fn all_of(line: &Line, number: u64, is_current: bool) -> impl Iterator<Item = Self> {
        let cause = |url: String, evidence: Option<&String>| {
            Box::new(Cause {
                rule: line.rule,
                url,
                evidence: evidence.cloned().unwrap_or_default(),
            })
        };
        let request = line.sent_at.zip(line.done_at).map(|(sent_at, done_at)| Fact::Request {
            sent_at: sent_at.as_microsecond(),
            done_at: done_at.as_microsecond(),
            bytes: line.bytes.unwrap_or(0),
            is_robots: line.kind == Kind::Robots,
        });
        let stop = (is_current && causes_stop(line))
            .then(|| Fact::Stop(cause(line.url.clone(), line.detail.as_ref())));
        let obstacle = match line.rule {
            Rule::Address => Some(cause(line.url.clone(), line.detail.as_ref())),
            Rule::RobotsUnavailable => Url::parse(&line.url).ok().map(|url| {
                let reason = line.signals.iter().find(|signal| signal.name == name::UNAVAILABLE);
                cause(Document::robots_url(&url).into(), reason.map(|signal| &signal.value))
            }),
            _ => None,
        };
        let url = line.kind.is_content().then(|| Fact::Url {
            key: fingerprint(&line.url),
            number: Reverse(number),
            verdict: Verdict {
                decision: line.decision,
                rule: line.rule,
                outcome: line.outcome,
                limit: line.limit.as_deref().map(Into::into),
            },
            obstacle,
        });
        [request, stop, url]
            .into_iter()
            .flatten()
            .map(|fact| Self { host: line.host.as_str().into(), fact })
    }
}

/// What all hosts come to.
#[derive(Default)]
pub(super) struct Hosts {
    pub(super) count: u64,
    pub(super) busiest: Vec<HostStatus>,
    pub(super) troubled: u64,
    pub(super) troubles: Vec<HostProblem>,
    pub(super) gaps: [u64; Status::GAP_BOUNDS.len()],
    /// Each page and file once.
    pub(super) latest: Tally,
}

/// The host in hand.
#[derive(Default)]
struct Current {
    status: HostStatus,
    last_done: Option<i64>,
    robots_at: Option<i64>,
    last_key: Option<i64>,
    cause: Option<Box<Cause>>,
}

impl Hosts {
    pub(super) fn sum(
        rows: impl Iterator<Item = io::Result<Row>>,
        settings: &Settings,
    ) -> io::Result<Self> {
        let any_url = Url::parse("http://host.invalid/").expect("a valid URL");
        // A tally counts lines, so each verdict is put on this one.
        let mut line = Line::new(&any_url, Kind::Page, Timestamp::UNIX_EPOCH, settings);
        let (mut hosts, mut current) = (Self::default(), None::<Current>);
        for row in rows {
            let Row { host, fact } = row?;
            if let Some(done) = current.take_if(|current| current.status.host != *host) {
                hosts.add(done);
            }
            let current = current.get_or_insert_with(|| Current {
                status: HostStatus { host: host.into(), ..HostStatus::default() },
                ..Current::default()
            });
            hosts.count_fact(current, fact, &mut line);
        }
        current.into_iter().for_each(|done| hosts.add(done));
        Ok(hosts)
    }

    fn count_fact(&mut self, current: &mut Current, fact: Fact, line: &mut Line) {
        let status = &mut current.status;
        match fact {
            Fact::Request { sent_at, done_at, bytes, is_robots } => {
                (status.requests, status.bytes) =
                    (status.requests + 1, status.bytes.saturating_add(bytes));
                if let Some(gap) = current.last_done.map(|last| (sent_at - last) as f64 / 1e6) {
                    status.shortest_gap =
                        Some(status.shortest_gap.map_or(gap, |least| least.min(gap)));
                    let class =
                        Status::GAP_BOUNDS.iter().rposition(|&bound| f64::from(bound) <= gap);
                    self.gaps[class.unwrap_or(0)] += 1;
                }
                current.last_done = current.last_done.max(Some(done_at));
                current.robots_at = is_robots.then_some(done_at).or(current.robots_at);
            }
            Fact::Stop(cause) => _ = current.cause.get_or_insert(cause),
            Fact::Url { key, .. } if current.last_key == Some(key) => {}
            Fact::Url { key, verdict, obstacle, .. } => {
                current.last_key = Some(key);
                current.cause = current.cause.take().or(obstacle);
                (line.decision, line.rule, line.outcome) =
                    (verdict.decision, verdict.rule, verdict.outcome);
                line.limit = verdict.limit.map(Into::into);
                self.latest.add(line);
                if has_verdict(line) {
                    *status.decisions.entry(line.decision).or_default() += 1;
                }
            }
        }
    }

    fn add(&mut self, Current { mut status, robots_at, cause, .. }: Current) {
        self.count += 1;
        if let Some(cause) = cause {
            let Cause { rule, url, evidence } = *cause;
            let retry_at = robots_at.filter(|_| rule == Rule::RobotsUnavailable).and_then(|at| {
                Timestamp::from_microsecond(at).ok()?.checked_add(DOCUMENT_LIFE).ok()
            });
            (status.trouble, self.troubled) = (Some(rule), self.troubled + 1);
            if self.troubles.len() < MOST_TROUBLES {
                let host = status.host.clone();
                self.troubles.push(HostProblem {
                    host,
                    rule: Some(rule),
                    url,
                    evidence,
                    retry_at,
                    failed_at: None,
                });
            }
        }
        let rank = self.busiest.partition_point(|other| other.requests >= status.requests);
        self.busiest.insert(rank, status);
        self.busiest.truncate(MOST_HOSTS);
    }
}

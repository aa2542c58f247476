//! Sums up each host from rows that are sorted by host, so that only one host is in memory at a time.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;

use adab_folder::{HostProblem, Kind, Line, Outcome, Settings, Tally};
use adab_policy::signals::name;
use adab_policy::{DOCUMENT_LIFE, Decision, Document, Rule, Step, fingerprint};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Status;
use super::shortfall::{Loss, Losses, Shortfall};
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
    /// Why it gives little or nothing, where it is not stopped.
    pub loss: Option<Loss>,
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
        /// Where no answer came.
        silence: Option<Box<Cause>>,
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
    status: Option<u16>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Cause {
    rule: Rule,
    url: String,
    evidence: String,
    failed_at: Option<Step>,
}

impl Row {
    /// What a line says. Stops count only where it `is_current`, since they end with their run.
    pub(super) fn all_of(line: &Line, number: u64, is_current: bool) -> impl Iterator<Item = Self> {
        let cause = |url: String, evidence: Option<&String>| {
            Box::new(Cause {
                rule: line.rule,
                url,
                evidence: evidence.cloned().unwrap_or_default(),
                failed_at: line.failed_at,
            })
        };
        let request = line.sent_at.zip(line.done_at).map(|(sent_at, done_at)| Fact::Request {
            sent_at: sent_at.as_microsecond(),
            done_at: done_at.as_microsecond(),
            bytes: line.bytes.unwrap_or(0),
            is_robots: line.kind == Kind::Robots,
            silence: line.status.is_none().then(|| cause(line.url.clone(), line.detail.as_ref())),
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
                status: line.status,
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
    pub(super) short: u64,
    pub(super) shortfalls: Vec<Shortfall>,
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
    /// The latest request, if it got no answer, and whether the host as a whole seems to be down.
    silence: Option<(Box<Cause>, bool)>,
    losses: Losses,
}

impl Verdict {
    fn loss(&self) -> Option<Loss> {
        match (self.outcome, self.status) {
            (Outcome::HttpError | Outcome::Retry, Some(status @ 400..)) => {
                Some(Loss::Status(status))
            }
            (Outcome::HttpError | Outcome::Retry | Outcome::Failed, _) => Some(Loss::NoAnswer),
            _ if self.rule == Rule::RobotsDisallow || self.rule.is_usage_signal() => {
                Some(Loss::Rule(self.rule))
            }
            _ => None,
        }
    }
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
            Fact::Request { sent_at, done_at, bytes, is_robots, silence } => {
                current.silence = silence.map(|cause| {
                    // One page that never answers says nothing of its host.
                    let is_second = current
                        .silence
                        .as_ref()
                        .is_some_and(|(last, is_down)| *is_down || last.url != cause.url);
                    let is_down = is_second
                        || matches!(cause.failed_at, Some(Step::Dns | Step::Connect | Step::Tls));
                    (cause, is_down)
                });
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
                match verdict.loss() {
                    Some(loss) => *current.losses.by_cause.entry(loss).or_default() += 1,
                    None => {
                        current.losses.kept += u64::from(matches!(
                            verdict.outcome,
                            Outcome::Stored | Outcome::NotModified
                        ))
                    }
                }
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

    fn add(&mut self, mut current: Current) {
        self.count += 1;
        let problem = current.problem();
        let mut status = current.status;
        if let Some(problem) = problem {
            status.trouble = problem.rule;
            status.loss = problem.rule.is_none().then_some(Loss::NoAnswer);
            self.troubled += 1;
            if self.troubles.len() < MOST_TROUBLES {
                self.troubles.push(problem);
            }
        } else if let Some(shortfall) = current.losses.shortfall(&status.host) {
            status.loss = Some(shortfall.cause);
            self.short += 1;
            if self.shortfalls.len() < MOST_TROUBLES {
                self.shortfalls.push(shortfall);
            }
        }
        let rank = self.busiest.partition_point(|other| other.requests >= status.requests);
        self.busiest.insert(rank, status);
        self.busiest.truncate(MOST_HOSTS);
    }
}

impl Current {
    /// What stops the host, keeps it from being crawled, or shows that it no longer answers.
    fn problem(&mut self) -> Option<HostProblem> {
        let failed_at = self.silence.as_ref().and_then(|(cause, _)| cause.failed_at);
        let (rule, cause) = match (self.cause.take(), self.silence.take()) {
            (Some(cause), _) => (Some(cause.rule), cause),
            (None, Some((cause, true))) => (None, cause),
            (None, _) => return None,
        };
        let retry_at = match (rule, self.robots_at) {
            (Some(Rule::RobotsUnavailable), Some(at)) => {
                Timestamp::from_microsecond(at).and_then(|at| at.checked_add(DOCUMENT_LIFE)).ok()
            }
            _ => None,
        };
        let Cause { url, evidence, .. } = *cause;
        Some(HostProblem {
            host: self.status.host.clone(),
            rule,
            url,
            evidence,
            retry_at,
            failed_at,
        })
    }
}

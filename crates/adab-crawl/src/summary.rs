//! What a crawl came to.

use std::collections::BTreeMap;

use adab_folder::{Line, Outcome};
use adab_policy::{Decision, Rule, host_of};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

/// The result of one process's work.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// What it logged.
    #[serde(flatten)]
    pub tally: Tally,
    /// The hosts that are stopped or cannot be crawled, in the whole run.
    pub troubles: Vec<HostProblem>,
    /// Whether nothing is left to do. Otherwise the same command goes on.
    pub finished: bool,
    /// Whether the run was under way before this process.
    pub resumed: bool,
}

impl Summary {
    /// How many pages and files were kept.
    pub fn stored(&self) -> u64 {
        self.tally.count(Outcome::Stored)
    }
}

/// Counts of log lines.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    /// Requests of every kind.
    pub requests: u64,
    /// The bytes of body that they brought.
    pub bytes: u64,
    /// Pages and files that got a decision, by decision and rule. Redirects and errors are not among them.
    pub decisions: BTreeMap<Decision, BTreeMap<Rule, u64>>,
    /// Pages and files by outcome.
    pub outcomes: BTreeMap<Outcome, u64>,
    /// Pages and files by the limit that they were past.
    pub limits: BTreeMap<String, u64>,
    /// The first page or file that ended in an error, and the error.
    pub first_error: Option<(String, String)>,
}

impl Tally {
    /// Counts a line.
    pub fn add(&mut self, line: &Line) {
        self.requests += u64::from(line.sent_at.is_some());
        self.bytes += line.bytes.unwrap_or(0);
        if !line.kind.is_content() {
            return;
        }
        *self.outcomes.entry(line.outcome).or_default() += 1;
        match line.outcome {
            Outcome::Redirect | Outcome::Retry => {}
            Outcome::HttpError | Outcome::Failed => {
                let cause = || {
                    line.detail
                        .clone()
                        .or(line.status.map(|status| format!("status {status}")))
                        .unwrap_or_default()
                };
                self.first_error.get_or_insert_with(|| (line.url.clone(), cause()));
            }
            _ => {
                *self.decisions.entry(line.decision).or_default().entry(line.rule).or_default() += 1
            }
        }
        if let Some(limit) = &line.limit {
            *self.limits.entry(limit.clone()).or_default() += 1;
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        fn add_counts<K: Ord>(sum: &mut BTreeMap<K, u64>, counts: BTreeMap<K, u64>) {
            counts.into_iter().for_each(|(key, count)| *sum.entry(key).or_default() += count);
        }
        self.requests += other.requests;
        self.bytes += other.bytes;
        for (decision, rules) in other.decisions {
            add_counts(self.decisions.entry(decision).or_default(), rules);
        }
        add_counts(&mut self.outcomes, other.outcomes);
        add_counts(&mut self.limits, other.limits);
        self.first_error = self.first_error.take().or(other.first_error);
    }

    /// How many pages and files had this outcome.
    pub fn count(&self, outcome: Outcome) -> u64 {
        self.outcomes.get(&outcome).copied().unwrap_or(0)
    }
}

/// A host that is stopped or cannot be crawled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostProblem {
    /// The host.
    pub host: String,
    /// The rule that its URLs get, or `None` where it has stopped answering and they stay queued.
    pub rule: Option<Rule>,
    /// The URL that caused it.
    pub url: String,
    /// What happened there.
    pub evidence: String,
    /// When a resume will try again.
    pub retry_at: Option<Timestamp>,
}

impl HostProblem {
    pub(crate) fn new(url: &Url, rule: impl Into<Option<Rule>>, evidence: String) -> Self {
        Self {
            host: host_of(url).to_owned(),
            rule: rule.into(),
            url: url.to_string(),
            evidence,
            retry_at: None,
        }
    }

    /// What the operator can do.
    pub fn advice(&self) -> String {
        let again = self
            .retry_at
            .map(|time| {
                format!(
                    "The same command tries again after {}.",
                    time.strftime("%Y-%m-%d %H:%M UTC")
                )
            })
            .unwrap_or_default();
        match self.rule {
            Some(Rule::Challenge) => "adab never solves challenges. Ask the owner to admit your User-Agent, then crawl again with --refresh.".into(),
            Some(Rule::Payment) => "The site charges for crawling. Ask its owner for terms.".into(),
            Some(Rule::Unauthorized | Rule::LoginWall) => "adab never logs in. Ask the owner for access, or leave that URL out with --exclude and add --refresh.".into(),
            Some(Rule::Forbidden) => "Ask the owner for permission. If only that URL is closed, leave it out with --exclude and add --refresh.".into(),
            Some(Rule::RateLimited) => "Come back later with a longer --delay and --refresh.".into(),
            Some(Rule::WaitTooLong) => "Come back with --refresh once that time has passed, or ask the owner for a shorter wait.".into(),
            Some(Rule::Address) => "If the network is yours, open it with --allow-network.".into(),
            Some(_) if self.evidence.starts_with("TLS") => format!("For a private certificate add --ca-file; for a site without TLS give an http:// URL. {again}"),
            Some(_) if self.evidence.starts_with("DNS") => format!("Check the name's spelling and your network. {again}"),
            Some(_) => format!("Without robots.txt nothing may be fetched. {again}"),
            None => "It has stopped answering. Its URLs stay queued, and the same command tries again.".into(),
        }
    }
}

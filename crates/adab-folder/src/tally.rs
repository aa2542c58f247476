//! Counts of log lines.

use std::collections::BTreeMap;

use adab_policy::{Decision, Rule};
use serde::Serialize;

use crate::{Line, Outcome};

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

    /// Adds the counts of later lines.
    pub fn merge(&mut self, other: Self) {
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

//! What a recheck came to: the share lost, by rule and by domain.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use adab_crawl::{HostProblem, Summary};
use adab_folder::Line;
use adab_policy::{Decision, Purpose, Rule};
use serde::Serialize;

/// The version of `recheck.json`.
pub(crate) const FORMAT: u32 = 1;
/// The most domains, and the most hosts in trouble, that are listed. The log has them all.
const MOST_LISTED: usize = 10_000;
const MOST_FAULTS: usize = 20;

/// The result of a recheck. It covers all rows, also where the run resumed an earlier one.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The version of this format.
    pub format: u32,
    /// The use that the rows were checked for.
    pub purpose: Purpose,
    /// The share of the input that it took, as `I/N`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<String>,
    /// The folder of rules that it decided by, where it asked no host itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules_from: Option<String>,
    /// The URL column that was named, by which a takedown finds its rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url_column: Option<String>,
    /// All rows, by their fate.
    #[serde(flatten)]
    pub counts: Counts,
    /// The share of rows that were left out, from 0 to 1.
    pub share_lost: f64,
    /// The rules that cost rows, the most first.
    pub rules: Vec<RuleLoss>,
    /// The 10,000 hosts that lost the most rows, the most first.
    pub domains: Vec<DomainLoss>,
    /// The requests that this run sent.
    pub requests: u64,
    /// Up to 10,000 hosts that could not be asked, and why.
    pub troubles: Vec<HostProblem>,
    /// What is wrong with the first few unreadable rows.
    pub faults: Vec<String>,
    /// The files that hold the kept rows, from the output folder.
    pub files: Vec<PathBuf>,
    /// Anything else that the operator should know.
    pub notices: Vec<String>,
}

/// Rows by their fate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// All of them.
    pub rows: u64,
    /// Those whose decision is `fetch`, or was when their host last answered.
    pub kept: u64,
    /// Those that their site, or the operator, rules out.
    pub refused: u64,
    /// Those whose host could not be asked.
    pub unasked: u64,
    /// Those that are broken, or have no http or https URL.
    pub unreadable: u64,
}

/// The rows that one rule cost.
#[derive(Clone, Debug, Serialize)]
pub struct RuleLoss {
    /// The rule.
    pub rule: Rule,
    /// Whether it means that the host could not be asked.
    pub unasked: bool,
    /// The rows.
    pub rows: u64,
    /// Their share of all rows.
    pub share: f64,
}

/// One host's rows.
#[derive(Clone, Debug, Serialize)]
pub struct DomainLoss {
    /// The host's name.
    pub domain: String,
    /// Its rows, by their fate.
    #[serde(flatten)]
    pub counts: Counts,
    /// The share of its rows that were left out.
    pub share_lost: f64,
    /// The rows that each rule cost it.
    pub rules: BTreeMap<Rule, u64>,
}

impl Counts {
    /// The rows that were left out, for any reason.
    pub fn lost(&self) -> u64 {
        self.rows - self.kept
    }

    fn of(rules: &Rules, unreadable: u64) -> Self {
        let mut counts = Self { rows: unreadable, unreadable, ..Self::default() };
        for (&rule, &rows) in rules {
            counts.rows += rows;
            *match rule {
                _ if keeps(rule) => &mut counts.kept,
                _ if is_unasked(rule) => &mut counts.unasked,
                _ => &mut counts.refused,
            } += rows;
        }
        counts
    }

    fn share_of(&self, rows: u64) -> f64 {
        rows as f64 / self.rows.max(1) as f64
    }
}

fn keeps(rule: Rule) -> bool {
    rule.effect(Purpose::Train) == Some(Decision::Fetch)
}

fn is_unasked(rule: Rule) -> bool {
    matches!(rule, Rule::Address | Rule::RobotsUnavailable | Rule::TdmUnknown)
        || rule.effect(Purpose::Train) == Some(Decision::Stopped)
}

type Rules = BTreeMap<Rule, u64>;

/// Counts of rows, for one host or for all.
#[derive(Default)]
pub(crate) struct Tally {
    /// The rules of hosts that are no longer listed.
    others: Rules,
    hosts: BTreeMap<String, Rules>,
    unreadable: u64,
    faults: Vec<String>,
}

fn add_rules(sum: &mut Rules, rules: &Rules) {
    rules.iter().for_each(|(&rule, rows)| *sum.entry(rule).or_default() += rows);
}

impl Tally {
    pub(crate) fn add(&mut self, line: &Line, is_kept: bool) {
        // A row that stays through an outage is no loss.
        let rule = if is_kept && !keeps(line.rule) { Rule::Allowed } else { line.rule };
        let rules = match self.hosts.get_mut(&line.host) {
            Some(rules) => rules,
            None => self.hosts.entry(line.host.clone()).or_default(),
        };
        *rules.entry(rule).or_default() += 1;
    }

    pub(crate) fn add_unreadable(&mut self, fault: impl FnOnce() -> String) {
        self.unreadable += 1;
        self.faults.extend((self.faults.len() < MOST_FAULTS).then(fault));
    }

    /// How many rows were lost because their host could not be asked.
    pub(crate) fn unasked(&self) -> u64 {
        self.hosts.values().chain([&self.others]).map(|rules| Counts::of(rules, 0).unasked).sum()
    }

    /// The first fault, where there are rows and none of them could be read.
    pub(crate) fn only_faults(&self) -> Option<&str> {
        self.faults.first().map(String::as_str).filter(|_| self.hosts.is_empty())
    }

    pub(crate) fn merge(&mut self, other: Self) {
        add_rules(&mut self.others, &other.others);
        for (host, rules) in other.hosts {
            add_rules(self.hosts.entry(host).or_default(), &rules);
        }
        self.unreadable += other.unreadable;
        self.faults.extend(other.faults);
        self.faults.truncate(MOST_FAULTS);
        // A host's rows arrive together, so one that falls off the list would not have come back.
        if self.hosts.len() > 4 * MOST_LISTED {
            self.hosts = self.take_worst().into_iter().collect();
        }
    }

    fn take_worst(&mut self) -> Vec<(String, Rules)> {
        let mut hosts: Vec<_> = std::mem::take(&mut self.hosts).into_iter().collect();
        hosts.sort_by_cached_key(|(_, rules)| Reverse(Counts::of(rules, 0).lost()));
        for (_, rules) in hosts.drain(hosts.len().min(MOST_LISTED)..) {
            add_rules(&mut self.others, &rules);
        }
        hosts
    }

    pub(crate) fn report(
        mut self,
        purpose: Purpose,
        mut summary: Summary,
        files: Vec<PathBuf>,
        notices: Vec<String>,
    ) -> Report {
        let hosts = self.take_worst();
        let mut all = self.others;
        hosts.iter().for_each(|(_, rules)| add_rules(&mut all, rules));
        let counts = Counts::of(&all, self.unreadable);
        let mut rules: Vec<RuleLoss> = (all.into_iter().filter(|&(rule, _)| !keeps(rule)))
            .map(|(rule, rows)| RuleLoss {
                rule,
                unasked: is_unasked(rule),
                rows,
                share: counts.share_of(rows),
            })
            .collect();
        rules.sort_by_key(|loss| Reverse(loss.rows));
        let domains = hosts.into_iter().filter_map(|(domain, mut rules)| {
            let counts = Counts::of(&rules, 0);
            rules.retain(|&rule, _| !keeps(rule));
            let share_lost = counts.share_of(counts.lost());
            (counts.lost() > 0).then_some(DomainLoss { domain, counts, share_lost, rules })
        });
        summary.troubles.truncate(MOST_LISTED);
        Report {
            format: FORMAT,
            purpose,
            shard: None,
            rules_from: None,
            url_column: None,
            counts,
            share_lost: counts.share_of(counts.lost()),
            rules,
            domains: domains.collect(),
            requests: summary.tally.requests,
            troubles: summary.troubles,
            faults: self.faults,
            files,
            notices,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_that_fall_off_the_list_still_count_in_the_totals() {
        let mut tally = Tally::default();
        for host in 0..50_000 {
            let rules = [(Rule::Allowed, 1), (Rule::RobotsDisallow, 1 + u64::from(host == 49_999))];
            let hosts = [(format!("{host}.example"), rules.into())].into();
            tally.merge(Tally { hosts, ..Tally::default() });
        }
        let summary = Summary {
            tally: Default::default(),
            troubles: vec![],
            finished: true,
            outage: None,
            resumed: false,
        };
        let report = tally.report(Purpose::Train, summary, vec![], vec![]);
        assert_eq!((report.counts.kept, report.counts.refused), (50_000, 50_001));
        assert_eq!((report.domains.len(), &*report.domains[0].domain), (10_000, "49999.example"));
    }
}

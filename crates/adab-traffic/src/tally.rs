//! The running record of one crawler.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::net::IpAddr;
use std::sync::Arc;

use adab_bots::{Crawler, Identity};
use adab_lint::Policy;
use foldhash::HashMap;

use crate::timeline::{Minutes, timestamp};
use crate::{
    BrokenRule, ByIdentity, Compliance, CrawlerReport, Impostor, RobotsHistory, Violation,
};

/// 444 is nginx closing the connection.
const REFUSALS: [u16; 6] = [401, 402, 403, 429, 444, 451];
/// Every crawler in the registry could reach this within 40 MB.
const MOST_ADDRESSES: usize = 14_000;
const MOST_IMPOSTORS: usize = 20;
const CACHE_SECONDS: i64 = 24 * 3600;

/// One request in a known crawler's name.
pub struct Visit<'a> {
    pub crawler: &'static Crawler,
    pub time: i64,
    pub address: Option<IpAddr>,
    pub status: u16,
    pub bytes: u64,
    /// Only where there is a robots.txt to hold it against.
    pub path: Option<Cow<'a, str>>,
}

pub struct Tally {
    pub crawler: &'static Crawler,
    /// Without spoofed requests.
    pub minutes: Minutes,
    pub spoofed_minutes: Minutes,
    pub identity: ByIdentity,
    refusals: ByIdentity,
    bytes: u64,
    span: (i64, i64),
    statuses: BTreeMap<u16, u64>,
    /// With each one's spoofed requests.
    addresses: HashMap<IpAddr, u32>,
    too_many_addresses: bool,
    conduct: Conduct,
}

impl Tally {
    pub fn new(crawler: &'static Crawler, history: &RobotsHistory, most_examples: usize) -> Self {
        Self {
            crawler,
            minutes: Minutes::default(),
            spoofed_minutes: Minutes::default(),
            identity: ByIdentity::default(),
            refusals: ByIdentity::default(),
            bytes: 0,
            span: (i64::MAX, 0),
            statuses: BTreeMap::new(),
            addresses: HashMap::default(),
            too_many_addresses: false,
            conduct: Conduct {
                policies: history.policies_for(crawler),
                most_examples,
                ..Conduct::default()
            },
        }
    }

    pub fn count(&mut self, visit: &Visit<'_>, identity: Identity, history: &RobotsHistory) {
        let spoofed = identity == Identity::Spoofed;
        self.identity.count(identity);
        self.bytes = self.bytes.saturating_add(visit.bytes);
        self.span = (self.span.0.min(visit.time), self.span.1.max(visit.time));
        *self.statuses.entry(visit.status).or_default() += 1;
        if REFUSALS.contains(&visit.status) {
            self.refusals.count(identity);
        }
        if spoofed {
            self.spoofed_minutes.count(visit.time);
        } else {
            self.minutes.count(visit.time);
        }
        if let Some(address) = visit.address {
            if let Some(count) = self.addresses.get_mut(&address) {
                *count = count.saturating_add(spoofed.into());
            } else if self.addresses.len() < MOST_ADDRESSES {
                self.addresses.insert(address, spoofed.into());
            } else {
                self.too_many_addresses = true;
            }
        }
        self.conduct.check(visit, identity, history);
    }

    pub fn is_impostor(&self, address: &IpAddr) -> bool {
        self.addresses.get(address).is_some_and(|&spoofed| spoofed > 0)
    }

    /// Counts every spoofed request as unknown, since its address turned out to be a proxy's.
    pub fn acquit(&mut self) {
        self.minutes.append(&mut self.spoofed_minutes);
        self.addresses.values_mut().for_each(|spoofed| *spoofed = 0);
        self.identity.acquit();
        self.refusals.acquit();
        self.conduct.acquit();
    }

    pub fn into_report(self, history: &RobotsHistory) -> CrawlerReport {
        let spoofing = self.addresses.iter().filter(|(_, count)| **count > 0);
        let mut impostors: Vec<_> = spoofing
            .map(|(&address, &count)| Impostor { address, requests: count.into() })
            .collect();
        impostors.sort_unstable_by_key(|it| (Reverse(it.requests), it.address));
        let impostor_addresses = impostors.len();
        impostors.truncate(MOST_IMPOSTORS);
        impostors.shrink_to_fit();
        CrawlerReport {
            token: &self.crawler.token,
            operator: &self.crawler.operator,
            kind: self.crawler.kind,
            ai: self.crawler.is_ai(),
            obeys_robots_txt: self.crawler.obeys_robots_txt,
            requests: self.identity.total(),
            bytes: self.bytes,
            first: timestamp(self.span.0),
            last: timestamp(self.span.1),
            identity: self.identity,
            addresses: (!self.too_many_addresses).then_some(self.addresses.len()),
            impostors,
            impostor_addresses,
            statuses: self.statuses,
            refusals: self.refusals,
            pace: self.minutes.pace(),
            robots: (!history.versions.is_empty())
                .then(|| self.conduct.into_report(&self.minutes, history)),
        }
    }
}

/// The record against robots.txt.
#[derive(Default)]
struct Conduct {
    /// For each version.
    policies: Vec<Arc<Policy>>,
    totals: Compliance,
    /// By version and line.
    broken: BTreeMap<(usize, u32), BrokenRule>,
    /// For each of those, the spoofed requests that a day-old copy allowed.
    spoofed_but_cached: BTreeMap<(usize, u32), u64>,
    /// With whether each is spoofed, so that the top one is the first to make room.
    examples: BinaryHeap<(bool, Violation)>,
    most_examples: usize,
}

impl Conduct {
    fn check(&mut self, visit: &Visit<'_>, identity: Identity, history: &RobotsHistory) {
        let (Some(path), Some(version)) = (&visit.path, history.in_force(visit.time)) else {
            return;
        };
        self.totals.checked += 1;
        let Some(rule) = self.policies[version].check(path).rule.filter(|rule| !rule.is_allow())
        else {
            return;
        };
        let spoofed = identity == Identity::Spoofed;
        self.totals.violations.count(identity);
        let broken = self.broken.entry((version, rule.line())).or_insert_with(|| BrokenRule {
            file: history.versions[version].name.clone(),
            line: rule.line(),
            rule: rule.to_string(),
            violations: ByIdentity::default(),
            allowed_a_day_before: 0,
        });
        broken.violations.count(identity);
        let cached =
            &self.policies[history.in_force(visit.time - CACHE_SECONDS).unwrap_or(0)..version];
        if cached.iter().any(|policy| policy.check(path).allowed) {
            if spoofed {
                *self.spoofed_but_cached.entry((version, rule.line())).or_default() += 1;
            } else {
                broken.allowed_a_day_before += 1;
            }
        }

        let time = timestamp(visit.time);
        let displaces = |(last_spoofed, last): &(bool, Violation)| {
            (spoofed, time) <= (*last_spoofed, last.time)
        };
        if self.examples.len() < self.most_examples || self.examples.peek().is_some_and(displaces) {
            let violation = Violation {
                time,
                path: path.to_string(),
                address: visit.address,
                identity,
                status: visit.status,
                robots_file: broken.file.clone(),
                line: broken.line,
                rule: broken.rule.clone(),
            };
            self.examples.push((spoofed, violation));
            if self.examples.len() > self.most_examples {
                self.examples.pop();
            }
        }
    }

    fn acquit(&mut self) {
        self.totals.violations.acquit();
        for (key, rule) in &mut self.broken {
            rule.violations.acquit();
            rule.allowed_a_day_before += self.spoofed_but_cached.remove(key).unwrap_or(0);
        }
        let unknown = |(_, example)| (false, Violation { identity: Identity::Unknown, ..example });
        self.examples = self.examples.drain().map(unknown).collect();
    }

    fn into_report(self, minutes: &Minutes, history: &RobotsHistory) -> Compliance {
        let too_fast = minutes.iter().filter(|&(start, count)| {
            let delay = history
                .in_force(start)
                .and_then(|version| self.policies[version].rules.crawl_delay());
            // So many requests cannot fit in a minute with the delay between them.
            delay.is_some_and(|(delay, _)| f64::from(count - 1) * delay.as_secs_f64() > 60.0)
        });
        let mut rules: Vec<_> = self.broken.into_values().collect();
        rules.sort_by_key(|rule| Reverse(rule.violations.total()));
        Compliance {
            minutes_over_crawl_delay: too_fast.count(),
            rules,
            examples: self.examples.into_sorted_vec().into_iter().map(|(_, it)| it).collect(),
            ..self.totals
        }
    }
}

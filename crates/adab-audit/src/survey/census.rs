//! The counts of a survey's rows.

use std::collections::BTreeMap;

use adab_bots::registry;
use adab_policy::Purpose;
use adab_signals::SignalKind;
use serde::Serialize;

use super::row::{Access, HostRow, Preference, RobotsState};
use crate::declaration::by_owners_key;

/// How many hosts do what. Hosts that could not be asked count in `hosts` and `not_asked` only.
#[derive(Clone, Debug, Serialize)]
pub struct Census {
    /// All hosts.
    pub hosts: u64,
    /// Those whose rules are known, which every share is of.
    pub answered: u64,
    /// The others, by reason.
    pub not_asked: BTreeMap<String, u64>,
    /// Those that answered, by what they serve as robots.txt.
    pub robots: BTreeMap<RobotsState, u64>,
    /// Those whose home page was read.
    pub homes_read: u64,
    /// Each major crawler, the most blocked first.
    pub crawlers: Vec<CrawlerCounts>,
    /// The hosts that set each kind of signal.
    pub signals: BTreeMap<String, u64>,
    /// The same, among those whose home page was read. Of the others, tags and headers are unknown.
    pub signals_where_read: BTreeMap<String, u64>,
    /// The hosts whose tdmrep.json reserves some paths, and not the home page.
    pub partly_reserved: u64,
    /// The hosts whose home page was read and sets no TDMRep, while their tdmrep.json gave no answer.
    pub tdmrep_unknown: u64,
    /// What the signals say of each use.
    #[serde(serialize_with = "by_owners_key")]
    pub uses: BTreeMap<Purpose, BTreeMap<Preference, u64>>,
}

/// How many hosts give one crawler each [`Access`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct CrawlerCounts {
    /// Its token.
    pub token: &'static str,
    /// Who runs it.
    pub operator: &'static str,
    /// See [`Access::BlockedByName`].
    pub blocked_by_name: u64,
    /// See [`Access::Blocked`].
    pub blocked: u64,
    /// See [`Access::Partly`].
    pub partly: u64,
    /// See [`Access::Open`].
    pub open: u64,
}

impl CrawlerCounts {
    /// The hosts that block it, by name or not.
    pub fn all_blocked(&self) -> u64 {
        self.blocked_by_name + self.blocked
    }
}

impl Census {
    pub(super) fn new() -> Self {
        let counts = |crawler: &'static adab_bots::Crawler| CrawlerCounts {
            token: &crawler.token,
            operator: &crawler.operator,
            ..CrawlerCounts::default()
        };
        Self {
            hosts: 0,
            answered: 0,
            not_asked: BTreeMap::new(),
            robots: BTreeMap::new(),
            homes_read: 0,
            crawlers: registry().major().map(counts).collect(),
            signals: BTreeMap::new(),
            signals_where_read: BTreeMap::new(),
            partly_reserved: 0,
            tdmrep_unknown: 0,
            uses: BTreeMap::new(),
        }
    }

    pub(super) fn add(&mut self, row: &HostRow) {
        self.hosts += 1;
        if row.robots == RobotsState::Unknown {
            *self.not_asked.entry(row.reason.clone().unwrap_or_default()).or_default() += 1;
            return;
        }
        self.answered += 1;
        self.homes_read += u64::from(row.home_read);
        *self.robots.entry(row.robots).or_default() += 1;
        for counts in &mut self.crawlers {
            match row.crawlers.get(counts.token) {
                Some(Access::BlockedByName) => counts.blocked_by_name += 1,
                Some(Access::Blocked) => counts.blocked += 1,
                Some(Access::Partly) => counts.partly += 1,
                Some(Access::Open) => counts.open += 1,
                None => {}
            }
        }
        for mark in &row.marks {
            *self.signals.entry(mark.clone()).or_default() += 1;
            *self.signals_where_read.entry(mark.clone()).or_default() += u64::from(row.home_read);
        }
        self.partly_reserved += u64::from(!row.reserved_paths.is_empty());
        if row.home_read && row.tdmrep_unread {
            let is_unknown = |kind: &SignalKind| row.sets(kind).is_none();
            self.tdmrep_unknown += u64::from(SignalKind::all().iter().any(is_unknown));
        }
        for (&about, &preference) in &row.uses {
            *self.uses.entry(about).or_default().entry(preference).or_default() += 1;
        }
    }

    pub(super) fn rank(&mut self) {
        self.crawlers.sort_by_key(|counts| std::cmp::Reverse(counts.all_blocked()));
    }
}

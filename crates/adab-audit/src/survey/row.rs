//! What one host's answers come to. It is a pure function of them.

use std::collections::{BTreeMap, BTreeSet};

use adab_bots::{Crawler, registry};
use adab_crawl::{Line, Outcome, Site};
use adab_lint::{File, Via};
use adab_policy::signals::name;
use adab_policy::{Answer, Purpose, Rule, Signal, Source, TdmFile, origin_of, sha256_hex};
use adab_signals::{SignalKind, Subject, kinds_among};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};
use url::Url;

use crate::declaration::{by_owners_key, declarations, general_signals, shortened};

/// The format of [`HostRow`].
pub(super) const VERSION: u32 = 1;
/// The reason of a host that was asked for robots.txt only.
pub(super) const LONG_DELAY: &str = "long Crawl-delay";
/// The reason of a host whose home page redirects to another site.
pub(super) const MOVED: &str = "redirects to another site";
/// A row stays small, whatever a site sends.
const MOST_SIGNALS: usize = 32;
/// Stands for any page that no rule singles out.
const ORDINARY_PAGE: &str = "/0rdinary-page";

/// One origin of a survey.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostRow {
    /// The row's format.
    pub version: u32,
    /// The host.
    pub host: String,
    /// Its scheme, host and port.
    pub origin: String,
    /// When robots.txt was asked for.
    pub time: Timestamp,
    /// What came of that.
    pub robots: RobotsState,
    /// The status at the end of its redirects, where the crawl could use one.
    pub robots_status: Option<u16>,
    /// Why the host could not be asked, or why its home page was not read: a rule of the policy, or a status.
    pub reason: Option<String>,
    /// Whether the home page's headers and tags were read.
    pub home_read: bool,
    /// What robots.txt lets each major crawler fetch. Empty where the host could not be asked.
    pub crawlers: BTreeMap<String, Access>,
    /// The keys of the [kinds of signal](adab_signals::SignalKind) that it sets.
    pub marks: BTreeSet<String>,
    /// What those signals say of the home page, for each use that they mention.
    #[serde(serialize_with = "by_owners_key")]
    pub uses: BTreeMap<Purpose, Preference>,
    /// The signals themselves.
    pub signals: Vec<Signal>,
    /// The paths that its tdmrep.json reserves, where the home page is not among them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reserved_paths: Vec<String>,
    /// Whether its tdmrep.json gave no answer, so that what it reserves is unknown.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tdmrep_unread: bool,
}

/// What came of the request for robots.txt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RobotsState {
    /// There is a file.
    Found,
    /// There is none.
    Missing,
    /// A page without rules, or other text, is served in its place.
    NotRobots,
    /// The host could not be asked. Nothing is known of it.
    Unknown,
}

/// What robots.txt lets a crawler fetch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Access {
    /// A group that names it closes the site, but for any exceptions.
    BlockedByName,
    /// The `*` group, or one that it falls back to, does so.
    Blocked,
    /// Some paths are closed.
    Partly,
    /// Nothing is closed.
    Open,
}

/// What a host's signals say of one use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Preference {
    /// All that speak of it refuse it.
    Refused,
    /// They disagree.
    Conflicting,
    /// All that speak of it allow it.
    Allowed,
}

pub(super) struct Answers {
    pub(super) home: Url,
    pub(super) site: Site,
    pub(super) robots: Answer,
    pub(super) page: Line,
}

impl HostRow {
    pub(super) fn new(Answers { home, site, robots, page }: Answers) -> Self {
        let state = match robots.status {
            _ if site.robots.unavailable().is_some() => RobotsState::Unknown,
            None => RobotsState::Unknown,
            // Of anything but a robots.txt, only the rule lines are kept (U13).
            Some(200..=299) if robots.kept.is_empty() && robots.sha256 != Some(sha256_hex(b"")) => {
                RobotsState::NotRobots
            }
            Some(200..=299) => RobotsState::Found,
            Some(_) => RobotsState::Missing,
        };
        let home_read = matches!(page.status, Some(200..=299))
            && matches!(page.outcome, Outcome::Indexed | Outcome::Discarded)
            && (page.rule == Rule::Allowed || page.rule.is_usage_signal());
        let reason = match (page.rule, page.status) {
            _ if home_read => None,
            (Rule::RobotsUnavailable, _) if state == RobotsState::Unknown => {
                Some(robots.status.map_or("no answer".into(), |status| format!("status {status}")))
            }
            (Rule::Allowed, None) => Some("no answer".into()),
            (Rule::Allowed, Some(status)) => Some(format!("status {status}")),
            (rule, _) => Some(rule.to_string()),
        };
        let mut row = Self {
            version: VERSION,
            host: adab_policy::host_of(&home).to_owned(),
            origin: origin_of(&home).to_owned(),
            time: robots.at,
            robots: state,
            robots_status: robots.status,
            reason,
            home_read,
            crawlers: BTreeMap::new(),
            marks: BTreeSet::new(),
            uses: BTreeMap::new(),
            signals: Vec::new(),
            reserved_paths: Vec::new(),
            tdmrep_unread: site.tdm.signals(&home).iter().any(|it| it.name == name::UNAVAILABLE),
        };
        if state != RobotsState::Unknown {
            let file = File::read(&robots.kept);
            let access = |crawler: &Crawler| (crawler.token.clone(), access(&file, crawler));
            row.crawlers = registry().major().map(access).collect();
            let mut seen = [site.robots.signals(&home), site.tdm.signals(&home)].concat();
            let more: Vec<Signal> =
                page.signals.into_iter().filter(|it| !seen.contains(it)).collect();
            seen.extend(more);
            row.read_signals(general_signals(&file, &seen, &home), &home);
            row.read_reserved_paths(&site.tdm, &home);
        }
        row
    }

    fn read_signals(&mut self, mut signals: Vec<Signal>, home: &Url) {
        for preference in declarations(&signals, home, self.time) {
            if preference.is_direct && !preference.is_addressed {
                let said =
                    if preference.allows { Preference::Allowed } else { Preference::Refused };
                let held = self.uses.entry(preference.about).or_insert(said);
                if *held != said {
                    *held = Preference::Conflicting;
                }
            }
        }
        let kinds = kinds_among(&signals, &Subject::new(home.as_str(), "*", self.time));
        self.marks = kinds.iter().map(|kind| kind.key.to_owned()).collect();
        signals.retain(|signal| (signal.source, &*signal.name) != (Source::Embedded, name::IMAGE));
        signals.truncate(MOST_SIGNALS);
        signals.iter_mut().for_each(|signal| signal.value = shortened(&signal.value));
        self.signals = signals;
    }

    fn read_reserved_paths(&mut self, file: &TdmFile, home: &Url) {
        let is_reservation = |it: &Signal| {
            it.name == name::TDM_RESERVATION && adab_signals::tdm::reserves(&it.value)
        };
        if !file.signals(home).iter().any(is_reservation) {
            self.reserved_paths = file.reserved().take(MOST_SIGNALS).map(shortened).collect();
        }
        if !self.reserved_paths.is_empty() {
            self.marks.extend(Rule::TdmReserved.definition().kind.map(|kind| kind.key.to_owned()));
        }
    }

    /// Whether it sets a kind of signal, if that is known. A home page that was not read may carry any tag or header.
    pub fn sets(&self, kind: &SignalKind) -> Option<bool> {
        let is_set = self.marks.contains(kind.key);
        let is_known = match self.robots {
            RobotsState::Unknown => false,
            _ if is_tdmrep(kind) => self.home_read && !self.tdmrep_unread,
            _ => self.home_read || is_only_in_robots(kind),
        };
        (is_set || is_known).then_some(is_set)
    }

    /// Whether a later start has nothing to add to it.
    pub(super) fn is_final(&self) -> bool {
        match self.reason.as_deref() {
            Some(MOVED) => true,
            Some(LONG_DELAY) => false,
            _ => self.robots != RobotsState::Unknown,
        }
    }

    /// The crawlers that it blocks by name.
    pub fn blocked_by_name(&self) -> Vec<&str> {
        let blocked = self.crawlers.iter().filter(|(_, access)| **access == Access::BlockedByName);
        blocked.map(|(token, _)| token.as_str()).collect()
    }
}

pub(super) fn is_tdmrep(kind: &SignalKind) -> bool {
    Rule::TdmReserved.definition().kind == Some(*kind)
}

pub(super) fn is_only_in_robots(kind: &SignalKind) -> bool {
    let mut definitions = Rule::ALL.iter().map(|rule| rule.definition());
    definitions.all(|it| it.kind != Some(*kind) || it.group.is_some())
}

fn access(file: &File<'_>, crawler: &Crawler) -> Access {
    let followed = file.followed_by(crawler);
    let closes_some = || followed.policy.rules.iter().any(|rule| !rule.is_allow());
    match followed.policy.check(ORDINARY_PAGE).allowed {
        false if followed.via == Via::Own => Access::BlockedByName,
        false => Access::Blocked,
        true if closes_some() => Access::Partly,
        true => Access::Open,
    }
}

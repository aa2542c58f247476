//! When a host may next be asked (part P).

use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::stop::Streaks;
use crate::{LONGEST_WAIT, Rule, Stop};

/// The gap between requests to a host (P1).
pub const DEFAULT_DELAY: Duration = Duration::from_secs(3);
/// The gap for bulk and API hosts (P2).
pub const BULK_DELAY: Duration = Duration::from_secs(1);

/// The most that adapting adds to a gap (P7).
const MOST_ADAPTED: Duration = Duration::from_secs(60);
/// Each dropped connection doubles the gap, this many times at most.
const MOST_DROPS: u32 = 4;
/// A response must take this much longer than usual, and twice as long, to count as slow. Less is jitter.
const SLOW_MARGIN: Duration = Duration::from_millis(250);

/// The operator's part in the pace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PaceSettings {
    /// The operator's delay, where one is set (P4).
    pub delay: Option<Duration>,
    /// Bulk and API hosts (P2).
    pub bulk_hosts: BTreeSet<String>,
    /// Whether every host is a bulk host, as in a download.
    pub all_bulk: bool,
    /// The operator's own hosts (P4).
    pub own_hosts: BTreeSet<String>,
}

impl PaceSettings {
    /// The most requests in one delay to the names of one domain on one address (P10).
    pub const DOMAIN_REQUESTS: usize = 10;

    /// The registrable domain whose pace a host shares (P10). An address has none.
    pub fn domain_of(host: &str) -> Option<&str> {
        let is_address = host.starts_with('[') || host.parse::<Ipv4Addr>().is_ok();
        if is_address { None } else { psl::domain_str(host) }
    }

    /// The least gap for a host, before its Crawl-delay is known.
    pub fn delay_for(&self, host: &str, non_public: bool) -> Duration {
        let floor = if self.all_bulk || self.bulk_hosts.contains(host) {
            BULK_DELAY
        } else {
            DEFAULT_DELAY
        };
        match self.delay {
            Some(delay) if non_public || self.own_hosts.contains(host) => delay,
            Some(delay) => delay.max(floor),
            None => floor,
        }
    }
}

/// What a host is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum WaitReason {
    /// The usual gap.
    #[strum(serialize = "the usual delay")]
    Delay,
    /// P3.
    #[strum(serialize = "its Crawl-delay")]
    CrawlDelay,
    /// P7.
    #[strum(serialize = "it has slowed down")]
    Slow,
    /// P5 and P6.
    #[strum(serialize = "it answered 429 or 503")]
    Busy,
}

/// One host's pace. It is stored, so that it holds across resumes and workers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pace {
    last_done: Option<Timestamp>,
    non_public: bool,
    /// By origin. The pace belongs to the host, so the longest holds.
    crawl_delays: BTreeMap<String, Duration>,
    busy_until: Option<Timestamp>,
    pub(crate) waits: usize,
    #[serde(skip_serializing_if = "Streaks::is_empty")]
    pub(crate) streaks: Streaks,
    usual_latency: Option<Duration>,
    slowness: Duration,
    drops: u32,
}

impl Pace {
    /// The earliest time for the next request and what sets it, or `None` before the first request.
    pub fn ready_at(&self, host: &str, settings: &PaceSettings) -> Option<(Timestamp, WaitReason)> {
        let usual = self.usual_delay(host, settings);
        let crawl_delay = self.crawl_delays.values().copied().max().unwrap_or_default();
        let gap = usual.max(crawl_delay);
        let adapted = self.adapted(gap);
        let reason = match (adapted.is_zero(), crawl_delay > usual) {
            (false, _) => WaitReason::Slow,
            (true, true) => WaitReason::CrawlDelay,
            (true, false) => WaitReason::Delay,
        };
        let paced = later(self.last_done?, gap.saturating_add(adapted));
        Some(match self.busy_until {
            Some(until) if until > paced => (until, WaitReason::Busy),
            _ => (paced, reason),
        })
    }

    /// The host's gap before its Crawl-delay and its answers lengthen it.
    pub fn usual_delay(&self, host: &str, settings: &PaceSettings) -> Duration {
        settings.delay_for(host, self.non_public)
    }

    /// Keeps the waits that were under way whole, after the clock has jumped forward from this time (P1).
    /// Returns whether that moved a wait which the host had asked for.
    pub fn clock_stepped(&mut self, from: Timestamp, by: Duration) -> bool {
        let Some(last_done) = self.last_done.filter(|&last_done| last_done <= from) else {
            return false;
        };
        self.last_done = Some(later(last_done, by));
        self.busy_until =
            self.busy_until.filter(|&until| until > from).map(|until| later(until, by));
        self.busy_until.is_some()
    }

    /// What a slow or failing host adds to its gap: at most twenty gaps, and never more than a minute.
    fn adapted(&self, gap: Duration) -> Duration {
        let step = gap.clamp(Duration::from_millis(100), MOST_ADAPTED);
        (self.slowness + step * ((1 << self.drops.min(MOST_DROPS)) - 1))
            .min(step * 20)
            .min(MOST_ADAPTED)
    }

    /// How long after this time the host has asked to be left alone, if it has.
    pub fn busy_for(&self, now: Timestamp) -> Option<Duration> {
        self.busy_until?.duration_since(now).try_into().ok()
    }

    /// Records that a request ended, or may have, at this time.
    pub fn ended(&mut self, at: Timestamp) {
        self.last_done = self.last_done.max(Some(at));
    }

    /// Records whether the host's address is outside the public internet (P4).
    pub fn set_non_public(&mut self, non_public: bool) {
        self.non_public = non_public;
    }

    /// Records an origin's Crawl-delay (P3), and returns whether that is news.
    pub fn set_crawl_delay(&mut self, origin: &str, delay: Option<Duration>) -> bool {
        let before = match delay {
            Some(delay) => self.crawl_delays.insert(origin.to_owned(), delay),
            None => self.crawl_delays.remove(origin),
        };
        before != delay
    }

    /// Adapts to the time that the host took to begin its answer (P7).
    pub fn answered_in(&mut self, latency: Duration) {
        let usual = self.usual_latency.map_or(latency, |usual| usual.min(latency));
        let excess = latency - usual;
        let wanted = if excess > usual.max(SLOW_MARGIN) { excess * 2 } else { Duration::ZERO };
        let eased =
            Some(self.slowness / 2).filter(|&half| half > SLOW_MARGIN / 4).unwrap_or_default();
        self.slowness = wanted.max(eased).min(MOST_ADAPTED);
        self.drops = self.drops.saturating_sub(1);
        // The usual time creeps up, or one quick static file would make every dynamic page look slow for ever.
        self.usual_latency = Some(usual + excess / 32);
    }

    /// Adapts to a connection that was refused, dropped or timed out (P7).
    pub fn dropped(&mut self) {
        self.drops = (self.drops + 1).min(MOST_DROPS);
    }

    /// The stop for a URL while more than 900 s are left of a wait that an earlier run was asked for (S5).
    pub fn stop(&self, url: &Url, now: Timestamp) -> Option<Stop> {
        let until = self.busy_until.filter(|&until| until > later(now, LONGEST_WAIT))?;
        let evidence = format!("a Retry-After that lasts until {until:.0}");
        Some(Stop { rule: Rule::WaitTooLong, url: url.to_string(), evidence })
    }

    /// Takes in what another worker knows of the host. Whichever asked last has the latest count of waits.
    pub fn merge(&mut self, mut other: Self) {
        if other.last_done > self.last_done {
            std::mem::swap(self, &mut other);
        }
        self.busy_until = self.busy_until.max(other.busy_until);
        for (origin, delay) in other.crawl_delays {
            self.crawl_delays
                .entry(origin)
                .and_modify(|own| *own = delay.max(*own))
                .or_insert(delay);
        }
    }

    /// Starts a new run. Gaps and waits still hold, but the counts towards a stop begin again.
    pub fn begin_run(&mut self) {
        self.waits = 0;
        self.streaks = Streaks::default();
    }

    pub(crate) fn wait(&mut self, from: Timestamp, wait: Duration) {
        self.waits += 1;
        self.busy_until = Some(later(from, wait));
    }
}

pub(crate) fn later(time: Timestamp, by: Duration) -> Timestamp {
    time.checked_add(by).unwrap_or(Timestamp::MAX)
}

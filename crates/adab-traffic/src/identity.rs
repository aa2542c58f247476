//! Settles who sent each request before it is counted, so that impostors stay out of a crawler's record.

use std::net::IpAddr;

use adab_bots::{Crawler, DnsFinding, Evidence, Identity, Ranges};
use foldhash::HashMap;
use jiff::Timestamp;

/// Asks DNS about each claim, and answers in order. `adab_bots::Resolver::check` is one.
pub type DnsCheck = Box<dyn FnMut(&[(&Crawler, IpAddr)]) -> Vec<DnsFinding>>;

/// The most claims that one analysis asks DNS about.
pub const MAX_DNS_LOOKUPS: usize = 50_000;
/// Claims are asked about together. A round of this many failures means that the server is down.
const ROUND: usize = 128;

pub struct Verifier {
    pub ranges: Ranges,
    dns: Option<DnsCheck>,
    /// By crawler and address. `None` is in the next round.
    findings: HashMap<(usize, IpAddr), Option<DnsFinding>>,
    round: Vec<(&'static Crawler, IpAddr)>,
    pub failures: usize,
    pub gave_up: bool,
    pub hit_limit: bool,
}

impl Verifier {
    pub fn new(ranges: Ranges, dns: Option<DnsCheck>) -> Self {
        let (findings, round, failures, gave_up, hit_limit) = Default::default();
        Self { ranges, dns, findings, round, failures, gave_up, hit_limit }
    }

    pub fn uses_dns(&self) -> bool {
        self.dns.is_some()
    }

    /// `None` until [`Verifier::ask_dns`] has run.
    pub fn identity(
        &mut self,
        crawler: &'static Crawler,
        address: Option<IpAddr>,
        time: Timestamp,
    ) -> Option<Identity> {
        let Some(address) = address else { return Some(Identity::Unknown) };
        let list = self.ranges.check(crawler, address, time);
        let mut evidence = Evidence { crawler, address, list, dns: None };
        if self.dns.is_some() && evidence.needs_dns() {
            let claim = (crawler.index, address);
            if !self.findings.contains_key(&claim) && !self.gave_up {
                self.hit_limit = self.findings.len() == MAX_DNS_LOOKUPS;
                if !self.hit_limit {
                    self.findings.insert(claim, None);
                    self.round.push((crawler, address));
                }
            }
            if let Some(finding) = self.findings.get(&claim) {
                evidence.dns = Some(finding.as_ref()?);
            }
        }
        Some(evidence.identity())
    }

    pub fn round_is_full(&self) -> bool {
        self.round.len() >= ROUND
    }

    pub fn ask_dns(&mut self) {
        let Some(dns) = &mut self.dns else { return };
        if self.round.is_empty() {
            return;
        }
        let mut findings = dns(&self.round).into_iter();
        let mut failures = 0;
        for (crawler, address) in self.round.drain(..) {
            let finding =
                findings.next().unwrap_or_else(|| DnsFinding::Failed("no finding".into()));
            failures += usize::from(matches!(finding, DnsFinding::Failed(_)));
            self.findings.insert((crawler.index, address), Some(finding));
        }
        // Where the server has answered before, the failures are some network's own.
        self.failures += failures;
        self.gave_up = self.failures >= ROUND && self.failures == self.findings.len();
    }
}

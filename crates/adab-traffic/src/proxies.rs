//! Tells whether a log holds the addresses of a proxy, behind which genuine crawlers would look spoofed.

use std::collections::BTreeSet;
use std::net::IpAddr;

use adab_bots::Proxy;
use foldhash::HashMap;

use crate::format::Request;
use crate::tally::Tally;

/// How many of the requests by others than known crawlers are looked at.
const SAMPLE: u64 = 20_000;

#[derive(Default)]
pub struct ProxyEvidence {
    /// Those that crawlers' addresses belong to.
    pub known: BTreeSet<Proxy>,
    sampled: u64,
    /// The sample's requests by address.
    others: HashMap<IpAddr, u64>,
    /// The requests that were looked at for `X-Forwarded-For`, and those that have it.
    seen: u64,
    forwarded: u64,
}

impl ProxyEvidence {
    pub fn note(&mut self, request: &Request<'_>, is_crawler: bool, behind_proxy: bool) {
        if self.seen < SAMPLE && !behind_proxy {
            self.seen += 1;
            self.forwarded += u64::from(request.is_forwarded());
        }
        if self.sampled < SAMPLE && !is_crawler {
            self.sampled += 1;
            if let Some(address) = request.address(behind_proxy) {
                *self.others.entry(address).or_default() += 1;
            }
        }
    }

    /// Whether most lines name another address as the visitor's. An impostor can forge that only on its own lines.
    pub fn is_mostly_forwarded(&self) -> bool {
        2 * self.forwarded > self.seen
    }

    /// Whether the log as a whole has a proxy's addresses. One verified crawler shows that it has the visitors' own.
    pub fn is_proxied(&self, tallies: &[Tally], behind_proxy: bool) -> bool {
        if tallies.iter().any(|tally| tally.identity.verified > 0) {
            return false;
        }
        let accused = tallies.iter().filter(|tally| tally.identity.spoofed > 0);
        let operators: BTreeSet<&str> = accused.map(|tally| &*tally.crawler.operator).collect();
        // Hardly any site is visited by impostors of several operators and by no genuine crawler.
        let is_everyone_accused = operators.len() > 1 && !behind_proxy;
        is_everyone_accused || self.is_mostly_forwarded() || self.shares_addresses(tallies)
    }

    /// Whether the addresses that look like impostors also bring most of the site's other visitors.
    fn shares_addresses(&self, tallies: &[Tally]) -> bool {
        let is_impostor = |address| tallies.iter().any(|tally| tally.is_impostor(address));
        let shared = self.others.iter().filter(|(address, _)| is_impostor(address));
        2 * shared.map(|(_, count)| count).sum::<u64>() > self.sampled
    }
}

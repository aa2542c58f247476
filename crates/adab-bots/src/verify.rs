//! Whether a request really came from the crawler that it named.

use std::fmt;
use std::net::IpAddr;

use crate::{Crawler, ListFinding, Proxy, RangeList};

named! {
    /// The answer.
    Identity {
        /// The address is the operator's.
        Verified = "verified",
        /// It is not.
        Spoofed = "spoofed",
        /// The evidence does not say.
        Unknown = "unknown",
    }
}

/// What forward-confirmed reverse DNS showed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DnsFinding {
    /// The address has this name in the operator's domain, and the name leads back to it.
    Confirmed(String),
    /// It has this name in the operator's domain, but the name does not lead back.
    Unconfirmed(String),
    /// Its name is in none of the operator's domains.
    Foreign(String),
    /// It has no name.
    Nameless,
    /// A look-up failed, for this reason.
    Failed(String),
}

/// All that is known about one claim. `Display` gives the reason for its [`identity`](Self::identity).
#[derive(Clone, Copy, Debug)]
pub struct Evidence<'a> {
    /// The crawler that the request named.
    pub crawler: &'a Crawler,
    /// Where it came from.
    pub address: IpAddr,
    /// What the published lists show.
    pub list: ListFinding<'a>,
    /// What DNS shows, if it was asked.
    pub dns: Option<&'a DnsFinding>,
}

impl Evidence<'_> {
    /// Either method can verify. Only a clear answer from one of them makes a claim spoofed.
    pub fn identity(&self) -> Identity {
        use DnsFinding::{Confirmed, Foreign, Nameless, Unconfirmed};
        match (self.list, self.dns) {
            (ListFinding::Listed(..), _) | (_, Some(Confirmed(_))) => Identity::Verified,
            (ListFinding::Absent(_), _) | (_, Some(Unconfirmed(_) | Foreign(_) | Nameless))
                if !self.crawler.uses_other_addresses && Proxy::at(self.address).is_none() =>
            {
                Identity::Spoofed
            }
            _ => Identity::Unknown,
        }
    }

    /// Whether asking DNS could change the answer.
    pub fn needs_dns(&self) -> bool {
        let listed = matches!(self.list, ListFinding::Listed(..));
        self.dns.is_none() && !listed && !self.crawler.dns_suffixes.is_empty()
    }

    fn about_lists(&self) -> Option<String> {
        let address = self.address;
        let named = |list: &RangeList| match list.date {
            Some(date) => format!("the list of {} ({})", date.strftime("%F"), list.source),
            None => format!("the undated list ({})", list.source),
        };
        Some(match self.list {
            ListFinding::Listed(list, range) => {
                format!("{address} is in {range}, on {}", named(list))
            }
            ListFinding::Absent(list) => format!("{address} is not on {}", named(list)),
            ListFinding::AbsentFromOld(list) => {
                format!("{address} is not on {}, which may be out of date", named(list))
            }
            ListFinding::Missing(source) => format!("there is no copy of the list at {source}"),
            ListFinding::Unpublished => return None,
        })
    }

    fn about_dns(&self) -> Option<String> {
        let address = self.address;
        let named = |name| format!("reverse DNS names {address} {name}");
        Some(match self.dns {
            Some(DnsFinding::Confirmed(name)) => format!("{}, which leads back to it", named(name)),
            Some(DnsFinding::Unconfirmed(name)) => {
                format!("{}, which does not lead back to it", named(name))
            }
            Some(DnsFinding::Foreign(name)) => {
                format!(
                    "{}, which is not in {}",
                    named(name),
                    self.crawler.dns_suffixes.join(" or ")
                )
            }
            Some(DnsFinding::Nameless) => format!("{address} has no name in reverse DNS"),
            Some(DnsFinding::Failed(cause)) => format!("DNS gave no answer ({cause})"),
            None if self.needs_dns() => "DNS was not asked".into(),
            None => return None,
        })
    }
}

impl fmt::Display for Evidence<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let token = &self.crawler.token;
        let mut reasons: Vec<String> =
            self.about_dns().into_iter().chain(self.about_lists()).collect();
        match self.identity() {
            Identity::Unknown if reasons.is_empty() => {
                reasons
                    .push(format!("no list of addresses and no DNS domain is known for {token}"));
            }
            Identity::Unknown if let Some(proxy) = Proxy::at(self.address) => {
                reasons.push(match proxy {
                    Proxy::Private => "the address is a private one, probably a proxy's".into(),
                    Proxy::Cdn(name) => {
                        format!("the address is {name}'s, so have the server log the visitor's own")
                    }
                });
            }
            Identity::Unknown if self.crawler.uses_other_addresses => {
                reasons.push(format!("{token} also runs on its users' machines"));
            }
            Identity::Unknown => {}
            // The first reason settles it, and a list that is not at hand adds nothing.
            _ if matches!(self.list, ListFinding::Missing(_)) => reasons.truncate(1),
            _ => {}
        }
        f.write_str(&reasons.join("; "))
    }
}

//! The address ranges that operators publish, and what they show about an address.

use std::net::IpAddr;

use ipnet::IpNet;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{Crawler, registry};

/// Operators add addresses often, so a list soon stops being complete.
const COMPLETE_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);
/// They give addresses up less often, so it speaks for longer about the past.
const COMPLETE_BEFORE: SignedDuration = SignedDuration::from_hours(180 * 24);

/// One operator's list.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct RangeList {
    /// Whose list it is: one of some crawler's [`Crawler::list_sources`].
    pub source: String,
    /// When it was last known to be current: when it was fetched, or else the date in it.
    pub date: Option<Timestamp>,
    /// The ranges.
    pub networks: Vec<IpNet>,
}

impl RangeList {
    /// The networks must be sorted and apart, as [`Ranges::new`] leaves them.
    fn network_of(&self, address: IpAddr) -> Option<IpNet> {
        let after = self.networks.partition_point(|network| network.addr() <= address);
        self.networks[..after].last().copied().filter(|network| network.contains(&address))
    }

    fn is_complete_at(&self, time: Timestamp) -> bool {
        let age = self.date.map(|date| time.duration_since(date));
        age.is_some_and(|age| (-COMPLETE_BEFORE..=COMPLETE_AFTER).contains(&age))
    }
}

/// What a crawler's lists show about an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListFinding<'a> {
    /// It is in this range of this list.
    Listed(&'a RangeList, IpNet),
    /// It is in none of them, and they were complete at the time.
    Absent(&'a RangeList),
    /// It is in none of them, but this one is undated or from another time.
    AbsentFromOld(&'a RangeList),
    /// It is in none of those at hand, and the one with this source is not at hand.
    Missing(&'a str),
    /// No list of this crawler's is known.
    Unpublished,
}

/// The lists at hand.
#[derive(Clone, Debug, Default)]
pub struct Ranges {
    lists: Vec<RangeList>,
    /// By crawler, then by each of its sources: the copies at hand, as indices of `lists`.
    copies: Vec<Vec<Vec<usize>>>,
}

impl Ranges {
    /// Several copies of a list, from different dates, may be given.
    pub fn new(mut lists: Vec<RangeList>) -> Self {
        lists.sort_by_key(|list| std::cmp::Reverse(list.date));
        for list in &mut lists {
            list.networks = IpNet::aggregate(&list.networks);
        }
        let copies_of =
            |source: &String| (0..lists.len()).filter(|&it| lists[it].source == *source).collect();
        let copies = (registry().all().iter())
            .map(|crawler| crawler.list_sources().iter().map(copies_of).collect())
            .collect();
        Self { lists, copies }
    }

    /// Whether there is no list at all.
    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    /// Looks for the address of a request made at this time.
    pub fn check<'a>(
        &'a self,
        crawler: &'a Crawler,
        address: IpAddr,
        time: Timestamp,
    ) -> ListFinding<'a> {
        let address = address.to_canonical();
        let mut finding = ListFinding::Unpublished;
        for (index, source) in crawler.list_sources().iter().enumerate() {
            let copies = self.copies.get(crawler.index).map_or(&[][..], |it| &it[index]);
            let copies = || copies.iter().map(|&copy| &self.lists[copy]);
            if let Some((list, network)) =
                copies().find_map(|it| Some((it, it.network_of(address)?)))
            {
                return ListFinding::Listed(list, network);
            }
            // A doubt about any one list is a doubt about the miss.
            if matches!(finding, ListFinding::Unpublished | ListFinding::Absent(_)) {
                finding = match (copies().find(|it| it.is_complete_at(time)), copies().next()) {
                    (Some(complete), _) => ListFinding::Absent(complete),
                    (None, Some(newest)) => ListFinding::AbsentFromOld(newest),
                    (None, None) if crawler.range_lists.is_empty() => ListFinding::Unpublished,
                    (None, None) => ListFinding::Missing(source),
                };
            }
        }
        finding
    }
}

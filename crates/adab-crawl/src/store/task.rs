//! A URL in the frontier.

use adab_folder::{Description, Place};
use adab_policy::redundancy::{Doubt, Promise};
use adab_policy::{Redirects, Signal, Validators, fingerprint, host_of};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use super::TaskKey;
use super::change::{from_json, to_json};
use crate::{Error, Options};

/// How a URL was found. Where it was found in several ways, the least counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FoundBy {
    Seed,
    SitemapEntry,
    Link,
    /// It is itself a sitemap.
    Sitemap,
}

impl FoundBy {
    fn from_number(number: i64) -> Self {
        [Self::Seed, Self::SitemapEntry, Self::Link, Self::Sitemap]
            .into_iter()
            .find(|&found_by| found_by as i64 == number)
            .unwrap_or(Self::Link)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub(crate) url: Url,
    pub(crate) key: TaskKey,
    pub(crate) found_by: FoundBy,
    pub(crate) depth: u32,
    /// A host's tasks are taken by rank, and then in the order found.
    pub(crate) rank: i64,
    /// Whether a page that refuses AI use of its images links here.
    pub(crate) no_image_ai: bool,
    pub(crate) lastmod: Option<Timestamp>,
    pub(crate) route: Route,
    pub(crate) previous: Option<Box<Previous>>,
}

/// The rarer facts about the way to a URL.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Route {
    /// The URLs that redirected here, first to last.
    pub(crate) redirects: Redirects,
    /// How many sitemap indexes lie above it.
    pub(crate) nesting: u32,
    /// The key of the known URL that it differs from only by a session id.
    pub(crate) variant_of: Option<TaskKey>,
    /// Why the first link to it may bring nothing new.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) doubt: Option<Doubt>,
    /// Whether the text of that link names a login or account page (S8).
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) says_login: bool,
}

/// What an earlier run found at a URL (P9).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Previous {
    pub(crate) validators: Validators,
    pub(crate) fetched_at: Timestamp,
    #[serde(flatten)]
    pub(crate) description: Description,
    pub(crate) payload_digest: Option<String>,
    /// The response's own signals, which hold for as long as it is unchanged (U11).
    pub(crate) signals: Vec<Signal>,
    /// Those of them that only a rendering showed. They hold until another rendering succeeds (V2).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) rendered_signals: Vec<Signal>,
    /// Whether a crawl that renders needed nothing but the response, so that its validators speak for all of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) stands_alone: bool,
    pub(crate) warc: Option<Place>,
    pub(crate) rendered: Option<Place>,
    /// The options that its links were followed under.
    #[serde(rename = "reach")]
    pub(crate) scope_key: i64,
    /// Whether its text was fingerprinted, or needed no fingerprints (U17).
    #[serde(default)]
    pub(crate) was_read: bool,
    /// Whether it was not, and its site has proved to allow something since.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_wanted: bool,
    pub(crate) revisits: u32,
    pub(crate) changes: u32,
}

impl Previous {
    /// Its place in the next run's queue: the more often it has changed, the sooner.
    pub(crate) fn rank(&self) -> i64 {
        1_000_000 - 1000 * (i64::from(self.changes) + 1) / (i64::from(self.revisits) + 2)
    }
}

impl Task {
    /// The rank of seeds. Only redirect targets, and the sitemaps of an earlier run, come before them.
    pub(super) const SEED_RANK: i64 = 1;
    /// The rank of sitemaps, of URLs that need no request, and of those that a stop kept waiting. Links follow, and
    /// then the [pages of an earlier run](Previous::rank).
    pub(crate) const FIRST: i64 = 2;
    /// The rank of URLs whose pattern has lately brought nothing new.
    pub(crate) const POSTPONED: i64 = 2_000_000;
    /// What is added to the rank of a URL that has the shape of one that stopped the host.
    pub(super) const LIKE_STOP_CAUSE: i64 = 10_000_000;
    /// The least rank of a URL that stopped the host.
    pub(super) const STOP_CAUSE: i64 = 20_000_000;

    pub(crate) fn new(url: Url, found_by: FoundBy, depth: u32) -> Self {
        let key =
            if found_by == FoundBy::Sitemap { TaskKey::sitemap(&url) } else { TaskKey::page(&url) };
        let rank = match found_by {
            FoundBy::Seed => Self::SEED_RANK,
            FoundBy::Sitemap => Self::FIRST,
            FoundBy::SitemapEntry | FoundBy::Link => Self::FIRST + i64::from(depth),
        };
        Self {
            url,
            key,
            rank,
            found_by,
            depth,
            no_image_ai: false,
            lastmod: None,
            route: Route::default(),
            previous: None,
        }
    }

    pub(crate) fn host(&self) -> &str {
        host_of(&self.url)
    }

    pub(super) fn row(&self) -> TaskRow<'_> {
        TaskRow {
            host: fingerprint(self.host()),
            key: self.key.0,
            rank: if self.route.redirects.is_empty() { self.rank } else { 0 },
            found_by: self.found_by as i64,
            depth: self.depth.into(),
            no_image_ai: self.no_image_ai,
            lastmod: self.lastmod.map(Timestamp::as_second),
            url: self.url.as_str(),
            route: (self.route != Route::default()).then(|| to_json(&self.route)),
        }
    }

    /// Whether a link or a sitemap led to it, and not the user.
    pub(crate) fn is_discovered(&self) -> bool {
        matches!(self.found_by, FoundBy::Link | FoundBy::SitemapEntry)
    }

    /// Ranks it breadth first, but as if a link that promises less lay some steps further away. That keeps an endless
    /// chain of good links from starving the menus.
    pub(crate) fn rank_by(&mut self, promise: Promise, options: &Options) {
        const MOST_STEPS: i64 = 20;
        let steps = match promise {
            Promise::Action => {
                self.rank = Self::FIRST;
                return;
            }
            Promise::Listed => 0,
            Promise::Content => 1,
            Promise::Menu => 5,
            Promise::Variant => 10,
            Promise::View => MOST_STEPS,
        };
        // A depth that the user chose counts the fewest link steps, which only a strict order by depth finds.
        let per_level = if options.depth < Options::DEPTH { MOST_STEPS + 1 } else { 1 };
        self.rank = Self::FIRST + i64::from(self.depth) * per_level + steps;
    }
}

/// A task as both stores keep it.
#[derive(Serialize)]
pub(super) struct TaskRow<'a> {
    pub(super) host: i64,
    pub(super) key: i64,
    pub(super) rank: i64,
    #[serde(rename = "way")]
    pub(super) found_by: i64,
    pub(super) depth: i64,
    pub(super) no_image_ai: bool,
    pub(super) lastmod: Option<i64>,
    pub(super) url: &'a str,
    pub(super) route: Option<String>,
}

impl TaskRow<'_> {
    pub(super) fn into_task(self, previous: Option<&str>) -> Result<Task, Error> {
        Ok(Task {
            url: self.url.parse().map_err(Error::state)?,
            key: TaskKey(self.key),
            found_by: FoundBy::from_number(self.found_by),
            depth: self.depth as u32,
            rank: self.rank,
            no_image_ai: self.no_image_ai,
            lastmod: self.lastmod.and_then(|second| Timestamp::from_second(second).ok()),
            route: self.route.as_deref().map(from_json).transpose()?.unwrap_or_default(),
            previous: previous.map(from_json).transpose()?,
        })
    }
}

//! The keys of the store's records and tasks. Their forms are stored, so they are part of the state's format.

use std::fmt::Display;

use adab_folder::{Checkpoint, SeedBatch};
use adab_policy::{Document, duplicate_key, fingerprint, page_key};
use serde::{Deserialize, Serialize};
use url::Url;

/// The name of a [`Record`](super::Record).
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RecordKey(String);

impl RecordKey {
    /// The answer to a request for robots.txt, tdmrep.json or a policy.
    pub(crate) fn document(document: Document, url: &Url) -> Self {
        Self::backed_by_a_line(document, url)
    }

    /// What is saved of a listed file.
    pub(crate) fn file(listed: &Url) -> Self {
        Self::backed_by_a_line("file", listed)
    }

    /// The SHA-256 that was given for a listed file.
    pub(crate) fn checksum(listed: &Url) -> Self {
        Self(format!("sha256:{listed}"))
    }

    /// What a registered feed listed.
    pub(crate) fn feed(url: &Url) -> Self {
        Self::backed_by_a_line("feed", url)
    }

    /// The terms that feeds' items set for a page, under any spelling.
    pub(crate) fn item(url: &Url) -> Self {
        Self(format!("item:{}", fingerprint(&page_key(url))))
    }

    /// The status with which a rendered page's resource was denied in a run.
    pub(crate) fn denial(run: u32, url: &Url) -> Self {
        Self::backed_by_a_line(format_args!("denied {run}"), url)
    }

    /// The URL whose download has this path, in any letter case.
    pub(crate) fn path(path: &str) -> Self {
        Self(format!("path:{}", path.to_lowercase()))
    }

    /// How much of a seed list has been imported, under the options that decide what its seeds add to the scope.
    pub(crate) fn seed_list(identity: i64, scope: impl Display, follows_links: bool) -> Self {
        Self(format!("list:{identity}:{scope}:{follows_links}"))
    }

    /// The URL column that was named for the seed list at a path.
    pub(crate) fn seed_column(path: i64) -> Self {
        Self(format!("column:{path}"))
    }

    /// That the store has the seeds in this file of the folder.
    pub(crate) fn seed_batch(batch: &SeedBatch) -> Self {
        Self(format!("seeds:{}", batch.name()))
    }

    /// What has been learnt of a host's URLs. Losing it costs only requests.
    pub(crate) fn learner(host: &str) -> Self {
        Self(format!("learner:{host}"))
    }

    /// The turns of domains that were not yet free again when the last process ended.
    pub(crate) fn spent_turns() -> Self {
        Self("turns".to_owned())
    }

    /// That the hosts' [marks](super::Mark) are complete.
    pub(crate) fn hosts_marked() -> Self {
        Self("marked".to_owned())
    }

    pub(crate) fn run() -> Self {
        Self("run".to_owned())
    }

    pub(crate) fn checkpoint() -> Self {
        Self(Checkpoint::KEY.to_owned())
    }

    /// A record whose evidence is a line of the log, so that it must go if a power cut loses that line. Both stores
    /// know such a key by its blank.
    fn backed_by_a_line(kind: impl Display, url: &Url) -> Self {
        Self(format!("{kind} {url}"))
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}

/// What makes a task the same as another of its host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct TaskKey(pub(super) i64);

impl TaskKey {
    /// Equal for all spellings of one page's URL.
    pub(crate) fn page(url: &Url) -> Self {
        Self(fingerprint(&duplicate_key(url)))
    }

    /// A sitemap has a key of its own, or one that redirects to the home page would use that page up.
    pub(crate) fn sitemap(url: &Url) -> Self {
        Self(Self::page(url).0 ^ 2)
    }

    /// For this spelling alone, where a redirect leads from one spelling of a page to another.
    pub(crate) fn spelling(url: &Url) -> Self {
        Self(fingerprint(url.as_str()) ^ 4)
    }

    /// Shared by all URLs that differ from this task's only by a session id.
    pub(crate) fn session_variant(self) -> Self {
        Self(self.0 ^ 1)
    }
}

//! Why a URL is not in a crawl's log.

use adab_folder::{Bounds, Output};
use adab_policy::redundancy::{without_sorting, without_tracking};
use adab_policy::{Roots, Scope};
use serde::Serialize;
use url::Url;

use crate::store::Sqlite;
use crate::{Options, Patterns, read_blocklist};

/// Why a URL is not in a crawl's log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "reason")]
pub enum Absence {
    /// It waits for its turn.
    Queued,
    /// It matches `--exclude`.
    Excluded,
    /// It matches no `--include`.
    NotIncluded,
    /// A block list covers it.
    Blocked,
    /// It is near no seed.
    OutOfScope {
        /// The crawl's scope.
        scope: Scope,
    },
    /// Links to it are followed without its tracking or sorting parameters.
    Tidied {
        /// The URL that stands for it.
        instead: Url,
    },
    /// It is in scope, and nothing that was followed led to it.
    NotFound,
    /// The crawl's state cannot be read, because it is running, is a fleet's, or is from release 0.1.
    Unknown,
}

impl Absence {
    /// Works the reason out from the latest options and the state. Nothing is written.
    pub fn of(output: &Output, url: &Url) -> Self {
        let bounds = output.settings().last().and_then(|settings| settings.bounds.as_ref());
        let state = output
            .folders()
            .first()
            .and_then(|folder| folder.read_state(|db| Sqlite::place_of(db, url)).ok().flatten());
        if state.as_ref().is_some_and(|state| state.is_queued) {
            return Self::Queued;
        }
        if let Some(reason) = bounds.and_then(|bounds| Self::by_options(bounds, url)) {
            return reason;
        }
        let (Some(Bounds { scope, .. }), Some(state)) = (bounds, state) else {
            return Self::Unknown;
        };
        let mut roots = Roots::new(*scope);
        roots.restore(state.roots);
        let instead = without_sorting(without_tracking(url.clone()));
        if !roots.contains(url) && bounds.is_some_and(|bounds| bounds.depth > 0) {
            Self::OutOfScope { scope: *scope }
        } else if instead != *url {
            Self::Tidied { instead }
        } else {
            Self::NotFound
        }
    }

    fn by_options(bounds: &Bounds, url: &Url) -> Option<Self> {
        let options = Options {
            include: bounds.include.clone(),
            exclude: bounds.exclude.clone(),
            // A list that was a pipe cannot be read again.
            blocklist: bounds
                .blocklists
                .iter()
                .filter(|list| list.sha256.is_some())
                .map(|list| list.name.clone().into())
                .collect(),
            ..Options::default()
        };
        let patterns = Patterns::new(&options).ok()?;
        if patterns.excludes(url) {
            Some(Self::Excluded)
        } else if !patterns.admit(url) {
            Some(Self::NotIncluded)
        } else {
            read_blocklist(&options).ok()?.blocks(url).then_some(Self::Blocked)
        }
    }
}

//! The versions that a site's robots.txt went through.

use std::collections::HashMap;
use std::sync::Arc;

use adab_bots::{Crawler, registry};
use adab_lint::{File, Policy};
use adab_robots::Dialect;
use jiff::Timestamp;

/// Versions of one robots.txt, each in force until the next.
#[derive(Clone, Debug, Default)]
pub struct RobotsHistory {
    /// Oldest first.
    pub(crate) versions: Vec<Version>,
}

#[derive(Clone, Debug)]
pub(crate) struct Version {
    pub name: String,
    pub from: Option<Timestamp>,
    /// What it asks of each known crawler, by token.
    policies: HashMap<&'static str, Arc<Policy>>,
}

/// Why a version was not taken.
#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    /// Two versions would start at the same time.
    #[error("{0} and {1} would both be in force: give each its own date, as in 2026-05-01={1}")]
    SameStart(String, String),
    /// The file has content, and none of it is a line of robots.txt.
    #[error("{0} does not look like a robots.txt: no line in it is a known field")]
    NotRobots(String),
}

impl RobotsHistory {
    /// Adds a version that came into force at `from` or, without a date, was in force from the start.
    pub fn add(
        &mut self,
        name: &str,
        from: Option<Timestamp>,
        bytes: &[u8],
    ) -> Result<(), HistoryError> {
        let file = File::read(bytes);
        let robots = file.robots();
        let mut lines = robots.text().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        let has_content = lines.any(|line| !matches!(line, [] | [b'#', ..]));
        if has_content && !robots.lines().any(|line| line.field.is_known()) {
            return Err(HistoryError::NotRobots(name.into()));
        }
        match self.versions.binary_search_by_key(&from, |version| version.from) {
            Ok(same) => Err(HistoryError::SameStart(self.versions[same].name.clone(), name.into())),
            Err(place) => {
                let tokens = registry().all().iter().map(|crawler| crawler.token.as_str());
                let policy = |token| file.followed_by_token(token, Dialect::Rfc, true).policy;
                let policies = tokens.map(|token| (token, policy(token))).collect();
                self.versions.insert(place, Version { name: name.into(), from, policies });
                Ok(())
            }
        }
    }

    /// The index of the version in force at this second.
    pub(crate) fn in_force(&self, time: i64) -> Option<usize> {
        let started = |version: &Version| version.from.is_none_or(|from| from.as_second() <= time);
        self.versions.partition_point(started).checked_sub(1)
    }

    /// What each version asks of this crawler.
    pub(crate) fn policies_for(&self, crawler: &Crawler) -> Vec<Arc<Policy>> {
        self.versions.iter().map(|version| version.policies[&*crawler.token].clone()).collect()
    }
}

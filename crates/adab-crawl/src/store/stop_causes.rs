//! The URLs that stopped a host in earlier runs. They come last, so that one closed page costs no open ones twice.

use adab_policy::redundancy::shape_of;
use adab_policy::{Document, Rule, Stop, fingerprint};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Task, TaskKey};

/// They are stored with each of the host's commits, so only the latest are kept.
const MOST_CAUSES: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct StopCauses(Vec<Cause>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Cause {
    url: TaskKey,
    shape: i64,
}

impl StopCauses {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the URL of a stop, unless the stop says nothing about that URL.
    pub(super) fn add(&mut self, stop: &Stop) {
        let Ok(url) = Url::parse(&stop.url) else { return };
        if matches!(stop.rule, Rule::RateLimited | Rule::WaitTooLong)
            || Document::at(&url).is_some()
        {
            return;
        }
        self.remove(&url);
        if self.0.len() == MOST_CAUSES {
            self.0.remove(0);
        }
        self.0.push(Cause { url: TaskKey::page(&url), shape: fingerprint(&shape_of(&url)) });
    }

    /// Forgets a URL that has since been served.
    pub(crate) fn remove(&mut self, url: &Url) {
        if !self.is_empty() {
            let key = TaskKey::page(url);
            self.0.retain(|cause| cause.url != key);
        }
    }

    /// The rank that a task must move down to, if it is a cause or has the shape of one and is not there yet.
    pub(crate) fn rank_of(&self, task: &Task) -> Option<i64> {
        if self.is_empty() {
            return None;
        }
        let (key, shape) = (TaskKey::page(&task.url), fingerprint(&shape_of(&task.url)));
        if let Some(age) = self.0.iter().position(|cause| cause.url == key) {
            // The one that was tried longest ago has the best chance of being open by now.
            let rank = Task::STOP_CAUSE + age as i64;
            return (task.rank < rank).then_some(rank);
        }
        // Adding keeps their order among themselves.
        let is_alike =
            task.rank < Task::LIKE_STOP_CAUSE && self.0.iter().any(|cause| cause.shape == shape);
        is_alike.then_some(Task::LIKE_STOP_CAUSE + task.rank)
    }
}

//! What becomes of a task whose turn has come: it is requested, it is skipped, or it goes to the end of the queue.

use std::hash::BuildHasher;

use adab_policy::redundancy::{Advice, Learner};
use adab_policy::{Limit, Objection, host_of, leads_to_login, www_twin};
use url::{Position, Url};

use super::Frontier;
use crate::Options;
use crate::store::{FoundBy, HostState, Task};

pub(crate) enum Turn {
    /// It goes through the gate, which may still have reasons of its own to skip it.
    Take,
    /// It is logged without a request, with this evidence.
    Object(Objection, Option<String>),
    /// It stays queued, at this rank.
    Postpone(i64),
}

impl Frontier {
    pub(crate) fn turn(
        &self,
        task: &Task,
        host: &HostState,
        learner: &mut Learner,
        options: &Options,
    ) -> Turn {
        if let Some((objection, evidence)) = self.objection(task, host.linked_pages, options) {
            return Turn::Object(objection, evidence.map(str::to_owned));
        }
        if host.stop.is_some() {
            return Turn::Take;
        }
        if let Some(rank) = host.stop_causes.rank_of(task) {
            return Turn::Postpone(rank);
        }
        // What the user listed is fetched as given, and what an earlier run kept must not drop out of releases.
        if !task.is_discovered() || task.previous.is_some() || !task.route.redirects.is_empty() {
            return Turn::Take;
        }
        let advice = match self.fetched_twin(&task.url) {
            Some(twin) => Advice::Skip(format!("the same path was fetched from {twin}")),
            None if task.found_by == FoundBy::Link => {
                learner.advise(&task.url, task.route.doubt.as_ref(), task.rank >= Task::POSTPONED)
            }
            None => Advice::Fetch,
        };
        match advice {
            Advice::Skip(evidence) if !options.exhaustive => {
                Turn::Object(Objection::Redundant, Some(evidence))
            }
            Advice::Skip(_) | Advice::Postpone if task.rank < Task::POSTPONED => {
                Turn::Postpone(Task::POSTPONED)
            }
            _ => Turn::Take,
        }
    }

    /// Why the way to a task's URL rules it out, if it does.
    fn objection(
        &self,
        task: &Task,
        linked_pages: u64,
        options: &Options,
    ) -> Option<(Objection, Option<&'static str>)> {
        let (url, limits) = (&task.url, &options.limits);
        let is_direct = task.route.redirects.is_empty();
        if task.found_by != FoundBy::Sitemap && self.patterns.excludes(url) {
            return Some((Objection::Excluded, Some("it matches --exclude")));
        }
        // With no links to narrow, --include picks among the seeds.
        let is_narrowed =
            task.is_discovered() || (options.depth == 0 && task.found_by == FoundBy::Seed);
        if is_direct && is_narrowed && !self.patterns.admit(url) {
            return Some((Objection::Excluded, Some("it matches no --include")));
        }
        if self.has_left_scope(task) {
            return Some((Objection::Excluded, Some("it is outside the present --scope")));
        }
        if task.is_discovered() && leads_to_login(url) {
            return Some((Objection::Login, None));
        }
        if task.found_by == FoundBy::Link && task.route.says_login {
            return Some((Objection::Login, Some("the text of its link says so")));
        }
        let passed = [
            (task.route.variant_of.is_some(), Limit::SessionId),
            (task.depth > options.depth, Limit::Depth),
            (task.found_by == FoundBy::Link && limits.repeats_segment(url), Limit::SegmentRepeats),
            (task.route.nesting > limits.max_sitemap_nesting, Limit::SitemapNesting),
            (
                matches!(task.found_by, FoundBy::Link | FoundBy::Sitemap)
                    && linked_pages >= limits.max_host_pages,
                Limit::HostPages,
            ),
        ];
        passed
            .into_iter()
            .find(|(is_past, _)| *is_past)
            .map(|(_, limit)| (Objection::Limit(limit), None))
    }

    /// Whether the task was queued under a wider scope. Redirects are followed out of any.
    pub(crate) fn has_left_scope(&self, task: &Task) -> bool {
        task.is_discovered()
            && task.route.redirects.is_empty()
            && !self.roots.read().contains(&task.url)
    }

    /// A site that answers under both names, and links to both, would otherwise be crawled twice.
    pub(super) fn remember_as_fetched(&self, url: &Url) {
        self.recent.add((host_of(url), &url[Position::BeforePath..]), 0);
    }

    /// The host's `www` twin, if this process has lately had a page at the same path there.
    fn fetched_twin(&self, url: &Url) -> Option<String> {
        let twin = www_twin(host_of(url));
        let hash = self.recent.hasher().hash_one((&*twin, &url[Position::BeforePath..]));
        self.recent.contains(hash, 0).then_some(twin)
    }
}

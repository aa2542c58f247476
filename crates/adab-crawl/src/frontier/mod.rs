//! Which URLs join the queue, and in what order: seeds, links, sitemap entries and redirect targets.

mod items;
mod links;
mod patterns;
mod recent;
mod seeds;
mod sitemaps;
mod turn;

use adab_policy::{Roots, domain_of, host_of};
use parking_lot::RwLock;
use url::Url;

pub(crate) use self::items::{DUE_AT_ONCE, item_lines};
pub(crate) use self::links::Arrival;
pub use self::patterns::Patterns;
use self::recent::Recent;
pub(crate) use self::seeds::Seeds;
pub(crate) use self::turn::Turn;
use crate::engine::Engine;
use crate::store::{Change, FoundBy, Route, Task, TaskKey};
use crate::{Error, LeftOut, Options};

/// The most bytes that a page's links may take once each is joined to its base.
const MOST_LINK_BYTES: usize = 256 << 20;

pub(crate) struct Frontier {
    pub(crate) roots: RwLock<Roots>,
    patterns: Patterns,
    recent: Recent,
    pub(crate) scope_key: i64,
    max_url_length: usize,
}

impl Frontier {
    pub(crate) fn new(options: &Options) -> Result<Self, Error> {
        Ok(Self {
            roots: Roots::new(options.scope).into(),
            patterns: Patterns::new(options)?,
            recent: Recent::new(),
            scope_key: options.scope_key(),
            max_url_length: options.limits.max_url_length,
        })
    }

    /// A URL past the limit is never requested, so the state and the log get only the start of a huge one.
    fn shortened(&self, url: Url) -> Url {
        const LONGEST_LOGGED: usize = 16 << 10;
        let start = url.as_str().get(..self.max_url_length.saturating_add(16).max(LONGEST_LOGGED));
        start.and_then(|start| Url::parse(start).ok()).unwrap_or(url)
    }

    /// Whether a link from one URL to another is followed. One that is not is counted.
    fn takes_in(&self, engine: &Engine, url: &Url, from: &Url, change: &mut Change) -> bool {
        if !self.is_in_scope(engine, url, from) {
            return false;
        }
        if !self.patterns.admit(url) || engine.blocklist.blocks(url) {
            self.leave_out(engine, url, |left_out| left_out.excluded += 1);
            return false;
        }
        host_of(url) == host_of(from) || self.has_room_for_host(engine, url, change)
    }

    fn is_in_scope(&self, engine: &Engine, url: &Url, from: &Url) -> bool {
        if self.roots.read().contains(url) {
            return true;
        }
        self.leave_out(engine, url, |left_out| {
            left_out.out_of_scope += 1;
            if host_of(url) == host_of(from) {
                left_out.on_same_host += 1;
            } else if domain_of(url) == domain_of(from) {
                left_out.in_same_domain += 1;
            }
        });
        false
    }

    fn has_room_for_host(&self, engine: &Engine, url: &Url, change: &mut Change) -> bool {
        if self.roots.read().has_host(url) {
            return true;
        }
        let added = self.roots.write().add_linked_host(url, engine.options.limits.max_domain_hosts);
        let Some(roots) = added else {
            self.leave_out(engine, url, |left_out| left_out.past_domain_hosts += 1);
            return false;
        };
        change.roots.extend(roots);
        true
    }

    fn leave_out(&self, engine: &Engine, url: &Url, count: impl FnOnce(&mut LeftOut)) {
        if self.recent.add(("left out", url.as_str()), 0) {
            engine.monitor.leave_out(count);
        }
    }

    /// Whether what lies one step beyond a task is queued. Past the default depth it is, to be logged as a limit.
    fn goes_beyond(task: &Task, options: &Options) -> bool {
        task.depth < options.depth || options.depth >= Options::DEPTH
    }

    /// Adds a redirect's target, in or out of scope. Returns `false` for a loop or a sixth redirect (R8).
    pub(crate) fn add_redirect(
        &self,
        engine: &Engine,
        from: &Task,
        target: &Url,
        change: &mut Change,
    ) -> bool {
        let mut redirects = from.route.redirects.clone();
        if !redirects.follow(&from.url, target) {
            return false;
        }
        if from.found_by == FoundBy::Seed && engine.options.depth > 0 {
            change.roots.extend(self.roots.write().add_redirected_seed(&redirects[0], target));
        }
        let mut task = Task::new(target.clone(), from.found_by, from.depth);
        // A redirect that only adds a session id or respells an escape must still be followed.
        if redirects.iter().any(|url| Task::new(url.clone(), from.found_by, 0).key == task.key) {
            task.key = TaskKey::spelling(target);
        }
        let route = Route { redirects, nesting: from.route.nesting, ..Route::default() };
        change.found.push(Task { route, no_image_ai: from.no_image_ai, ..task });
        true
    }
}

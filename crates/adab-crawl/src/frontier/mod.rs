//! Which URLs join the queue: seeds, links, sitemap entries and redirect targets.

mod patterns;
mod recent;
mod seeds;

use std::hash::BuildHasher;

use adab_policy::signals::Directives;
use adab_policy::{
    Document, Limit, Objection, RobotsFile, Roots, has_session_id, leads_to_login, normalise,
    origin_of,
};
use adab_scan::{EntryKind, Link, LinkKind, Page, Sitemap};
use parking_lot::RwLock;
use url::{Position, Url};

pub use self::patterns::Patterns;
use self::recent::Recent;
pub(crate) use self::seeds::Seeds;
use crate::engine::Engine;
use crate::store::{Change, FoundBy, Route, Task, TaskKey};
use crate::{Error, Options};

/// The most bytes that a page's links may take once each is joined to its base.
const MOST_LINK_BYTES: usize = 256 << 20;

pub(crate) struct Frontier {
    pub(crate) roots: RwLock<Roots>,
    patterns: Patterns,
    recent: Recent,
    pub(crate) scope_key: i64,
}

impl Frontier {
    pub(crate) fn new(options: &Options) -> Result<Self, Error> {
        Ok(Self {
            roots: Roots::new(options.scope).into(),
            patterns: Patterns::new(options)?,
            recent: Recent::new(),
            scope_key: options.scope_key(),
        })
    }

    fn is_in_scope(&self, url: &Url, engine: &Engine) -> bool {
        self.roots.read().contains(url) && self.patterns.admit(url) && !engine.blocklist.blocks(url)
    }

    /// Whether what lies one step beyond a task is queued. Past the default depth it is, to be logged as a limit.
    fn goes_beyond(task: &Task, options: &Options) -> bool {
        task.depth < options.depth || options.depth >= Options::DEPTH
    }

    /// Why the way to a task's URL rules it out, if it does.
    pub(crate) fn objection(
        &self,
        task: &Task,
        linked_pages: u64,
        options: &Options,
    ) -> Option<Objection> {
        let (url, limits) = (&task.url, &options.limits);
        let is_discovered = matches!(task.found_by, FoundBy::Link | FoundBy::SitemapEntry);
        // With no links to narrow, --include picks among the seeds.
        let is_left_out =
            options.depth == 0 && task.route.redirects.is_empty() && !self.patterns.admit(url);
        if task.found_by != FoundBy::Sitemap && (self.patterns.excludes(url) || is_left_out) {
            return Some(Objection::Excluded);
        }
        if is_discovered && leads_to_login(url) {
            return Some(Objection::Login);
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
        passed.into_iter().find(|(is_past, _)| *is_past).map(|(_, limit)| Objection::Limit(limit))
    }

    /// Whether a page's links are within bounds. A long base could make a small page stand for gigabytes of URLs.
    pub(crate) fn can_resolve(page: &Page, url: &Url) -> bool {
        let base = url.as_str().len() + page.base.as_ref().map_or(0, String::len);
        base.saturating_mul(page.links.len()) <= MOST_LINK_BYTES
    }

    /// Adds the links of a page that may be followed (U9).
    pub(crate) fn add_links(
        &self,
        engine: &Engine,
        from: &Task,
        page: &Page,
        directives: &Directives,
        found: &mut Vec<Task>,
    ) {
        if directives.nofollow || !Self::goes_beyond(from, &engine.options) {
            return;
        }
        let base = &page.base_url(&from.url);
        let (depth, no_image_ai) = (from.depth + 1, directives.noai || directives.noimageai);

        // Most links were seen before. Those are known by their text and by as much of the base as they depend on,
        // which saves resolving them.
        let hasher = self.recent.hasher();
        let folder = &base[..Position::AfterPath];
        let parts = [origin_of(base), &folder[..folder.rfind('/').unwrap_or(0)], base.as_str()];
        let [in_origin, in_folder, in_page] =
            parts.map(|part| hasher.hash_one((part, no_image_ai, page.encoding.name())));
        // A seed was never a link, and its twins with a session id must be known as twins.
        self.recent.insert(hasher.hash_one((from.key, false)), from.depth);
        let scope_version = self.roots.read().count();
        let wanted = page.links.iter().filter(|link| {
            !link.nofollow
                && (link.kind == LinkKind::Page
                    || (link.kind == LinkKind::Image && engine.options.images))
        });
        let mut links = Vec::with_capacity(page.links.len());
        links.extend(wanted.map(|Link { href, .. }| {
            let href = &href[..memchr::memchr(b'#', href.as_bytes()).unwrap_or(href.len())];
            let context = match href.as_bytes() {
                [b'/', ..] => in_origin,
                _ if href.starts_with("https://") || href.starts_with("http://") => in_origin,
                [first, ..]
                    if (first.is_ascii_alphanumeric() || *first == b'.') && !href.contains(':') =>
                {
                    in_folder
                }
                _ => in_page,
            };
            (href, hasher.hash_one((context, href)))
        }));
        // Each look-up misses the processor's cache. In a loop of their own, the misses overlap.
        links.retain(|&(_, followed)| !self.recent.contains(followed, depth));
        for (href, followed) in links {
            // A link that is out of scope is so only until the scope grows.
            let passed_over = hasher.hash_one((followed, scope_version));
            if self.recent.contains(followed, depth) || self.recent.contains(passed_over, 0) {
                continue;
            }
            match adab_scan::resolve(base, href, page.encoding)
                .and_then(normalise)
                .filter(|url| self.is_in_scope(url, engine))
            {
                Some(url) => {
                    self.recent.insert(followed, depth);
                    found.extend(self.unless_recent(Task {
                        no_image_ai,
                        ..Task::new(url, FoundBy::Link, depth)
                    }));
                }
                None => self.recent.insert(passed_over, 0),
            }
        }
    }

    /// The task, unless it is known to be queued. The first twin that differs by a session id is queued to be logged.
    fn unless_recent(&self, task: Task) -> Option<Task> {
        let is_new = |key| {
            let hash = self.recent.hasher().hash_one((key, task.no_image_ai));
            !self.recent.contains(hash, task.depth) && {
                self.recent.insert(hash, task.depth);
                true
            }
        };
        if is_new(task.key) {
            return Some(task);
        }
        let route = Route { variant_of: Some(task.key), ..Route::default() };
        (has_session_id(&task.url) && is_new(task.key.session_variant())).then_some(Task {
            key: task.key.session_variant(),
            route,
            ..task
        })
    }

    /// Whether a page that refuses AI use of its images has linked to the task, also since it left the store.
    pub(crate) fn is_marked(&self, task: &Task) -> bool {
        task.no_image_ai
            || self.recent.contains(self.recent.hasher().hash_one((task.key, true)), u32::MAX)
    }

    /// Adds the sitemaps that the robots.txt of a task's origin names.
    pub(crate) fn add_sitemaps(
        &self,
        engine: &Engine,
        from: &Task,
        robots: &RobotsFile,
        found: &mut Vec<Task>,
    ) {
        if engine.options.no_sitemaps
            || from.depth >= engine.options.depth
            || !self.roots.read().contains(&from.url)
        {
            return;
        }
        let base = Document::robots_url(&from.url);
        let urls =
            robots.sitemaps().iter().filter_map(|location| normalise(base.join(location).ok()?));
        found.extend(urls.map(|url| Task::new(url, FoundBy::Sitemap, from.depth)));
    }

    pub(crate) fn add_entries(
        &self,
        engine: &Engine,
        from: &Task,
        sitemap: Sitemap,
        found: &mut Vec<Task>,
    ) -> Result<(), Limit> {
        if from.url.as_str().len().saturating_mul(sitemap.entries.len()) > MOST_LINK_BYTES {
            return Err(Limit::Content(adab_scan::Limit::SitemapEntries));
        }
        for entry in sitemap.entries {
            let Some(url) = from.url.join(&entry.loc).ok().and_then(normalise) else { continue };
            match entry.kind {
                EntryKind::Sitemap => {
                    let route = Route { nesting: from.route.nesting + 1, ..Route::default() };
                    found.push(Task { route, ..Task::new(url, FoundBy::Sitemap, from.depth) });
                }
                EntryKind::Page if self.is_in_scope(&url, engine) => {
                    found.push(Task {
                        lastmod: entry.lastmod,
                        ..Task::new(url, FoundBy::SitemapEntry, from.depth + 1)
                    });
                }
                EntryKind::Page | EntryKind::Enclosure => {}
            }
        }
        Ok(())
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
        let route = Route { redirects, nesting: from.route.nesting, variant_of: None };
        change.found.push(Task { route, no_image_ai: from.no_image_ai, ..task });
        true
    }
}

//! A page's links: which are new and in scope, and what each promises.

use std::hash::BuildHasher;

use adab_policy::redundancy::{Learner, Promise, Reading, without_sorting, without_tracking};
use adab_policy::signals::Directives;
use adab_policy::{has_session_id, is_login_text, normalise, origin_of};
use adab_scan::{Link, LinkKind, Page};
use url::{Position, Url};

use super::{Frontier, MOST_LINK_BYTES};
use crate::Options;
use crate::engine::Engine;
use crate::store::{Change, FoundBy, Route, Task};

/// A page that has arrived.
pub(crate) struct Arrival<'a> {
    pub(crate) task: &'a Task,
    /// The page as it was rendered, if it was, and as it was served.
    pub(crate) forms: &'a [&'a Page],
    pub(crate) directives: &'a Directives,
}

impl Frontier {
    /// Whether a page's links are within bounds. A long base could make a small page stand for gigabytes of URLs.
    pub(crate) fn can_resolve(page: &Page, url: &Url) -> bool {
        let base = url.as_str().len() + page.base.as_ref().map_or(0, String::len);
        base.saturating_mul(page.links.len()) <= MOST_LINK_BYTES
    }

    /// Adds the links of a page that may be followed (U9), and shows the page to its host's learner.
    pub(crate) fn add_links(
        &self,
        engine: &Engine,
        arrival: &Arrival<'_>,
        learner: &mut Learner,
        change: &mut Change,
    ) {
        let Arrival { task, forms, directives } = *arrival;
        let Some(page) = forms.first() else { return };
        if !engine.options.render && page.needs_scripts() {
            engine.monitor.leave_out(|left_out| left_out.need_scripts += 1);
        }
        if engine.options.depth == 0 {
            return;
        }
        self.remember_as_fetched(&task.url);
        let mut reading = learner.read(&task.url, task.route.doubt.as_ref(), page);
        if !directives.nofollow && Self::goes_beyond(task, &engine.options) {
            for page in forms {
                self.add_links_of(engine, arrival, page, &mut reading, change);
            }
        }
        // Only a doubted page's canonical URL is evidence, and resolving it is not free.
        let canonical = match &page.canonical {
            Some(href) if task.route.doubt.is_some() || task.url.query().is_some() => {
                adab_scan::resolve(&page.base_url(&task.url), href, page.encoding)
            }
            _ => None,
        };
        reading.finish(canonical.as_ref(), directives.noindex);
    }

    fn add_links_of(
        &self,
        engine: &Engine,
        arrival: &Arrival<'_>,
        page: &Page,
        reading: &mut Reading<'_>,
        change: &mut Change,
    ) {
        let (from, options) = (arrival.task, &engine.options);
        let base = page.base_url(&from.url);
        let depth = from.depth + 1;
        let no_image_ai = arrival.directives.noai || arrival.directives.noimageai;
        let hasher = self.recent.hasher();
        // A seed was never a link, and its twins with a session id must be known as twins.
        self.recent.insert(hasher.hash_one((from.key, false)), from.depth);
        let scope_version = self.roots.read().count();

        for (link, followed) in self.unfamiliar_links(page, &base, depth, no_image_ai, options) {
            // A link that is out of scope is so only until the scope grows.
            let passed_over = hasher.hash_one((followed, scope_version));
            if self.recent.contains(followed, depth) || self.recent.contains(passed_over, 0) {
                continue;
            }
            let url = adab_scan::resolve(&base, link.href, page.encoding).and_then(normalise);
            let url = url.map(without_tracking).map(|url| match link.kind {
                LinkKind::Page if !options.exhaustive => without_sorting(url),
                _ => url,
            });
            let Some(url) = url.filter(|url| self.takes_in(engine, url, &from.url, change)) else {
                self.recent.insert(passed_over, 0);
                continue;
            };
            self.recent.insert(followed, depth);
            let task = Task { no_image_ai, ..Task::new(self.shortened(url), FoundBy::Link, depth) };
            let Some(mut task) = self.unless_recent(task) else { continue };
            let mut promise = Promise::Content;
            if link.kind == LinkKind::Page {
                let text = page.text_of(&link);
                let appraisal = reading.appraise(&task.url, &text, link.in_menu);
                promise = appraisal.promise;
                task.route.doubt = appraisal.doubt;
                // A login that a script shows often links to the home page.
                task.route.says_login =
                    is_login_text(&text) && &task.url[Position::BeforePath..] != "/";
            }
            task.rank_by(promise, options);
            change.found.push(task);
        }
    }

    /// The links to follow that were not seen lately, each with its key in that memory. Those in menus come last, so
    /// that a link which also stands in the content counts as content.
    ///
    /// Most links were seen before. Those are known by their text and by as much of the base as they depend on, which
    /// saves resolving them.
    fn unfamiliar_links<'a>(
        &self,
        page: &'a Page,
        base: &Url,
        depth: u32,
        no_image_ai: bool,
        options: &Options,
    ) -> Vec<(Link<'a>, u64)> {
        let hasher = self.recent.hasher();
        let folder = &base[..Position::AfterPath];
        let parts = [origin_of(base), &folder[..folder.rfind('/').unwrap_or(0)], base.as_str()];
        let [in_origin, in_folder, in_page] =
            parts.map(|part| hasher.hash_one((part, no_image_ai, page.encoding.name())));
        let wanted = page.links.iter().filter(|link| {
            !link.nofollow
                && (link.kind == LinkKind::Page || (link.kind == LinkKind::Image && options.images))
        });
        let mut links = Vec::with_capacity(page.links.len());
        links.extend(wanted.map(|link| {
            let href = link.href;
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
            (Link { href, ..link }, hasher.hash_one((context, href)))
        }));
        // Each look-up misses the processor's cache. In a loop of their own, the misses overlap.
        links.retain(|&(_, followed)| !self.recent.contains(followed, depth));
        links.sort_by_key(|(link, _)| link.in_menu);
        links
    }

    /// The task, unless it is known to be queued. The first twin that differs by a session id is queued to be logged.
    fn unless_recent(&self, task: Task) -> Option<Task> {
        let is_new = |key| self.recent.add((key, task.no_image_ai), task.depth);
        if is_new(task.key) {
            return Some(task);
        }
        let key = task.key.session_variant();
        let route = Route { variant_of: Some(task.key), ..Route::default() };
        (has_session_id(&task.url) && is_new(key)).then_some(Task { key, route, ..task })
    }

    /// Whether a page that refuses AI use of its images has linked to the task, also since it left the store.
    pub(crate) fn is_marked(&self, task: &Task) -> bool {
        task.no_image_ai
            || self.recent.contains(self.recent.hasher().hash_one((task.key, true)), u32::MAX)
    }
}

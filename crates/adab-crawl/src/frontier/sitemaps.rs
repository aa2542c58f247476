//! Sitemaps and feeds: those that robots.txt names, and their entries.

use adab_policy::redundancy::{Appraisal, Promise, without_tracking};
use adab_policy::{Document, Limit, RobotsFile, host_of, normalise, www_twin};
use adab_scan::{EntryKind, Sitemap};
use url::Url;

use super::{Frontier, MOST_LINK_BYTES};
use crate::engine::Engine;
use crate::store::{Change, FoundBy, Route, Task};

impl Frontier {
    /// Adds the sitemaps that the robots.txt of a task's origin names, and returns the roots to store.
    pub(crate) fn add_sitemaps(
        &self,
        engine: &Engine,
        from: &Task,
        robots: &RobotsFile,
        found: &mut Vec<Task>,
    ) -> Vec<i64> {
        let mut roots = Vec::new();
        if engine.options.no_sitemaps
            || from.depth >= engine.options.depth
            || !self.roots.read().contains(&from.url)
        {
            return roots;
        }
        let base = Document::robots_url(&from.url);
        for url in
            robots.sitemaps().iter().filter_map(|location| normalise(base.join(location).ok()?))
        {
            if host_of(&url) != from.host() {
                roots.extend(self.roots.write().add_sitemap_host(&from.url, &url));
            }
            found.push(Task::new(self.shortened(url), FoundBy::Sitemap, from.depth));
        }
        roots
    }

    /// Adds a sitemap's entries. The error is the limit that kept the last of them out.
    pub(crate) fn add_entries(
        &self,
        engine: &Engine,
        from: &Task,
        sitemap: Sitemap,
        change: &mut Change,
    ) -> Result<(), Limit> {
        let most = MOST_LINK_BYTES / from.url.as_str().len();
        let too_many = (sitemap.entries.len() > most).then_some(adab_scan::Limit::SitemapEntries);
        for entry in sitemap.entries.into_iter().take(most) {
            let Some(url) = from.url.join(&entry.loc).ok().and_then(normalise) else { continue };
            let url = self.shortened(url);
            match entry.kind {
                EntryKind::Sitemap if self.follows_index(engine, from, &url, change) => {
                    let route = Route { nesting: from.route.nesting + 1, ..Route::default() };
                    change
                        .found
                        .push(Task { route, ..Task::new(url, FoundBy::Sitemap, from.depth) });
                }
                EntryKind::Page => {
                    let url = without_tracking(url);
                    if self.takes_in(engine, &url, &from.url, change) {
                        let is_list = Appraisal::of(&url, false).promise == Promise::Menu;
                        let mut task = Task::new(url, FoundBy::SitemapEntry, from.depth + 1);
                        task.lastmod = entry.lastmod;
                        task.rank_by(
                            if is_list { Promise::Menu } else { Promise::Listed },
                            &engine.options,
                        );
                        change.found.push(task);
                    }
                }
                EntryKind::Sitemap | EntryKind::Enclosure => {}
            }
        }
        too_many.or(sitemap.cut_at).map_or(Ok(()), |limit| Err(Limit::Content(limit)))
    }

    /// A platform's index lists the sitemaps of all its customers. So an index leads to another host only within the
    /// scope, or where robots.txt names that host.
    fn follows_index(&self, engine: &Engine, index: &Task, url: &Url, change: &mut Change) -> bool {
        let (host, twin) = (host_of(url), www_twin(host_of(url)));
        let mut on_the_way = index.route.redirects.iter().chain([&index.url]).map(host_of);
        if on_the_way.any(|known| known == host || known == twin)
            || self.roots.read().is_sitemap_host(url)
        {
            return true;
        }
        self.is_in_scope(engine, url, &index.url) && self.has_room_for_host(engine, url, change)
    }
}

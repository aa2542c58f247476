//! What must hold, by what the sites did and by what the crawler is known to have heard of that.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::{Duration, SystemTime};

use adab_crawl::{Decision, Kind, Line, Outcome, Rule};
use adab_folder::Folder;
use adab_policy::{DEFAULT_DELAY, DOCUMENT_LIFE};

use crate::sites::{Page, RETRY_AFTER, Sites, Stance, system_time};

/// The text of each released URL.
type Released = BTreeMap<String, String>;

#[derive(Default)]
pub struct Oracle {
    /// The chain's link in each of the log's whole lines so far. A takedown blanks titles, and keeps those.
    links: Vec<String>,
    /// The pages that were stored, and whose owners have not refused them since.
    must_have: BTreeSet<Page>,
    /// The pages whose refusal was heard, and has not been lifted by a later answer.
    must_lack: BTreeSet<Page>,
    ever_refused: BTreeSet<Page>,
    taken_down: BTreeSet<Page>,
    /// The sites that were ever stopped, which only a refresh lifts.
    stopped: BTreeSet<usize>,
    /// For a host, and for one path of it or any, a time and how long after it no request may come.
    quiet: Vec<(String, Option<&'static str>, SystemTime, Duration)>,
}

impl Oracle {
    pub fn changed(&mut self, page: Page, stance: Stance) {
        if stance != Stance::Allowed {
            self.ever_refused.insert(page);
            self.must_have.remove(&page);
        }
    }

    pub fn taken_down(&mut self, page: Page) {
        self.taken_down.insert(page);
    }

    /// Learns from the log's new lines. No whole line may ever leave it.
    pub fn read_log(&mut self, sites: &Sites, folder: &Folder) {
        let mut log = fs::read_to_string(folder.log_path()).unwrap();
        log.truncate(log.rfind('\n').map_or(0, |end| end + 1));
        let link = |line: &str| line.rsplit(':').next().unwrap().to_owned();
        let links: Vec<String> = log.lines().map(link).collect();
        assert!(links.starts_with(&self.links), "the log was cut or rewritten");
        for line in log.lines().skip(self.links.len()) {
            let line: Line = serde_json::from_str(line).unwrap();
            println!(
                "    {} {} {} {} {:?}",
                line.time, line.url, line.rule, line.outcome, line.status
            );
            self.hear(sites, &line);
        }
        self.links = links;
    }

    fn hear(&mut self, sites: &Sites, line: &Line) {
        let (host, at) = (line.host.clone(), system_time(line.done_at.unwrap_or(line.time)));
        match (line.kind, line.status) {
            (_, Some(429)) => self.quiet.push((host, None, at, RETRY_AFTER)),
            (Kind::Robots, Some(200)) => {
                self.quiet.push((host, Some("/robots.txt"), at, DOCUMENT_LIFE))
            }
            _ => {}
        }
        let Some(page) = sites.page_at(&line.url) else { return };
        // Stances change only between crawls, so a page that answered gave the one that it has now.
        let stance = *sites.history(page).last().unwrap();
        let gave_a_refusal = matches!(line.status, Some(200 | 304 | 404))
            && matches!(stance, Stance::NoAi | Stance::NoIndex | Stance::Gone)
            && line.outcome != Outcome::Retry;
        if line.status == Some(403) {
            self.stopped.insert(page.site);
        }
        if gave_a_refusal || line.status == Some(403) || line.rule == Rule::RobotsDisallow {
            self.must_have.remove(&page);
            self.must_lack.insert(page);
        } else if line.is_record() && line.decision == Decision::Fetch {
            self.must_lack.remove(&page);
            // A copy of robots.txt may be older or newer than the owner's stance.
            if !sites.history(page).contains(&Stance::Disallowed) {
                self.must_have.insert(page);
            }
        }
    }

    pub fn check_release(&self, sites: &Sites, released: &Released) {
        for page in Page::all() {
            let Some(text) = released.get(&sites.url(page)) else {
                let may_lack = !self.must_have.contains(&page) || self.taken_down.contains(&page);
                assert!(may_lack, "{page:?} is lost");
                continue;
            };
            let is_refused = self.must_lack.contains(&page) || self.taken_down.contains(&page);
            assert!(!is_refused, "{page:?} is published after its refusal");
            // A copy of robots.txt serves for a day, so a page may be fetched a little after it is disallowed.
            let stance = sites.history(page)[version(text)];
            assert!(
                matches!(stance, Stance::Allowed | Stance::Disallowed),
                "{text:?} was {stance:?}"
            );
        }
    }

    fn is_in_reach(&self, page: Page) -> bool {
        !self.taken_down.iter().any(|&gone| gone == page || page.lies_behind(gone))
    }

    /// Every page that was always allowed is there.
    pub fn check_complete(&self, sites: &Sites, released: &Released) {
        self.check_release(sites, released);
        for page in Page::all().filter(|&page| self.is_in_reach(page)) {
            let is_there = released.contains_key(&sites.url(page));
            let may_lack = self.ever_refused.contains(&page) || self.stopped.contains(&page.site);
            assert!(is_there || may_lack, "{page:?} was never fetched");
        }
    }

    /// Exactly the pages that are allowed now are there, as they are now.
    pub fn check_current(&self, sites: &Sites, released: &Released) {
        self.check_release(sites, released);
        for page in Page::all().filter(|&page| self.is_in_reach(page)) {
            let history = sites.history(page);
            let expected = (history.last() == Some(&Stance::Allowed)).then_some(history.len() - 1);
            let found = released.get(&sites.url(page)).map(|text| version(text));
            assert_eq!(found, expected, "the version of {page:?}");
        }
    }

    /// By the servers' own log.
    pub fn check_pace(&self, sites: &Sites) {
        for site in &sites.sites {
            let gaps = sites.web.gaps(site.host());
            assert!(gaps.iter().all(|&gap| gap >= DEFAULT_DELAY), "{}: {gaps:?}", site.host());
        }
        for request in sites.web.requests() {
            for (host, path, since, length) in &self.quiet {
                let is_covered =
                    *host == request.host && path.is_none_or(|path| path == request.path);
                let is_early = request.arrived > *since && request.arrived < *since + *length;
                assert!(!(is_covered && is_early), "{request:?} came within {length:?}");
            }
        }
    }
}

fn version(text: &str) -> usize {
    text.trim().rsplit(' ').next().unwrap().parse().unwrap()
}

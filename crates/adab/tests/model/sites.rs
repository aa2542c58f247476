//! Two small sites whose pages and health can change.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use adab_crawl::Clock;
use adab_testweb::{Reply, Seen, Site, Web};
use fastrand::Rng;

/// Page 0 links to 1 and 2, and those to 3 and 4.
const PAGES: usize = 5;
pub const RETRY_AFTER: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Page {
    pub site: usize,
    number: usize,
}

impl Page {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Sites::COUNT).flat_map(|site| (0..PAGES).map(move |number| Self { site, number }))
    }

    pub fn random(random: &mut Rng) -> Self {
        Self { site: random.usize(..Sites::COUNT), number: random.usize(..PAGES) }
    }

    fn links(self) -> &'static [usize] {
        [&[1, 2][..], &[3], &[4], &[], &[]][self.number]
    }

    /// Whether the way to this page leads through the other.
    pub fn lies_behind(self, other: Self) -> bool {
        let steps = other.links().iter().map(|&number| Self { number, ..other });
        steps.into_iter().any(|step| step == self || self.lies_behind(step))
    }
}

/// What a page's owner says about it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stance {
    #[default]
    Allowed,
    NoAi,
    NoIndex,
    Disallowed,
    Gone,
}

impl Stance {
    /// A page that links to others stays in reach, so that those do too.
    pub fn random(page: Page, random: &mut Rng) -> Self {
        let all = [Self::Allowed, Self::NoAi, Self::NoIndex, Self::Disallowed, Self::Gone];
        all[random.usize(..if page.links().is_empty() { 5 } else { 3 })]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Health {
    #[default]
    Well,
    BadGateway,
    PagesFail,
    TdmrepFails,
    HangsUp,
    /// The next page is answered with a `Retry-After`.
    BusyOnce,
    /// One page answers 403, which stops the host.
    Forbids,
}

impl Health {
    pub fn random(random: &mut Rng) -> Self {
        use Health::*;
        random
            .choice([Well, BadGateway, PagesFail, TdmrepFails, HangsUp, BusyOnce, Forbids])
            .unwrap()
    }
}

#[derive(Default)]
struct Script {
    /// Each page's stances so far. Its text names the index of the last.
    history: BTreeMap<Page, Vec<Stance>>,
    health: [Health; Sites::COUNT],
}

impl Script {
    fn answer(&mut self, site: usize, request: &Seen) -> Reply {
        let number = request.path[1..].parse().ok();
        let is_robots = request.path == "/robots.txt";
        match (self.health[site], number) {
            (Health::BadGateway, _) | (Health::PagesFail, Some(_)) => Reply::status(502),
            (Health::TdmrepFails, None) if !is_robots => Reply::status(502),
            (Health::Forbids, Some(2)) => Reply::status(403),
            (Health::HangsUp, _) => Reply::raw(""),
            (Health::BusyOnce, Some(_)) => {
                self.health[site] = Health::Well;
                Reply::status(429).header("Retry-After", RETRY_AFTER.as_secs().to_string())
            }
            (_, Some(number)) => self.page(Page { site, number }, request),
            (_, None) if is_robots => self.robots(site),
            (_, None) => Reply::status(404),
        }
    }

    fn robots(&self, site: usize) -> Reply {
        let is_disallowed = |page: &Page| {
            page.site == site && self.history[page].last() == Some(&Stance::Disallowed)
        };
        let rules =
            Page::all().filter(is_disallowed).map(|page| format!("Disallow: /{}\n", page.number));
        Reply::text("User-agent: *\n".to_owned() + &rules.collect::<String>())
    }

    fn page(&self, page: Page, request: &Seen) -> Reply {
        let version = self.history[&page].len() - 1;
        let etag = format!("\"{version}\"");
        let tag = match self.history[&page][version] {
            Stance::Gone => return Reply::status(404),
            _ if request.header("if-none-match") == Some(&etag) => return Reply::status(304),
            Stance::NoAi => "<meta name=robots content=noai>",
            Stance::NoIndex => "<meta name=robots content=noindex>",
            Stance::Allowed | Stance::Disallowed => "",
        };
        let links: String = page.links().iter().map(|to| format!("<a href=/{to}></a>")).collect();
        let Page { site, number } = page;
        let text = format!("Page {number} of site {site} is at version {version}");
        let reply = Reply::html(format!("<title>Page</title>{tag}<p>{text}</p>{links}"));
        // The other site makes a refresh compare the bytes.
        if site == 0 { reply.header("ETag", etag) } else { reply }
    }
}

pub struct Sites {
    pub clock: Clock,
    pub web: Web,
    pub sites: Vec<Site>,
    script: Arc<Mutex<Script>>,
}

impl Sites {
    pub const COUNT: usize = 2;

    pub fn new() -> Self {
        let clock = Clock::simulated(jiff::Timestamp::now());
        let servers_clock = clock.clone();
        let web = Web::with_clock(move || system_time(servers_clock.now()));
        let history = Page::all().map(|page| (page, vec![Stance::Allowed])).collect();
        let script = Arc::new(Mutex::new(Script { history, ..Script::default() }));
        let start = |index: usize| {
            let (site, script) = (web.site(&format!("site{index}.example")), script.clone());
            site.handle("*", move |request| script.lock().unwrap().answer(index, request));
            site
        };
        Self { sites: (0..Self::COUNT).map(start).collect(), clock, web, script }
    }

    pub fn url(&self, page: Page) -> String {
        self.sites[page.site].url(&format!("/{}", page.number))
    }

    pub fn page_at(&self, url: &str) -> Option<Page> {
        Page::all().find(|&page| self.url(page) == url)
    }

    pub fn history(&self, page: Page) -> Vec<Stance> {
        self.script.lock().unwrap().history[&page].clone()
    }

    pub fn change(&self, page: Page, stance: Stance) {
        self.script.lock().unwrap().history.get_mut(&page).unwrap().push(stance);
    }

    pub fn set_health(&self, site: usize, health: Health) {
        self.script.lock().unwrap().health[site] = health;
    }
}

pub fn system_time(time: jiff::Timestamp) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_micros(time.as_microsecond() as u64)
}

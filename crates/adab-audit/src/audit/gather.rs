//! Chooses what to ask the site. What matters most comes first, and probes come last, as they may anger a firewall.

use adab_bots::{Role, registry};
use adab_crawl::{Error, MOST_PROBES, Rule};
use adab_i18n::{Text, joined, text};
use adab_lint::{File, Intent};
use adab_policy::signals::name;
use adab_policy::{Document, Signal, Source, leads_to_login, normalise, origin_of};
use adab_scan::{EntryKind, LinkKind, read_sitemap};
use foldhash::HashSet;
use url::Url;

use super::evidence::{Evidence, Neighbour, RobotsTxt, Served, SitemapVisit, Visit, told};
use super::probes::{Probe, candidates, substitute};
use super::session::Session;
use super::site::Site;
use crate::declaration::shown;

const MOST_SITEMAPS: usize = 4;
const MOST_SAMPLES: usize = 4;
const MOST_NEIGHBOURS: usize = 5;

pub(super) async fn gather(
    mut session: Session,
    typed: &Url,
    intent: &Intent,
) -> Result<Evidence, Error> {
    let typed = normalise(typed.clone())
        .ok_or_else(|| Error::Input("only http and https sites can be audited".into()))?;
    let (site, names_robots) = (Site::of(&typed), typed.path().ends_with(Document::ROBOTS_PATH));
    let folder = typed.join(".").unwrap_or_else(|_| typed.clone());
    let start = if names_robots { &folder } else { &typed };
    let (robots, entry) = enter(&mut session, start).await?;
    let file = File::read(&robots.bytes);
    let mut gatherer = Gatherer { session, site: &site, robots: &robots, file: &file };

    let tdmrep = gatherer.session.tdmrep(&entry.url).await?;
    if let Some(unread) = entry.line.signals.iter().find(|it| is_unread_tdmrep(it)) {
        gatherer.session.leave_unchecked(text!("tdmrep.json was not read ({why}). Until it answers, if only with 404, adab takes mining rights as reserved.", "لم يُقرأ الملف tdmrep.json ({why}). ويعدّ أدب حقوق التنقيب محفوظة إلى أن يجيب الخادم عنه، ولو بالرمز 404.", why = Text::verbatim(&unread.value)));
    }
    let misplaced = match folder.join("robots.txt") {
        Ok(url) if folder.path() != "/" && (names_robots || robots.state == Served::Missing) => {
            gatherer.session.try_visit(&url).await?
        }
        _ => None,
    };
    let sitemaps = gatherer.sitemaps(entry.is_served()).await?;
    let samples = gatherer.samples(&entry, &sitemaps).await?;
    let pages: Vec<&Visit> = [&entry].into_iter().chain(&samples).collect();
    let neighbours = gatherer.neighbours(start, &pages).await?;
    let side_files = gatherer.side_files(&entry).await?;
    let mut probes = gatherer.probes(&entry, intent).await?;
    let refused_after_probes = gatherer.ask_again(&entry, &mut probes).await?;
    let session = gatherer.session;

    let time = session.started();
    let (requests, unchecked) = session.end().await?;
    Ok(Evidence {
        time,
        robots,
        misplaced,
        tdmrep,
        entry,
        samples,
        sitemaps,
        neighbours,
        side_files,
        probes,
        refused_after_probes,
        unchecked,
        requests,
    })
}

/// The page where the site's own redirects end, and the robots.txt that governs it.
async fn enter(session: &mut Session, url: &Url) -> Result<(RobotsTxt, Visit), Error> {
    let robots = session.robots(url).await?;
    let first = &robots.hops[0];
    if first.rule == Rule::Address {
        let why = first.detail.as_deref().unwrap_or_default();
        let host = &first.host;
        return Err(Error::Input(format!(
            "{host} is not public: {why}; if it is yours, add --allow-network"
        )));
    }
    let Some(entry) = session.try_visit(url).await? else {
        return Ok((robots, session.unvisited(url)));
    };
    if !entry.is_served() {
        let advice = match entry.line.rule {
            Rule::RobotsDisallow => Text::new(
                " To let the audit in, add a group for `adab` that allows it.",
                " ليتمكن الفحص من الدخول أضف مجموعة للاسم `adab` تسمح له.",
            ),
            _ => Text::default(),
        };
        session.leave_unchecked(text!(
            "The headers, tags and links of {url} are unknown: {answer}.{advice}",
            "ترويسات الصفحة {url} ووسومها وروابطها مجهولة: {answer}.{advice}",
            url = shown(&entry.url),
            answer = told(&entry.line),
            advice
        ));
    }
    Ok((session.robots(&entry.url).await?, entry))
}

struct Gatherer<'a> {
    session: Session,
    site: &'a Site,
    robots: &'a RobotsTxt,
    file: &'a File<'a>,
}

impl Gatherer<'_> {
    fn allows(&self, token: &str, url: &Url) -> bool {
        let followed = self.file.followed_by_token(token, adab_robots::Dialect::Rfc, true);
        followed.policy.check(url.as_str()).allowed
    }

    fn is_home(&self, url: &Url) -> bool {
        url.origin() == self.robots.url.origin()
    }

    /// Those that robots.txt names, then their children.
    async fn sitemaps(&mut self, may_guess: bool) -> Result<Vec<SitemapVisit>, Error> {
        let named = self.file.robots().sitemaps();
        let absolute = |entry: &adab_robots::Entry| {
            Some((normalise(entry.value.parse().ok()?)?, Some(entry.line)))
        };
        let mut wanted: Vec<(Url, Option<u32>)> = named.iter().filter_map(absolute).collect();
        if named.is_empty() && may_guess {
            wanted.extend(self.robots.url.join("sitemap.xml").map(|url| (url, None)));
        }
        let (mut read, mut seen) = (Vec::<SitemapVisit>::new(), HashSet::default());
        let mut next = 0;
        while let Some((url, named_on)) = wanted.get(next).cloned() {
            next += 1;
            if !self.site.holds(&url) {
                self.session.leave_unchecked(Text::new(
                    "Sitemaps on other sites were not read.",
                    "لم تُقرأ خرائط الموقع الموجودة في مواقع أخرى.",
                ));
            } else if !seen.insert(url.clone()) {
                continue;
            } else if read.len() == MOST_SITEMAPS {
                self.session.leave_unchecked(text!(
                    "Only {MOST_SITEMAPS} sitemaps were read.",
                    "لم يُقرأ إلا {MOST_SITEMAPS} من خرائط الموقع."
                ));
                break;
            } else if let Some(Visit { line, body, .. }) = self.session.try_visit(&url).await? {
                let content = body.as_deref().map(read_sitemap);
                let sitemap = SitemapVisit { url, named_on, line, content };
                wanted.extend(sitemap.entries(EntryKind::Sitemap).map(|child| (child, named_on)));
                read.push(sitemap);
            }
        }
        Ok(read)
    }

    /// Pages from different parts of the site. Those closed to a search engine come first: they may hide a `noindex`.
    async fn samples(
        &mut self,
        entry: &Visit,
        sitemaps: &[SitemapVisit],
    ) -> Result<Vec<Visit>, Error> {
        let listed = sitemaps.iter().flat_map(|sitemap| sitemap.entries(EntryKind::Page).take(500));
        let token = self.session.policy().identity.token();
        let mut candidates: Vec<Url> =
            (entry.links_to_follow(&[LinkKind::Page]).take(500).chain(listed))
                .filter(|url| self.is_home(url) && *url != entry.url && is_plain_page(url))
                .filter(|url| self.allows(token, url))
                .collect();
        let is_open = |url: &Url| self.allows("Googlebot", url) && self.allows("Bingbot", url);
        // Articles carry tags that the pages above them lack.
        candidates.sort_by_cached_key(|url| (is_open(url), url.path().matches('/').count() < 2));
        let mut parts = HashSet::default();
        candidates.retain(|url| parts.insert(url.path().split('/').nth(1).map(str::to_owned)));

        let mut samples = Vec::new();
        for url in candidates.iter().take(MOST_SAMPLES) {
            let visit = self.session.try_visit(url).await?;
            samples.extend(visit.filter(|it| it.is_served() && self.is_home(&it.url)));
        }
        Ok(samples)
    }

    /// The origin that was typed, the `www` twin, and the site's other origins that its pages link to.
    async fn neighbours(&mut self, typed: &Url, pages: &[&Visit]) -> Result<Vec<Neighbour>, Error> {
        let fronts = [typed.clone()].into_iter().chain(self.site.twin(&pages[0].url));
        let linked = |kinds| pages.iter().flat_map(move |page| page.links_to_follow(kinds));
        let content = fronts.chain(linked(&[LinkKind::Page, LinkKind::Image]));
        let code = linked(&[LinkKind::Script, LinkKind::Style]);
        let mut origins = HashSet::default();
        let wanted: Vec<(Url, bool)> = (content
            .map(|url| (url, true))
            .chain(code.map(|url| (url, false))))
        .filter(|(url, _)| self.site.holds(url) && !self.is_home(url))
        .filter(|(url, _)| !leads_to_login(url) && origins.insert(origin_of(url).to_owned()))
        .collect();
        if let Some(left @ 1..) = wanted.len().checked_sub(MOST_NEIGHBOURS) {
            self.session.leave_unchecked(text!(
                "Linked origins that were not asked: {left}.",
                "النطاقات المرتبطة التي لم تُسأل: {left}."
            ));
        }

        let mut neighbours = Vec::new();
        for (url, is_content) in wanted.into_iter().take(MOST_NEIGHBOURS) {
            if !self.session.may_ask(&url) {
                continue;
            }
            let Some(robots) = self.session.neighbours_robots(&url).await? else { continue };
            let is_twin = self.site.is_front(&url);
            if !robots.is_known() && (!is_twin || robots.last().status.is_some()) {
                let answer = told(robots.last());
                self.session.leave_unchecked(text!(
                    "{url} was not read: {answer}.",
                    "لم يُقرأ {url}: {answer}.",
                    url = shown(&robots.url),
                    answer
                ));
            }
            let mut serves = None;
            if is_content && self.robots.is_known() && robots.bytes != self.robots.bytes {
                let visit = self.session.try_visit(&url).await?.filter(Visit::is_served);
                serves = visit.map(|it| it.url).filter(|landed| landed.origin() == url.origin());
            }
            neighbours.push(Neighbour { robots, is_twin, serves });
        }
        Ok(neighbours)
    }

    /// The first major training crawler that sends requests and is refused the page.
    fn banned_trainer(&self, url: &Url) -> Option<&'static str> {
        let trainers = registry().for_purpose(Role::Training);
        let mut trainers = trainers.filter(|it| it.major && it.crawls == Some(true));
        trainers.find(|it| !self.allows(&it.token, url)).map(|it| it.token.as_str())
    }

    async fn side_files(&mut self, entry: &Visit) -> Result<Vec<Visit>, Error> {
        let mut files = Vec::new();
        if entry.is_served() && self.banned_trainer(&entry.url).is_none() {
            for url in ["/ai.txt", "/llms.txt"].iter().flat_map(|path| entry.url.join(path)) {
                files.extend(self.session.try_visit(&url).await?);
            }
        }
        Ok(files)
    }

    /// They mean something only where adab's own name got the page.
    async fn probes(&mut self, entry: &Visit, intent: &Intent) -> Result<Vec<Probe>, Error> {
        if !entry.is_served() {
            return Ok(Vec::new());
        }
        let [asked_for, unstated] = candidates(self.file, intent, &entry.url);
        let on_page = |token| (&entry.url, token, entry.body.as_deref());
        let is_direct = self.robots.state == Served::File && self.robots.hops.len() == 1;
        let usual_file = is_direct.then_some(&self.robots.bytes[..]);
        // A crawler that is refused the file never sees the ban addressed to it.
        let on_file =
            self.banned_trainer(&entry.url).map(|token| (&self.robots.url, token, usual_file));
        let others: Vec<_> = on_file.into_iter().chain([on_page("Google-Extended")]).collect();
        let room = MOST_PROBES.saturating_sub(asked_for.len() + others.len());
        let wanted =
            asked_for.iter().chain(unstated.iter().take(room)).map(|&token| on_page(token));
        let mut probes = Vec::new();
        for (url, token, usual) in wanted.chain(others).take(MOST_PROBES) {
            let answer = self.session.probe(url, token).await?;
            probes.extend(answer.map(|answer| Probe::new(token, url, answer, usual)));
        }
        let is_untried = |token: &&str| !probes.iter().any(|probe| probe.token == *token);
        let untried: Vec<&str> = asked_for.into_iter().chain(unstated).filter(is_untried).collect();
        if !untried.is_empty() {
            self.session.leave_unchecked(text!(
                "The server may refuse these names, which were not tried: {tokens}. --allow puts a use's crawlers first.",
                "قد يرفض الخادم هذه الأسماء، ولم تُجرَّب: {tokens}. الخيار `--allow` يقدّم زواحف الاستخدام الذي تحدده.",
                tokens = joined(&untried)
            ));
        }
        Ok(probes)
    }

    /// Asks for the page in adab's own name once more, where the refusals may have had another cause than the names.
    /// Returns whether the server now refuses everyone.
    async fn ask_again(&mut self, entry: &Visit, probes: &mut Vec<Probe>) -> Result<bool, Error> {
        let is_substituted = |probe: &Probe| probe.is_substituted && probe.url == entry.url;
        let is_last_refused = probes.last().is_some_and(Probe::is_refused);
        let is_in_doubt = is_last_refused || probes.iter().any(is_substituted);
        if !is_in_doubt || !self.session.has_time_for(&entry.url) {
            return Ok(false);
        }
        let Some(body) = self.session.visit(&entry.url).await?.body else {
            return Ok(is_last_refused);
        };
        if substitute(&body, entry.body.as_deref().unwrap_or_default()).is_some() {
            probes.retain(|probe| !is_substituted(probe));
            self.session.leave_unchecked(Text::new(
                "The page differs from one request to the next, so a block page with status 200 cannot be told from it. Audit a page that stays the same.",
                "تختلف الصفحة من طلب إلى آخر، فلا يمكن تمييزها من صفحة حظر تُرسل بالرمز 200. افحص صفحة لا تتغيّر.",
            ));
        }
        Ok(false)
    }
}

fn is_unread_tdmrep(signal: &Signal) -> bool {
    signal.source == Source::Tdmrep && signal.name == name::UNAVAILABLE
}

/// Whether it looks like a page to read, and not a file or an action.
fn is_plain_page(url: &Url) -> bool {
    let extension = url.path().rsplit('/').next().and_then(|name| Some(name.rsplit_once('.')?.1));
    url.query().is_none()
        && !leads_to_login(url)
        && extension.is_none_or(|it| matches!(it, "html" | "htm" | "php" | "asp" | "aspx" | "jsp"))
}

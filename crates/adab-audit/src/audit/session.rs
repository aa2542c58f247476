//! The client of one audit, with its allowance of requests and time.

use std::sync::Arc;
use std::time::Duration;

use adab_crawl::{Client, Clock, Error, Fetched, Line, Options};
use adab_i18n::{Text, text};
use adab_policy::{Document, Policy, RobotsFile, host_of};
use foldhash::HashMap;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::timeout;
use url::Url;

use super::evidence::{Request, RobotsTxt, Visit, redirect_target};
use super::site::Site;
use crate::declaration::shown;

/// After this many requests, nothing but probes is begun. Redirects count.
const MOST_REQUESTS: usize = 36;
/// A host that asks for a longer pause than this is left alone: someone is waiting for the report.
const LONGEST_PAUSE: u64 = 10;
/// How long another origin's robots.txt is waited for. The `www` twin is a guess, and DNS may never answer for it.
const NEIGHBOURS_TIME: Duration = Duration::from_secs(10);

pub(super) struct Session {
    client: Client,
    /// Where redirects of pages may lead.
    site: Site,
    clock: Clock,
    started: Timestamp,
    max_time: Duration,
    log: Arc<Mutex<Vec<Line>>>,
    crawl_delays: HashMap<String, Duration>,
    unchecked: Vec<Text>,
}

impl Session {
    pub(super) fn start(
        site: Site,
        mut options: Options,
        max_time: Duration,
        watch: impl Fn(&Request) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        // Sitemaps are fetched as pages are.
        options.limits.max_page_size = adab_scan::MAX_SITEMAP_BYTES;
        let clock = options.clock.clone();
        let (client, log) = (Client::for_audit(options)?, Arc::<Mutex<Vec<Line>>>::default());
        client.monitor().on_line({
            let log = log.clone();
            move |line| {
                if line.sent_at.is_some() {
                    watch(&line.into());
                }
                log.lock().push(line.clone());
            }
        });
        let (started, crawl_delays, unchecked) = (clock.now(), HashMap::default(), Vec::new());
        Ok(Self { client, site, clock, started, max_time, log, crawl_delays, unchecked })
    }

    pub(super) fn policy(&self) -> &Policy {
        self.client.policy()
    }

    pub(super) fn started(&self) -> Timestamp {
        self.started
    }

    /// Notes something that the report cannot speak for.
    pub(super) fn leave_unchecked(&mut self, what: Text) {
        if !self.unchecked.contains(&what) {
            self.unchecked.push(what);
        }
    }

    /// Whether there is time for another request to the URL's host. If not, the report will say why.
    pub(super) fn has_time_for(&mut self, url: &Url) -> bool {
        let host = host_of(url);
        let log = self.log.lock();
        let pause = log.iter().rfind(|line| line.host == host && line.sent_at.is_some());
        let pause = pause.and_then(|line| line.wait).unwrap_or(0);
        drop(log);
        let delay = self.crawl_delays.get(host).copied().unwrap_or_default();
        let spent = self.clock.now().duration_since(self.started).unsigned_abs();
        let reason = match spent.saturating_add(delay) > self.max_time {
            _ if pause > LONGEST_PAUSE => {
                text!("{host} called for a pause of {pause} s", "طلب `{host}` توقفًا مدته {pause} ث")
            }
            true if delay.is_zero() => {
                Text::new("the time ran out (see --max-time)", "نفد الوقت (انظر `--max-time`)")
            }
            true => text!(
                "the time ran out at a Crawl-delay of {seconds} s (see --max-time)",
                "نفد الوقت لأن مهلة `Crawl-delay` تبلغ {seconds} ث (انظر `--max-time`)",
                seconds = delay.as_secs_f64().to_string()
            ),
            false => return true,
        };
        self.leave_unchecked(text!(
            "Some requests were left out: {reason}.",
            "تُركت بعض الطلبات: {reason}.",
            reason
        ));
        false
    }

    pub(super) fn may_ask(&mut self, url: &Url) -> bool {
        let sent = self.log.lock().iter().filter(|line| line.sent_at.is_some()).count();
        if sent >= MOST_REQUESTS {
            self.leave_unchecked(text!(
                "Some requests were left out after the first {sent}.",
                "تُركت بعض الطلبات بعد أن بلغ عددها {sent}."
            ));
        }
        sent < MOST_REQUESTS && self.has_time_for(url)
    }

    /// The robots.txt of a URL's origin, which is requested only once.
    pub(super) async fn robots(&mut self, url: &Url) -> Result<RobotsTxt, Error> {
        let url = Document::robots_url(url);
        let answer = self.client.document(Document::Robots, &url).await?;
        if let Some(delay) = RobotsFile::from_answer(&answer, self.policy()).crawl_delay() {
            self.crawl_delays.insert(host_of(&url).to_owned(), delay);
        }
        RobotsTxt::new(url, answer, &self.log.lock())
            .ok_or_else(|| Error::State("a request for robots.txt was not logged".into()))
    }

    /// As [`Session::robots`], for another origin than the audited one, which is not waited for long.
    pub(super) async fn neighbours_robots(
        &mut self,
        url: &Url,
    ) -> Result<Option<RobotsTxt>, Error> {
        // Another port or scheme of a host waits for that host's turn first.
        let delay = self.crawl_delays.get(host_of(url)).copied().unwrap_or_default();
        let Ok(robots) = timeout(NEIGHBOURS_TIME + delay, self.robots(url)).await else {
            self.leave_unchecked(text!(
                "{url} was not read: no answer came in {seconds} s.",
                "لم يُقرأ {url}: لم يصل ردّ خلال {seconds} ث.",
                url = shown(Document::robots_url(url)),
                seconds = NEIGHBOURS_TIME.as_secs()
            ));
            return Ok(None);
        };
        robots.map(Some)
    }

    /// The origin's TDMRep file, if a page's request has already brought it.
    pub(super) async fn tdmrep(&self, url: &Url) -> Result<Option<Visit>, Error> {
        let url = Document::tdmrep_url(url);
        let asked = |line: &&Line| line.url == url.as_str() && line.sent_at.is_some();
        let Some(line) = self.log.lock().iter().rfind(asked).cloned() else { return Ok(None) };
        let body = self.client.document(Document::Tdmrep, &url).await?.body().map(Vec::from);
        Ok(Some(Visit { url, line, body, page: None }))
    }

    /// Fetches a URL, whatever is left of the allowance.
    pub(super) async fn visit(&self, url: &Url) -> Result<Visit, Error> {
        Ok(Visit::new(url, self.client.get_within(url, |target| self.site.holds(target)).await?))
    }

    /// Fetches a URL, if the allowance lasts and it does not lead off the site.
    pub(super) async fn try_visit(&mut self, url: &Url) -> Result<Option<Visit>, Error> {
        if !self.may_ask(url) {
            return Ok(None);
        }
        let visit = self.visit(url).await?;
        let Some(target) = redirect_target(&visit.line) else { return Ok(Some(visit)) };
        self.leave_unchecked(text!(
            "{url} redirects to {target}; audit that site too if it is yours.",
            "يحوّل {url} إلى {target}؛ افحص ذلك الموقع أيضًا إن كان لك.",
            url = shown(url),
            target = shown(target)
        ));
        Ok(None)
    }

    /// Stands for a URL that is not requested.
    pub(super) fn unvisited(&self, url: &Url) -> Visit {
        Visit { url: url.clone(), line: self.client.line(url), body: None, page: None }
    }

    pub(super) async fn probe(&mut self, url: &Url, token: &str) -> Result<Option<Fetched>, Error> {
        if !self.has_time_for(url) {
            return Ok(None);
        }
        Ok(Some(self.client.probe(url, token).await?))
    }

    /// Every request, and what was left unchecked.
    pub(super) async fn end(self) -> Result<(Vec<Request>, Vec<Text>), Error> {
        self.client.close().await?;
        let log = self.log.lock();
        let sent = log.iter().filter(|line| line.sent_at.is_some());
        Ok((sent.map(Request::from).collect(), self.unchecked))
    }
}

//! A polite client for single URLs, with the crawler's gate and decisions.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use adab_folder::{Description, Folder, Kind, Line, Outcome, is_outage};
use adab_policy::{
    Answer, DOCUMENT_LIFE, Decision, Document, Identity, Known, Objection, Policy, Purpose,
    Redirects, RobotsFile, Rule, TdmFile, host_of, normalise, sha256_hex,
};
use bytes::Bytes;
use http::HeaderMap;
use url::Url;

use crate::engine::Engine;
use crate::engine::{Content, Received};
use crate::error::Halt;
use crate::frontier::Patterns;
use crate::gate::{Checked, Request};
use crate::render::Renderer;
use crate::store::Change;
use crate::{Batch, Error, Fetched, Monitor, NetworkOptions, Options, Summary};

/// The most requests of an audit that carry another crawler's token (I7).
pub const MOST_PROBES: usize = 10;
const SHARED_RUN: Duration = Duration::from_secs(24 * 3600);
const UPKEEP_EVERY: Duration = Duration::from_millis(500);
/// How often a client without a folder drops the documents that have expired.
const FORGET_EVERY: Duration = Duration::from_secs(3600);

/// A client whose requests obey the whole policy. Clones share one pace, and may be used at once.
///
/// It runs on the caller's tokio runtime. A refusal is a result: an `Err` means that the machinery failed.
#[derive(Clone)]
pub struct Client(Arc<Inner>);

struct Inner {
    engine: Engine,
    patterns: Patterns,
    renderer: Option<Renderer>,
    probes: AtomicUsize,
    /// Each call that is under way holds a clone.
    calls: Arc<()>,
}

/// Runs until the client ends, on a thread, since a client may be idle for long and belongs to no runtime.
fn keep_up(client: &Weak<Inner>, has_folder: bool) {
    let mut last_forgotten = None;
    loop {
        std::thread::sleep(UPKEEP_EVERY);
        let Some(client) = client.upgrade() else { return };
        let (engine, now) = (&client.engine, client.engine.clock().now());
        engine.gate.upkeep();
        if engine.lease.is_some() {
            // Leasing no host still stores this worker's releases, and frees the hosts of workers that have died.
            engine.writer.tell(|store| store.lease(0).map(drop));
        }
        engine.monitor.set_hosts(Arc::strong_count(&client.calls) - 1);
        if engine.monitor.ending().is_cancelled() {
            return;
        }
        if !has_folder && now >= *last_forgotten.get_or_insert(now) + FORGET_EVERY {
            last_forgotten = Some(now);
            engine.writer.tell(move |store| store.forget_documents(now - DOCUMENT_LIFE));
        }
    }
}

/// What an origin's own files say, for deciding many of its URLs at once.
#[derive(Clone)]
pub struct Site {
    /// The rule that all of its URLs get where its files could not be asked for: a stop, `skip.address`,
    /// `skip.excluded` or `robots.unavailable`.
    pub refusal: Option<Rule>,
    /// Its robots.txt.
    pub robots: RobotsFile,
    /// Its TDMRep file.
    pub tdm: TdmFile,
}

impl Site {
    /// What [`adab_policy::admit`] needs to know of it.
    pub fn known(&self) -> Known<'_> {
        Known {
            stop: self
                .refusal
                .filter(|rule| rule.effect(Purpose::default()) == Some(Decision::Stopped)),
            blocked: self.refusal == Some(Rule::Excluded),
            may_contact: Some(self.refusal != Some(Rule::Address)),
            ..Known::site(&self.robots, &self.tdm)
        }
    }
}

impl Client {
    /// A client that remembers pace and stops while it lives and robots.txt for its day, and writes no log.
    /// It holds at most 32 MiB of that in memory, and the rest in a temporary file that has no name.
    pub fn new(options: Options) -> Result<Self, Error> {
        Self::start(options.policy()?, options, None, None)
    }

    /// A client that keeps its log, the documents that decisions rest on and its state in a folder. Pages are not
    /// archived. Another client on that folder later goes on with the same pace, stops and copies of robots.txt.
    pub fn logging_to(options: Options, out: impl AsRef<Path>) -> Result<Self, Error> {
        Self::start(options.policy()?, options, Some(out.as_ref()), None)
    }

    /// As [`Client::logging_to`], for a folder that clients of any token and purpose take turns with. It renders
    /// pages where the options say so. A run, and with it a host's stop, lasts for a day.
    pub async fn sharing(mut options: Options, out: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = Folder::at(out.as_ref());
        // The lock is tried first, so that a caller who waits for the folder starts no browser for each try.
        if folder.exists() && folder.lock()?.is_none() {
            return Err(Error::Busy(out.as_ref().to_owned()));
        }
        let settings = folder.settings()?;
        let first_of_run =
            settings.iter().find(|it| Some(it.run) == settings.last().map(|last| last.run));
        options.refresh |=
            first_of_run.is_some_and(|first| first.started_at + SHARED_RUN < options.clock.now());
        options.overrides.passing.push("purpose".to_owned());
        let policy = options.policy()?;
        let renderer = Renderer::launch(&options, &policy).await?;
        Self::start(policy, options, Some(out.as_ref()), renderer)
    }

    /// As [`Client::logging_to`], and a worker of the fleet that [`Options::frontier`] may name. All workers share
    /// their pace, their stops and their copies of each origin's files.
    pub fn in_fleet(options: Options, out: impl AsRef<Path>) -> Result<Self, Error> {
        let client = Self::launch(options.policy()?, options, Some(out.as_ref()), None)?;
        if let Some(lease) = &client.0.engine.lease {
            // A client brings no seeds for other workers to wait for.
            lease.importing.store(false, Ordering::Relaxed);
        }
        Ok(client)
    }

    /// A client for an owner's look at their own site (I7). It takes no identity from the options, and writes nothing.
    pub fn for_audit(options: Options) -> Result<Self, Error> {
        Self::start(options.audit_policy()?, options, None, None)
    }

    fn start(
        policy: Policy,
        options: Options,
        out: Option<&Path>,
        renderer: Option<Renderer>,
    ) -> Result<Self, Error> {
        if options.frontier.is_some() {
            return Err(Error::input("--frontier is for crawls and `recheck --rules-only`"));
        }
        Self::launch(policy, options, out, renderer)
    }

    fn launch(
        policy: Policy,
        mut options: Options,
        out: Option<&Path>,
        renderer: Option<Renderer>,
    ) -> Result<Self, Error> {
        let patterns = Patterns::new(&options)?;
        if out.and_then(adab_bucket::Bucket::location_of).is_some() {
            return Err(Error::input("s3:// output is for crawls and `recheck --rules`"));
        }
        // A client's caller does the counting, as a survey does of hosts.
        if let Some(most) = options.max_pages.take() {
            options.of_command.set("max_pages", most);
        }
        let engine = Engine::start(options, policy, out, Monitor::default())?;
        let client =
            Arc::new(Inner { engine, patterns, renderer, probes: 0.into(), calls: Arc::default() });
        let (weak, has_folder) = (Arc::downgrade(&client), out.is_some());
        let thread = std::thread::Builder::new().name("adab-upkeep".into());
        thread.spawn(move || keep_up(&weak, has_folder)).map_err(Error::state)?;
        Ok(Self(client))
    }

    /// The policy that it decides by.
    pub fn policy(&self) -> &Policy {
        self.0.engine.policy()
    }

    /// A handle for watching it. [`Monitor::on_line`] sees every request, those for robots.txt too.
    pub fn monitor(&self) -> Monitor {
        self.0.engine.monitor.clone()
    }

    /// Makes a lasting outage of our own end the client with [`Error::Outage`] (R10), for work that can be resumed.
    /// Otherwise its calls go on after the pause, and fail as if the sites were down.
    pub fn end_on_outage(&self) {
        self.0.engine.gate.end_run_on_outage();
    }

    /// Fetches a URL, following redirects that the policy allows.
    pub async fn get(&self, url: &Url) -> Result<Fetched, Error> {
        self.get_within(url, |_| true).await
    }

    /// As [`Client::get`], but a redirect whose target is not `within` is the result.
    pub async fn get_within(
        &self,
        url: &Url,
        within: impl Fn(&Url) -> bool,
    ) -> Result<Fetched, Error> {
        self.call(url, async |url| self.follow(url, None, within).await).await
    }

    /// Sends one request with another crawler's token added to adab's own User-Agent, and follows no redirect. Only
    /// an audit may, and only ten times (I7).
    pub async fn probe(&self, url: &Url, token: &str) -> Result<Fetched, Error> {
        Identity::check_token(token).map_err(Error::input)?;
        if !self.policy().may_probe()
            || self.0.probes.fetch_add(1, Ordering::Relaxed) >= MOST_PROBES
        {
            return Err(Error::input(
                "only an audit may add another crawler's token, and to ten requests at most",
            ));
        }
        let agent = format!("{} {token}", self.policy().identity.user_agent());
        self.call(url, async |url| self.follow(url, Some(&agent), |_| false).await).await
    }

    /// The end of the trail of a document at this URL: see [`Document::robots_url`] and [`Document::tdmrep_url`].
    /// It is requested once a day at most. Only an audit gets the body of an answer that is not such a document (U13).
    pub async fn document(&self, document: Document, url: &Url) -> Result<Answer, Error> {
        if document == Document::Robots && Document::at(url) != Some(document) {
            return Err(Error::input("robots.txt is at the path /robots.txt"));
        }
        let engine = &self.0.engine;
        self.call(url, async |url| {
            let answer = engine.document(document, &url, false).await?;
            if engine.lease.is_some() {
                // Other workers need the host's send lock to read the same answer.
                engine.gate.let_go(&*engine.gate.host(host_of(&url)).await?);
            }
            Ok(answer)
        })
        .await
    }

    /// The files of the URL's origin. No page is requested.
    pub async fn site(&self, url: &Url) -> Result<Site, Error> {
        let engine = &self.0.engine;
        self.call(url, async |url| {
            let host = engine.gate.host(host_of(&url)).await?;
            let robots_url = Document::robots_url(&url);
            let request = Request::new(&robots_url, Kind::Robots);
            // A file that is here already needs no look-up of its host.
            let is_stored = engine.stored_answer(Document::Robots, &robots_url).await?.is_some();
            let refusal = engine.refusal_by_host(&request, &host, !is_stored).await;
            if let Some(rule) = refusal {
                // A host that asks for time may have given its rules first.
                let stored =
                    if is_outage(rule) { engine.stored_robots(&host, &url).await? } else { None };
                let robots = match stored {
                    Some(robots) => robots.value.clone(),
                    None => RobotsFile::read(b"", engine.policy()),
                };
                return Ok(Site { refusal, robots, tdm: TdmFile::default() });
            }
            let robots = engine.robots(&host, &url, false).await?.value.clone();
            let tdm = engine.tdm(&host, &url, false).await?.value.clone();
            let refusal = host
                .state()
                .stop
                .as_ref()
                .map(|stop| stop.rule)
                .or(robots.unavailable().map(|_| Rule::RobotsUnavailable));
            host.hang_up();
            Ok(Site { refusal, robots, tdm })
        })
        .await
    }

    /// The decision for a URL that is not requested here, by its site's files and by the response, with content coding
    /// undone, that the caller may have for it. The line is returned and not logged.
    pub async fn decide(
        &self,
        url: &Url,
        response: Option<(&HeaderMap, Bytes)>,
    ) -> Result<Line, Error> {
        let engine = &self.0.engine;
        self.call(url, async |url| {
            let request =
                Request { objection: self.exclusion(&url), ..Request::new(&url, Kind::Page) };
            let mut line = match engine.admit(&request).await? {
                Checked::Cleared(clearance) => clearance.line().clone(),
                Checked::Refused(refusal) => return Ok(refusal.line),
            };
            if let Some((headers, body)) = response {
                match adab_policy::signals::in_response(headers, &body, &url, engine.policy()) {
                    Ok(signals) => line.signals.extend(signals),
                    Err(limit) => {
                        line.skip_at(limit);
                        return Ok(line);
                    }
                }
            }
            engine.decide(&mut line, &url).await.map(|_| line)
        })
        .await
    }

    /// A line for a decision that the caller makes from a [`Site`], to fill in and [log](Client::log).
    pub fn line(&self, url: &Url) -> Line {
        self.0.engine.line(url, Kind::Page)
    }

    /// The same for any URL that is decided now: see [`Line::blank`].
    pub fn blank_line(&self) -> Line {
        Line::blank(self.0.engine.clock().now(), &self.0.engine.settings)
    }

    /// Appends lines to the folder's log, all or none.
    pub async fn log(&self, lines: impl Into<Batch>) -> Result<(), Error> {
        let (Batch { lines, tally }, engine) = (lines.into(), &self.0.engine);
        let change = Change { unlinked: lines.into_text(), ..Change::default() };
        engine.writer.commit(change).await.map_err(|Halt| engine.writer.failure())?;
        engine.monitor.count(tally);
        Ok(())
    }

    /// Makes the folder durable and frees it. Every clone stops working.
    pub async fn close(self) -> Result<Summary, Error> {
        let engine = &self.0.engine;
        // An interrupted refresh is resumed by the next one. A failure of the writer shows when it closes.
        if !engine.monitor.ending().is_cancelled() {
            _ = engine.end_refresh().await;
        }
        engine.monitor.stop();
        engine.close(engine.monitor.in_flight() == 0, true).await
    }

    fn exclusion(&self, url: &Url) -> Option<Objection> {
        self.0.patterns.excludes(url).then_some(Objection::Excluded)
    }

    async fn call<T>(
        &self,
        url: &Url,
        work: impl AsyncFnOnce(Url) -> Result<T, Halt>,
    ) -> Result<T, Error> {
        let engine = &self.0.engine;
        let _under_way = self.0.calls.clone();
        let url =
            normalise(url.clone()).ok_or_else(|| Error::input(adab_policy::UrlError::Scheme))?;
        work(url).await.map_err(|Halt| match engine.gate.lasting_outage() {
            Some(cause) => Error::Outage(cause),
            None => engine.writer.failure(),
        })
    }

    async fn follow(
        &self,
        first: Url,
        probe_agent: Option<&str>,
        within: impl Fn(&Url) -> bool,
    ) -> Result<Fetched, Halt> {
        let engine = &self.0.engine;
        let (mut url, mut followed, mut redirects) =
            (first.clone(), Redirects::default(), Vec::new());
        loop {
            let request = Request {
                probe_agent,
                objection: self.exclusion(&url),
                redirected: !followed.is_empty(),
                ..Request::new(&url, Kind::Page)
            };
            let fetched = self.fetch(&request).await?;
            let target = match &fetched.line.location {
                Some(target) if fetched.line.outcome == Outcome::Redirect && within(target) => {
                    target.clone()
                }
                _ => return Ok(Fetched { redirects, ..fetched }),
            };
            redirects.push(fetched.line);
            if !followed.follow(&url, &target) {
                let line = engine.give_up_redirects(engine.line(&first, Kind::Page)).await?;
                return Ok(Fetched {
                    redirects,
                    ..Fetched::new(line, fetched.headers, None, engine.policy())
                });
            }
            url = target;
        }
    }

    async fn fetch(&self, request: &Request<'_>) -> Result<Fetched, Halt> {
        let engine = &self.0.engine;
        if let Some(document) = Document::at(request.url).filter(|_| request.probe_agent.is_none())
        {
            let answer = engine.document(document, request.url, false).await?;
            let mut line = engine.line(request.url, document.into());
            (line.status, line.sha256, line.detail) =
                (answer.status, answer.sha256.clone(), answer.failure.clone());
            return Ok(Fetched::new(
                line,
                HeaderMap::new(),
                answer.body().map(Bytes::copy_from_slice),
                engine.policy(),
            ));
        }
        let mut received = engine.fetch(request).await?;
        let (succeeded, mut rendering) = (received.succeeded(), None);
        if succeeded {
            engine.collect_signals(&mut received, request.url);
            if let Some(renderer) =
                self.0.renderer.as_ref().filter(|_| received.content.page.is_some())
            {
                rendering = Box::pin(renderer.render(engine, request.url, &mut received)).await?;
            }
            engine.decide(&mut received.line, request.url).await?;
        }
        let Received { mut line, host, headers, content: Content { body, page, .. }, .. } =
            received;
        if succeeded && line.decision <= Decision::IndexOnly {
            line.keep(Description::of(sha256_hex(&body), &headers, page.as_ref()));
        }
        let may_use = (succeeded && line.decision == Decision::Fetch)
            || (engine.policy().sees_every_answer() && line.status.is_some());
        let line = engine.writer.commit(Change::logging(line, &host.shared)).await?.swap_remove(0);
        let rendered = if may_use { rendering.map(|rendering| rendering.html) } else { None };
        Ok(Fetched {
            rendered,
            ..Fetched::new(line, headers, may_use.then_some(body), engine.policy())
        })
    }
}

/// The robots.txt of a URL's origin as its server sends it, for an owner's tools. The URL counts as typed (I6).
///
/// It blocks, so it must not be called on a runtime. [`Answer::body`] is `None` where there is no file.
pub fn fetch_robots(url: &Url, mut network: NetworkOptions) -> Result<Answer, Error> {
    network.allow_typed(url);
    let options = Options { network, ..Options::default() };
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::state)?;
    runtime.block_on(
        Client::for_audit(options)?.document(Document::Robots, &Document::robots_url(url)),
    )
}

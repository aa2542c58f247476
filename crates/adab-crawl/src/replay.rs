//! Brings the frontier up to lines that its state did not know, by going through them as the crawl once did.
//!
//! Links are read again from the archive. Where it lacks a page that may have led to others, as it does a sitemap or a
//! page that is only indexed, that URL stays queued and is asked for once more.

use adab_folder::{Archive, Content, FolderError, Kind, Line, Outcome, Place, is_passing_error};
use adab_policy::redundancy::Learner;
use adab_policy::signals::Directives;
use adab_policy::{Decision, RobotsFile, Rule, Signal, Source, Validators, host_of, origin_of};
use foldhash::{HashMap, HashSet};
use http::header;
use url::Url;

use crate::engine::Engine;
use crate::error::Halt;
use crate::frontier::{Arrival, DUE_AT_ONCE, Frontier};
use crate::page::fate;
use crate::startup::Backlog;
use crate::store::{Change, Fate, FoundBy, Previous, Requeue, Settled, Task, TaskKey};

/// The fate of a URL that the replay leaves to the crawl.
const QUEUED: Fate = Fate::SetAside(DUE_AT_ONCE);

/// Takes up the engine's backlog, if it has one. An interrupted replay is repeated by the next start.
pub(crate) async fn replay(engine: &Engine, frontier: &Frontier) -> Result<(), Halt> {
    let Some(backlog) = &engine.backlog else { return Ok(()) };
    let _busy = engine.clock().busy();
    let failed = |error: FolderError| {
        engine.writer.tell(|_| Err(error.into()));
        Halt
    };
    let mut settings = backlog.source.settings().map_err(failed)?;
    settings.retain(|settings| settings.run == engine.settings.run);
    let mut replay = Replay {
        engine,
        frontier,
        archive: backlog.source.archive(),
        sitemaps_to_queue: HashMap::default(),
    };
    replay.restore_roots(lines(backlog).map_err(failed)?).await?;
    for line in lines(backlog).map_err(failed)? {
        if engine.monitor.ending().is_cancelled() {
            return Err(Halt);
        }
        let is_of_this_run = settings.iter().any(|settings| settings.id == line.settings);
        replay.line(&line, is_of_this_run).await?;
    }
    let now = engine.clock().now();
    engine.writer.ask(move |store| store.requeue(Requeue::Due(now))).await?;
    engine.writer.replayed();
    backlog.discard();
    Ok(())
}

/// A line that cannot be read is left out, so that its URL is asked for again.
fn lines(backlog: &Backlog) -> Result<impl Iterator<Item = Line> + use<>, FolderError> {
    let mut log = backlog.source.log()?;
    log.skip_to(backlog.from)?;
    let is_readable = |line: &Result<Line, _>| !matches!(line, Err(FolderError::Io { .. }));
    Ok(log.take_while(is_readable).flatten())
}

struct Replay<'a> {
    engine: &'a Engine,
    frontier: &'a Frontier,
    archive: Archive,
    /// The robots.txt files that name sitemaps, by origin, until a page of that origin comes.
    sitemaps_to_queue: HashMap<String, RobotsFile>,
}

impl Replay<'_> {
    /// The scope comes first, since a page may link to a seed's host before that seed has a line.
    async fn restore_roots(&self, lines: impl Iterator<Item = Line>) -> Result<(), Halt> {
        let (mut change, mut targets) = (Change::default(), HashSet::default());
        for line in lines.filter(|line| line.kind == Kind::Page && line.depth == Some(0)) {
            let Ok(url) = Url::parse(&line.url) else { continue };
            // An older state may know the redirect that led here.
            if !targets.contains(&url) && !self.is_redirect_target(&url).await? {
                self.add_root(&url, &mut change);
            }
            targets.extend(line.location);
        }
        self.engine.writer.commit(change).await.map(drop)
    }

    async fn is_redirect_target(&self, url: &Url) -> Result<bool, Halt> {
        let known = self.known_task(url, TaskKey::page(url)).await?;
        Ok(known.is_some_and(|task| !task.route.redirects.is_empty()))
    }

    fn add_root(&self, seed: &Url, change: &mut Change) {
        if self.engine.options.depth > 0 {
            change.roots.extend(self.frontier.roots.write().add_seed(seed));
        }
    }

    async fn line(&mut self, line: &Line, is_of_this_run: bool) -> Result<(), Halt> {
        let Ok(url) = Url::parse(&line.url) else { return Ok(()) };
        if line.kind == Kind::Robots {
            self.note_sitemaps(line, &url);
        }
        if line.kind == Kind::Item || (line.kind == Kind::Page && line.outcome == Outcome::Redirect)
        {
            let mut change = Change::default();
            self.frontier.note_item_terms(self.engine, line, &mut change).await?;
            self.engine.writer.post(change);
        }
        let is_final = line.outcome != Outcome::Retry && line.rule != Rule::Redirects;
        if !matches!(line.kind, Kind::Page | Kind::Sitemap) || !is_final {
            return Ok(());
        }
        let Some(mut task) = self.task_of(line, url).await? else { return Ok(()) };
        // In a fleet, another worker may have asked for it since.
        if task.previous.as_ref().is_some_and(|previous| previous.validators.checked_at > line.time)
        {
            return Ok(());
        }

        let mut change = Change::default();
        if task.found_by != FoundBy::Sitemap
            && let Some(robots) = self.sitemaps_to_queue.remove(origin_of(&task.url))
        {
            let roots = self.frontier.add_sitemaps(self.engine, &task, &robots, &mut change.found);
            change.roots.extend(roots);
        }
        let is_complete = self.learn(line, &mut task, &mut change);
        let fate = match fate(line) {
            _ if !is_of_this_run || !is_complete => QUEUED,
            // A resume tries again what failed, and the options that set the rest aside may have changed.
            Fate::SetAside(_) => QUEUED,
            fate => fate,
        };
        change.settled.push(Settled { task, fate });
        self.engine.writer.post(change);
        Ok(())
    }

    fn note_sitemaps(&mut self, line: &Line, url: &Url) {
        let Some((content, _)) = self.read(line.warc.as_ref()) else { return };
        let robots = RobotsFile::read(&content.body, self.engine.policy());
        if !robots.sitemaps().is_empty() {
            self.sitemaps_to_queue.insert(origin_of(url).to_owned(), robots);
        }
    }

    async fn known_task(&self, url: &Url, key: TaskKey) -> Result<Option<Task>, Halt> {
        let host = host_of(url).to_owned();
        self.engine.writer.ask(move |store| store.task(&host, key)).await
    }

    /// The line's task, which is added to the frontier if no earlier line has led to it. A URL that was only logged as
    /// another spelling of a known one has none.
    async fn task_of(&self, line: &Line, url: Url) -> Result<Option<Task>, Halt> {
        if let Some(respelled) = self.known_task(&url, TaskKey::spelling(&url)).await? {
            return Ok(Some(respelled));
        }
        // The first release logged no depth. What lies outside the scope so far can only have been a seed.
        let depth = line.depth.unwrap_or_else(|| self.frontier.roots.read().contains(&url).into());
        let found_by = match (line.kind, depth) {
            (Kind::Sitemap, _) => FoundBy::Sitemap,
            (_, 0) => FoundBy::Seed,
            _ => FoundBy::Link,
        };
        let mut task = Task::new(url, found_by, depth);
        match self.known_task(&task.url, task.key).await? {
            Some(known) if known.url == task.url => return Ok(Some(known)),
            Some(_) if line.sent_at.is_none() => return Ok(None),
            Some(_) => task.key = TaskKey::spelling(&task.url),
            None => {}
        }
        task.no_image_ai = line.signals.contains(&Signal::no_image_ai());
        let mut change = Change { found: vec![task.clone()], ..Change::default() };
        if found_by == FoundBy::Seed && line.sent_at.is_some() {
            self.add_root(&task.url, &mut change);
        }
        self.engine.writer.commit(change).await?;
        Ok(Some(task))
    }

    /// Adds what the line's answer led to, and what a refresh must know of it. Returns whether that is all.
    fn learn(&mut self, line: &Line, task: &mut Task, change: &mut Change) -> bool {
        let was_read = match line.outcome {
            Outcome::Redirect | Outcome::HttpError => {
                if let Some(target) =
                    line.location.as_ref().filter(|_| line.outcome == Outcome::Redirect)
                {
                    self.frontier.add_redirect(self.engine, task, target, change);
                }
                if !line.status.is_some_and(is_passing_error) {
                    task.previous = None;
                }
                false
            }
            Outcome::Stored | Outcome::Indexed | Outcome::NotModified => true,
            Outcome::Discarded => line.rule.is_usage_signal() || line.decision == Decision::Fetch,
            Outcome::Retry | Outcome::Failed | Outcome::NotRequested => false,
        };
        if !was_read || task.found_by == FoundBy::Sitemap {
            return !was_read;
        }

        let served = self.read(line.warc.as_ref());
        let is_lost = line.warc.is_some() && served.is_none();
        let own: Vec<Signal> = line
            .signals
            .iter()
            .filter(|signal| signal.source != Source::Referrer)
            .cloned()
            .collect();
        let directives = Directives::read(&own, self.engine.policy().identity.token(), line.time);
        let rendered = self.read(line.rendered.as_ref());
        for (content, _) in rendered.iter().chain(&served) {
            self.add_links(task, content, &directives, change);
        }
        let may_have_links = line.content_type.as_ref().is_none_or(|label| label.contains("ml"));
        let lacks_links = served.is_none()
            && may_have_links
            && !directives.nofollow
            && task.depth < self.engine.options.depth;
        let had_fingerprints = task.previous.as_ref().is_some_and(|earlier| earlier.was_read);
        task.previous = Some(Box::new(self.previous(line, served, had_fingerprints)));
        !lacks_links && !is_lost
    }

    fn add_links(
        &self,
        task: &Task,
        content: &Content,
        directives: &Directives,
        change: &mut Change,
    ) {
        let label = content.content_type();
        if adab_scan::is_html(label, &content.body) {
            let most = self.engine.policy().limits.max_links;
            if let Ok(mut page) = adab_scan::scan(&content.body, label, most) {
                page.links.add_refresh_header(&content.headers);
                let arrival = Arrival { task, forms: &[&page], directives };
                // What the host's learner had from this page is only a saving, and is not brought back.
                self.frontier.add_links(self.engine, &arrival, &mut Learner::default(), change);
            }
        } else if task.found_by == FoundBy::Seed
            && self.engine.options.depth > 0
            && !directives.nofollow
            && let Ok(sitemap) = adab_scan::read_sitemap_up_to_limits(&content.body)
        {
            _ = self.frontier.add_entries(self.engine, task, sitemap, change);
        }
    }

    /// A page that is not in the archive has no validators, so a refresh asks for all of it.
    fn previous(
        &self,
        line: &Line,
        served: Option<(Content, Option<String>)>,
        was_read: bool,
    ) -> Previous {
        let is_archived = served.is_some();
        let (mut headers, payload_digest) =
            served.map(|(content, digest)| (content.headers, digest)).unwrap_or_default();
        if self.engine.lease.is_some() {
            // Another worker's log may hold a later answer, so the copy is not taken to be fresh.
            headers.remove(header::CACHE_CONTROL);
            headers.remove(header::EXPIRES);
        }
        let fetched_at = line.fetched_at.or(line.sent_at).unwrap_or(line.time);
        let signals: Vec<Signal> =
            line.signals.iter().filter(|signal| signal.is_from_response()).cloned().collect();
        Previous {
            validators: Validators::read(&headers, fetched_at),
            fetched_at,
            description: line.description(),
            payload_digest,
            // The log does not say which of them only a rendering showed, so all hold until the next one.
            rendered_signals: if self.engine.options.render { signals.clone() } else { Vec::new() },
            signals,
            stands_alone: false,
            warc: line.warc.clone().filter(|_| is_archived),
            rendered: line.rendered.clone().filter(|_| is_archived),
            // Any other key than the crawl's makes the next visit fetch the page whole.
            scope_key: if is_archived { self.frontier.scope_key } else { !self.frontier.scope_key },
            // The first release logged neither a depth nor fingerprints.
            was_read: match &line.fingerprints {
                Some(fingerprints) => !fingerprints.is_omitted(),
                None if line.outcome == Outcome::NotModified => was_read,
                None => line.depth.is_some(),
            },
            is_wanted: false,
            revisits: 0,
            changes: 0,
        }
    }

    /// A record's content and the digest of its payload, unless it is erased, damaged or moved away.
    fn read(&mut self, place: Option<&Place>) -> Option<(Content, Option<String>)> {
        let record = self.archive.record(place?).ok().filter(|record| !record.is_erased())?;
        let digest = record.field("WARC-Payload-Digest").map(str::to_owned);
        Some((Content::of(&record).ok()?, digest))
    }
}

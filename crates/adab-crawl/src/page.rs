//! One task, from its request to the change that settles it.

use std::time::Duration;

use adab_folder::{Description, Fingerprints, Kind, Line, Outcome, is_passing_error};
use adab_policy::redundancy::Learner;
use adab_policy::signals::{self, Directives, name};
use adab_policy::{
    Decision, Limit, Objection, Rule, Signal, Source, Validators, judge, sha256_hex,
};
use adab_scan::{Page, SitemapError};
use bytes::Bytes;
use jiff::Timestamp;
use parking_lot::Mutex;

use crate::engine::Engine;
use crate::engine::Received;
use crate::engine::records;
use crate::erased_text;
use crate::error::Halt;
use crate::fingerprints::{self, Response};
use crate::frontier::{Arrival, Frontier, item_lines};
use crate::gate::Host;
use crate::gate::{Checked, Refusal, Request, Share};
use crate::render::{RENDERED_TYPE, Renderer};
use crate::store::{Change, Fate, FoundBy, Previous, Settled, Task};

pub(crate) const RETRY_FAILED_AFTER: Duration = Duration::from_secs(24 * 3600);

/// A task that has been dealt with, and is not yet committed.
pub(crate) struct Handled {
    /// Its first line and its first settlement are the task's own.
    pub(crate) change: Change,
    pub(crate) headers: http::HeaderMap,
    /// The body, where it may be used and someone wants it.
    pub(crate) body: Option<Bytes>,
    /// To be held until the change is committed.
    pub(crate) memory: Option<Share>,
}

/// Takes tasks through the gate and decides what is kept of them.
pub(crate) struct Handler<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) frontier: &'a Frontier,
    pub(crate) learner: &'a Mutex<Learner>,
    pub(crate) renderer: Option<&'a Renderer>,
    pub(crate) wants_bodies: bool,
}

/// How an earlier copy of a page bears on asking again (P9).
enum Revisit {
    /// The answer is known without a request.
    Unneeded(Box<Received>),
    Conditional,
    Whole,
}

impl Handler<'_> {
    pub(crate) async fn handle(
        &self,
        mut task: Task,
        host: &Host,
        objection: Option<Objection>,
    ) -> Result<Handled, Halt> {
        task.no_image_ai = self.frontier.is_marked(&task);
        let url = task.url.clone();
        let mut request = Request::new(
            &url,
            if task.found_by == FoundBy::Sitemap { Kind::Sitemap } else { Kind::Page },
        );
        request.objection = objection;
        request.redirected = !task.route.redirects.is_empty();
        request.inherited.extend(task.no_image_ai.then(Signal::no_image_ai));
        request.inherited.extend(self.frontier.item_terms(self.engine, &url).await?);

        // A takedown that came while the state was in use could not make it forget the erased copy.
        let is_erased = |place| self.engine.takedowns.read().covers_record(place);
        if task.previous.as_ref().is_some_and(|it| it.warc.as_ref().is_some_and(is_erased)) {
            task.previous = None;
        }
        let revisit = match &task.previous {
            Some(previous) if previous.is_wanted => {
                fingerprints::note_open(self.engine, host);
                Revisit::Whole
            }
            Some(previous) => Box::pin(self.plan_revisit(&request, previous, task.lastmod)).await?,
            None => Revisit::Whole,
        };
        if let (Revisit::Conditional, Some(previous)) = (&revisit, &task.previous) {
            request.conditions = previous.validators.conditions();
        }
        let received = match revisit {
            Revisit::Unneeded(known) => *known,
            _ if self.renderer.is_some() => {
                Box::pin(Renderer::fetch(self.engine, &request)).await?
            }
            Revisit::Conditional | Revisit::Whole => self.engine.fetch_page(&request).await?,
        };
        Box::pin(self.conclude(task, host, received)).await
    }

    async fn conclude(
        &self,
        mut task: Task,
        host: &Host,
        mut received: Received,
    ) -> Result<Handled, Halt> {
        if received.line.sent_at.is_some()
            && matches!(task.found_by, FoundBy::Link | FoundBy::Sitemap)
        {
            let mut state = host.state();
            state.linked_pages += 1;
            received.line.linked_pages = Some(state.linked_pages);
        }

        // A stale `lastmod` must not bring back a page that has moved or gone.
        if matches!(received.line.outcome, Outcome::Redirect | Outcome::HttpError)
            && !received.line.status.is_some_and(is_passing_error)
        {
            task.previous = None;
        }

        if received.line.status.is_some() && received.line.decision != Decision::Stopped {
            host.state().stop_causes.remove(&task.url);
        }
        let is_file = received.succeeded() && received.content.page.is_none();
        if task.found_by == FoundBy::Link
            && (is_file || matches!(received.line.status, Some(404 | 410)))
        {
            self.learner.lock().read_other(&task.url, task.route.doubt.as_ref(), is_file);
        }

        let mut change = Change::default();
        match received.line.outcome {
            Outcome::Redirect => {
                self.follow_redirect(&task, &received.line, &mut change);
                Box::pin(self.frontier.note_item_terms(self.engine, &received.line, &mut change))
                    .await?
            }
            Outcome::NotModified => {
                Box::pin(self.keep_unchanged(&mut task, &mut received, &mut change)).await?
            }
            _ if !received.succeeded() => {}
            _ if task.found_by == FoundBy::Sitemap => {
                self.read_sitemap(&task, &mut received, &mut change)
            }
            _ => self.keep(&mut task, &mut received, &mut change).await?,
        }
        for item in std::mem::take(&mut change.lines) {
            if item.kind == Kind::Item {
                Box::pin(self.frontier.note_item_terms(self.engine, &item, &mut change)).await?;
            }
            change.lines.push(item);
        }
        let Received { mut line, host, headers, content, .. } = received;
        line.depth = Some(task.depth);
        let body = (self.wants_bodies && line.outcome == Outcome::Stored).then_some(content.body);
        change.settled.insert(0, Settled { fate: fate(&line), task });
        change.hosts.push(host.shared.clone());
        change.lines.insert(0, line);
        Ok(Handled { change, headers, body, memory: content.memory })
    }

    async fn plan_revisit(
        &self,
        request: &Request<'_>,
        previous: &Previous,
        lastmod: Option<Timestamp>,
    ) -> Result<Revisit, Halt> {
        let (engine, now) = (self.engine, self.engine.clock().now());
        let clearance = match engine.admit(request).await? {
            Checked::Cleared(clearance) => clearance,
            Checked::Refused(refusal) => return Ok(Revisit::Unneeded(Box::new(refusal.into()))),
        };
        let mut line = clearance.line().clone();
        let mut signals: Vec<Signal> =
            line.signals.iter().chain(&previous.signals).cloned().collect();
        engine.read_terms(&mut signals, request.url, false).await?;
        let verdicts = judge(&signals, request.url, engine.policy(), now);
        let decision = verdicts.get(engine.policy().purpose).decision;
        // A 304 need not repeat a header, so only a whole answer can show that its refusal was lifted.
        signals.retain(|signal| signal.source != Source::Header);
        let is_refused_by_header =
            judge(&signals, request.url, engine.policy(), now).uses() != verdicts.uses();
        // What may be kept now but was not kept then, and links that were not followed then, need the whole page.
        let lacks = (decision == Decision::Fetch && previous.warc.is_none())
            || (decision == Decision::IndexOnly && previous.description.sha256.is_none());
        // An app's shell stays the same while its scripts and data change, and their opt-outs with them.
        let needs_rendering = self.renderer.is_some() && !previous.stands_alone;
        if lacks || needs_rendering || previous.scope_key != self.frontier.scope_key {
            return Ok(Revisit::Whole);
        }
        // A resume takes such a page up for the sake of tdmrep.json, and has nothing to learn while that still fails.
        let is_undecided = lacks_tdmrep(&line) && now < previous.fetched_at + RETRY_FAILED_AFTER;
        let reason = match previous.validators.still_good(now, lastmod) {
            Some(reason) => reason,
            None if is_undecided && !engine.options.refresh => "tdmrep.json still gives no answer",
            None if is_refused_by_header => return Ok(Revisit::Whole),
            None => return Ok(Revisit::Conditional),
        };
        (line.outcome, line.detail) = (Outcome::NotModified, Some(reason.to_owned()));
        Ok(Revisit::Unneeded(Box::new(Refusal { line, host: clearance.host().clone() }.into())))
    }

    fn follow_redirect(&self, task: &Task, line: &Line, change: &mut Change) {
        if line
            .location
            .as_ref()
            .is_some_and(|target| !self.frontier.add_redirect(self.engine, task, target, change))
        {
            let mut given_up =
                self.engine.line(task.route.redirects.first().unwrap_or(&task.url), line.kind);
            given_up.refuse(Rule::Redirects);
            given_up.location.clone_from(&line.location);
            change.lines.push(given_up);
        }
    }

    fn read_sitemap(&self, task: &Task, received: &mut Received, change: &mut Change) {
        match adab_scan::read_sitemap_up_to_limits(&received.content.body) {
            Ok(sitemap) => {
                change.lines.extend(item_lines(self.engine, &task.url, &sitemap));
                if let Err(limit) = self.frontier.add_entries(self.engine, task, sitemap, change) {
                    received.line.skip_at(limit);
                }
            }
            Err(SitemapError::Limit(limit)) => received.line.skip_at(Limit::Content(limit)),
            Err(error) => received.line.detail = Some(error.to_string()),
        }
    }

    /// Judges a page that has arrived. Only then is anything of it kept.
    async fn keep(
        &self,
        task: &mut Task,
        received: &mut Received,
        change: &mut Change,
    ) -> Result<(), Halt> {
        let engine = self.engine;
        engine.collect_signals(received, &task.url);
        let served_signals = received.line.signals.len();
        let mut rendering = match self.renderer.filter(|_| received.content.page.is_some()) {
            Some(renderer) => Box::pin(renderer.render(engine, &task.url, received)).await?,
            None => None,
        };
        if let Some(previous) = task.previous.as_deref().filter(|_| rendering.is_none()) {
            keep_rendered_signals(previous, &mut received.line);
        }
        let rendered_signals = received.line.signals[served_signals..].to_vec();
        let served = received.content.page.take();
        let pages: Vec<&Page> =
            rendering.iter().map(|rendering| &rendering.page).chain(&served).collect();
        if !pages.iter().all(|page| Frontier::can_resolve(page, &task.url)) {
            received.line.skip_at(Limit::Content(adab_scan::Limit::Links));
        }
        if let Err(limit) = signals::fit(&received.line.signals) {
            received.line.signals.retain(|signal| !signal.is_from_response());
            received.line.skip_at(limit);
        }
        if !received.succeeded() {
            return Ok(());
        }
        self.add_links(task, received, &pages, change);
        let title = pages.iter().find_map(|page| page.title.clone());
        engine.decide(&mut received.line, &task.url).await?;
        if received.line.decision == Decision::Fetch {
            let html = rendering.as_mut().map(|rendering| &mut rendering.html);
            if !erased_text::cut(engine, &task.url, received, html).await {
                task.previous = None;
                return Ok(());
            }
            fingerprints::note_open(engine, &received.host);
        } else {
            let html = rendering.as_ref().map(|rendering| &*rendering.html);
            let response =
                Response::new(&task.url, &received.headers, &received.content.body, html);
            received.line.fingerprints =
                Box::pin(fingerprints::of_refused(engine, response, received)).await;
        }
        if received.line.decision <= Decision::IndexOnly {
            let sha256 = sha256_hex(&received.content.body);
            let description = Description::of(sha256, &received.headers, served.as_ref());
            received.line.keep(Description { title, ..description });
        }
        if !self.wants_bodies {
            received.content.body = Bytes::new();
        }

        let earlier = task.previous.take();
        let payload_digest = (received.line.decision == Decision::Fetch)
            .then(|| archive(received, task, earlier.as_deref(), &mut change.records));
        if let Some(rendering) = rendering.as_ref().filter(|_| payload_digest.is_some()) {
            records::conversion(
                &mut received.line,
                RENDERED_TYPE,
                rendering.html.as_bytes(),
                &mut change.records,
            );
        }
        let line = &received.line;
        let (revisits, changes) = earlier.map_or((0, 0), |earlier| {
            (
                earlier.revisits + 1,
                earlier.changes + u32::from(earlier.description.sha256 != line.sha256),
            )
        });
        task.previous = Some(Box::new(Previous {
            validators: Validators::read(&received.headers, line.done_at.unwrap_or(line.time)),
            fetched_at: line.fetched_at.or(line.sent_at).unwrap_or(line.time),
            description: line.description(),
            payload_digest,

            signals: line
                .signals
                .iter()
                .filter(|signal| signal.is_from_response())
                .cloned()
                .collect(),
            rendered_signals,
            stands_alone: match &rendering {
                Some(rendering) => rendering.stands_alone,
                None => self.renderer.is_some() && served.is_none(),
            },
            warc: line.warc.clone(),
            rendered: line.rendered.clone(),
            scope_key: self.frontier.scope_key,
            was_read: !line.fingerprints.as_ref().is_some_and(Fingerprints::is_omitted),
            is_wanted: false,
            revisits,
            changes,
        }));
        Ok(())
    }

    fn add_links(&self, task: &Task, received: &Received, pages: &[&Page], change: &mut Change) {
        let engine = self.engine;
        // A page does not pass on the `noimageai` of the page that linked to it.
        let mut own = received.line.signals.clone();
        own.retain(|signal| signal.source != Source::Referrer);
        let directives =
            Directives::read(&own, engine.policy().identity.token(), received.line.time);
        let arrival = Arrival { task, forms: pages, directives: &directives };
        self.frontier.add_links(engine, &arrival, &mut self.learner.lock(), change);
        // Whoever gives a sitemap or a feed as a seed wants its entries.
        let wants_entries =
            task.found_by == FoundBy::Seed && engine.options.depth > 0 && !directives.nofollow;
        let has_licences = own.iter().any(|signal| signal.name == name::RSL_TERMS);
        if !pages.is_empty() || !(wants_entries || has_licences) {
            return;
        }
        let read = adab_scan::read_sitemap_up_to_limits(&received.content.body);
        change.lines.extend(read.iter().flat_map(|feed| item_lines(engine, &task.url, feed)));
        if wants_entries {
            let added = match read {
                Ok(sitemap) => self.frontier.add_entries(engine, task, sitemap, change),
                Err(SitemapError::Limit(limit)) => Err(Limit::Content(limit)),
                Err(_) => Ok(()),
            };
            if let Err(limit) = added {
                let (url, limit) = (&task.url, limit.name());
                engine.monitor.notify(&format!("{url} is past the {limit} limit, so its later entries are not crawled; split it into smaller sitemaps"));
            }
        }
    }

    /// Works the verdict out again for a page that is fresh or unchanged (U11).
    async fn keep_unchanged(
        &self,
        task: &mut Task,
        received: &mut Received,
        change: &mut Change,
    ) -> Result<(), Halt> {
        let Some(previous) = task.previous.as_deref_mut() else { return Ok(()) };
        // A 304's headers add to the stored ones: it need not repeat them, so its silence lifts nothing.
        for signal in signals::in_headers(&received.headers, &task.url) {
            if !previous.signals.contains(&signal) {
                previous.signals.push(signal);
            }
        }
        let line = &mut received.line;
        line.signals.extend(previous.signals.iter().cloned());
        self.engine.decide(line, &task.url).await?;
        if let Some(done_at) = line.done_at {
            (previous.validators, previous.revisits) =
                (previous.validators.confirmed(&received.headers, done_at), previous.revisits + 1);
        }
        if line.decision <= Decision::IndexOnly {
            line.keep_unchanged(previous.description.clone(), Some(previous.fetched_at));
        }
        if line.decision == Decision::Fetch {
            fingerprints::note_open(self.engine, &received.host);
            (line.warc, line.rendered) = (previous.warc.clone(), previous.rendered.clone());
            if let Some(digest) =
                previous.payload_digest.as_ref().filter(|_| line.sent_at.is_some())
            {
                records::revisit(
                    received,
                    &task.url,
                    previous.fetched_at,
                    digest,
                    &mut change.records,
                );
            }
        }
        Ok(())
    }
}

/// A rendering that fails, or a refresh without one, must not lift an opt-out that a script has shown.
fn keep_rendered_signals(previous: &Previous, line: &mut Line) {
    for signal in &previous.rendered_signals {
        if !line.signals.contains(signal) {
            line.signals.push(signal.clone());
        }
        line.detail
            .get_or_insert_with(|| "not rendered: an earlier rendering's signals hold".into());
    }
}

/// Archives a page, or only a reference where the same bytes are there already. Returns the payload's digest.
fn archive(
    received: &mut Received,
    task: &Task,
    earlier: Option<&Previous>,
    records: &mut Vec<u8>,
) -> String {
    let same = earlier.filter(|earlier| {
        earlier.description.sha256 == received.line.sha256
            && earlier.description.content_type == received.line.content_type
    });
    // The stored response must tell the whole story, so a change of its signals needs a new record too.
    let same = same.filter(|earlier| {
        received.line.signals.iter().filter(|signal| signal.is_from_response()).eq(&earlier.signals)
    });
    match same.and_then(|earlier| Some((earlier, earlier.payload_digest.clone()?))) {
        Some((earlier, digest)) if digest == records::payload_digest(received) => {
            records::revisit(received, &task.url, earlier.fetched_at, &digest, records);
            let line = &mut received.line;
            (line.outcome, line.warc, line.fetched_at) =
                (Outcome::NotModified, earlier.warc.clone(), Some(earlier.fetched_at));
            digest
        }
        _ => records::response(received, &task.url, records),
    }
}

pub(crate) fn fate(line: &Line) -> Fate {
    let is_image = || {
        line.signals
            .iter()
            .any(|signal| signal.source == Source::Embedded && signal.name == name::IMAGE)
    };
    match line.rule {
        // Its robots.txt may be tried sooner, but a host that is gone must not fill the log.
        Rule::RobotsUnavailable => Fate::SetAside(line.time + RETRY_FAILED_AFTER),
        Rule::Address | Rule::Excluded | Rule::LoginLink | Rule::Limit | Rule::Redundant => {
            Fate::SetAside(Timestamp::MAX)
        }
        _ if line.decision == Decision::Stopped && line.sent_at.is_none() => Fate::KeptWaiting,
        // An outage must not cost the pages that were asked for during it.
        _ if line.outcome == Outcome::Failed => Fate::SetAside(line.time + RETRY_FAILED_AFTER),
        _ if line.outcome == Outcome::HttpError && line.status.is_some_and(is_passing_error) => {
            Fate::SetAside(line.time + RETRY_FAILED_AFTER)
        }
        _ if line.is_record() && lacks_tdmrep(line) => {
            Fate::SetAside(line.time + RETRY_FAILED_AFTER)
        }
        _ if line.warc.is_some() && is_image() => Fate::KeptImage,
        _ => Fate::Done,
    }
}

fn lacks_tdmrep(line: &Line) -> bool {
    line.signals
        .iter()
        .any(|signal| signal.source == Source::Tdmrep && signal.name == name::UNAVAILABLE)
}

//! Fetches one URL into memory, with its waits and retries, and judges what came.

use std::sync::Arc;

use adab_folder::{Kind, Line, Outcome};
use adab_policy::signals::content_type;
use adab_policy::{Decision, Rule, Verdicts, host_of, judge, signals};
use http::HeaderMap;
use url::Url;

use super::{Content, Engine};
use crate::error::Halt;
use crate::gate::{Checked, Ended, Host, Refusal, Request, Share, is_server_error};
use crate::store::Change;

/// How often a URL is asked for while the network fails.
const ATTEMPTS: u32 = 3;

/// What became of a request. Its line is not logged yet.
pub(crate) struct Received {
    pub(crate) line: Line,
    pub(crate) host: Arc<Host>,
    pub(crate) sent_headers: HeaderMap,
    pub(crate) headers: HeaderMap,
    pub(crate) content: Content,
}

impl Received {
    pub(crate) fn new(ended: Ended, content: Content) -> Self {
        let Ended { line, host, sent_headers, headers } = ended;
        Self { line, host, sent_headers, headers, content }
    }

    /// Whether a whole, successful answer came that is no wall.
    pub(crate) fn succeeded(&self) -> bool {
        self.line.decision == Decision::Fetch && self.line.outcome == Outcome::Discarded
    }

    /// The change that logs it and stores its host's pace.
    pub(crate) fn into_change(self) -> Change {
        Change::logging(self.line, &self.host.shared)
    }
}

impl From<Refusal> for Received {
    fn from(Refusal { line, host }: Refusal) -> Self {
        Self {
            line,
            host,
            sent_headers: HeaderMap::new(),
            headers: HeaderMap::new(),
            content: Content::default(),
        }
    }
}

/// Counts a URL's network failures.
#[derive(Default)]
pub(crate) struct Attempts(u32);

impl Attempts {
    /// Whether the URL is asked for again, which its line then says.
    pub(crate) fn again(&mut self, line: &mut Line) -> bool {
        // Without tdmrep.json no page of its origin can be kept for training (U5).
        let has_failed = line.outcome == Outcome::Failed
            || (line.kind == Kind::Tdmrep
                && line.outcome == Outcome::HttpError
                && line.status.is_some_and(is_server_error));
        self.0 += u32::from(has_failed);
        if has_failed && self.0 < ATTEMPTS && line.kind != Kind::Robots {
            line.outcome = Outcome::Retry;
        }
        line.outcome == Outcome::Retry
    }
}

impl Engine {
    /// Fetches a URL, without following a redirect. Every attempt but the last is logged here.
    pub(crate) async fn fetch(&self, request: &Request<'_>) -> Result<Received, Halt> {
        let mut attempts = Attempts::default();
        loop {
            let clearance = match Box::pin(self.admit(request)).await? {
                Checked::Cleared(clearance) => clearance,
                Checked::Refused(refusal) => return Ok(refusal.into()),
            };
            let Some(mut exchange) = self.gate.send(&clearance).await? else { continue };
            let content = Box::pin(self.read(&mut exchange, request.kind)).await;
            let mut received = Received::new(exchange.finish(content.wall.as_ref()), content);
            // An audit's ten probes are ten requests, answered or not (I7).
            if request.probe_agent.is_some() || !attempts.again(&mut received.line) {
                return Ok(received);
            }
            Box::pin(self.writer.commit(received.into_change())).await?;
        }
    }

    /// As [`Engine::fetch`]. A page that would have to wait for its policy, with no memory to wait in, is dropped, and
    /// asked for again once the policy has been read.
    pub(crate) async fn fetch_page(&self, request: &Request<'_>) -> Result<Received, Halt> {
        let mut received = self.fetch(request).await?;
        let bytes = received.content.memory.as_ref().map_or(0, Share::bytes);
        if !received.succeeded() || !request.judged || self.gate.memory.waiting.has_room_for(bytes)
        {
            return Ok(received);
        }
        let of_the_site = received.line.signals.clone();
        self.collect_signals(&mut received, request.url);
        let mut signals = std::mem::replace(&mut received.line.signals, of_the_site);
        let Some(wanted) = signals::next_document(&signals) else { return Ok(received) };
        let host = self.gate.host(host_of(&wanted.url)).await?;
        if host.documents.policies.get(wanted.url.as_str(), self.clock().now()).is_some() {
            return Ok(received);
        }
        self.drop_for_now(received, "its policy was read").await?;
        self.read_terms(&mut signals, request.url, false).await?;
        Box::pin(self.fetch(request)).await
    }

    /// Logs a page that will be asked for again, as there is no memory to hold it `until` it can be judged.
    pub(crate) async fn drop_for_now(
        &self,
        mut received: Received,
        until: &str,
    ) -> Result<(), Halt> {
        received.line.outcome = Outcome::Retry;
        received.line.detail = Some(format!("there was no memory to hold it until {until}"));
        Box::pin(self.writer.commit(received.into_change())).await.map(drop)
    }

    /// Logs that a URL's redirects go on too long, or in a loop (R8).
    pub(crate) async fn give_up_redirects(&self, mut line: Line) -> Result<Line, Halt> {
        line.refuse(Rule::Redirects);
        let change = Change { lines: vec![line], ..Change::default() };
        Ok(self.writer.commit(change).await?.swap_remove(0))
    }

    /// Adds a successful answer's own signals to its line.
    pub(crate) fn collect_signals(&self, received: &mut Received, url: &Url) {
        let Received { line, headers, content, .. } = received;
        line.signals.extend(signals::in_headers(headers, url));
        line.signals.extend(signals::in_body(
            &content.body,
            content.page.as_ref(),
            content_type(headers),
            url,
            self.policy(),
        ));
        if signals::next_document(&line.signals).is_some() {
            self.set_aside(content);
        }
    }

    /// Takes content that is about to wait for other requests out of their way.
    pub(crate) fn set_aside(&self, content: &mut Content) {
        if let Some(share) = &mut content.memory {
            share.move_to(&self.gate.memory.waiting);
        }
    }

    /// Reads the documents that the line's signals name, and decides.
    pub(crate) async fn decide(&self, line: &mut Line, url: &Url) -> Result<Verdicts, Halt> {
        self.read_terms(&mut line.signals, url, true).await?;
        line.time = self.clock().now();
        let verdicts = judge(&line.signals, url, self.policy(), line.time);
        line.decide(&verdicts, self.policy().purpose);
        Ok(verdicts)
    }
}

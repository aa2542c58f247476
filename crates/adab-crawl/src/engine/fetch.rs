//! Fetches one URL into memory, with its waits and retries, and judges what came.

use std::sync::Arc;

use adab_folder::{Kind, Line, Outcome};
use adab_policy::signals::content_type;
use adab_policy::{Decision, Limit, Rule, Verdicts, judge, signals};
use adab_scan::{Page, Wall};
use adab_warc::coding::{self, DecodeError};
use bytes::Bytes;
use http::HeaderMap;
use url::Url;

use super::Engine;
use crate::error::Halt;
use crate::gate::{
    Checked, Ended, Exchange, Failure, Host, Payload, Refusal, Request, is_server_error,
};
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

/// A body, read.
#[derive(Default)]
pub(crate) struct Content {
    /// As it came.
    pub(crate) payload: Bytes,
    /// With its content coding undone.
    pub(crate) body: Bytes,
    /// Whether `body` is only the start, as it may be of robots.txt.
    pub(crate) is_cut: bool,
    pub(crate) page: Option<Page>,
    pub(crate) wall: Option<Wall>,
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

    /// Logs that a URL's redirects go on too long, or in a loop (R8).
    pub(crate) async fn give_up_redirects(&self, mut line: Line) -> Result<Line, Halt> {
        line.refuse(Rule::Redirects);
        let change = Change { lines: vec![line], ..Change::default() };
        Ok(self.writer.commit(change).await?.swap_remove(0))
    }

    /// Reads a response's body within its kind's limit.
    pub(crate) async fn read(&self, exchange: &mut Exchange<'_>, kind: Kind) -> Content {
        let (limit, name) = self.size_limit(kind);
        let payload = if kind == Kind::Robots {
            // A coded body can be a little longer than what it holds.
            exchange.read(limit + (64 << 10)).await
        } else if exchange.declared_length().is_some_and(|length| length > limit as u64) {
            exchange.fail(Failure::Limit(name));
            Payload { bytes: Bytes::new(), is_whole: false }
        } else {
            exchange.read(limit).await
        };
        self.inspect(exchange, payload, kind)
    }

    fn size_limit(&self, kind: Kind) -> (usize, Limit) {
        match kind {
            Kind::Robots => (self.policy().robots_size(), Limit::PageSize),
            Kind::Sitemap => (adab_scan::MAX_SITEMAP_BYTES, Limit::SitemapSize),
            _ => (self.policy().limits.max_page_size, Limit::PageSize),
        }
    }

    /// Decodes and scans a payload, and looks for a wall. What goes wrong is recorded in the exchange.
    pub(crate) fn inspect(
        &self,
        exchange: &mut Exchange<'_>,
        payload: Payload,
        kind: Kind,
    ) -> Content {
        let Some((status, headers)) = exchange.head() else { return Content::default() };
        let (limit, name) = self.size_limit(kind);
        let decoded = match kind {
            Kind::Robots => {
                coding::decode_start(headers, &payload.bytes, limit).map_err(DecodeError::from)
            }
            _ if payload.is_whole => coding::decode(headers, &payload.bytes, limit),
            _ => Err(DecodeError::TooLarge),
        };
        let (body, mut failure) = match decoded {
            Ok(body) => (body, None),
            Err(DecodeError::TooLarge) => (Bytes::new(), Some(Failure::Limit(name))),
            Err(broken) => (Bytes::new(), Some(Failure::response(broken))),
        };
        let label = content_type(headers);
        let scan = adab_scan::is_html(label, &body)
            .then(|| adab_scan::scan(&body, label, self.policy().limits.max_links));
        if let Some(Err(limit)) = scan.as_ref().filter(|_| kind.document().is_none()) {
            failure.get_or_insert(Failure::Limit(Limit::Content(*limit)));
        }
        let mut page = scan.and_then(Result::ok);
        if let Some(page) = &mut page {
            page.links.add_refresh_header(headers);
        }
        let wall = adab_scan::recognise_wall(status, headers, &body, page.as_ref());
        if let Some(failure) = failure {
            exchange.fail(failure);
        }
        Content {
            is_cut: kind == Kind::Robots && body.len() == limit,
            payload: payload.bytes,
            body,
            page,
            wall,
        }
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

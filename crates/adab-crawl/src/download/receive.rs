//! Takes a response's body into memory or onto the disk. What is known to be refused goes to neither.

use std::io::Write;
use std::time::Duration;

use adab_folder::{Kind, Line};
use adab_policy::signals::{self, content_type, name};
use adab_policy::{Decision, Limit, Signal, Validators, judge};
use adab_warc::coding::{self, DecodeError};
use bytes::Bytes;
use http::{HeaderMap, header};
use url::Url;

use super::range::Placement;
use super::transfer::Transfer;
use super::{Ending, FileState};
use crate::engine::Content;
use crate::gate::Request;
use crate::gate::{Exchange, Failure, Payload};
use crate::store::{Change, RecordKey};

/// Enough of a file to tell whether it can hold signals.
const SNIFF: usize = 4096;

/// Where a response's body went.
pub(super) enum Body {
    /// It is all in memory, or is no file at all.
    InMemory(Box<Content>),
    /// It is in the partial file, or as much of it as came.
    OnDisk,
    /// It was left unread, because these signals name a document that decides whether it may be written down.
    Postponed(Vec<Signal>),
    /// It is refused, and is in memory only if it was small enough for reading it to be polite.
    Refused { body: Option<Bytes>, signals: Vec<Signal> },
}

impl Transfer<'_> {
    pub(super) async fn receive(
        &mut self,
        exchange: &mut Exchange<'_>,
        request: &Request<'_>,
        line: &Line,
    ) -> Result<Body, Ending> {
        let is_file = |&(status, headers): &(u16, &HeaderMap)| {
            matches!(status, 200..=299)
                && (status != 206 || request.conditions.contains_key(header::RANGE))
                && adab_scan::recognise_wall(status, headers, b"", None).is_none()
        };
        let Some((status, headers)) = exchange.head().filter(is_file) else {
            return Ok(Body::InMemory(self.read_page(exchange).await.into()));
        };
        let (headers, have) = (headers.clone(), self.partial.length());
        let Some(place) = self.state.placement(status, &headers, exchange.declared_length(), have)
        else {
            self.partial.discard()?;
            exchange.fail(Failure::response("the server's range does not continue the file"));
            return Ok(Body::OnDisk);
        };
        self.engine.monitor.set_transfer(Some(crate::Transfer {
            url: self.listed.to_string(),
            done: place.start,
            total: place.length,
        }));
        let held = match place.start {
            0 => match self.hold(exchange, &headers, request.url).await {
                Ok(start) => start,
                Err(body) => return Ok(body),
            },
            _ => Bytes::new(),
        };

        let policy = self.engine.policy();
        let signals = self.signals_at_start(&held, &headers, request.url);
        let in_headers = signals::in_headers(&headers, request.url);
        let so_far = [&line.signals[..], &in_headers, &signals, &self.terms].concat();
        // A policy that may permit the file can be read only once this request has given the host's turn back.
        if signals::next_document(&so_far).is_some() && self.terms.is_empty() {
            return Ok(Body::Postponed(so_far));
        }
        let verdict = judge(&so_far, request.url, policy, line.time).get(policy.purpose);
        if verdict.decision != Decision::Fetch {
            let is_small = place.start == 0
                && !is_coded(&headers, request.url)
                && place.length.is_some_and(|length| length <= policy.limits.max_page_size as u64);
            let mut body = None;
            if is_small {
                let rest = exchange.read(policy.limits.max_page_size).await.bytes;
                body = exchange.is_read().then(|| [held, rest].concat().into());
            }
            return Ok(Body::Refused { body, signals });
        }

        if place.start == 0 {
            self.partial.discard()?;
            let validators = Some(Validators::read(&headers, line.time));
            self.state = FileState { validators, length: place.length, saved: None };
            let change = Change::recording(RecordKey::file(self.listed), &self.state);
            self.engine.writer.commit(change).await?;
        }
        self.write(exchange, held, place).await
    }

    /// Reads an error page or a wall, which unlike a file may not take any time.
    async fn read_page(&self, exchange: &mut Exchange<'_>) -> Content {
        let allowed = Duration::from_secs_f64(self.engine.policy().limits.page_timeout);
        let read = tokio::time::timeout(allowed, self.engine.read(exchange, Kind::Page)).await;
        read.unwrap_or_else(|_| {
            exchange.fail(Failure::Limit(Limit::PageTime));
            let nothing = Payload { bytes: Bytes::new(), is_whole: false };
            self.engine.inspect(exchange, nothing, Kind::Page)
        })
    }

    /// Reads a file's start, and all of one that can carry signals or be a wall, if it fits in memory.
    /// The error is the body, where nothing is left to stream.
    #[allow(clippy::result_large_err, reason = "it is returned once for each file")]
    async fn hold(
        &self,
        exchange: &mut Exchange<'_>,
        headers: &HeaderMap,
        url: &Url,
    ) -> Result<Bytes, Body> {
        let limit = self.engine.policy().limits.max_page_size;
        let mut held = exchange.read(SNIFF).await.bytes;
        let is_coded = is_coded(headers, url);
        let is_page = adab_scan::is_html(content_type(headers), &held);
        if is_coded || is_page || adab_scan::may_embed_rights(&held) {
            held = [held, exchange.read(limit).await.bytes].concat().into();
        }
        let fits = || match is_coded {
            true => !matches!(coding::decode(headers, &held, limit), Err(DecodeError::TooLarge)),
            false => held.len() <= limit && !coding::is_coded(headers),
        };
        if exchange.is_read() && fits() {
            let payload = Payload { bytes: held, is_whole: true };
            return Err(Body::InMemory(self.engine.inspect(exchange, payload, Kind::File).into()));
        }
        if is_page {
            exchange.fail(Failure::Limit(Limit::PageSize));
        }
        if exchange.has_failed() { Err(Body::OnDisk) } else { Ok(held) }
    }

    fn signals_at_start(&self, held: &Bytes, headers: &HeaderMap, url: &Url) -> Vec<Signal> {
        let policy = self.engine.policy();
        let decode = || coding::decode_start(headers, held, policy.limits.max_page_size).ok();
        let decoded = is_coded(headers, url).then(decode).flatten();
        let start = decoded.as_ref().unwrap_or(held);
        let mut signals = signals::in_body(start, None, content_type(headers), url, policy);
        // The start of any book looks like a damaged one. The whole file is read again before it is saved.
        signals.retain(|signal| signal.name != name::UNAVAILABLE);
        signals
    }

    async fn write(
        &self,
        exchange: &mut Exchange<'_>,
        held: Bytes,
        place: Placement,
    ) -> Result<Body, Ending> {
        let mut file = self.partial.write_from(place.start)?;
        let mut next = Some(held);
        while let Some(chunk) = next {
            file.write_all(&chunk).map_err(|cause| self.partial.failed(cause))?;
            self.engine.monitor.transferred(chunk.len());
            next = exchange.chunk().await;
        }
        file.flush().map_err(|cause| self.partial.failed(cause))?;
        if place.length.is_some_and(|length| length != self.partial.length()) {
            exchange.fail(Failure::response("the response ended before the file did"));
        }
        Ok(Body::OnDisk)
    }
}

/// Whether a content coding is to be undone. Servers label `.tar.gz` files as gzip-coded, but their publishers'
/// checksums are of the file as it is.
pub(super) fn is_coded(headers: &HeaderMap, url: &Url) -> bool {
    coding::is_coded(headers)
        && ![".gz", ".tgz", ".zst", ".br"].iter().any(|ending| url.path().ends_with(ending))
}

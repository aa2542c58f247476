//! Fetches one file's bytes, taking up where an earlier attempt ended.

use std::io::Write;

use adab_folder::{Folder, Kind, Line, Outcome};
use adab_policy::{Decision, Signal, Validators, judge, record_id, sha256_hex, signals};
use adab_warc::coding;
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, header};
use sha2::{Digest, Sha256};
use url::Url;

use super::partial::Partial;
use super::{Ending, FileState, naming};
use crate::admission::Request;
use crate::engine::Engine;
use crate::fetch::{Attempts, Content, Received};
use crate::gate::{Exchange, Failure, Payload};
use crate::store::Change;
use adab_policy::signals::content_type;

/// Enough of a file to tell whether it can hold signals.
const SNIFF: usize = 4096;

pub(super) struct Transfer<'a> {
    engine: &'a Engine,
    folder: &'a Folder,
    listed: &'a Url,
    expected: Option<&'a str>,
    state: FileState,
    partial: Partial,
    /// The terms of the documents that the response's headers name.
    terms: Vec<Signal>,
}

/// Where a response's body went.
enum Body {
    /// It is all in memory, or is no file at all.
    InMemory(Content),
    /// It is in the partial file.
    OnDisk,
    /// It was left unread, because these signals name a document that decides whether it may be written down.
    Postponed(Vec<Signal>),
    /// It is refused, and was only hashed, if it was small enough for that to be polite.
    Refused { sha256: Option<String>, signals: Vec<Signal> },
}

impl<'a> Transfer<'a> {
    pub(super) fn new(
        engine: &'a Engine,
        folder: &'a Folder,
        listed: &'a Url,
        expected: Option<&'a str>,
        state: FileState,
    ) -> Self {
        Self {
            engine,
            folder,
            listed,
            expected,
            state,
            partial: Partial::of(folder, listed),
            terms: Vec::new(),
        }
    }

    /// Asks for one URL until it gives the file, a redirect or a reason to give up. Returns the last line, logged.
    pub(super) async fn run(&mut self, request: &Request<'_>) -> Result<Line, Ending> {
        let engine = self.engine;
        let (mut attempts, mut furthest) = (Attempts::default(), self.partial.length());
        loop {
            let request = Request { conditions: self.conditions(), ..request.clone() };
            let clearance = match engine.admit(&request).await? {
                Ok(clearance) => clearance,
                Err(refusal) => return self.log(refusal.into(), Change::default()).await,
            };
            let Some(mut exchange) = engine.gate.send(&request, &clearance).await? else {
                continue;
            };
            let body = self.receive(&mut exchange, &request, clearance.line()).await?;
            let wall =
                if let Body::InMemory(content) = &body { content.wall.clone() } else { None };
            let mut received = Received::new(exchange.finish(wall.as_ref()), Content::default());

            if received.line.status == Some(416) && request.conditions.contains_key(header::RANGE) {
                self.partial.discard()?;
                received.line.outcome = Outcome::Failed;
            }
            if let (Body::Postponed(signals), true) = (&body, received.succeeded()) {
                (received.line.outcome, received.line.detail) =
                    (Outcome::Retry, Some("its terms are read first".to_owned()));
                engine.ledger.commit(received.into_change()).await?;
                let mut all = signals.clone();
                engine.read_terms(&mut all, request.url, false).await?;
                self.terms = all.split_off(signals.len());
                continue;
            }
            // Only attempts that get no further count against a file.
            if self.partial.length() > furthest {
                (attempts, furthest) = (Attempts::default(), self.partial.length());
            }
            if attempts.again(&mut received.line) {
                engine.ledger.commit(received.into_change()).await?;
                continue;
            }
            let mut change = Change::default();
            if received.succeeded() {
                self.keep(&mut received, body, request.url, &mut change).await?;
            } else if received.line.outcome == Outcome::NotModified {
                self.confirm(&mut received, request.url).await?;
            }
            return self.log(received, change).await;
        }
    }

    /// A range with `If-Range`, so that two versions are never joined; or the conditions of a refresh.
    fn conditions(&self) -> HeaderMap {
        let Some(validators) = &self.state.validators else { return HeaderMap::new() };
        if self.state.saved.is_some() {
            return validators.conditions();
        }
        let have = self.partial.length();
        // A file that is all here is asked for its last byte, which brings its headers and proves its version.
        let range = validators.if_range().filter(|_| have > 0).map(|version| {
            [
                (
                    header::RANGE,
                    format!("bytes={}-", have - u64::from(self.state.length == Some(have))),
                ),
                (header::IF_RANGE, version.to_owned()),
            ]
        });
        range
            .into_iter()
            .flatten()
            .filter_map(|(name, value)| Some((name, HeaderValue::from_str(&value).ok()?)))
            .collect()
    }

    async fn receive(
        &mut self,
        exchange: &mut Exchange<'_>,
        request: &Request<'_>,
        line: &Line,
    ) -> Result<Body, Ending> {
        let engine = self.engine;
        let is_file = |(status, _): &(u16, _)| {
            matches!(status, 200..=299)
                && (*status != 206 || request.conditions.contains_key(header::RANGE))
        };
        let Some((status, headers)) =
            exchange.head().filter(is_file).map(|(status, headers)| (status, headers.clone()))
        else {
            return Ok(Body::InMemory(engine.read(exchange, Kind::Page).await));
        };
        let Some((start, length)) = self.placement(status, &headers, exchange.declared_length())
        else {
            self.partial.discard()?;
            exchange
                .fail(Failure::Network("the server's range does not continue the file".to_owned()));
            return Ok(Body::OnDisk);
        };
        engine.monitor.set_transfer(Some(crate::Transfer {
            url: self.listed.to_string(),
            done: start,
            total: length,
        }));

        // A file that can carry signals or be a wall stays in memory until it is judged, if it fits there.
        let limit = engine.policy().limits.max_page_size;
        let mut held = if start == 0 { exchange.read(SNIFF).await.bytes } else { Bytes::new() };
        let is_coded = coding::is_coded(&headers) && !is_archive(request.url);
        let is_page = adab_page::is_html(content_type(&headers), &held);
        if start == 0 && (is_coded || is_page || adab_page::may_embed_rights(&held)) {
            held = [held, exchange.read(limit).await.bytes].concat().into();
        }
        if start == 0
            && exchange.is_read()
            && held.len() <= limit
            && (is_coded || !coding::is_coded(&headers))
        {
            return Ok(Body::InMemory(engine.inspect(
                exchange,
                Payload { bytes: held, is_whole: true },
                Kind::File,
            )));
        }
        if exchange.has_failed() {
            return Ok(Body::OnDisk);
        }
        if is_page && start == 0 {
            exchange.fail(Failure::Limit(adab_policy::Limit::PageSize));
            return Ok(Body::OnDisk);
        }

        let signals =
            signals::in_body(&held, None, content_type(&headers), request.url, engine.policy());
        let so_far = [
            line.signals.clone(),
            signals::in_headers(&headers, request.url),
            signals.clone(),
            self.terms.clone(),
        ]
        .concat();
        // A policy that may permit the file can be read only once this request has given the host's turn back.
        if signals::next_document(&so_far).is_some() && self.terms.is_empty() {
            return Ok(Body::Postponed(so_far));
        }
        if judge(&so_far, request.url, engine.policy(), line.time)
            .get(engine.policy().purpose)
            .decision
            != Decision::Fetch
        {
            let is_small =
                start == 0 && !is_coded && length.is_some_and(|length| length <= limit as u64);
            return Ok(Body::Refused {
                sha256: if is_small { hash_rest(exchange, &held).await } else { None },
                signals,
            });
        }

        if start == 0 {
            self.partial.discard()?;
            self.state = FileState {
                validators: Some(Validators::read(&headers, line.time)),
                length,
                saved: None,
            };
            engine.ledger.commit(Change::noting(FileState::key(self.listed), &self.state)).await?;
        }
        let mut file = self.partial.write_from(start)?;
        let mut next = Some(held);
        while let Some(chunk) = next {
            file.write_all(&chunk).map_err(|cause| self.partial.failed(cause))?;
            engine.monitor.transferred(chunk.len());
            next = exchange.chunk().await;
        }
        file.flush().map_err(|cause| self.partial.failed(cause))?;
        if length.is_some_and(|length| length != self.partial.length()) {
            exchange.fail(Failure::Network("the response ended before the file did".to_owned()));
        }
        Ok(Body::OnDisk)
    }

    /// Where in the file the body starts, and the file's length. `None` where the answer cannot be trusted.
    fn placement(
        &self,
        status: u16,
        headers: &HeaderMap,
        declared: Option<u64>,
    ) -> Option<(u64, Option<u64>)> {
        let Some(range) = headers.get(header::CONTENT_RANGE) else {
            return (status != 206).then_some((0, declared));
        };
        let (span, total) = range.to_str().ok()?.trim().strip_prefix("bytes")?.split_once('/')?;
        let (first, last) = span.trim_start_matches([' ', '=']).split_once('-')?;
        let (first, last, total): (u64, u64, Option<u64>) =
            (first.parse().ok()?, last.parse().ok()?, total.parse().ok().or(self.state.length));
        if status != 206 {
            // A 200 is the whole file or it is nothing.
            return (first == 0 && total == last.checked_add(1)).then_some((0, total));
        }
        // Some servers honour the range and ignore its condition.
        let (now, then) =
            (Validators::read(headers, self.engine.clock().now()), self.state.validators.as_ref()?);
        let is_same = now.if_range().is_none_or(|version| Some(version) == then.if_range())
            && self.state.length.is_none_or(|length| Some(length) == total);
        (is_same && first <= self.partial.length()).then_some((first, total))
    }

    /// Judges a file that has arrived whole, and saves it if it may be kept and is what was expected.
    async fn keep(
        &mut self,
        received: &mut Received,
        body: Body,
        url: &Url,
        change: &mut Change,
    ) -> Result<(), Ending> {
        let engine = self.engine;
        received.line.signals.extend(signals::in_headers(&received.headers, url));
        let (mut in_memory, mut title, is_refused) =
            (None, None, matches!(body, Body::Refused { .. }));
        let (sha256, signals) = match body {
            Body::Refused { sha256, signals } => (sha256, signals),
            Body::Postponed(_) => return Ok(()),
            Body::InMemory(Content { body, page, .. }) => {
                let signals = signals::in_body(
                    &body,
                    page.as_ref(),
                    content_type(&received.headers),
                    url,
                    engine.policy(),
                );
                title = page.and_then(|page| page.title);
                (Some(sha256_hex(in_memory.insert(body))), signals)
            }
            Body::OnDisk => {
                let (partial, headers) = (
                    self.partial.clone(),
                    Some(received.headers.clone())
                        .filter(|headers| coding::is_coded(headers) && !is_archive(url)),
                );
                let examine = move || {
                    headers
                        .map_or(Ok(()), |headers| partial.decode(&headers))
                        .and_then(|()| partial.examine())
                };
                let _busy = engine.clock().busy();
                let examined = tokio::task::spawn_blocking(examine)
                    .await
                    .map_err(std::io::Error::other)
                    .flatten()
                    .map_err(|cause| self.partial.failed(cause))?;
                let mut signals = signals::from_embedded(examined.embedded, url);
                signals
                    .extend(signals::image_mark(content_type(&received.headers), &examined.start));
                (Some(examined.sha256), signals)
            }
        };
        let line = &mut received.line;
        line.signals.extend(signals);
        engine.decide(line, url).await?;
        if line.decision <= Decision::IndexOnly && sha256.is_some() {
            (line.id, line.sha256, line.title, line.outcome) =
                (Some(record_id(&line.url)), sha256, title, Outcome::Indexed);
            line.content_type = content_type(&received.headers).map(str::to_owned);
        }
        if line.decision != Decision::Fetch {
            return Ok(());
        }
        if is_refused {
            (line.outcome, line.detail) =
                (Outcome::Failed, Some("its terms changed while it was fetched".to_owned()));
            return Ok(());
        }
        if let Some(expected) =
            self.expected.filter(|&expected| line.sha256.as_deref() != Some(expected))
        {
            let found = line.sha256.take().unwrap_or_default();
            (line.id, line.outcome, line.detail) = (
                None,
                Outcome::Failed,
                Some(format!("checksum mismatch: its SHA-256 is {found}, not {expected}")),
            );
            return Ok(self.partial.discard()?);
        }
        if let Some(body) = in_memory {
            let mut file = self.partial.write_from(0)?;
            file.write_all(&body)
                .and_then(|()| file.flush())
                .and_then(|()| file.get_ref().sync_data())
                .map_err(|cause| self.partial.failed(cause))?;
        }
        let path = self.claim_path(change).await?;
        self.partial.save_as(&self.folder.path().join(&path))?;
        (line.file, line.outcome) = (Some(path), Outcome::Stored);
        self.state = FileState {
            validators: Some(Validators::read(&received.headers, line.time)),
            length: None,
            saved: Some(line.clone()),
        };
        Ok(())
    }

    /// The plain path, unless another URL has it, in any letter case.
    async fn claim_path(&self, change: &mut Change) -> Result<String, Ending> {
        let [plain, unique] = naming::paths(self.listed);
        let key = format!("path:{}", plain.to_lowercase());
        if self
            .engine
            .ledger
            .note::<Url>(&key)
            .await?
            .is_some_and(|(owner, _)| owner != *self.listed)
        {
            return Ok(unique);
        }
        change.notes.extend(Change::noting(key, self.listed).notes);
        Ok(plain)
    }

    /// Works the verdict out again for a file that has not changed (U11).
    async fn confirm(&mut self, received: &mut Received, url: &Url) -> Result<(), Ending> {
        let (line, Some(saved)) = (&mut received.line, &self.state.saved) else { return Ok(()) };
        line.signals
            .extend(saved.signals.iter().filter(|signal| signal.is_from_response()).cloned());
        line.signals.extend(signals::in_headers(&received.headers, url));
        self.engine.decide(line, url).await?;
        if line.decision <= Decision::IndexOnly {
            (line.id, line.fetched_at) = (Some(record_id(&line.url)), saved.sent_at);
            (line.sha256, line.title, line.content_type) =
                (saved.sha256.clone(), saved.title.clone(), saved.content_type.clone());
            line.file = saved.file.clone().filter(|_| line.decision == Decision::Fetch);
        }
        Ok(())
    }

    async fn log(&mut self, received: Received, mut change: Change) -> Result<Line, Ending> {
        // What is refused leaves nothing behind, not even the part that came while it was allowed.
        if received.line.decision == Decision::IndexOnly
            || received.line.rule.is_usage_signal()
            || received.line.rule == adab_policy::Rule::Takedown
        {
            self.partial.discard()?;
            self.state = FileState::default();
        }
        change.notes.extend(Change::noting(FileState::key(self.listed), &self.state).notes);
        Ok(self
            .engine
            .ledger
            .commit(Change { notes: change.notes, ..received.into_change() })
            .await?
            .swap_remove(0))
    }
}

/// Servers label `.tar.gz` files as gzip-coded, but their publishers' checksums are of the file as it is.
fn is_archive(url: &Url) -> bool {
    [".gz", ".tgz", ".zst", ".br"].iter().any(|ending| url.path().ends_with(ending))
}

async fn hash_rest(exchange: &mut Exchange<'_>, start: &[u8]) -> Option<String> {
    let mut hash = Sha256::new_with_prefix(start);
    while let Some(chunk) = exchange.chunk().await {
        hash.update(chunk);
    }
    exchange.is_read().then(|| const_hex::encode(hash.finalize()))
}

//! One request in flight. It holds its host's turn until the answer's meaning for the host is known.

mod body;

use std::sync::Arc;
use std::time::{Duration, Instant};

use adab_folder::{Kind, Line, Outcome};
use adab_policy::{Reaction, Reply, Rule, is_public, react, redirect_target};
use adab_scan::Wall;
use bytes::Bytes;
use http::{HeaderMap, Method, header};
use jiff::Timestamp;
use tokio::sync::{MutexGuard, SemaphorePermit};

pub(crate) use self::body::Payload;
use super::host::Idle;
use super::memory::Share;
use super::net::{self, Connection, Incoming, TimeLimit};
use super::opening::Permit;
use super::send_lock::SendGuard;
use super::{Clearance, Failure, Gate, Host, Request};
use crate::clock::Guard;
use crate::store::Change;

pub(crate) struct Exchange<'a> {
    gate: &'a Gate,
    request: &'a Request<'a>,
    clearance: &'a Clearance<'a>,
    response: Option<Incoming>,
    failure: Option<Failure>,
    sent_headers: HeaderMap,
    sent_at: Timestamp,
    /// When the body's last byte came.
    done_at: Option<Timestamp>,
    address: Option<std::net::IpAddr>,
    latency: Duration,
    time_limit: TimeLimit,
    /// Whether the answer is a 408 that the server had left on a kept connection as it closed it.
    is_stale: bool,
    received: u64,
    turn: Turn<'a>,
}

/// What a request holds. Dropping it, however the request ends, starts the host's gap.
struct Turn<'a> {
    gate: &'a Gate,
    host: &'a Host,
    /// The line to log if the request is abandoned, and when it began.
    begun: (&'a Line, Timestamp),
    ended_at: Option<Timestamp>,
    kept: MutexGuard<'a, Option<Idle>>,
    permit: Option<Permit<'a>>,
    ticket: Option<SemaphorePermit<'a>>,
    /// For the body, while it arrives.
    memory: Share,
    /// After `kept`, so that a handover finds the turn free and can close the connection.
    _send_guard: Option<SendGuard<'a>>,
    _busy: Guard<'a>,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if self.ended_at.is_none() {
            // The work was interrupted or cancelled, and the request still gets its line (U1).
            let ((line, sent_at), time) = (self.begun, self.gate.clock.now());
            self.host.state().pace.ended(time);
            let detail = Some("abandoned before the answer was whole".to_owned());
            let line = Line {
                time,
                sent_at: Some(sent_at),
                done_at: Some(time),
                outcome: Outcome::Retry,
                detail,
                ..line.clone()
            };
            self.gate.writer.post(Change::logging(line, &self.host.shared));
        }
        *self.host.last_used.lock() = Instant::now();
        self.gate.monitor.request_ended();
    }
}

/// A finished exchange. A whole, successful answer has the outcome `discarded` until its caller keeps it.
pub(crate) struct Ended {
    pub(crate) line: Line,
    pub(crate) host: Arc<Host>,
    pub(crate) sent_headers: HeaderMap,
    pub(crate) headers: HeaderMap,
}

impl<'a> Exchange<'a> {
    pub(super) fn begin(
        gate: &'a Gate,
        clearance: &'a Clearance<'a>,
        kept: MutexGuard<'a, Option<Idle>>,
        send_guard: Option<SendGuard<'a>>,
        ticket: Option<SemaphorePermit<'a>>,
        sent_at: Timestamp,
    ) -> Self {
        gate.monitor.request_began();
        let turn = Turn {
            gate,
            host: clearance.host(),
            begun: (clearance.line(), sent_at),
            ended_at: None,
            kept,
            permit: None,
            ticket,
            memory: Share::of(body::pool_for(gate, clearance.host())),
            _send_guard: send_guard,
            _busy: gate.clock.busy(),
        };
        Self {
            gate,
            request: clearance.request(),
            clearance,
            response: None,
            failure: None,
            sent_headers: HeaderMap::new(),
            sent_at,
            done_at: None,
            address: None,
            latency: Duration::ZERO,
            time_limit: TimeLimit::of(Duration::from_secs_f64(gate.policy().limits.page_timeout)),
            is_stale: false,
            received: 0,
            turn,
        }
    }

    pub(super) async fn send(
        &mut self,
        connection: Connection,
        permit: Permit<'a>,
        method: Method,
        headers: HeaderMap,
    ) {
        self.turn.permit = Some(permit);
        self.address = Some(connection.address);
        self.sent_headers = headers.clone();
        let (began, is_reused) = (self.gate.clock.steady_now(), connection.is_reused);
        match while_leased(
            self.gate,
            net::send(connection, method, self.request.url, headers, &self.gate.policy().limits),
        )
        .await
        {
            Ok(response) => {
                self.is_stale = is_reused && response.status == 408;
                self.response = Some(response);
            }
            Err(failure) => self.fail(failure),
        }
        self.latency = self.gate.clock.steady_now().duration_since(began).unsigned_abs();
    }

    /// Records why the answer cannot be used. The first reason stands.
    pub(crate) fn fail(&mut self, failure: Failure) {
        self.failure.get_or_insert(failure);
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub(crate) fn url(&self) -> &url::Url {
        self.request.url
    }

    /// The status and headers, if they came.
    pub(crate) fn head(&self) -> Option<(u16, &HeaderMap)> {
        self.response.as_ref().map(|response| (response.status, &response.headers))
    }

    /// The length that the response gives for its body.
    pub(crate) fn declared_length(&self) -> Option<u64> {
        let (status, headers) = self.head().filter(|_| !self.request.head_only)?;
        let has_one = status != 304 && !headers.contains_key(header::TRANSFER_ENCODING);
        headers.get(header::CONTENT_LENGTH).filter(|_| has_one)?.to_str().ok()?.parse().ok()
    }

    pub(crate) fn is_read(&self) -> bool {
        self.done_at.is_some()
    }

    /// The next piece of the body, or `None` at its end or failure.
    pub(crate) async fn chunk(&mut self) -> Option<Bytes> {
        let response =
            self.response.as_mut().filter(|_| self.failure.is_none() && self.done_at.is_none())?;
        match while_leased(self.gate, response.chunk()).await {
            Ok(Some(chunk)) => {
                self.received += chunk.len() as u64;
                return Some(chunk);
            }
            Ok(None) => self.done_at = Some(self.gate.clock.now()),
            Err(failure) => self.fail(failure),
        }
        None
    }

    /// Ends the exchange: applies the answer to the host's pace and stop, and gives the turn back.
    pub(crate) fn finish(mut self, wall: Option<&Wall>) -> Ended {
        let status = self.response.as_ref().map(|response| response.status);
        let (mut headers, connection) =
            self.response.take().map(|response| response.close(self.is_read())).unwrap_or_default();
        headers.remove(header::SET_COOKIE);
        let done_at = self.done_at.unwrap_or_else(|| self.gate.clock.now());
        self.turn.ended_at = Some(done_at);

        let mut line = self.clearance.line().clone();
        (line.time, line.sent_at, line.done_at) = (done_at, Some(self.sent_at), Some(done_at));
        (line.status, line.address, line.bytes) =
            (status, self.address, status.map(|_| self.received));
        if let Some(agent) = self.request.probe_agent {
            line.user_agent = agent.into();
        }
        let stopped = self.settle(&mut line, &headers, wall, done_at);

        let is_page = matches!(line.outcome, Outcome::Discarded | Outcome::NotModified) && !stopped;
        if self
            .turn
            .ticket
            .take()
            .filter(|_| is_page)
            .is_some_and(|ticket| self.gate.capacity.spend(ticket))
        {
            self.gate.monitor.stop();
        }
        if let Some(connection) = connection.filter(|_| !stopped && !self.is_stale) {
            *self.turn.kept = self.gate.capacity.idle_descriptor().map(|_descriptor| Idle {
                connection,
                since: Instant::now(),
                _descriptor,
            });
        }
        Ended {
            line,
            host: self.clearance.host().clone(),
            sent_headers: self.sent_headers,
            headers,
        }
    }

    /// Updates the host, sets the line's outcome, and returns whether the answer was a stop.
    fn settle(
        &self,
        line: &mut Line,
        headers: &HeaderMap,
        wall: Option<&Wall>,
        done_at: Timestamp,
    ) -> bool {
        let (url, kind) = (self.request.url, self.request.kind);
        let mut state = self.turn.host.state();
        state.pace.ended(done_at);
        if let Some(address) = self.address {
            state.pace.set_non_public(!is_public(address));
        }
        match self.failure {
            Some(Failure::Network(..)) => state.pace.dropped(),
            Some(Failure::Lease | Failure::Stalled) => {}
            // It is asked for again, and the server gets longer to recover each time.
            None if kind == Kind::Tdmrep && line.status.is_some_and(is_server_error) => {
                state.pace.dropped()
            }
            _ => state.pace.answered_in(self.latency),
        }
        let reply = line.status.map(|status| Reply {
            url,
            status,
            headers,
            wall,
            asked_for: kind.into(),
            done_at,
        });
        line.location = reply.and_then(|reply| redirect_target(url, reply.status, headers));
        line.outcome = Outcome::Discarded;
        match reply.map_or(Reaction::Proceed, |reply| react(&reply, &mut state.pace)) {
            Reaction::Stop(stop) => {
                line.refuse(stop.rule);
                line.detail = Some(stop.evidence.clone());
                if stop.rule == Rule::WaitTooLong {
                    line.wait = state.pace.busy_for(done_at).map(|wait| wait.as_secs());
                }
                if self.gate.policy().obeys(stop.rule) {
                    state.stop.get_or_insert(stop);
                }
                return true;
            }
            Reaction::SkipLogin => {
                line.refuse(Rule::LoginLink);
                line.detail = wall.map(|wall| wall.evidence.clone());
            }
            Reaction::NoFile => {
                line.outcome = Outcome::HttpError;
                line.location = None;
                line.detail = Some("a redirect to a login page, so there is no file".to_owned());
            }
            Reaction::Wait(wait) => {
                line.wait = Some(wait.as_secs());
                line.outcome = if kind == Kind::Robots || !self.gate.policy().retries_after_waits()
                {
                    Outcome::HttpError
                } else {
                    Outcome::Retry
                };
            }
            Reaction::Proceed => self.describe(line),
        }
        false
    }

    fn describe(&self, line: &mut Line) {
        let asked = |name| self.request.conditions.contains_key(name);
        match (line.status, &self.failure) {
            (_, Some(Failure::Lease)) => {
                line.outcome = Outcome::Retry;
                line.detail = Some("the worker could not renew its lease".to_owned());
            }
            (_, Some(Failure::Stalled)) => {
                line.outcome = Outcome::Retry;
                line.detail =
                    Some("the body stalled while others waited for its memory".to_owned());
            }
            _ if self.is_stale => {
                line.outcome = Outcome::Retry;
                line.detail = Some("the server had given up on the kept connection".to_owned());
            }
            (Some(206), _) if !asked(header::RANGE) => line.outcome = Outcome::HttpError,
            (None | Some(200..=299), Some(Failure::Network(step, cause))) => {
                line.fail(cause);
                line.failed_at = Some(*step);
            }
            (None | Some(200..=299), Some(Failure::Limit(limit))) => line.skip_at(*limit),
            (Some(200..=299), None) => {}
            (Some(304), _) if asked(header::IF_NONE_MATCH) || asked(header::IF_MODIFIED_SINCE) => {
                line.outcome = Outcome::NotModified
            }
            _ if line.location.is_some() => line.outcome = Outcome::Redirect,
            _ => line.outcome = Outcome::HttpError,
        }
    }
}

/// 503 is left out, as it asks for a wait (P5).
pub(crate) fn is_server_error(status: u16) -> bool {
    matches!(status, 500..=599) && status != 503
}

/// Hangs up before another worker can be given the host, so that their requests never overlap.
async fn while_leased<T>(
    gate: &Gate,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    let Some(lease) = &gate.lease else { return work.await };
    tokio::select! {
        biased;
        () = lease.lapsed() => Err(Failure::Lease),
        result = work => result,
    }
}

//! Asks for one file until it is here, taking up where an earlier attempt ended.

use adab_folder::{Folder, Line, Outcome};
use adab_policy::signals::{self, name};
use adab_policy::{Decision, Signal, judge};
use http::header;
use url::Url;

use super::partial::Partial;
use super::receive::Body;
use super::{Ending, FileState};
use crate::engine::Engine;
use crate::engine::{Attempts, Content, Received};
use crate::gate::Failure;
use crate::gate::{Checked, Request};
use crate::store::{Change, RecordKey};

pub(super) struct Transfer<'a> {
    pub(super) engine: &'a Engine,
    pub(super) folder: &'a Folder,
    pub(super) listed: &'a Url,
    pub(super) expected: Option<&'a str>,
    pub(super) state: FileState,
    pub(super) partial: Partial,
    /// The terms of the documents that the response's headers name.
    pub(super) terms: Vec<Signal>,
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
            let request = Request {
                conditions: self.state.conditions(self.partial.length()),
                ..request.clone()
            };
            let clearance = match engine.admit(&request).await? {
                Checked::Cleared(clearance) => clearance,
                Checked::Refused(refusal) => {
                    return self.log(refusal.into(), Change::default()).await;
                }
            };
            let Some(mut exchange) = engine.gate.send(&clearance).await? else {
                continue;
            };
            let body = tokio::select! {
                body = self.receive(&mut exchange, &request, clearance.line()) => body?,
                () = engine.monitor.ending().cancelled() => {
                    exchange.fail(Failure::response("the download was interrupted"));
                    let received = Received::new(exchange.finish(None), Content::default());
                    engine.writer.commit(received.into_change()).await?;
                    return Err(Ending::Halted);
                }
            };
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
                engine.writer.commit(received.into_change()).await?;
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
                engine.writer.commit(received.into_change()).await?;
                continue;
            }
            let mut change = Change::default();
            if received.succeeded() {
                self.keep(&mut received, body, request.url, &mut change).await?;
            } else if received.line.outcome == Outcome::NotModified {
                self.confirm(&mut received, request.url).await?;
            } else if received.line.outcome == Outcome::Redirect {
                // Its refusals are carried to the target. A robots tag is about the redirecting URL alone.
                let found = signals::in_headers(&received.headers, request.url).into_iter();
                let signals = &mut received.line.signals;
                signals.extend(found.filter(|signal| signal.name != name::ROBOTS_TAG));
                engine.read_terms(signals, request.url, true).await?;
                let verdicts = judge(signals, request.url, engine.policy(), received.line.time);
                received.line.uses = verdicts.uses();
            }
            return self.log(received, change).await;
        }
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
        change
            .state_records
            .extend(Change::recording(RecordKey::file(self.listed), &self.state).state_records);
        Ok(self
            .engine
            .writer
            .commit(Change { state_records: change.state_records, ..received.into_change() })
            .await?
            .swap_remove(0))
    }
}

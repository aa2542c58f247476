//! Keeps each origin's robots.txt and TDMRep file, and the policies that signals name, less than a day old.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use adab_folder::{Kind, Outcome};
use adab_policy::signals::content_type;
use adab_policy::{
    Answer, Decision, Document, Kept, RobotsFile, Rule, Signal, Step, TdmFile, Trail, follow,
    host_of, origin_of, sha256_hex, signals,
};
use jiff::Timestamp;
use url::Url;

use crate::HostProblem;
use crate::engine::Engine;
use crate::engine::Received;
use crate::engine::records;
use crate::error::Halt;
use crate::gate::Request;
use crate::gate::{Dated, Host};
use crate::store::{Change, Record, RecordKey, StoredAnswer};

/// How soon a process tries again for a robots.txt whose server it could not reach.
const UNREACHED_LIFE: Duration = Duration::from_secs(300);

/// Whether the attempt ended before the site could see a request, so that it does not use up the day (R4, R7).
fn is_unreached(answer: &Answer) -> bool {
    matches!(answer.failed_at, Some(Step::Dns | Step::Connect | Step::Tls))
}

fn has_failed(answer: &Answer) -> bool {
    answer.status.is_none_or(|status| status >= 500)
}

fn expiry(document: Document, answer: &Answer) -> Timestamp {
    if document == Document::Robots && is_unreached(answer) {
        answer.at + UNREACHED_LIFE
    } else {
        answer.expires()
    }
}

type Boxed<'a, T> = Pin<Box<dyn Future<Output = Result<T, Halt>> + Send + 'a>>;

impl Engine {
    /// The robots.txt in force for a URL of this host (R4).
    pub(crate) async fn robots(
        &self,
        host: &Host,
        url: &Url,
        follow_up: bool,
    ) -> Result<Arc<Dated<RobotsFile>>, Halt> {
        match host.documents.robots(url, self.clock().now()) {
            Some(robots) => Ok(robots),
            None => Box::pin(self.load_robots(host, url, follow_up)).await,
        }
    }

    /// The same from the store alone, for a caller that must not wait for the network.
    pub(crate) async fn stored_robots(
        &self,
        host: &Host,
        url: &Url,
    ) -> Result<Option<Arc<Dated<RobotsFile>>>, Halt> {
        let (start, mut known) = (Document::robots_url(url), Vec::<(Url, Answer)>::new());
        loop {
            let answer_of = |url: &Url| known.iter().find(|(asked, _)| asked == url);
            match follow(&start, |url| answer_of(url).map(|(_, answer)| answer)) {
                Trail::Ends(answer) => {
                    let robots = RobotsFile::from_answer(&answer, self.policy());
                    return Ok(Some(self.keep_robots(host, url, robots, &answer)));
                }
                Trail::Needs(url) => match self.stored_answer(Document::Robots, &url).await? {
                    Some(answer) => known.push((url, answer)),
                    None => return Ok(None),
                },
            }
        }
    }

    fn keep_robots(
        &self,
        host: &Host,
        url: &Url,
        value: RobotsFile,
        answer: &Answer,
    ) -> Arc<Dated<RobotsFile>> {
        let robots = Dated { value, expires: expiry(Document::Robots, answer) };
        host.documents.robots.put(origin_of(url), robots, answer.kept.len(), &self.gate.memory)
    }

    async fn load_robots(
        &self,
        host: &Host,
        url: &Url,
        follow_up: bool,
    ) -> Result<Arc<Dated<RobotsFile>>, Halt> {
        let start = Document::robots_url(url);
        let answer = self.document(Document::Robots, &start, follow_up).await?;
        let robots = RobotsFile::from_answer(&answer, self.policy());

        let mut change = Change::default();
        let mut state = host.state();
        let mut is_news = state.pace.set_crawl_delay(
            origin_of(url),
            robots.crawl_delay().filter(|_| robots.stop(&start).is_none()),
        );
        if let Some(stop) = robots.stop(&start).filter(|_| state.stop.is_none()) {
            let mut line = self.line(&start, Kind::Robots);
            line.refuse(stop.rule);
            (line.detail, line.robots_sha256) =
                (Some(stop.evidence.clone()), answer.sha256.clone());
            change.lines.push(line);
            (state.stop, is_news) = (Some(stop), true);
        }
        if let Some(reason) = robots.unavailable() {
            let problem = HostProblem::new(&start, Rule::RobotsUnavailable, reason.to_owned());
            (state.problem, is_news) = (
                Some(HostProblem {
                    retry_at: (!is_unreached(&answer)).then(|| answer.expires()),
                    failed_at: answer.failed_at,
                    ..problem
                }),
                true,
            );
        } else if state.problem.as_ref().is_some_and(|problem| {
            problem.url == start.as_str() || problem.rule != Some(Rule::RobotsUnavailable)
        }) {
            (state.problem, is_news) = (None, true);
        }
        drop(state);
        if is_news {
            change.hosts.push(host.shared.clone());
            self.writer.post(change);
        }
        Ok(self.keep_robots(host, url, robots, &answer))
    }

    /// The TDMRep file in force for a URL of this host (U5).
    pub(crate) async fn tdm(
        &self,
        host: &Host,
        url: &Url,
        follow_up: bool,
    ) -> Result<Arc<Dated<TdmFile>>, Halt> {
        match host.documents.tdm.get(origin_of(url), self.clock().now()) {
            Some(tdm) => Ok(tdm),
            None => Box::pin(self.load_tdm(host, url, follow_up)).await,
        }
    }

    async fn load_tdm(
        &self,
        host: &Host,
        url: &Url,
        follow_up: bool,
    ) -> Result<Arc<Dated<TdmFile>>, Halt> {
        let start = Document::tdmrep_url(url);
        let robots = self.robots(host, url, follow_up).await?;
        let (is_granted, robots_expire) =
            (robots.value.access(&start, false).is_granted(), robots.expires);
        // Thousands of hosts wait for their turn here at once.
        drop(robots);
        let (tdm, bytes) = if is_granted {
            let answer = self.document(Document::Tdmrep, &start, follow_up).await?;
            // It also expires with robots.txt, which may then no longer allow it.
            let expires = answer.expires().min(robots_expire);
            (Dated { value: TdmFile::from_answer(&answer), expires }, answer.kept.len())
        } else {
            (Dated { value: TdmFile::default(), expires: robots_expire }, 0)
        };
        Ok(host.documents.tdm.put(origin_of(url), tdm, bytes, &self.gate.memory))
    }

    /// Adds the terms of each policy and licence that the signals name (U6).
    pub(crate) async fn read_terms(
        &self,
        signals: &mut Vec<Signal>,
        page: &Url,
        follow_up: bool,
    ) -> Result<(), Halt> {
        while let Some(wanted) = signals::next_document(signals) {
            let policy = Box::pin(self.policy_document(&wanted.url, follow_up)).await?;
            signals.push(wanted.read(policy.value.body(), page));
        }
        Ok(())
    }

    pub(super) async fn policy_document(
        &self,
        url: &Url,
        follow_up: bool,
    ) -> Result<Arc<Dated<Answer>>, Halt> {
        let host = self.gate.host(host_of(url)).await?;
        if let Some(policy) = host.documents.policies.get(url.as_str(), self.clock().now()) {
            return Ok(policy);
        }
        let answer = self.document(Document::Policy, url, follow_up).await?;
        let (expires, bytes) = (answer.expires(), answer.kept.len());
        Ok(host.documents.policies.put(
            url.as_str(),
            Dated { value: answer, expires },
            bytes,
            &self.gate.memory,
        ))
    }

    /// The end of a document's trail of redirects. It is boxed because fetching a document needs robots.txt.
    pub(crate) fn document<'a>(
        &'a self,
        document: Document,
        start: &'a Url,
        follow_up: bool,
    ) -> Boxed<'a, Answer> {
        Box::pin(async move {
            let mut known: Vec<(Url, Answer)> = Vec::new();
            loop {
                match follow(start, |url| {
                    known.iter().find(|(asked, _)| asked == url).map(|(_, answer)| answer)
                }) {
                    Trail::Ends(answer) => return Ok(answer),
                    Trail::Needs(url) => {
                        let answer = self.answer(document, &url, follow_up).await?;
                        known.push((url, answer));
                    }
                }
            }
        })
    }

    /// One URL's stored answer, while it holds.
    pub(crate) async fn stored_answer(
        &self,
        document: Document,
        url: &Url,
    ) -> Result<Option<Answer>, Halt> {
        let _one_of_few = self.gate.memory.loading.acquire().await;
        let record =
            self.writer.record::<StoredAnswer>(&RecordKey::document(document, url)).await?;
        let holds = |(stored, _): &(StoredAnswer, _)| {
            let answer = &stored.answer;
            // Only robots.txt has to wait a day after its server has failed (R7).
            let may_repeat =
                is_unreached(answer) || (document != Document::Robots && has_failed(answer));
            self.clock().now() < expiry(document, answer)
                && !(may_repeat && answer.at < self.settings.started_at)
        };
        Ok(record.filter(holds).map(|(stored, kept)| Answer { kept, ..stored.answer }))
    }

    /// One URL's stored answer, or a new one if that has expired.
    async fn answer(&self, document: Document, url: &Url, follow_up: bool) -> Result<Answer, Halt> {
        // A redirect or a signal that names robots.txt must not cause a second request for it (R4).
        let document = Document::at(url).filter(|&at| at == Document::Robots).unwrap_or(document);
        let host = self.gate.host(host_of(url)).await?;
        if document != Document::Robots && self.lease.is_some() {
            // Before the send lock, so that no worker holds one host while it waits for another.
            _ = self.admit(&Request { follow_up, ..Request::new(url, document.into()) }).await?;
        }
        let _once = host.documents.loading[document as usize].lock().await;
        // Until the answer is stored, or another worker would ask too.
        let _send_guard = self.gate.send_guard(&host).await?;
        if let Some(answer) = self.stored_answer(document, url).await? {
            return Ok(answer);
        }

        let mut received =
            self.fetch(&Request { follow_up, ..Request::new(url, document.into()) }).await?;
        let mut records = Vec::new();
        let kept = self.keep_document(document, url, &mut received, &mut records);
        let line = &received.line;
        let mut answer = line.answer(kept);
        if !self.policy().obeys(Rule::Forbidden)
            && line.decision == Decision::Stopped
            && line.sent_at.is_some()
        {
            answer.status = Some(403);
        }
        let stored = StoredAnswer { answer };
        let state_records = line
            .sent_at
            .map(|_| {
                (
                    RecordKey::document(document, url),
                    Record::new(&stored, stored.answer.kept.clone()),
                )
            })
            .into_iter()
            .collect();
        let _memory = received.content.memory.take();
        self.writer.commit(Change { records, state_records, ..received.into_change() }).await?;
        Ok(stored.answer)
    }

    /// Archives and returns as much of an answer as may be kept (U13).
    fn keep_document(
        &self,
        document: Document,
        url: &Url,
        received: &mut Received,
        records: &mut Vec<u8>,
    ) -> Vec<u8> {
        let body = received.content.body.clone();
        if received.line.status.is_some() && received.line.outcome != Outcome::Failed {
            received.line.sha256 = Some(sha256_hex(&body));
            received.line.content_type = content_type(&received.headers).map(str::to_owned);
        }
        if !received.succeeded() {
            return Vec::new();
        }
        let kept = match document.keep(url, content_type(&received.headers), &body) {
            _ if self.policy().sees_every_answer() => return body.into(),
            Kept::Whole if !received.content.is_cut => {
                records::response(received, url, records);
                return body.into();
            }
            Kept::Whole => body.into(),
            Kept::Only(lines) => lines,
        };
        if !kept.is_empty() {
            records::excerpt(&mut received.line, &kept, records);
        }
        kept
    }
}

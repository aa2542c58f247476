//! Decides whether a URL may be requested at all. Nothing else can make the [`Clearance`] that the gate demands.

use std::sync::Arc;

use adab_folder::{Kind, Line, Listing};
use adab_policy::{Decision, Limit, Rule, Signal, host_of, judge};
use http::HeaderMap;
use jiff::Timestamp;
use url::Url;

use crate::HostProblem;
use crate::engine::Engine;
use crate::error::Halt;
use crate::gate::Host;

/// What someone wants of the network.
#[derive(Clone, Debug)]
pub(crate) struct Request<'a> {
    pub(crate) url: &'a Url,
    pub(crate) kind: Kind,
    pub(crate) listing: Option<&'a Listing>,
    /// A reason to skip that the way to the URL gives. Reasons that rank higher are still logged first.
    pub(crate) objection: Option<Objection>,
    /// Signals from the page or redirect that led here.
    pub(crate) inherited: Vec<Signal>,
    /// Whether usage signals apply to the answer.
    pub(crate) judged: bool,
    /// `If-None-Match`, `If-Modified-Since`, `Range` and `If-Range`.
    pub(crate) conditions: HeaderMap,
    pub(crate) head_only: bool,
    /// Whether a page that has already arrived waits for this, so that it is sent even while the crawl ends.
    pub(crate) follow_up: bool,
    /// An audit's User-Agent with another crawler's token added (I7).
    pub(crate) probe_agent: Option<&'a str>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Objection {
    Excluded,
    Login,
    Limit(Limit),
}

impl<'a> Request<'a> {
    pub(crate) fn new(url: &'a Url, kind: Kind) -> Self {
        Self {
            url,
            kind,
            listing: None,
            objection: None,
            inherited: Vec::new(),
            judged: kind.is_content(),
            conditions: HeaderMap::new(),
            head_only: false,
            follow_up: false,
            probe_agent: None,
        }
    }
}

/// Proof that a request passed every check that can be made before it is sent.
pub(crate) struct Clearance {
    line: Line,
    host: Arc<Host>,
    expires: Timestamp,
}

impl Clearance {
    /// The line so far: the rule that let the request pass, and the site's signals.
    pub(crate) fn line(&self) -> &Line {
        &self.line
    }

    pub(crate) fn host(&self) -> &Arc<Host> {
        &self.host
    }

    /// When the documents that it rests on grow too old.
    pub(crate) fn expires(&self) -> Timestamp {
        self.expires
    }
}

/// A URL that is decided without a request.
pub(crate) struct Refusal {
    pub(crate) line: Line,
    pub(crate) host: Arc<Host>,
    /// When robots.txt will be tried again, where its absence is the reason (R7).
    pub(crate) retry_at: Option<Timestamp>,
}

impl Engine {
    /// Makes the checks in the order in which their rules take precedence.
    pub(crate) async fn admit(
        &self,
        request: &Request<'_>,
    ) -> Result<Result<Clearance, Refusal>, Halt> {
        let host = self.gate.host(host_of(request.url)).await?;
        let mut line = self.line(request.url, request.kind);
        if let Some(listing) = request.listing {
            line.list(listing);
        }
        let mut expires = Timestamp::MAX;
        self.check_host(request, &host, &mut line).await;
        if line.decision == Decision::Fetch && request.kind != Kind::Robots {
            expires = self.check_rules(request, &host, &mut line).await?;
        }
        // Reading the site's documents may itself have stopped the host.
        if let Some(stop) = &host.state().stop {
            line.refuse(stop.rule);
            (line.signals, line.limit, line.detail) =
                (Vec::new(), None, Some(format!("{} at {}", stop.evidence, stop.url)));
        }
        line.time = self.clock().now();
        Ok(match line.decision {
            Decision::Fetch => Ok(Clearance { line, host, expires }),
            _ => Err(Refusal {
                retry_at: (line.rule == Rule::RobotsUnavailable).then_some(expires),
                line,
                host,
            }),
        })
    }

    /// The rule that keeps a URL from being asked for, whatever its host's address and its site's files.
    pub(crate) fn ruled_out(
        &self,
        request: &Request<'_>,
        host: &Host,
        now: Timestamp,
    ) -> Option<Rule> {
        let stopped_by = {
            let mut state = host.state();
            if state.stop.is_none() {
                state.stop = state.pace.stop(request.url, now);
            }
            state.stop.as_ref().map(|stop| stop.rule)
        };
        if stopped_by.is_some() {
            stopped_by
        } else if request.kind.document().is_none() && self.takedowns.read().covers(request.url) {
            Some(Rule::Takedown)
        } else {
            let is_excluded = matches!(request.objection, Some(Objection::Excluded));
            (is_excluded || self.blocklist.blocks(request.url)).then_some(Rule::Excluded)
        }
    }

    async fn check_host(&self, request: &Request<'_>, host: &Host, line: &mut Line) {
        if let Some(rule) = self.ruled_out(request, host, line.time) {
            line.refuse(rule);
        } else if let Some(address) = self.gate.forbidden_address(host).await {
            line.refuse(Rule::Address);
            let evidence = line.detail.insert(format!("its address is {address}")).clone();
            host.state()
                .problem
                .get_or_insert_with(|| HostProblem::new(request.url, Rule::Address, evidence));
        }
    }

    /// Applies the origin's documents, and returns when the first of them expires.
    async fn check_rules(
        &self,
        request: &Request<'_>,
        host: &Host,
        line: &mut Line,
    ) -> Result<Timestamp, Halt> {
        let url = request.url;
        let robots = self.robots(host, url, request.follow_up).await?;
        let access = robots.value.access(url, request.listing.is_some());
        line.robots_sha256 = robots.value.sha256().map(str::to_owned);
        line.refuse(access.rule);
        line.signals.extend(access.evidence);
        let too_long = url.as_str().len() > self.policy().limits.max_url_length;
        match request.objection.or(too_long.then_some(Objection::Limit(Limit::UrlLength))) {
            _ if line.decision != Decision::Fetch => {}
            Some(Objection::Login) => line.refuse(Rule::LoginLink),
            Some(Objection::Limit(limit)) => line.skip_at(limit),
            Some(Objection::Excluded) | None => {}
        }
        if line.decision != Decision::Fetch || !request.judged || host.state().stop.is_some() {
            return Ok(robots.expires);
        }

        let tdm = self.tdm(host, url, request.follow_up).await?;
        line.signals.extend(
            robots
                .value
                .signals(url)
                .into_iter()
                .chain(tdm.value.signals(url))
                .chain(request.inherited.iter().cloned()),
        );
        self.read_terms(&mut line.signals, url, request.follow_up).await?;
        // What is only to be indexed is still requested, for its title, hash and links.
        let verdicts = judge(&line.signals, url, self.policy(), self.clock().now());
        if verdicts.get(self.policy().purpose).decision == Decision::Skip && !self.policy().audit {
            line.decide(&verdicts, self.policy().purpose);
        }
        Ok(robots.expires.min(tdm.expires))
    }
}

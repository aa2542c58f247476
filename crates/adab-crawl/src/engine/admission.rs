//! Finds out what [`adab_policy::admit`] needs to know, until it can decide whether a URL may be requested.

use std::net::IpAddr;
use std::sync::Arc;

use adab_folder::HostProblem;
use adab_policy::{
    Answer, Known, Need, RobotsFile, Rule, Stop, TdmFile, admit, host_of, origin_of,
};
use jiff::Timestamp;
use url::Url;

use super::Engine;
use crate::error::Halt;
use crate::gate::{Checked, Clearance, Dated, Host, Request};

/// What has been found out for one request.
#[derive(Default)]
struct Found {
    is_looked_up: bool,
    forbidden_address: Option<IpAddr>,
    robots: Option<Arc<Dated<RobotsFile>>>,
    tdm: Option<Arc<Dated<TdmFile>>>,
    policies: Vec<(Url, Arc<Dated<Answer>>)>,
}

impl Engine {
    /// Checks a request, after fetching whichever of its site's documents the decision depends on.
    pub(crate) async fn admit<'a>(&self, request: &'a Request<'a>) -> Result<Checked<'a>, Halt> {
        let (url, follow_up) = (request.url, request.follow_up);
        let host = self.gate.host(host_of(url)).await?;
        let mut found = Found::default();
        // Most requests find both files in memory, and are then matched against robots.txt only once.
        if request.judged {
            found.robots = host.documents.robots(url, self.clock().now());
            found.tdm = host.documents.tdm.get(origin_of(url), self.clock().now());
        }
        loop {
            match self.check(request, &host, &found) {
                Ok(checked) => return Ok(checked),
                Err(Need::Address) => {
                    found.forbidden_address = self.look_up(url, &host).await;
                    found.is_looked_up = true;
                }
                Err(Need::Robots) => found.robots = Some(self.robots(&host, url, follow_up).await?),
                Err(Need::Tdm) => {
                    // A large robots.txt must be free to leave memory while its host waits.
                    found.robots = None;
                    found.tdm = Some(self.tdm(&host, url, follow_up).await?);
                }
                Err(Need::Policy(url)) => {
                    let answer = Box::pin(self.policy_document(&url, follow_up)).await?;
                    found.policies.push((url, answer));
                }
            }
        }
    }

    /// The rule that keeps robots.txt from being asked for, if one does. The host's address counts only if `look_up`.
    pub(crate) async fn refusal_by_host(
        &self,
        request: &Request<'_>,
        host: &Host,
        look_up: bool,
    ) -> Option<Rule> {
        let now = self.clock().now();
        let decide = |may_contact| {
            let stop = stop_of(host, request.url, now);
            let known = Known { may_contact, ..self.known(request, host, stop.as_ref()) };
            admit(&request.candidate(), &known, self.policy(), now).ok()
        };
        let admission = match decide(None) {
            None if look_up => decide(Some(self.look_up(request.url, host).await.is_none())),
            decided => decided,
        };
        admission.filter(|admission| !admission.has_access()).map(|admission| admission.rule)
    }

    fn check<'a>(
        &self,
        request: &'a Request<'a>,
        host: &Arc<Host>,
        found: &Found,
    ) -> Result<Checked<'a>, Need> {
        let now = self.clock().now();
        // It is read each time, because asking for a document may itself have stopped the host.
        let stop = stop_of(host, request.url, now);
        let policies = |url: &Url| match found.policies.iter().find(|(asked, _)| asked == url) {
            Some((_, answer)) => Ok(answer.value.body()),
            None => Err(Need::Policy(url.clone())),
        };
        let known = Known {
            may_contact: found.is_looked_up.then_some(found.forbidden_address.is_none()),
            robots: found.robots.as_ref().map(|robots| &robots.value),
            tdm: found.tdm.as_ref().map(|tdm| &tdm.value),
            policies: &policies,
            ..self.known(request, host, stop.as_ref())
        };
        let robots_expire = found.robots.as_ref().map_or(Timestamp::MAX, |robots| robots.expires);
        let expires =
            found.tdm.as_ref().map_or(robots_expire, |tdm| tdm.expires.min(robots_expire));

        let mut checked = Clearance::check(request, host, &known, expires, &self.settings, now)?;
        if let Checked::Refused(refusal) = &mut checked {
            refusal.line.detail = match stop {
                Some(stop) => Some(format!("{} at {}", stop.evidence, stop.url)),
                None => found.forbidden_address.map(describe_address),
            };
        }
        Ok(checked)
    }

    /// What is known of a request without the network.
    fn known<'a>(&self, request: &Request<'_>, host: &Host, stop: Option<&Stop>) -> Known<'a> {
        let is_document = request.kind.document().is_some();
        Known {
            stop: stop.map(|stop| stop.rule),
            taken_down: !is_document && self.takedowns.read().covers(request.url),
            blocked: self.blocklist.blocks(request.url)
                || host.has_address(|address| self.blocklist.blocks_address(address)),
            ..Known::NOTHING
        }
    }

    /// The address that keeps the host from being contacted, if there is one. That is then the host's problem.
    async fn look_up(&self, url: &Url, host: &Host) -> Option<IpAddr> {
        let address = self.gate.forbidden_address(host).await?;
        let problem = || HostProblem::new(url, Rule::Address, describe_address(address));
        host.state().problem.get_or_insert_with(problem);
        Some(address)
    }
}

/// The host's stop, which may be a wait that an earlier run was told of (S5).
fn stop_of(host: &Host, url: &Url, now: Timestamp) -> Option<Stop> {
    let mut state = host.state();
    if state.stop.is_none() {
        state.stop = state.pace.stop(url, now);
    }
    state.stop.clone()
}

fn describe_address(address: IpAddr) -> String {
    format!("its address is {address}")
}

//! Tells our own outage from a site's, so that sites are not written off while DNS or the network is down.
//!
//! A look-up or a connection that fails says nothing of whose fault it was. It is the site's only once something
//! else has been reached since, in the same way.

use std::collections::VecDeque;
use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use adab_folder::Kind;
use foldhash::HashSet;
use jiff::Timestamp;
use parking_lot::Mutex;

use super::net::{Answering, has_route};
use super::{Gate, Host, Request};
use crate::error::Halt;

/// This many hosts that fail with no success in between are more than chance.
const MANY: usize = 5;
/// How many servers are remembered, to try a connection to when many others fail.
const WITNESSES: usize = 3;
/// How long a failure waits for the others that an outage would bring.
const GATHERING: Duration = Duration::from_secs(1);
/// How long an outage is waited out, and how long where the process has not reached any server yet.
const PATIENCE: Duration = Duration::from_secs(300);
const PATIENCE_AT_FIRST: Duration = Duration::from_secs(60);
/// The pause between attempts grows with the outage, within these bounds.
const PAUSE: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(10)];

/// What can be down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layer {
    Dns,
    /// DNS answers, as a captive portal or a broken forwarder does, but denies every name.
    Names,
    Route,
}

/// Whose fault a failure is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Blame {
    Site,
    /// The network works now. It may not have a moment ago, so the site gets one more attempt.
    SiteUnlessItAnswersNow,
    Outage,
}

#[derive(Default)]
pub(super) struct Health {
    state: Mutex<State>,
    /// Held while the network is tested, so that one test serves all who wait for it.
    testing: tokio::sync::Mutex<()>,
    /// Whether an outage that lasts ends the work. Otherwise its requests fail, as a caller is waiting for them.
    ends_the_run: AtomicBool,
    /// Whether an outage ends a visit at once, so that its host goes back to a fleet's queue.
    ends_visits: AtomicBool,
}

#[derive(Default)]
struct State {
    layers: [LayerState; 3],
    last_name: Option<String>,
    witnesses: VecDeque<SocketAddr>,
    outage: Option<Outage>,
    given_up: Option<Layer>,
}

#[derive(Default)]
struct LayerState {
    /// When it was last known to work or not, and which.
    known: Option<(Instant, bool)>,
    /// Up to [`MANY`] of the hosts that have failed since the last success.
    failing: HashSet<String>,
}

#[derive(Clone, Copy)]
struct Outage {
    layer: Layer,
    since: Timestamp,
    next_try: Timestamp,
}

impl Layer {
    fn failure(self) -> &'static str {
        match self {
            Self::Dns => "DNS is not answering",
            Self::Names => "DNS says that no name exists",
            Self::Route => "no server can be reached from this machine",
        }
    }
}

impl Gate {
    /// Makes a lasting outage end the run, with its URLs still queued.
    pub(crate) fn end_run_on_outage(&self) {
        self.health.ends_the_run.store(true, Ordering::Relaxed);
    }

    /// Makes any outage end the visit that meets it, as other workers may reach its host. A download or a client has
    /// no queue that they could take it from, and waits.
    pub(crate) fn end_visits_on_outage(&self) {
        self.health.ends_visits.store(true, Ordering::Relaxed);
    }

    /// The outage that ended the run, if one did.
    pub(crate) fn lasting_outage(&self) -> Option<&'static str> {
        self.health.state.lock().given_up.map(Layer::failure)
    }

    /// During an outage, when the network is next worth trying.
    pub(crate) fn paused_until(&self) -> Option<Timestamp> {
        self.health.state.lock().outage.map(|outage| outage.next_try)
    }

    /// Records that a host's name was resolved for the first time. A cache may have answered, so it proves little.
    pub(super) fn note_resolved(&self, name: &str) {
        let mut state = self.health.state.lock();
        state.last_name = Some(name.to_owned());
        self.recover(&mut state, Layer::Dns);
        self.recover(&mut state, Layer::Names);
    }

    pub(super) fn note_connected(&self, server: SocketAddr) {
        let mut state = self.health.state.lock();
        if !state.witnesses.contains(&server) {
            state.witnesses.truncate(WITNESSES - 1);
            state.witnesses.push_front(server);
        }
        state.layers[Layer::Route as usize].known = Some((Instant::now(), true));
        self.recover(&mut state, Layer::Route);
    }

    fn recover(&self, state: &mut State, layer: Layer) {
        state.layers[layer as usize].failing.clear();
        if state.outage.take_if(|outage| outage.layer == layer).is_some() {
            self.monitor.notify("the network works again");
        }
    }

    /// Finds out whose fault it is that a host's name gave no address, or that none of its addresses did.
    pub(super) async fn blame(
        &self,
        request: &Request<'_>,
        host: &Host,
        layer: Layer,
        addresses: &[IpAddr],
    ) -> Blame {
        let failed_at = Instant::now();
        let ends_the_run = self.health.ends_the_run.load(Ordering::Relaxed);
        let are_many = || self.health.state.lock().layers[layer as usize].failing.len() >= MANY;
        // A host that has failed before, while the network worked, is no sign of an outage.
        if host.state().problem.is_some() && self.paused_until().is_none() {
            return Blame::Site;
        }
        if !are_many() {
            self.health.state.lock().layers[layer as usize].failing.insert(host.name().to_owned());
        }
        // Many machines lack IPv6 for good.
        let lacks_route =
            addresses.iter().any(IpAddr::is_ipv4) && !addresses.iter().copied().any(has_route);
        let is_suspect = ends_the_run && (layer != Layer::Route || lacks_route);
        if !is_suspect && !are_many() {
            // Other requests are repeated, and robots.txt is not.
            if ends_the_run && request.kind == Kind::Robots {
                self.clock.sleep_until(self.clock.now() + GATHERING).await;
            }
            if !are_many() {
                return if layer == Layer::Dns {
                    Blame::SiteUnlessItAnswersNow
                } else {
                    Blame::Site
                };
            }
        }
        if self.has_worked_since(failed_at, layer, host, are_many()).await {
            Blame::SiteUnlessItAnswersNow
        } else {
            self.note_outage(layer, ends_the_run)
        }
    }

    async fn has_worked_since(
        &self,
        since: Instant,
        layer: Layer,
        host: &Host,
        are_many: bool,
    ) -> bool {
        let _busy = self.clock.busy();
        let _testing = self.health.testing.lock().await;
        let known = || self.health.state.lock().layers[layer as usize].known;
        if let Some((at, works)) = known()
            && at >= since
        {
            return works;
        }
        let works = match layer {
            Layer::Dns => self.dns_works(host, are_many).await,
            Layer::Names => {
                let last_name = self.health.state.lock().last_name.clone();
                self.dns.knows_any_name(last_name.as_deref()).await
            }
            Layer::Route => self.route_works().await,
        };
        let works = works || known().is_some_and(|(at, works)| works && at >= since);
        let mut state = self.health.state.lock();
        state.layers[layer as usize].known = Some((Instant::now(), works));
        if works {
            self.recover(&mut state, layer);
        }
        works
    }

    async fn dns_works(&self, host: &Host, are_many: bool) -> bool {
        let last_name = self.health.state.lock().last_name.clone();
        match (self.dns.is_answering(host.name()).await, last_name) {
            (Answering::Yes, _) => true,
            // A resolver that is cut off still answers from its cache, so a known name is weak evidence.
            (Answering::No, _) if are_many => false,
            // Some resolvers know only their own zones.
            (_, last_name) => match last_name {
                Some(name) => self.dns.resolves_again(&name).await,
                None => false,
            },
        }
    }

    /// Opens a connection to a server that was reached before, and closes it without a request.
    async fn route_works(&self) -> bool {
        let witnesses = self.health.state.lock().witnesses.clone();
        for server in witnesses {
            if self.connector.reaches(server).await {
                return true;
            }
        }
        false
    }

    fn note_outage(&self, layer: Layer, ends_the_run: bool) -> Blame {
        let now = self.clock.now();
        let mut state = self.health.state.lock();
        let patience = if state.witnesses.is_empty() { PATIENCE_AT_FIRST } else { PATIENCE };
        let outage = state.outage.get_or_insert_with(|| {
            let (cause, seconds) = (layer.failure(), patience.as_secs());
            self.monitor
                .notify(&format!("{cause}; pausing, and trying again for up to {seconds} s"));
            Outage { layer, since: now, next_try: now }
        });
        let lasted = now.duration_since(outage.since).unsigned_abs();
        outage.next_try = now + (lasted / 4).clamp(PAUSE[0], PAUSE[1]);
        if lasted < patience {
            return Blame::Outage;
        }
        if !ends_the_run {
            return Blame::Site;
        }
        state.given_up = Some(outage.layer);
        self.monitor.interrupt();
        Blame::Outage
    }

    /// Waits before the next attempt, unless the visit is to end.
    pub(super) async fn sit_out(&self, request: &Request<'_>) -> Result<(), Halt> {
        if self.health.ends_visits.load(Ordering::Relaxed) && !request.follow_up {
            return Err(Halt);
        }
        match self.paused_until() {
            Some(until) => self.unless_ending(request, self.clock.sleep_until(until)).await,
            None => Ok(()),
        }
    }
}

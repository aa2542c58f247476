//! The one gate. It alone can reach the network, and it sends only what has a [`Clearance`], in its host's turn.

mod capacity;
mod clearance;
mod documents;
mod domain_pace;
mod exchange;
mod host;
mod memory;
mod net;
mod opening;
mod outage;
mod send_lock;

use std::sync::Arc;
use std::time::Duration;

use adab_folder::{Kind, Settings};
use adab_policy::Policy;
use adab_signing::Signer;
use foldhash::HashMap;
use http::{HeaderMap, HeaderValue, Method, header};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::{MutexGuard, OnceCell};
use url::Position;

use self::capacity::Capacity;
pub(crate) use self::clearance::{Checked, Clearance, Refusal, Request};
pub(crate) use self::documents::Dated;
use self::domain_pace::Domains;
pub(crate) use self::exchange::{Ended, Exchange, Payload, is_server_error};
pub(crate) use self::host::Host;
use self::host::Idle;
use self::memory::Memory;
pub(crate) use self::memory::{Share, UpTo};
pub(crate) use self::net::Failure;
use self::net::{Connector, Dns};
use self::outage::Health;
use self::send_lock::SendGuard;
use crate::error::Halt;
use crate::store::{Change, Lease};
use crate::writer::Writer;
use crate::{Clock, Error, Monitor, Options, Waiting};

/// How long a host that nobody uses stays in memory.
const HOST_LIFE: Duration = Duration::from_secs(10);

pub(crate) struct Gate {
    settings: Arc<Settings>,
    clock: Clock,
    writer: Writer,
    monitor: Monitor,
    /// When this process began, if the one before it may have been killed with requests in flight.
    crashed_before: Option<Timestamp>,
    lease: Option<Arc<Lease>>,
    hosts: Mutex<HashMap<String, Arc<OnceCell<Arc<Host>>>>>,
    pub(crate) memory: Memory,
    capacity: Capacity,
    dns: Dns,
    connector: Connector,
    signer: Option<Signer>,
    domains: Domains,
    health: Health,
    user_agent: HeaderValue,
}

/// The parts of a gate that the options alone decide, made first so that bad ones leave the folder untouched.
pub(crate) struct Network {
    memory: Memory,
    capacity: Capacity,
    dns: Dns,
    connector: Connector,
    signer: Option<Signer>,
    clock: Clock,
}

impl Network {
    pub(crate) fn new(options: &Options) -> Result<Self, Error> {
        let memory = Memory::new(options.memory);
        let capacity = Capacity::new(options, memory.requests);
        let dns = Dns::new(&options.network, (capacity.concurrency / 4).clamp(1, 128));
        Ok(Self {
            memory,
            capacity,
            dns,
            connector: Connector::new(options)?,
            signer: options.signing.signer().map_err(Error::input)?,
            clock: options.clock.clone(),
        })
    }
}

impl Gate {
    pub(crate) fn new(
        network: Network,
        settings: Arc<Settings>,
        writer: Writer,
        lease: Option<Arc<Lease>>,
        crashed: bool,
        monitor: Monitor,
    ) -> Result<Self, Error> {
        let Network { memory, capacity, dns, connector, signer, clock } = network;
        let user_agent =
            HeaderValue::from_str(settings.policy.identity.user_agent()).map_err(Error::input)?;
        let crashed_before = crashed.then(|| clock.now());
        Ok(Self {
            settings,
            clock,
            writer,
            monitor,
            crashed_before,
            lease,
            hosts: Mutex::default(),
            memory,
            capacity,
            dns,
            connector,
            signer,
            domains: Domains::default(),
            health: Health::default(),
            user_agent,
        })
    }

    fn policy(&self) -> &Policy {
        &self.settings.policy
    }

    /// The host of this name, with its stored pace and stop.
    pub(crate) async fn host(&self, name: &str) -> Result<Arc<Host>, Halt> {
        let cell = {
            let mut hosts = self.hosts.lock();
            match hosts.get(name) {
                Some(cell) => cell.clone(),
                None => hosts.entry(name.to_owned()).or_default().clone(),
            }
        };
        let load = || async {
            let key = name.to_owned();
            let mut state =
                self.writer.ask(move |store| store.host(&key)).await?.unwrap_or_default();
            state.enter_run(self.settings.run);
            if let Some(started) = self.crashed_before {
                state.pace.ended(started);
            }
            Ok(Arc::new(Host::new(name, state)))
        };
        match cell.get() {
            Some(host) => Ok(host.clone()),
            None => Box::pin(cell.get_or_try_init(load)).await.cloned(),
        }
    }

    /// Sends a request once its host's turn has come. `None` means that the clearance has lapsed meanwhile: the
    /// host was stopped, its address changed, its robots.txt grew too old (R4), the worker's lease ran low, or
    /// the network was down.
    pub(crate) async fn send<'a>(
        &'a self,
        clearance: &'a Clearance<'a>,
    ) -> Result<Option<Box<Exchange<'a>>>, Halt> {
        let (request, host) = (clearance.request(), clearance.host());
        let turn = self.unless_ending(request, host.turn.lock()).await?;
        let send_guard = self.unless_ending(request, Box::pin(self.send_guard(host))).await??;
        self.wait_for_pace(request, host).await?;
        self.wait_for_lease().await?;
        // Thousands of hosts wait at once, so what is needed only from here on is kept out of their futures.
        Box::pin(self.send_in_turn(clearance, turn, send_guard)).await
    }

    async fn send_in_turn<'a>(
        &'a self,
        clearance: &'a Clearance<'a>,
        mut turn: MutexGuard<'a, Option<Idle>>,
        send_guard: Option<SendGuard<'a>>,
    ) -> Result<Option<Box<Exchange<'a>>>, Halt> {
        let (request, host) = (clearance.request(), clearance.host());
        let ticket = match request.kind {
            Kind::Page => self.unless_ending(request, self.capacity.page_ticket()).await??,
            _ => None,
        };
        let has_lapsed = || {
            host.state().stop.is_some()
                || self.clock.now() >= clearance.expires()
                || self.lease.as_ref().is_some_and(|lease| !lease.may_send())
        };
        if has_lapsed() {
            return Ok(None);
        }

        let Some(opened) = self.open(request, host, &mut turn).await? else { return Ok(None) };
        if has_lapsed() {
            return Ok(None);
        }
        let mut exchange =
            Box::new(Exchange::begin(self, clearance, turn, send_guard, ticket, opened.began));
        match opened.connection {
            Ok((connection, permit)) => {
                let method = if request.head_only { Method::HEAD } else { Method::GET };
                Box::pin(exchange.send(connection, permit, method, self.headers(request))).await;
            }
            Err(failure) => exchange.fail(failure),
        }
        Ok(Some(exchange))
    }

    async fn wait_for_pace(&self, request: &Request<'_>, host: &Host) -> Result<(), Halt> {
        loop {
            let now = self.clock.now();
            self.follow_clock_steps(host);
            let ready = host.state().pace.ready_at(host.name(), &self.policy().pace);
            let Some((ready, _)) =
                ready.filter(|&(ready, _)| ready > now && host.state().stop.is_none())
            else {
                return Ok(());
            };
            // A server may note a response's end a moment after we do. The margin keeps the gap whole in its log too.
            let wake = ready.checked_add(Duration::from_millis(4)).unwrap_or(ready);
            self.unless_ending(request, self.clock.sleep_until(wake)).await?;
        }
    }

    /// Moves the host's waits along with the clock, where that has jumped since they began.
    fn follow_clock_steps(&self, host: &Host) {
        let mut seen = host.clock_steps.lock();
        for step in self.clock.steps_after(*seen) {
            *seen += 1;
            // A wait that the host asked for must hold for the next process too.
            if host.state().pace.clock_stepped(step.from, step.by) {
                self.writer.post(Change { hosts: vec![host.shared.clone()], ..Change::default() });
            }
        }
    }

    /// Every header that is sent. A request can add conditions and a range, and nothing else (I1, I2, I3).
    fn headers(&self, request: &Request<'_>) -> HeaderMap {
        let mut headers = HeaderMap::with_capacity(8);
        let authority = &request.url[Position::BeforeHost..Position::AfterPort];
        headers.extend(HeaderValue::from_str(authority).map(|host| (header::HOST, host)));
        let probing = request.probe_agent.and_then(|agent| HeaderValue::from_str(agent).ok());
        headers.insert(header::USER_AGENT, probing.unwrap_or_else(|| self.user_agent.clone()));
        headers.insert(header::ACCEPT, HeaderValue::from_static("*/*"));
        // A file must arrive as it is, or its ranges and its checksum would not hold. Pages are archived as they
        // come, and pywb and warcio cannot read Brotli or zstd.
        let codings = if request.kind == Kind::File { "identity" } else { "gzip, deflate" };
        headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static(codings));
        headers.extend(request.conditions.clone());
        if let Some(signer) = &self.signer {
            for (name, value) in signer.sign_request(authority, self.clock.now()) {
                headers.insert(name, value.try_into().expect("a signature's headers are ASCII"));
            }
        }
        headers
    }

    /// Gives up the wait if the crawl is ending, unless a page that has already arrived needs this request.
    async fn unless_ending<T>(
        &self,
        request: &Request<'_>,
        wait: impl Future<Output = T>,
    ) -> Result<T, Halt> {
        if request.follow_up {
            return Ok(wait.await);
        }
        let ending = self.monitor.ending();
        tokio::select! {
            biased;
            value = wait => if ending.is_cancelled() { Err(Halt) } else { Ok(value) },
            () = ending.cancelled() => Err(Halt),
        }
    }

    /// Forgets the hosts that nobody has used lately, and tells the monitor who is waiting.
    pub(crate) fn upkeep(&self) {
        let now = self.clock.now();
        self.hand_over_wanted();
        let mut waiting = Vec::new();
        self.hosts.lock().retain(|name, cell| {
            let Some(host) = cell.get() else { return Arc::strong_count(cell) > 1 };
            let in_use = Arc::strong_count(cell) > 1 || Arc::strong_count(host) > 1;
            self.follow_clock_steps(host);
            let state = host.state();
            if let Some((until, reason)) = state
                .pace
                .ready_at(name, &self.policy().pace)
                .filter(|&(until, _)| in_use && until > now && state.stop.is_none())
            {
                waiting.push(Waiting {
                    host: host.shared.name.clone(),
                    left: until.duration_since(now).unsigned_abs(),
                    reason,
                });
            }
            drop(state);
            // The writer holds the shared state until it is stored.
            let stays = in_use
                || Arc::strong_count(&host.shared) > 1
                || host.last_used.lock().elapsed() < HOST_LIFE;
            if !stays {
                self.let_go(host);
            }
            stays
        });
        self.capacity.forget_unused_addresses();
        self.capacity.make_up_for_slow_requests();
        self.forget_rested_domains();
        self.monitor.set_waiting(waiting);
    }
}

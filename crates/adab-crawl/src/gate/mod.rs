//! The one gate. It alone can reach the network, and it sends only what has a [`Clearance`], in its host's turn.

mod capacity;
mod clearance;
mod documents;
mod exchange;
mod host;
mod net;
mod send_lock;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use adab_folder::{Kind, Settings};
use adab_policy::{Policy, Step, is_public};
use foldhash::HashMap;
use http::{HeaderMap, HeaderValue, Method, header};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::{MutexGuard, OnceCell};
use url::Position;

use self::capacity::{Capacity, Slot};
pub(crate) use self::clearance::{Checked, Clearance, Refusal, Request};
pub(crate) use self::documents::Dated;
pub(crate) use self::exchange::{Ended, Exchange, Payload};
pub(crate) use self::host::Host;
use self::host::{Addresses, Idle};
pub(crate) use self::net::Failure;
use self::net::{Connection, Connector, Dns};
use self::send_lock::SendGuard;
use crate::error::Halt;
use crate::store::Lease;
use crate::writer::Writer;
use crate::{Clock, Error, Monitor, Options, Waiting};

/// Routers forget a silent connection without telling either end, so one is not trusted for longer than this.
const IDLE_LIFE: Duration = Duration::from_secs(60);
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
    capacity: Capacity,
    dns: Dns,
    connector: Connector,
    user_agent: HeaderValue,
}

/// The parts of a gate that the options alone decide, made first so that bad ones leave the folder untouched.
pub(crate) struct Network {
    capacity: Capacity,
    dns: Dns,
    connector: Connector,
    clock: Clock,
}

impl Network {
    pub(crate) fn new(options: &Options) -> Result<Self, Error> {
        let capacity = Capacity::new(options);
        let dns = Dns::new(&options.network, (capacity.concurrency / 4).clamp(1, 128));
        Ok(Self {
            capacity,
            dns,
            connector: Connector::new(options)?,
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
        let Network { capacity, dns, connector, clock } = network;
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
            capacity,
            dns,
            connector,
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

    /// The address that keeps the host from being contacted, if all of its addresses do (I6).
    pub(crate) async fn forbidden_address(&self, host: &Host) -> Option<IpAddr> {
        let forbidden = |addresses: &Addresses| {
            if let Addresses::Forbidden(address) = addresses { Some(*address) } else { None }
        };
        let known = host.addresses.lock().as_ref().map(forbidden);
        match known {
            Some(known) => known,
            None => {
                let found = Box::pin(self.look_up(host)).await;
                *host.admitted_at.lock() = Some(Instant::now());
                forbidden(&found)
            }
        }
    }

    async fn look_up(&self, host: &Host) -> Addresses {
        let _busy = self.clock.busy();
        let addresses =
            Addresses::vet(self.dns.addresses(host.name()).await, self.policy(), &self.clock);
        if let Addresses::Permitted(permitted) = &addresses {
            host.state().pace.set_non_public(!permitted.iter().copied().any(is_public));
        }
        host.addresses.lock().insert(addresses).clone()
    }

    /// Sends a request once its host's turn has come. `None` means that the clearance has lapsed meanwhile: the
    /// host was stopped, its address changed, its robots.txt grew too old (R4), or the worker's lease ran low.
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

        let _busy = self.clock.busy();
        let Some(opened) = self.open(request, host, &mut turn).await? else { return Ok(None) };
        if has_lapsed() {
            return Ok(None);
        }
        let mut exchange =
            Box::new(Exchange::begin(self, clearance, turn, send_guard, ticket, opened.began));
        match opened.connection {
            Ok((connection, slot)) => {
                let method = if request.head_only { Method::HEAD } else { Method::GET };
                Box::pin(exchange.send(connection, slot, method, self.headers(request))).await;
            }
            Err(failure) => exchange.fail(failure),
        }
        Ok(Some(exchange))
    }

    async fn wait_for_pace(&self, request: &Request<'_>, host: &Host) -> Result<(), Halt> {
        loop {
            let ready = host.state().pace.ready_at(host.name(), &self.policy().pace);
            let Some((ready, _)) =
                ready.filter(|&(ready, _)| ready > self.clock.now() && host.state().stop.is_none())
            else {
                return Ok(());
            };
            // A server may note a response's end a moment after we do. The margin keeps the gap whole in its log too.
            let wake = ready.checked_add(Duration::from_millis(4)).unwrap_or(ready);
            self.unless_ending(request, self.clock.sleep_until(wake)).await?;
        }
    }

    /// Room for a request. The writer is asked last, or thousands that queue for a slot would all get ahead of it.
    async fn slot(&self, request: &Request<'_>, address: IpAddr) -> Result<Slot<'_>, Halt> {
        let slot = self.unless_ending(request, self.capacity.slot(address)).await??;
        self.writer.caught_up().await;
        Ok(slot)
    }

    /// The kept connection, or a new one to the first permitted address that answers.
    async fn open(
        &self,
        request: &Request<'_>,
        host: &Host,
        kept: &mut Option<Idle>,
    ) -> Result<Option<Opened<'_>>, Halt> {
        if let Some(address) = kept.as_ref().map(|idle| idle.connection.address) {
            let slot = self.slot(request, address).await?;
            if let Some(Idle { mut connection, since, .. }) = kept.take()
                // robots.txt is never retried, and a server may close a kept connection at any moment.
                && request.kind != Kind::Robots
                && since.elapsed() < IDLE_LIFE
                && connection.serves(request.url)
            {
                return Ok(Some(Opened {
                    began: self.clock.now(),
                    connection: Ok((connection, slot)),
                }));
            }
        }
        Box::pin(self.connect(request, host)).await
    }

    async fn connect(
        &self,
        request: &Request<'_>,
        host: &Host,
    ) -> Result<Option<Opened<'_>>, Halt> {
        let addresses = match host.take_fresh_addresses() {
            Some(fresh) => fresh,
            None => self.look_up(host).await,
        };
        let addresses = match addresses {
            Addresses::Permitted(addresses) => addresses,
            Addresses::Forbidden(_) => return Ok(None),
            Addresses::Unknown(failure) => {
                return Ok(Some(Opened { began: self.clock.now(), connection: Err(failure) }));
            }
        };
        let mut first_failure = None;
        for address in addresses {
            let slot = self.slot(request, address).await?;
            let began = self.clock.now();
            match self.connector.connect(request.url, address).await {
                Ok(connection) => {
                    return Ok(Some(Opened { began, connection: Ok((connection, slot)) }));
                }
                // A server that answered tells more of the cause than an address that did not.
                Err(failure @ Failure::Network(Step::Tls, _)) => {
                    first_failure = Some(Opened { began, connection: Err(failure) });
                }
                Err(failure) => {
                    _ = first_failure.get_or_insert(Opened { began, connection: Err(failure) })
                }
            }
        }
        Ok(first_failure)
    }

    /// Every header that is sent. A request can add conditions and a range, and nothing else (I1, I2, I3).
    fn headers(&self, request: &Request<'_>) -> HeaderMap {
        let mut headers = HeaderMap::with_capacity(8);
        headers.extend(
            HeaderValue::from_str(&request.url[Position::BeforeHost..Position::AfterPort])
                .map(|host| (header::HOST, host)),
        );
        let probing = request.probe_agent.and_then(|agent| HeaderValue::from_str(agent).ok());
        headers.insert(header::USER_AGENT, probing.unwrap_or_else(|| self.user_agent.clone()));
        headers.insert(header::ACCEPT, HeaderValue::from_static("*/*"));
        // A file must arrive as it is, or its ranges and its checksum would not hold. Pages are archived as they
        // come, and pywb and warcio cannot read Brotli or zstd.
        let codings = if request.kind == Kind::File { "identity" } else { "gzip, deflate" };
        headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static(codings));
        headers.extend(request.conditions.clone());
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
        self.monitor.set_waiting(waiting);
    }
}

struct Opened<'a> {
    began: Timestamp,
    connection: Result<(Connection, Slot<'a>), Failure>,
}

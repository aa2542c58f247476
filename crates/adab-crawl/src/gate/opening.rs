//! Finds a request its connection: the kept one, or a new one to an address that has been vetted (I6).

use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, Instant};

use adab_folder::Kind;
use adab_policy::{Step, is_public};
use jiff::Timestamp;

use super::capacity::Slot;
use super::domain_pace::DomainTurn;
use super::host::{Addresses, Idle};
use super::net::Connection;
use super::outage::{Blame, Layer};
use super::send_lock::Lane;
use super::{Failure, Gate, Host, Request};
use crate::error::Halt;

/// Routers forget a silent connection without telling either end, so one is not trusted for longer than this.
const IDLE_LIFE: Duration = Duration::from_secs(60);

pub(super) struct Opened<'a> {
    pub(super) began: Timestamp,
    pub(super) connection: Result<(Connection, Permit<'a>), Failure>,
}

/// The right to have a request in flight to one address.
pub(super) struct Permit<'a> {
    /// Before the slot, so that it can be handed over before this worker's next request takes it.
    _lane: Option<Lane<'a>>,
    _slot: Slot<'a>,
    _domain: Option<DomainTurn>,
}

impl Gate {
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
        let found = self.dns.addresses(host.name()).await;
        let is_first = matches!(
            *host.addresses.lock(),
            None | Some(Addresses::None | Addresses::Unanswered(_))
        );
        if is_first
            && found.as_ref().is_ok_and(|found| !found.is_empty())
            && self.dns.looks_up(host.name())
        {
            self.note_resolved(host.name());
        }
        let addresses = Addresses::vet(found, self.policy(), &self.clock);
        if let Addresses::Permitted(permitted) = &addresses {
            host.state().pace.set_non_public(!permitted.iter().copied().any(is_public));
        }
        host.addresses.lock().insert(addresses).clone()
    }

    /// The writer is asked last, or thousands that queue for a slot would all get ahead of it.
    async fn permit(
        &self,
        request: &Request<'_>,
        host: &Host,
        address: IpAddr,
    ) -> Result<Permit<'_>, Halt> {
        let wait = async {
            let _domain = self.domain_turn(host, address).await;
            let _slot = self.capacity.slot(address, self.workers_sharing()).await?;
            Ok(Permit { _lane: self.lane(address).await?, _slot, _domain })
        };
        let permit = self.unless_ending(request, wait).await??;
        let _busy = self.clock.busy();
        self.writer.caught_up().await;
        Ok(permit)
    }

    /// `None` means that the request must be admitted again: its host's address has changed, or an outage has passed.
    pub(super) async fn open(
        &self,
        request: &Request<'_>,
        host: &Host,
        kept: &mut Option<Idle>,
    ) -> Result<Option<Opened<'_>>, Halt> {
        let mut permit = None;
        if let Some(Idle { mut connection, since, .. }) = kept.take() {
            let held = self.permit(request, host, connection.address).await?;
            // robots.txt is never retried, and a server may close a kept connection at any moment.
            if request.kind != Kind::Robots
                && since.elapsed() < IDLE_LIFE
                && connection.serves(request.url)
            {
                return Ok(Some(Opened {
                    began: self.clock.now(),
                    connection: Ok((connection, held)),
                }));
            }
            permit = Some((connection.address, held));
        }
        Box::pin(self.connect_unless_cut_off(request, host, permit)).await
    }

    /// Gives a failure only where it is the site's own.
    async fn connect_unless_cut_off<'a>(
        &'a self,
        request: &Request<'_>,
        host: &Host,
        mut permit: Option<(IpAddr, Permit<'a>)>,
    ) -> Result<Option<Opened<'a>>, Halt> {
        let mut is_repeat = false;
        loop {
            let found = match host.take_fresh_addresses() {
                Some(fresh) => fresh,
                None => self.look_up(host).await,
            };
            let permit = permit.take();
            let failed = |failure| Opened { began: self.clock.now(), connection: Err(failure) };
            let (opened, layer, addresses) = match found {
                Addresses::Permitted(addresses) => (
                    self.connect(request, host, &addresses, permit).await?,
                    Layer::Route,
                    addresses,
                ),
                Addresses::Forbidden(_) => return Ok(None),
                Addresses::None => {
                    drop(permit);
                    self.dns.forget(host.name());
                    (failed(Failure::no_address()), Layer::Names, Vec::new())
                }
                Addresses::Unanswered(failure) => {
                    drop(permit);
                    (failed(failure), Layer::Dns, Vec::new())
                }
            };
            if !matches!(opened.connection, Err(Failure::Network(Step::Dns | Step::Connect, _))) {
                return Ok(Some(opened));
            }
            match self.blame(request, host, layer, &addresses).await {
                Blame::SiteUnlessItAnswersNow if !is_repeat => is_repeat = true,
                Blame::Site | Blame::SiteUnlessItAnswersNow => return Ok(Some(opened)),
                Blame::Outage => return self.sit_out(request).await.map(|()| None),
            }
        }
    }

    /// Connects to the first of the addresses that answers.
    async fn connect<'a>(
        &'a self,
        request: &Request<'_>,
        host: &Host,
        addresses: &[IpAddr],
        mut held: Option<(IpAddr, Permit<'a>)>,
    ) -> Result<Opened<'a>, Halt> {
        let mut failed = None;
        for &address in addresses {
            let permit = match held.take().filter(|(held_for, _)| *held_for == address) {
                Some((_, permit)) => permit,
                None => self.permit(request, host, address).await?,
            };
            let _busy = self.clock.busy();
            let began = self.clock.now();
            let server =
                SocketAddr::new(address, request.url.port_or_known_default().unwrap_or(80));
            let connection = self.connector.connect(request.url, server).await;
            let has_answered = !matches!(connection, Err(Failure::Network(Step::Connect, _)));
            if has_answered {
                self.note_connected(server);
            }
            match connection {
                Ok(connection) => {
                    return Ok(Opened { began, connection: Ok((connection, permit)) });
                }
                // A server that answered tells more of the cause than an address that did not.
                Err(failure) if has_answered || failed.is_none() => failed = Some((began, failure)),
                Err(_) => {}
            }
        }
        let (began, failure) = failed.unwrap_or_else(|| (self.clock.now(), Failure::no_address()));
        Ok(Opened { began, connection: Err(failure) })
    }
}

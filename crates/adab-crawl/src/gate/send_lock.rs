//! In a fleet, the right to send to a host. One worker has it at a time, and hands it over with the host's state.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use adab_policy::PaceSettings;

use super::{Gate, Host};
use crate::error::Halt;
use crate::store::HostState;

const ASK_EVERY: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct SendLock {
    held: bool,
    users: usize,
    /// Whether it goes as soon as nobody here is using it.
    leaving: bool,
}

/// Keeps the right from being handed over.
pub(crate) struct SendGuard<'a> {
    gate: &'a Gate,
    host: &'a Host,
}

impl Drop for SendGuard<'_> {
    fn drop(&mut self) {
        self.gate.stop_using(self.host);
    }
}

/// The right to send to an address, where a fleet has more workers than an address has room for requests (P8).
/// It is the send lock of a made-up host, which the workers that share a part of that room pass between them.
pub(super) struct Lane<'a> {
    gate: &'a Gate,
    host: Arc<Host>,
}

impl Drop for Lane<'_> {
    fn drop(&mut self) {
        self.gate.stop_using(&self.host);
    }
}

impl Gate {
    /// Waits for the right to send to a host. Outside a fleet there is nothing to wait for.
    pub(crate) async fn send_guard<'a>(
        &'a self,
        host: &'a Host,
    ) -> Result<Option<SendGuard<'a>>, Halt> {
        if self.lease.is_none() {
            return Ok(None);
        }
        host.send_lock.lock().users += 1;
        let send_guard = SendGuard { gate: self, host };
        self.take_send_lock(host).await?;
        Ok(Some(send_guard))
    }

    /// Into how many parts an address's room (P8) and a domain's turns (P10) are divided, one for each worker.
    pub(super) fn workers_sharing(&self) -> usize {
        self.lease.as_ref().map_or(1, |lease| lease.place().workers.min(self.most_lanes()))
    }

    fn most_lanes(&self) -> usize {
        self.capacity.per_address.min(PaceSettings::DOMAIN_REQUESTS)
    }

    /// Waits for this worker's lane to an address, if it shares one.
    pub(super) async fn lane(&self, address: IpAddr) -> Result<Option<Lane<'_>>, Halt> {
        let lanes = self.most_lanes();
        let place = self.lease.as_ref().map(|lease| lease.place());
        let Some(place) = place.filter(|place| place.index % lanes + lanes < place.workers) else {
            return Ok(None);
        };
        let host = self.host(&format!("{address} lane {}", place.index % lanes)).await?;
        host.send_lock.lock().users += 1;
        let lane = Lane { gate: self, host };
        self.take_send_lock(&lane.host).await?;
        Ok(Some(lane))
    }

    fn stop_using(&self, host: &Host) {
        let mut send_lock = host.send_lock.lock();
        send_lock.users -= 1;
        self.hand_over_if_due(host, &mut send_lock);
    }

    async fn take_send_lock(&self, host: &Host) -> Result<(), Halt> {
        while !host.send_lock.lock().held {
            let name = host.name().to_owned();
            let Some(mut grant) = self.writer.ask(move |store| store.take_send_lock(&name)).await?
            else {
                let _busy = self.clock.busy();
                tokio::time::sleep(ASK_EVERY).await;
                continue;
            };
            grant.state.enter_run(self.settings.run);
            if grant.was_elsewhere {
                grant.state.pace.ended(self.clock.now());
            }
            host.state().merge(grant.state);
            host.send_lock.lock().held = true;
        }
        Ok(())
    }

    /// Waits until the worker's lease lets it send. That is at once, unless the database has been out of reach
    /// or the worker has only just joined.
    pub(super) async fn wait_for_lease(&self) -> Result<(), Halt> {
        while let Some(lease) =
            self.lease.as_ref().filter(|lease| !lease.may_send() || lease.is_new())
        {
            if lease.is_lost() || self.monitor.ending().is_cancelled() {
                return Err(Halt);
            }
            tokio::time::sleep(ASK_EVERY).await;
        }
        Ok(())
    }

    /// Closes the host's connection, and in a fleet frees it for others, as soon as no request needs it.
    pub(crate) fn let_go(&self, host: &Host) {
        host.hang_up();
        if self.lease.is_some() {
            let mut send_lock = host.send_lock.lock();
            send_lock.leaving = true;
            self.hand_over_if_due(host, &mut send_lock);
        }
    }

    /// Hands over the hosts that other workers wait for.
    pub(super) fn hand_over_wanted(&self) {
        for name in self.lease.iter().flat_map(|lease| lease.take_wanted()) {
            // The lock keeps a claim from slipping in ahead of the release.
            let hosts = self.hosts.lock();
            match hosts.get(&name).and_then(|cell| cell.get()) {
                Some(host) => self.let_go(host),
                None => self.release(name, None),
            }
        }
    }

    fn hand_over_if_due(&self, host: &Host, send_lock: &mut SendLock) {
        if send_lock.leaving && send_lock.users == 0 {
            host.hang_up();
            self.release(host.name().to_owned(), send_lock.held.then(|| host.state().clone()));
            *send_lock = SendLock::default();
        }
    }

    fn release(&self, name: String, state: Option<HostState>) {
        self.writer.tell(move |store| {
            store.release_send_lock(&name, state.as_ref());
            Ok(())
        });
    }
}

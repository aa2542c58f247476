//! In a fleet, the right to send to a host. One worker has it at a time, and hands it over with the host's state.

use std::time::Duration;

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
        let mut send_lock = self.host.send_lock.lock();
        send_lock.users -= 1;
        self.gate.hand_over_if_due(self.host, &mut send_lock);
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
        Ok(Some(send_guard))
    }

    /// Waits until the worker's lease lets it send. That is at once, unless the database has been out of reach.
    pub(super) async fn wait_for_lease(&self) -> Result<(), Halt> {
        while let Some(lease) = self.lease.as_ref().filter(|lease| !lease.may_send()) {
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

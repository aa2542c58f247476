//! What the gate knows of one host while it is in use.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use adab_policy::{Policy, is_public};
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::OwnedSemaphorePermit;

use super::documents::Documents;
use super::net::{Connection, Failure};
use super::send_lock::SendLock;
use crate::Clock;
use crate::store::{HostState, SharedState};

/// How long the look-up that admitted a host also serves its first connection.
const ADMISSION_LIFE: Duration = Duration::from_secs(60);

pub(crate) struct Host {
    pub(crate) shared: Arc<SharedState>,
    /// Whoever holds this has the host's one request and its one connection (P1).
    pub(super) turn: tokio::sync::Mutex<Option<Idle>>,
    /// The result of the latest look-up.
    pub(super) addresses: Mutex<Option<Addresses>>,
    /// When that was made, if it was for admission and no connection has used it.
    pub(super) admitted_at: Mutex<Option<Instant>>,
    pub(crate) documents: Documents,
    pub(super) last_used: Mutex<Instant>,
    pub(super) send_lock: Mutex<SendLock>,
    /// How many steps of the clock its pace has been moved for.
    pub(super) clock_steps: Mutex<usize>,
    /// Whether a large body of its has stalled while others waited for the memory.
    pub(super) has_stalled: AtomicBool,
}

/// A connection between requests.
pub(super) struct Idle {
    pub(super) connection: Connection,
    pub(super) since: Instant,
    pub(super) _descriptor: OwnedSemaphorePermit,
}

/// Where a host can be reached (I6).
#[derive(Clone, Debug)]
pub(super) enum Addresses {
    Permitted(Vec<IpAddr>),
    /// It has only addresses that may not be contacted. This is one.
    Forbidden(IpAddr),
    /// DNS says that it has none.
    None,
    /// DNS has not said.
    Unanswered(Failure),
}

impl Addresses {
    /// A simulated clock skips every wait, so it is kept from public addresses (P1).
    pub(super) fn vet(found: Result<Vec<IpAddr>, Failure>, policy: &Policy, clock: &Clock) -> Self {
        let found = match found {
            Ok(found) => found,
            Err(failure) => return Self::Unanswered(failure),
        };
        let permitted: Vec<IpAddr> = found
            .iter()
            .map(IpAddr::to_canonical)
            .filter(|&address| policy.may_contact(address))
            .filter(|&address| !(clock.is_simulated() && is_public(address)))
            .collect();
        match (permitted.is_empty(), found.first()) {
            (false, _) => Self::Permitted(in_order_to_try(permitted)),
            (true, Some(&address)) => Self::Forbidden(address),
            (true, None) => Self::None,
        }
    }
}

/// Two of each family, in turn: a route may be missing for either, and each try can cost a time-out.
fn in_order_to_try(mut addresses: Vec<IpAddr>) -> Vec<IpAddr> {
    addresses.sort_unstable();
    let (v4, v6) = addresses.split_at(addresses.partition_point(IpAddr::is_ipv4));
    [v4.first(), v6.first(), v4.get(1), v6.get(1)].into_iter().flatten().copied().collect()
}

impl Host {
    pub(super) fn new(name: &str, state: HostState) -> Self {
        Self {
            shared: Arc::new(SharedState { name: name.to_owned(), state: Mutex::new(state) }),
            turn: tokio::sync::Mutex::default(),
            addresses: Mutex::default(),
            admitted_at: Mutex::default(),
            documents: Documents::default(),
            last_used: Mutex::new(Instant::now()),
            send_lock: Mutex::default(),
            clock_steps: Mutex::default(),
            has_stalled: AtomicBool::new(false),
        }
    }

    /// Whether it has been looked up, and any of its addresses is of this kind.
    pub(crate) fn has_address(&self, is_of_kind: impl Fn(std::net::IpAddr) -> bool) -> bool {
        matches!(&*self.addresses.lock(), Some(Addresses::Permitted(all)) if all.iter().copied().any(is_of_kind))
    }

    pub(crate) fn name(&self) -> &str {
        &self.shared.name
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, HostState> {
        self.shared.state.lock()
    }

    /// The addresses that admission has just found, once.
    pub(super) fn take_fresh_addresses(&self) -> Option<Addresses> {
        self.admitted_at.lock().take().filter(|at| at.elapsed() < ADMISSION_LIFE)?;
        self.addresses.lock().clone()
    }

    /// Closes the connection, unless a request is using it.
    pub(crate) fn hang_up(&self) {
        if let Ok(mut idle) = self.turn.try_lock() {
            *idle = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use adab_policy::Identity;

    use super::*;

    #[test]
    fn i6_a_permitted_address_is_found_behind_any_number_of_others() {
        let mut policy = Policy::new(Identity::for_audit());
        policy.allowed_networks.push("127.0.0.9/32".parse().unwrap());
        let found = (1..=9).map(|last| IpAddr::from([127, 0, 0, last])).collect();

        let vetted = Addresses::vet(Ok(found), &policy, &Clock::default());

        assert!(matches!(vetted, Addresses::Permitted(it) if it == [IpAddr::from([127, 0, 0, 9])]));
    }

    #[test]
    fn p1_a_simulated_clock_reaches_no_public_address() {
        let mut policy = Policy::new(Identity::for_audit());
        policy.allowed_networks.push("0.0.0.0/0".parse().unwrap());
        let [public, loopback] = ["8.8.8.8", "127.0.0.1"].map(|address| address.parse().unwrap());
        let permitted =
            |found: &[IpAddr], clock| match Addresses::vet(Ok(found.to_vec()), &policy, clock) {
                Addresses::Permitted(addresses) => addresses,
                _ => Vec::new(),
            };
        let (real, simulated) = (Clock::default(), Clock::simulated(jiff::Timestamp::now()));

        assert_eq!(permitted(&[public], &real), [public]);
        assert!(permitted(&[public], &simulated).is_empty());
        assert_eq!(permitted(&[public, loopback], &simulated), [loopback]);
    }
}

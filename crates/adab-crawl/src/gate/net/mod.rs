//! Sockets: DNS, TLS and HTTP/1.1. Only the gate can reach this module.
//!
//! There is no proxy (I4), no cookie jar (I3), no redirect handling (R8) and no retry here, by construction.

mod connect;
mod dns;
mod http;

use std::error::Error;

use adab_policy::Limit;

pub(super) use self::http::{Incoming, send};
pub(super) use connect::{Connection, Connector};
pub(crate) use connect::{read_certificates, tls_config};
pub(super) use dns::Dns;

/// Why no whole answer came.
#[derive(Clone, Debug)]
pub(crate) enum Failure {
    /// The network or the server failed. Asking again may help.
    Network(String),
    /// The answer is past a limit, and would be again.
    Limit(Limit),
    /// The worker hung up, because its lease was running out. That is no fault of the host's.
    Lease,
}

impl Failure {
    /// Names the step that failed, and the innermost cause.
    pub(crate) fn of(step: &str, error: &(dyn Error + 'static)) -> Self {
        let innermost =
            std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
        Self::Network(format!("{step}: {innermost}"))
    }
}

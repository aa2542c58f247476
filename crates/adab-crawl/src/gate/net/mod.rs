//! Sockets: DNS, TLS and HTTP/1.1. Only the gate can reach this module.
//!
//! There is no proxy (I4), no cookie jar (I3), no redirect handling (R8) and no retry here, by construction.

mod connect;
mod dns;
mod http;
mod line_ends;
mod timeout;

use std::error::Error;
use std::fmt::Display;

use adab_policy::{Limit, Step};

pub(super) use self::http::{Incoming, send};
pub(super) use connect::{Connection, Connector, has_route};
pub(super) use dns::{Answering, Dns};
pub(super) use timeout::TimeLimit;

/// Why no whole answer came.
#[derive(Clone, Debug)]
pub(crate) enum Failure {
    /// The network or the server failed. Asking again may help.
    Network(Step, String),
    /// The answer is past a limit, and would be again.
    Limit(Limit),
    /// The worker hung up, because its lease was running out. That is no fault of the host's.
    Lease,
    /// The crawler hung up on a large body that had stalled, since others waited for its memory.
    Stalled,
}

impl Failure {
    /// A failure whose text names the step and the cause.
    pub(crate) fn at(step: Step, cause: impl Display) -> Self {
        Self::Network(step, format!("{step}: {cause}"))
    }

    pub(crate) fn no_address() -> Self {
        Self::at(Step::Dns, "the name has no address")
    }

    /// A response that is not whole, or cannot be read.
    pub(crate) fn response(cause: impl Display) -> Self {
        Self::Network(Step::Response, cause.to_string())
    }

    /// Names the step that failed, and the innermost cause.
    pub(crate) fn of(step: Step, error: &(dyn Error + 'static)) -> Self {
        let innermost =
            std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
        Self::at(step, innermost)
    }
}

//! All that an owner's audit of their own site does differently from a crawl (I7).

use crate::{Policy, Rule};

/// An audit reports on what lies past the 500 KiB that a crawl reads of robots.txt.
const AUDITED_ROBOTS_SIZE: usize = 16 << 20;

impl Policy {
    /// Whether a stop ends the requests to its host. To an audit a refusal is a finding, but a wait still holds.
    pub fn obeys(&self, stop: Rule) -> bool {
        !self.audit || matches!(stop, Rule::WaitTooLong | Rule::RateLimited)
    }

    /// Whether a URL is asked for again after the wait that its answer called for (P5).
    pub fn retries_after_waits(&self) -> bool {
        !self.audit
    }

    /// Whether the caller gets each answer whole, whatever its signals say. An audit writes nothing down, and must
    /// see what the owner's server really sends.
    pub fn sees_every_answer(&self) -> bool {
        self.audit
    }

    /// Whether a request may add another crawler's token to the User-Agent.
    pub fn may_probe(&self) -> bool {
        self.audit
    }

    /// How much of robots.txt is read. One byte past R5's limit shows the parser that the last line was cut.
    pub fn robots_size(&self) -> usize {
        if self.audit { AUDITED_ROBOTS_SIZE } else { adab_robots::MAX_BYTES + 1 }
    }
}

//! From signals to a verdict for each purpose, for one crawler.

use adab_signals::Subject;
use jiff::Timestamp;

use crate::{AsUrl, Policy, Signal, Verdicts};

/// The verdicts for a URL, from the signals alone. A log line holds them all, so it can be judged again.
pub fn judge(signals: &[Signal], url: &dyn AsUrl, policy: &Policy, now: Timestamp) -> Verdicts {
    let subject = Subject {
        heeds_ai_crawlers: !policy.ai_crawlers.is_empty(),
        ..Subject::new(url.as_str(), policy.identity.token(), now)
    };
    adab_signals::judge(signals, &subject)
}

//! What a log line amounts to.

use adab_folder::{Kind, Line, Outcome};
use adab_policy::Decision;

/// Whether the line's decision is about content. A redirect, an error or a retry stays `fetch`, and has none.
pub(crate) fn has_verdict(line: &Line) -> bool {
    !matches!(
        line.outcome,
        Outcome::Redirect | Outcome::Retry | Outcome::HttpError | Outcome::Failed
    )
}

/// Whether it is the line of the stop that too long a Crawl-delay causes, which needs no request.
pub(crate) fn is_crawl_delay_stop(line: &Line) -> bool {
    line.kind == Kind::Robots && line.decision == Decision::Stopped && line.robots_sha256.is_some()
}

/// Whether the line stops its host, and is not that of a URL which was waiting for it.
pub(crate) fn causes_stop(line: &Line) -> bool {
    (line.decision == Decision::Stopped && line.sent_at.is_some()) || is_crawl_delay_stop(line)
}

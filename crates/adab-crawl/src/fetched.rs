//! What a crawl or a client hands to its caller for each URL.

use adab_folder::Line;
use bytes::Bytes;
use http::HeaderMap;

/// A URL's decision, and as much of its response as the decision allows.
#[derive(Clone, Debug)]
pub struct Fetched {
    /// The last request's line, or the refusal.
    pub line: Line,
    /// The response's headers, without cookies.
    pub headers: HeaderMap,
    /// The body with its content coding undone, only where the decision is `fetch`. An audit gets every body.
    pub body: Option<Bytes>,
    /// The lines of the redirects on the way. A crawl yields each of those by itself.
    pub redirects: Vec<Line>,
}

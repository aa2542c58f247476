//! What passes between the caller and a page.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http::header::{self, HeaderMap, HeaderValue};
use serde_json::{Value, json};
use tokio::sync::oneshot;

/// The most bytes in a page or a resource, with its headers. They go to the browser in Base64, and a message of
/// 100 MiB makes it hang up, which would cost every page that is open.
pub const MAX_RESOURCE_BYTES: usize = 74 << 20;

/// A page as it was served. It is rendered as HTML or XHTML, whatever its label.
#[derive(Clone, Debug)]
pub struct Document {
    /// An `http` or `https` URL.
    pub url: String,
    /// The response's status.
    pub status: u16,
    /// The response's headers.
    pub headers: HeaderMap,
    /// With content coding undone.
    pub body: Bytes,
}

/// Something that a page asks for. It carries none of the page's headers or cookies.
#[derive(Debug)]
pub struct ResourceRequest {
    /// An `http` or `https` URL, without a fragment.
    pub url: String,
    /// Whether the method is HEAD rather than GET.
    pub head_only: bool,
    /// What the page wants it for.
    pub kind: ResourceKind,
    /// `None`, or dropping this, fails the resource. A redirect leads to a new request. The answer
    /// may take any time, and this closes if the page no longer waits for it.
    pub reply: oneshot::Sender<Option<Resource>>,
}

/// What a page wants a resource for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResourceKind {
    /// A script, for the page or a worker.
    Script,
    /// A style sheet.
    Style,
    /// `fetch` or `XMLHttpRequest`.
    Data,
    /// The document of a frame.
    Frame,
    /// An image, a font, sound or video.
    Media,
}

/// The answer to a [`ResourceRequest`].
#[derive(Clone, Debug)]
pub struct Resource {
    /// The response's status.
    pub status: u16,
    /// The response's headers.
    pub headers: HeaderMap,
    /// With content coding undone.
    pub body: Bytes,
}

/// Cookies (I3), what describes the bytes on the wire, and what would prompt or download.
const WITHHELD: [&str; 8] = [
    "set-cookie",
    "set-cookie2",
    "content-encoding",
    "content-length",
    "transfer-encoding",
    "content-disposition",
    "www-authenticate",
    "proxy-authenticate",
];

impl From<Document> for Resource {
    /// Labels the document so that the browser reads it as the crawler did.
    fn from(Document { status, mut headers, body, .. }: Document) -> Self {
        let label = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let encoding = adab_scan::decode(&body, label).encoding.name();
        let is_xhtml = label.is_some_and(|label| label.starts_with("application/xhtml+xml"));
        let essence = if is_xhtml { "application/xhtml+xml" } else { "text/html" };
        let label = HeaderValue::try_from(format!("{essence}; charset={encoding}"));
        headers.insert(header::CONTENT_TYPE, label.expect("names of encodings are ASCII"));
        Self { status, headers, body }
    }
}

pub(crate) fn fits(headers: &HeaderMap, body: &[u8]) -> bool {
    let lines = headers.iter().map(|(name, value)| name.as_str().len() + value.len() + 3);
    lines.sum::<usize>() + body.len() <= MAX_RESOURCE_BYTES
}

impl Resource {
    /// The crawler sends no `Origin`, so a server that would have allowed this one could not say so.
    pub(crate) fn allow_origin(&mut self, origin: HeaderValue) {
        let mut varies =
            self.headers.get_all(header::VARY).iter().filter_map(|it| it.to_str().ok());
        if varies.any(|names| names.split(',').any(|it| it.trim().eq_ignore_ascii_case("origin"))) {
            self.headers.entry(header::ACCESS_CONTROL_ALLOW_ORIGIN).or_insert(origin);
        }
    }

    /// The parameters of `Fetch.fulfillRequest`.
    pub(crate) fn fulfilment(&self, request_id: &Value) -> Value {
        let passed = self.headers.iter().filter(|(name, _)| !WITHHELD.contains(&name.as_str()));
        // As bytes, since a `Location` may be in any encoding.
        let lines: Vec<Vec<u8>> = passed
            .map(|(name, value)| [name.as_ref(), &b": "[..], value.as_bytes()].concat())
            .collect();
        json!({
            "requestId": request_id,
            "responseCode": self.status,
            // Without a phrase, the browser refuses a status that it doesn't know.
            "responsePhrase": "-",
            "binaryResponseHeaders": BASE64_STANDARD.encode(lines.join(&0)),
            "body": BASE64_STANDARD.encode(&self.body),
        })
    }
}

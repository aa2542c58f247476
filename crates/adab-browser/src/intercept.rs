//! Answers a page's requests: from the document, from the caller, or with a refusal.

use std::collections::{HashMap, HashSet};

use bytes::Bytes;
use http::HeaderValue;
use http::header;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use crate::resource::fits;
use crate::tab::Tab;
use crate::{Document, Rendered, Resource, ResourceKind, ResourceRequest};

/// Requests that one page may make, redirects included.
pub const MAX_REQUESTS: usize = 200;
/// Times that one page may ask for the same URL. More is polling.
pub const MAX_REPEATS: usize = 3;
/// Refusals that are reported, and how much of each URL.
const MAX_REFUSALS: usize = 1_000;
const MAX_URL_BYTES: usize = 8_192;

pub(crate) struct Reply {
    id: Value,
    url: String,
    resource: Option<Resource>,
}

pub(crate) struct Interceptor<'a> {
    tab: &'a Tab,
    url: String,
    /// Until the browser has asked for it.
    document: Option<Resource>,
    caller: mpsc::Sender<ResourceRequest>,
    load_media: bool,
    times_asked: HashMap<String, usize>,
    /// URLs that the caller or the site has refused. They are not asked for again (V3).
    failed: HashSet<String>,
    /// How many requests were passed on.
    pub passed: usize,
    /// The caller's replies, to come.
    pub replies: JoinSet<Reply>,
    /// All but the HTML.
    pub rendered: Rendered,
}

impl<'a> Interceptor<'a> {
    pub fn new(
        tab: &'a Tab,
        document: Document,
        caller: mpsc::Sender<ResourceRequest>,
        load_media: bool,
    ) -> Self {
        Self {
            tab,
            url: document.url.clone(),
            document: Some(document.into()),
            caller,
            load_media,
            times_asked: HashMap::new(),
            failed: HashSet::new(),
            passed: 0,
            replies: JoinSet::new(),
            rendered: Rendered::default(),
        }
    }

    /// Takes the parameters of a `Fetch.requestPaused` event.
    pub fn paused(&mut self, event: &Value) {
        let (id, request) = (&event["requestId"], Request(event));
        if request.purpose() == "Document" && event["frameId"] == self.tab.frame {
            let document = self.document.take();
            if document.is_none() && !request.is_safe() {
                self.refuse(request.url(), "method");
            } else if document.is_none() && request.url() != self.url {
                self.rendered.navigated_to.get_or_insert_with(|| request.url().to_owned());
            }
            return self.answer(id, document);
        }
        if let Some(consent) = request.preflight_consent() {
            return self.answer(id, Some(consent));
        }
        if request.is_safe() && self.failed.contains(request.url()) {
            return self.answer(id, None);
        }
        match request.kind().and_then(|kind| self.admit(request.url(), kind)) {
            Ok(kind) => self.pass_on(&request, kind),
            Err(reason) => {
                // The icon is the browser's own wish, not the page's.
                if reason != ICON {
                    self.refuse(request.url(), reason);
                }
                self.answer(id, None);
            }
        }
    }

    pub fn replied(&mut self, Reply { id, url, mut resource }: Reply) {
        if resource.take_if(|it| !fits(&it.headers, &it.body)).is_some() {
            self.refuse(&url, "too_large");
        }
        if resource.as_ref().is_none_or(|it| matches!(it.status, 401 | 403)) {
            self.failed.insert(url);
        }
        self.answer(&id, resource);
    }

    fn answer(&self, id: &Value, resource: Option<Resource>) {
        match resource.filter(|resource| resource.status >= 200) {
            Some(resource) => self.tab.send("Fetch.fulfillRequest", resource.fulfilment(id)),
            // Any other reason would replace a page that tried to leave with an error page.
            None => self
                .tab
                .send("Fetch.failRequest", json!({"requestId": id, "errorReason": "Aborted"})),
        }
    }

    fn admit(&mut self, url: &str, kind: ResourceKind) -> Result<ResourceKind, &'static str> {
        if kind == ResourceKind::Media && !self.load_media {
            return Err("media");
        }
        if self.passed == MAX_REQUESTS {
            return Err("too_many_requests");
        }
        let times = self.times_asked.entry(url.to_owned()).or_default();
        *times += 1;
        if *times > MAX_REPEATS { Err("repeated") } else { Ok(kind) }
    }

    fn pass_on(&mut self, request: &Request<'_>, kind: ResourceKind) {
        let (reply, replied) = oneshot::channel();
        let head_only = request.method() == "HEAD";
        let url = request.url().to_owned();
        let asked = ResourceRequest { url: url.clone(), head_only, kind, reply };
        let (id, origin, caller) =
            (request.0["requestId"].clone(), request.header("origin"), self.caller.clone());
        self.passed += 1;
        self.replies.spawn(async move {
            // If the caller has gone, `reply` is dropped, which fails the resource.
            drop(caller.send(asked).await);
            let mut resource = replied.await.ok().flatten();
            if let Some((resource, origin)) = resource.as_mut().zip(origin) {
                resource.allow_origin(origin);
            }
            Reply { id, url, resource }
        });
    }

    fn refuse(&mut self, url: &str, reason: &'static str) {
        let refusal = (url[..url.floor_char_boundary(MAX_URL_BYTES)].to_owned(), reason);
        let refused = &mut self.rendered.refused;
        if refused.len() < MAX_REFUSALS && !refused.contains(&refusal) {
            refused.push(refusal);
        }
    }
}

const ICON: &str = "icon";

struct Request<'a>(&'a Value);

impl Request<'_> {
    fn url(&self) -> &str {
        self.0["request"]["url"].as_str().unwrap_or_default()
    }

    fn method(&self) -> &str {
        self.0["request"]["method"].as_str().unwrap_or_default()
    }

    fn purpose(&self) -> &str {
        self.0["resourceType"].as_str().unwrap_or_default()
    }

    fn header(&self, name: &str) -> Option<HeaderValue> {
        let mut headers = self.0["request"]["headers"].as_object()?.iter();
        headers.find(|(key, _)| key.eq_ignore_ascii_case(name))?.1.as_str()?.parse().ok()
    }

    /// V3.
    fn is_safe(&self) -> bool {
        matches!(self.method(), "GET" | "HEAD")
    }

    /// What it is for, or why it is refused whatever the settings.
    fn kind(&self) -> Result<ResourceKind, &'static str> {
        let accepts =
            |kind: &[u8]| self.header("accept").is_some_and(|it| it.as_bytes().starts_with(kind));
        match self.purpose() {
            _ if !self.is_safe() => Err("method"),
            _ if !["http://", "https://"].iter().any(|it| self.url().starts_with(it)) => {
                Err("scheme")
            }
            _ if self.url().len() > MAX_URL_BYTES => Err("url_length"),
            _ if self.header("sec-purpose").is_some() || accepts(b"text/event-stream") => {
                Err("not_needed")
            }
            "Other" if accepts(b"image/") => Err(ICON),
            // A worker's script is `Other`.
            "Script" | "Other" => Ok(ResourceKind::Script),
            "Stylesheet" => Ok(ResourceKind::Style),
            "XHR" | "Fetch" => Ok(ResourceKind::Data),
            "Document" => Ok(ResourceKind::Frame),
            "Image" | "Font" | "Media" | "TextTrack" => Ok(ResourceKind::Media),
            _ => Err("not_needed"),
        }
    }

    /// A CORS preflight asks leave to send headers that the crawler won't send anyway, so it is
    /// answered here. The real request is judged on its own.
    fn preflight_consent(&self) -> Option<Resource> {
        let method =
            self.header("access-control-request-method").filter(|_| self.method() == "OPTIONS")?;
        let headers = [
            (header::ACCESS_CONTROL_ALLOW_METHODS, Some(method)),
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, self.header("origin")),
            (header::ACCESS_CONTROL_ALLOW_HEADERS, self.header("access-control-request-headers")),
            (header::ACCESS_CONTROL_ALLOW_CREDENTIALS, Some(HeaderValue::from_static("true"))),
        ];
        let headers =
            headers.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        Some(Resource { status: 204, headers, body: Bytes::new() })
    }
}

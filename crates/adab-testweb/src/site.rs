//! One origin and its script.

use std::collections::HashMap;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use parking_lot::Mutex;
use percent_encoding::percent_decode_str;

use crate::server::{self, Security};
use crate::{Reply, Seen, Web};

type Handler = Arc<dyn Fn(&Seen) -> Reply + Send + Sync>;

/// A running site. Its script can be changed at any time.
pub struct Site {
    script: Arc<Script>,
    address: SocketAddr,
}

pub(crate) struct Script {
    pub(crate) web: Web,
    pub(crate) host: String,
    pub(crate) origin: String,
    pub(crate) security: Security,
    pub(crate) stopped: AtomicBool,
    routes: Mutex<HashMap<String, Handler>>,
}

impl Script {
    pub(crate) fn reply(&self, request: &Seen) -> Reply {
        let decoded = percent_decode_str(&request.path).decode_utf8_lossy();
        let handler = [&*request.path, &decoded, "*"]
            .into_iter()
            .find_map(|path| self.routes.lock().get(path).cloned());
        handler.map_or_else(|| Reply::status(404), |handler| handler(request))
    }
}

impl Site {
    pub(crate) fn start(web: Web, host: &str, address: SocketAddr, security: Security) -> Self {
        let listener = TcpListener::bind(address).expect("a free port on loopback");
        let address = listener.local_addr().expect("a bound socket has an address");
        let origin = format!("{}://{host}:{}", security.scheme(), address.port());
        let script = Arc::new(Script {
            web,
            host: host.to_owned(),
            origin,
            security,
            stopped: false.into(),
            routes: Mutex::default(),
        });
        server::serve(listener, script.clone());
        Self { script, address }
    }

    /// The URL of a path on this site.
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.script.origin)
    }

    /// Its host name or address.
    pub fn host(&self) -> &str {
        &self.script.host
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The certificate of a site over HTTPS, in PEM.
    pub fn certificate(&self) -> Option<&str> {
        self.script.security.certificate()
    }

    /// Answers a path and query, as sent or decoded, with what the function returns. `*` is any other path.
    pub fn handle(
        &self,
        path: &str,
        handler: impl Fn(&Seen) -> Reply + Send + Sync + 'static,
    ) -> &Self {
        self.script.routes.lock().insert(path.to_owned(), Arc::new(handler));
        self
    }

    /// Always gives this answer.
    pub fn on(&self, path: &str, reply: Reply) -> &Self {
        self.in_turn(path, [reply])
    }

    /// Gives these answers in turn, and then the last for ever.
    pub fn in_turn(&self, path: &str, replies: impl Into<Vec<Reply>>) -> &Self {
        let (replies, asked) = (replies.into(), AtomicUsize::new(0));
        self.handle(path, move |_| {
            replies[asked.fetch_add(1, Ordering::Relaxed).min(replies.len() - 1)].clone()
        })
    }

    /// Serves HTML.
    pub fn page(&self, path: &str, html: impl Into<Vec<u8>>) -> &Self {
        self.on(path, Reply::html(html))
    }

    /// Serves a robots.txt.
    pub fn robots(&self, text: impl Into<Vec<u8>>) -> &Self {
        self.on("/robots.txt", Reply::text(text))
    }

    /// The requests to this site so far.
    pub fn requests(&self) -> Vec<Seen> {
        self.script
            .web
            .requests()
            .into_iter()
            .filter(|seen| seen.origin == self.script.origin)
            .collect()
    }

    /// Their paths.
    pub fn paths(&self) -> Vec<String> {
        self.requests().into_iter().map(|seen| seen.path).collect()
    }

    /// How often a path was asked for.
    pub fn count(&self, path: &str) -> usize {
        self.requests().iter().filter(|seen| seen.path == path).count()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.script.stopped.store(true, Ordering::Relaxed);
        // Wakes the listener, so that it sees the flag.
        let _ = TcpStream::connect(self.address);
    }
}

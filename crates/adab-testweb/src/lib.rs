//! Scripted web sites on loopback, for tests and the demo.
//!
//! The server writes raw bytes, so it can misbehave as real ones do, and it keeps its own log of what it was asked.
//!
//! ```
//! use adab_testweb::{Reply, Web};
//!
//! let web = Web::new();
//! let site = web.site("127.0.0.1");
//! site.robots("User-agent: *\nDisallow: /private/");
//! site.page("/", "<a href=/busy>next</a>");
//! site.in_turn("/busy", [Reply::status(429).header("Retry-After", "45"), Reply::html("at last")]);
//! assert!(site.url("/").starts_with("http://127.0.0.1:"));
//! assert!(web.requests().is_empty());
//! ```

mod reply;
mod server;
mod site;
#[cfg(feature = "tls")]
mod tls;

use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;

pub use reply::Reply;
pub use site::Site;

/// A request, as the server saw it.
#[derive(Clone, Debug)]
pub struct Seen {
    /// The site's host name or address.
    pub host: String,
    /// The site's scheme, host and port.
    pub origin: String,
    /// The method.
    pub method: String,
    /// The path and query, as sent.
    pub path: String,
    /// The headers, with names in lower case.
    pub headers: Vec<(String, String)>,
    /// The number of the connection that it came over.
    pub connection: usize,
    /// When its head had arrived.
    pub arrived: SystemTime,
    /// When the last of the response was about to be written.
    pub answered: SystemTime,
}

impl Seen {
    /// A header's value, by its name in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

/// A group of sites with one log and one clock. Clones share them.
#[derive(Clone)]
pub struct Web(Arc<Shared>);

struct Shared {
    clock: Box<dyn Fn() -> SystemTime + Send + Sync>,
    log: Mutex<Vec<Seen>>,
}

impl Default for Web {
    fn default() -> Self {
        Self::new()
    }
}

impl Web {
    /// A web whose log is in the system's time.
    pub fn new() -> Self {
        Self::with_clock(SystemTime::now)
    }

    /// A web whose log is in this clock's time.
    pub fn with_clock(clock: impl Fn() -> SystemTime + Send + Sync + 'static) -> Self {
        Self(Arc::new(Shared { clock: Box::new(clock), log: Mutex::default() }))
    }

    /// Starts a site on a free port: of this loopback address, or of 127.0.0.1 where `host` is a name.
    /// It answers 404 until it is told otherwise, and stops when it is dropped. Panics if it cannot listen.
    pub fn site(&self, host: &str) -> Site {
        self.site_at(host, 0)
    }

    /// As [`Web::site`], on this port, for a site that stored URLs name.
    pub fn site_at(&self, host: &str, port: u16) -> Site {
        Site::start(self.clone(), host, (address_of(host), port).into(), server::Security::None)
    }

    /// As [`Web::site`], over HTTPS. [`Site::certificate`] is the PEM certificate to trust.
    #[cfg(feature = "tls")]
    pub fn tls_site(&self, host: &str) -> Site {
        Site::start(self.clone(), host, (address_of(host), 0).into(), tls::self_signed(host))
    }

    /// Every request so far, in order of arrival.
    pub fn requests(&self) -> Vec<Seen> {
        self.0.log.lock().clone()
    }

    /// The time from each response to the next request of the same host, whatever the origin. Overlap gives zero.
    pub fn gaps(&self, host: &str) -> Vec<Duration> {
        let requests: Vec<Seen> =
            self.requests().into_iter().filter(|seen| seen.host == host).collect();
        requests
            .windows(2)
            .map(|pair| pair[1].arrived.duration_since(pair[0].answered).unwrap_or_default())
            .collect()
    }
}

fn address_of(host: &str) -> IpAddr {
    let address: IpAddr =
        host.trim_matches(['[', ']']).parse().unwrap_or(Ipv4Addr::LOCALHOST.into());
    assert!(address.is_loopback(), "test sites listen on loopback only");
    address
}

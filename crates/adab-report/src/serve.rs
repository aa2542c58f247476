//! A small HTTP server for pages that only this machine's browser should see.
//!
//! ```no_run
//! use adab_report::serve::{Server, StatusCode, respond};
//!
//! let server = Server::bind(0)?;
//! eprintln!("Open {}", server.url());
//! server.run(|request| respond(StatusCode::OK, "text/plain", request.uri().path().to_owned()))?;
//! # std::io::Result::Ok(())
//! ```

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

pub use bytes::Bytes;
use http::uri::Authority;
pub use http::{HeaderValue, Method, StatusCode, header};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::time::{sleep, timeout};

/// A request with its whole body.
pub type Request = http::Request<Bytes>;
/// A response with its whole body.
pub type Response = http::Response<Bytes>;

/// The largest request body that reaches a handler.
pub const BODY_LIMIT: usize = 16 << 20;
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

/// A response with a status, a `Content-Type` and a body.
pub fn respond(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

/// A plain-text response that says why a request was not served.
pub fn refuse(status: StatusCode, reason: &str) -> Response {
    respond(status, "text/plain; charset=utf-8", format!("{reason}\n"))
}

/// A port on 127.0.0.1 that already accepts connections.
#[derive(Debug)]
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    is_open: bool,
}

impl Server {
    /// Listens on this port, or on a free one for 0.
    pub fn bind(port: u16) -> io::Result<Self> {
        Ok(Self { is_open: false, ..Self::bind_openly((Ipv4Addr::LOCALHOST, port).into())? })
    }

    /// Listens on any address and answers to any name, for what the operator has chosen to expose.
    pub fn bind_openly(address: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        Ok(Self { address: listener.local_addr()?, listener, is_open: true })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The URL of its root.
    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// Serves until the process ends. The handler may block, and a panic in it costs one request.
    pub fn run(
        self,
        handler: impl Fn(Request) -> Response + Send + Sync + 'static,
    ) -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(self.accept(Arc::new(handler)))
    }

    async fn accept(self, handler: Handler) -> io::Result<()> {
        let listener = tokio::net::TcpListener::from_std(self.listener)?;
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // A client gave up, or file descriptors ran out: both pass.
                sleep(Duration::from_millis(50)).await;
                continue;
            };
            // Without it an answer is only slower.
            let _ = stream.set_nodelay(true);
            let (handler, is_open) = (handler.clone(), self.is_open);
            let service = service_fn(move |request| answer(request, handler.clone(), is_open));
            // The timer turns on hyper's limit on the time to send a request's head.
            let mut http = http1::Builder::new();
            tokio::spawn(
                http.timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service),
            );
        }
    }
}

type Handler = Arc<dyn Fn(Request) -> Response + Send + Sync>;

async fn answer(
    request: http::Request<Incoming>,
    handler: Handler,
    is_open: bool,
) -> Result<http::Response<Full<Bytes>>, Infallible> {
    let mut response = match admit(request, is_open).await {
        Ok(request) => (tokio::task::spawn_blocking(move || handler(request)).await)
            .unwrap_or_else(|_| refuse(StatusCode::INTERNAL_SERVER_ERROR, "The request failed.")),
        Err((status, reason)) => refuse(status, reason),
    };
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    Ok(response.map(Full::new))
}

/// Another site can make a browser call this port, under its own name too (DNS rebinding).
async fn admit(
    request: http::Request<Incoming>,
    is_open: bool,
) -> Result<Request, (StatusCode, &'static str)> {
    const TOO_LARGE: (StatusCode, &str) = (StatusCode::PAYLOAD_TOO_LARGE, "The limit is 16 MiB.");
    let (head, body) = request.into_parts();
    let host = head.headers.get(header::HOST).map_or(&[][..], HeaderValue::as_bytes);
    if !is_open && !is_loopback(host) {
        return Err((
            StatusCode::FORBIDDEN,
            "This server answers only to 127.0.0.1 and localhost.",
        ));
    }
    let origin = head.headers.get(header::ORIGIN);
    if origin.is_some_and(|origin| origin.as_bytes().strip_prefix(b"http://") != Some(host)) {
        return Err((StatusCode::FORBIDDEN, "This server answers only its own pages."));
    }
    if body.size_hint().lower() > BODY_LIMIT as u64 {
        return Err(TOO_LARGE);
    }
    match timeout(BODY_TIMEOUT, Limited::new(body, BODY_LIMIT).collect()).await {
        Ok(Ok(body)) => Ok(Request::from_parts(head, body.to_bytes())),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(TOO_LARGE),
        _ => Err((StatusCode::BAD_REQUEST, "The request's body did not arrive.")),
    }
}

/// Any port will do, so that a forwarded one works.
fn is_loopback(host: &[u8]) -> bool {
    Authority::try_from(host).is_ok_and(|authority| {
        ["127.0.0.1", "localhost", "[::1]"]
            .iter()
            .any(|it| authority.host().eq_ignore_ascii_case(it))
    })
}

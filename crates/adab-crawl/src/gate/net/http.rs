//! One HTTP/1.1 exchange on a connection, driven by the task that wants it.

use std::error::Error;
use std::future::poll_fn;
use std::io;
use std::net::IpAddr;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use adab_policy::{Limit, Limits, Step};
use bytes::Bytes;
use http::{HeaderMap, Method, Request, header};
use http_body_util::{BodyExt, Empty};
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use url::{Position, Url};

use super::connect::Stream;
use super::line_ends::LineEnds;
use super::{Connection, Failure, TimeLimit};

const MOST_HEADERS: usize = 1000;

/// A response whose body is still to be read.
pub(crate) struct Incoming {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    body: hyper::body::Incoming,
    driver: Driver,
    ends_with_connection: bool,
}

type Driven = http1::Connection<TokioIo<LineEnds<Box<dyn Stream>>>, Empty<Bytes>>;

struct Driver {
    sender: http1::SendRequest<Empty<Bytes>>,
    /// `None` once it has closed.
    connection: Option<Driven>,
    idle_timeout: Duration,
    origin: String,
    address: IpAddr,
}

/// Sends a request with exactly these headers, and waits for the response's head.
pub(crate) async fn send(
    connection: Connection,
    method: Method,
    url: &Url,
    headers: HeaderMap,
    limits: &Limits,
) -> Result<Incoming, Failure> {
    let mut request = Request::new(Empty::new());
    *request.method_mut() = method;
    *request.uri_mut() =
        url[Position::BeforePath..].parse().map_err(|error| Failure::of(Step::Request, &error))?;
    *request.headers_mut() = headers;

    let handshake = http1::Builder::new()
        .title_case_headers(true)
        // Browsers accept these slips, so sites make them.
        .allow_spaces_after_header_name_in_responses(true)
        .allow_obsolete_multiline_headers_in_responses(true)
        .ignore_invalid_headers_in_responses(true)
        .max_headers(MOST_HEADERS)
        .max_header_size(limits.max_header_size)
        .max_buf_size(limits.max_header_size)
        .handshake(TokioIo::new(LineEnds::new(connection.stream)));
    let (sender, driven) = handshake.await.map_err(failure)?;
    let idle_timeout = Duration::from_secs_f64(limits.idle_timeout);
    let mut driver = Driver {
        sender,
        connection: Some(driven),
        idle_timeout,
        origin: connection.origin,
        address: connection.address,
    };

    let response = driver.sender.send_request(request);
    let (head, body) = driver.until(response).await?.map_err(failure)?.into_parts();
    let ends_with_connection = !head.headers.contains_key(header::CONTENT_LENGTH)
        && !head.headers.contains_key(header::TRANSFER_ENCODING);
    Ok(Incoming {
        status: head.status.as_u16(),
        headers: head.headers,
        body,
        driver,
        ends_with_connection,
    })
}

impl Incoming {
    /// The next piece of the body, or `None` at its end.
    pub(crate) async fn chunk(&mut self) -> Result<Option<Bytes>, Failure> {
        loop {
            match self.driver.until(self.body.frame()).await? {
                None => return Ok(None),
                Some(Ok(frame)) if frame.is_data() => return Ok(frame.into_data().ok()),
                Some(Ok(_trailers)) => {}
                // Many servers close without sending close_notify.
                Some(Err(error)) if self.ends_with_connection && is_eof(&error) => return Ok(None),
                Some(Err(error)) => return Err(failure(error)),
            }
        }
    }

    /// The headers, and the connection if it can take another request. An unread body is dropped, not drained.
    pub(crate) fn close(mut self, body_was_read: bool) -> (HeaderMap, Option<Connection>) {
        self.driver.advance(&mut Context::from_waker(Waker::noop()));
        let Driver { sender, connection, origin, address, .. } = self.driver;
        let parts = connection
            .filter(|_| body_was_read && sender.is_ready())
            .map(http1::Connection::into_parts);
        let stream = parts
            .filter(|parts| parts.read_buf.is_empty())
            .and_then(|parts| parts.io.into_inner().into_stream());
        (self.headers, stream.map(|stream| Connection { stream, origin, address, is_reused: true }))
    }
}

impl Driver {
    /// Moves the connection along until `wanted` is ready or the server has been silent too long.
    async fn until<T>(&mut self, wanted: impl Future<Output = T>) -> Result<T, Failure> {
        let (mut wanted, timeout) = (pin!(wanted), self.idle_timeout);
        let driven = poll_fn(|context| {
            if let Poll::Ready(value) = wanted.as_mut().poll(context) {
                return Poll::Ready(value);
            }
            self.advance(context);
            wanted.as_mut().poll(context)
        });
        let silent =
            || Failure::response(format!("the server was silent for {} s", timeout.as_secs_f64()));
        TimeLimit::of(timeout).run(driven).await.ok_or_else(silent)
    }

    fn advance(&mut self, context: &mut Context<'_>) {
        // hyper hands a connection's error to the response or body that is waiting.
        if self
            .connection
            .as_mut()
            .is_some_and(|connection| Pin::new(connection).poll(context).is_ready())
        {
            self.connection = None;
        }
    }
}

fn is_eof(error: &hyper::Error) -> bool {
    error
        .source()
        .and_then(|cause| cause.downcast_ref::<io::Error>())
        .is_some_and(|cause| cause.kind() == io::ErrorKind::UnexpectedEof)
}

fn failure(error: hyper::Error) -> Failure {
    if error.is_parse_too_large() {
        Failure::Limit(Limit::HeaderSize)
    } else {
        Failure::of(Step::Response, &error)
    }
}

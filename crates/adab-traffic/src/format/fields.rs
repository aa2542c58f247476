//! The names that columns and JSON keys have in each product's log.

use std::borrow::Cow;

use percent_encoding::percent_decode;

use super::{Cause, Request, count, time};

pub const CLOUDFRONT: &str = "CloudFront";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Time,
    Date,
    /// The time of day or, without a date, when the line was written.
    Clock,
    Client,
    /// The connection's other end, where the log has no better idea of the client.
    Peer,
    ForwardedFor,
    /// A header in which a CDN gives the visitor's address alone.
    RealAddress,
    Host,
    /// The server's own name, where the log lacks the one that was asked for.
    Server,
    Target,
    Path,
    Query,
    Status,
    Bytes,
    UserAgent,
}

const FIELDS: usize = Field::UserAgent as usize + 1;

impl Field {
    /// The field that a name stands for, and the product that it gives away.
    pub fn named(name: &[u8]) -> (Option<Self>, Option<&'static str>) {
        if !name.iter().any(u8::is_ascii_uppercase) {
            return Self::named_in_lower_case(name);
        }
        let mut buffer = [0; 24];
        let Some(lower) = buffer.get_mut(..name.len()) else { return (None, None) };
        lower.copy_from_slice(name);
        lower.make_ascii_lowercase();
        Self::named_in_lower_case(lower)
    }

    /// The field that a request's header stands for. A visitor can name one after any other field.
    pub fn of_header(name: &str) -> Option<Self> {
        let fields = [("user-agent", Self::UserAgent), ("x-forwarded-for", Self::ForwardedFor)];
        fields.into_iter().find(|(known, _)| name.eq_ignore_ascii_case(known)).map(|(_, it)| it)
    }

    fn named_in_lower_case(name: &[u8]) -> (Option<Self>, Option<&'static str>) {
        let product = match name {
            b"resp_headers" => Some("Caddy"),
            b"downstreamstatus" => Some("Traefik"),
            b"edgestarttimestamp" | b"edgeendtimestamp" => Some("Cloudflare"),
            b"httprequest" => Some("Google Cloud"),
            b"x-edge-location" => Some(CLOUDFRONT),
            _ => None,
        };
        let field = match name {
            b"ts" | b"timestamp" | b"startutc" | b"edgestarttimestamp" => Self::Time,
            b"time_iso8601" | b"time_local" | b"msec" | b"@timestamp" => Self::Time,
            b"date" => Self::Date,
            b"time" | b"edgeendtimestamp" => Self::Clock,
            b"c-ip" | b"client_ip" | b"clienthost" | b"clientip" => Self::Client,
            b"remote_ip" | b"remoteip" | b"remote_addr" | b"clientaddr" => Self::Peer,
            b"x-forwarded-for" | b"cs(x-forwarded-for)" | b"request_x-forwarded-for" => {
                Self::ForwardedFor
            }
            b"http_x_forwarded_for" => Self::ForwardedFor,
            b"http_cf_connecting_ip" | b"http_true_client_ip" | b"http_x_real_ip" => {
                Self::RealAddress
            }
            b"host" | b"x-host-header" | b"cs-host" | b"requesthost" | b"clientrequesthost" => {
                Self::Host
            }
            b"cs(host)" | b"http_host" | b"server_name" => Self::Server,
            b"request" | b"request_uri" | b"cs-uri" | b"requestpath" | b"clientrequesturi" => {
                Self::Target
            }
            b"requesturl" => Self::Target,
            b"uri" | b"document_uri" | b"cs-uri-stem" | b"clientrequestpath" => Self::Path,
            b"cs-uri-query" | b"args" | b"query_string" => Self::Query,
            b"status" | b"sc-status" | b"downstreamstatus" | b"edgeresponsestatus" => Self::Status,
            b"size" | b"bytes" | b"sc-bytes" | b"body_bytes_sent" => Self::Bytes,
            b"downstreamcontentsize" | b"edgeresponsebytes" | b"bytes_sent" | b"responsesize" => {
                Self::Bytes
            }
            b"user-agent" | b"cs(user-agent)" | b"request_user-agent" => Self::UserAgent,
            b"clientrequestuseragent" | b"http_user_agent" | b"useragent" => Self::UserAgent,
            _ => return (None, product),
        };
        (Some(field), product)
    }
}

/// The values on one line.
#[derive(Default)]
pub struct Values<'a>([Option<Cow<'a, [u8]>>; FIELDS]);

impl<'a> Values<'a> {
    pub fn set(&mut self, field: Field, value: Cow<'a, [u8]>) {
        if *value != *b"-" {
            self.0[field as usize] = Some(value);
        }
    }

    pub fn into_request(mut self, format: &str) -> Result<Request<'a>, Cause> {
        let mut take = |field: Field| self.0[field as usize].take();
        let time = match (take(Field::Time), take(Field::Date), take(Field::Clock)) {
            (None, Some(date), Some(clock)) => time::parse(&[&*date, &*clock].join(&b'T')),
            (Some(time), ..) | (None, None, Some(time)) => time::parse(&time),
            _ => None,
        };
        let time = time.ok_or(Cause::NoTime)?;
        let mut target = match (take(Field::Target), take(Field::Path), take(Field::Query)) {
            (None, Some(path), Some(query)) if !query.is_empty() && !path.contains(&b'?') => {
                [&*path, &*query].join(&b'?').into()
            }
            (Some(target), ..) | (None, Some(target), _) => target,
            (None, None, _) => return Err(Cause::NoRequest),
        };
        let mut user_agent = take(Field::UserAgent).unwrap_or_default();
        if format == CLOUDFRONT {
            target = single_escapes(target);
            user_agent = percent_decode(&single_escapes(user_agent)).collect();
        }
        let forwarded_for = take(Field::RealAddress)
            .filter(|it| !it.is_empty())
            .or(take(Field::ForwardedFor))
            .unwrap_or_default();
        Ok(Request {
            time,
            status: count(&take(Field::Status).unwrap_or_default()).ok_or(Cause::NoStatus)?,
            bytes: count(&take(Field::Bytes).unwrap_or_default()).ok_or(Cause::NoSize)?,
            user_agent,
            client: take(Field::Client)
                .or(take(Field::Peer))
                .unwrap_or_else(|| forwarded_for.clone()),
            forwarded_for,
            host: take(Field::Host).or(take(Field::Server)).unwrap_or_default(),
            target,
        })
    }
}

/// CloudFront may escape an escape: `%20` becomes `%2520`.
fn single_escapes(text: Cow<'_, [u8]>) -> Cow<'_, [u8]> {
    match str::from_utf8(&text) {
        Ok(escaped) if escaped.contains("%25") => escaped.replace("%25", "%").into_bytes().into(),
        _ => text,
    }
}

//! The combined format of Apache and nginx:
//! `[host] address ident user [time] "request" status bytes "referrer" "agent" ["forwarded for"]`.

use super::{Cause, Request, count, next_field, quoted, time};

pub fn parse(line: &[u8]) -> Result<Request<'_>, Cause> {
    // A syslog prefix or an IPv6 address can hold brackets too.
    let (start, time, rest) = memchr::memchr_iter(b'[', line)
        .take(4)
        .find_map(|open| {
            let close = open + memchr::memchr(b']', &line[open..])?;
            Some((&line[..open], time::parse(&line[open + 1..close])?, &line[close + 1..]))
        })
        .ok_or(Cause::UnknownFormat)?;
    let opening = rest.iter().position(|&byte| byte == b'"').ok_or(Cause::NoRequest)?;
    let (target, rest) = quoted(&rest[opening + 1..]);
    let (status, rest) = next_count(rest).ok_or(Cause::NoStatus)?;
    let (bytes, rest) = next_count(rest).ok_or(Cause::NoSize)?;
    let (_referrer, rest) = next_quoted(rest);
    let (user_agent, rest) = next_quoted(rest);
    let (host, client) = host_and_client(start);
    Ok(Request {
        time,
        status,
        bytes,
        user_agent: user_agent.into(),
        client: client.into(),
        forwarded_for: next_quoted(rest).0.into(),
        host: host.into(),
        target: target.into(),
    })
}

fn next_count(text: &[u8]) -> Option<(u64, &[u8])> {
    let (field, rest) = next_field(text)?;
    Some((count(field)?, rest))
}

/// Passes over bare fields, such as the response time that some servers add.
fn next_quoted(text: &[u8]) -> (&[u8], &[u8]) {
    text.iter().position(|&byte| byte == b'"').map_or((b"", b""), |at| quoted(&text[at + 1..]))
}

/// The address stands before the ident, which is nearly always `-`. A user's name can hold spaces.
fn host_and_client(start: &[u8]) -> (&[u8], &[u8]) {
    let fields = start.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
    let (mut host, mut client): (&[u8], &[u8]) = (b"", b"");
    for (index, field) in fields.clone().enumerate() {
        if field == b"-" && index > 0 {
            return (host, client);
        }
        host = if index == 1 && !client.ends_with(b",") { client } else { b"" };
        client = field;
    }
    (b"", fields.into_iter().next().unwrap_or_default())
}

//! What a line says about a request. Most lines are browsers', so the rest is worked out on demand.

use std::borrow::Cow;
use std::net::{IpAddr, SocketAddr};

use percent_encoding::percent_encode_byte;

/// A field that the log lacks is empty or zero.
#[derive(Debug, Default)]
pub struct Request<'a> {
    /// Seconds since 1970.
    pub time: i64,
    pub status: u64,
    pub bytes: u64,
    pub user_agent: Cow<'a, [u8]>,
    pub(super) client: Cow<'a, [u8]>,
    pub(super) forwarded_for: Cow<'a, [u8]>,
    pub(super) host: Cow<'a, [u8]>,
    /// A path, a URL or a whole request line.
    pub(super) target: Cow<'a, [u8]>,
}

impl Request<'_> {
    /// The visitor's address. A visitor can write any `X-Forwarded-For` but the proxy's own, last entry.
    pub fn address(&self, behind_proxy: bool) -> Option<IpAddr> {
        let forwarded = if behind_proxy { last_address(&self.forwarded_for) } else { None };
        forwarded.or_else(|| last_address(&self.client))
    }

    /// Whether the line says that its address forwarded the request for another.
    pub fn is_forwarded(&self) -> bool {
        last_address(&self.forwarded_for).is_some_and(|it| Some(it) != last_address(&self.client))
    }

    /// The host that was asked, without its port, where the log has it.
    pub fn host(&self) -> Option<&str> {
        let named = Some(&*self.host).filter(|host| !matches!(*host, b"" | b"-"));
        let authority = str::from_utf8(named.unwrap_or_else(|| self.split_target().0)).ok()?;
        let host = match authority.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') => host,
            _ => authority,
        };
        Some(host.trim_end_matches('.')).filter(|host| !host.is_empty())
    }

    /// The path and query, with the server's escapes undone. A request that was not HTTP has none.
    pub fn path(&self) -> Option<Cow<'_, str>> {
        let path = Some(self.split_target().1).filter(|path| path.starts_with(b"/"))?;
        if let Ok(plain) = str::from_utf8(path)
            && !plain.contains('\\')
        {
            return Some(plain.into());
        }
        let (mut unescaped, mut rest) = (String::new(), path);
        loop {
            let byte;
            (byte, rest) = match rest {
                [] => return Some(unescaped.into()),
                [b'\\', b'x', rest @ ..] => (b'%', rest),
                [b'\\', byte @ (b'"' | b'\\'), rest @ ..] | [byte, rest @ ..] => (*byte, rest),
            };
            match byte.is_ascii() {
                true => unescaped.push(byte.into()),
                false => unescaped.push_str(percent_encode_byte(byte)),
            }
        }
    }

    /// The authority, if the target is a URL, and the rest.
    fn split_target(&self) -> (&[u8], &[u8]) {
        let mut target = &*self.target;
        if !target.starts_with(b"/")
            && let Some(space) = memchr::memchr(b' ', target)
        {
            target = &target[space + 1..];
            if let Some(space) = memchr::memrchr(b' ', target)
                && target[space..].starts_with(b" HTTP/")
            {
                target = &target[..space];
            }
        }
        let schemes = [&b"http://"[..], b"https://", b"ws://", b"wss://"];
        let Some(rest) = schemes.iter().find_map(|scheme| target.strip_prefix(*scheme)) else {
            return (b"", target);
        };
        memchr::memchr(b'/', rest).map_or((rest, b"/"), |slash| rest.split_at(slash))
    }
}

fn last_address(list: &[u8]) -> Option<IpAddr> {
    if matches!(list, b"" | b"-") {
        return None;
    }
    // Nearly always it is one bare address.
    if let Ok(address) = str::from_utf8(list).unwrap_or_default().parse::<IpAddr>() {
        return Some(address.to_canonical());
    }
    let text = str::from_utf8(list.rsplit(|&byte| byte == b',').next()?).ok()?;
    let text = text.trim_start_matches("%20").trim_matches([' ', '+', '"']);
    let address = text.parse().or_else(|_| text.parse().map(|it: SocketAddr| it.ip()));
    // Load balancers put a port after an IPv6 address without brackets.
    let address: IpAddr = address.ok().or_else(|| text.rsplit_once(':')?.0.parse().ok())?;
    Some(address.to_canonical())
}

//! Reads what someone asks to have taken down.

use std::str::FromStr;

use adab_folder::Target;
use adab_policy::{UrlError, parse_host, parse_url};

/// A URL, a record id or a domain, as a person types it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// One, or the two that a URL without a scheme may mean.
    pub(super) targets: Vec<Target>,
}

/// Why text names nothing that can be taken down. Erasing cannot be undone, so nothing is guessed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RequestError {
    /// A broken URL, or none.
    #[error(transparent)]
    Url(#[from] UrlError),
    /// A word.
    #[error("not a URL, a domain or a record id of 32 hexadecimal digits")]
    Unknown,
    /// A domain such as `co.uk`.
    #[error("a public suffix, which covers the sites of many owners")]
    PublicSuffix,
    /// A host and port, or a wildcard, which may mean a page or many.
    #[error("give one page as a whole URL, or a whole site as a domain with no port or path")]
    Ambiguous,
}

impl FromStr for Request {
    type Err = RequestError;

    fn from_str(text: &str) -> Result<Self, RequestError> {
        let text = text.trim();
        let targets = if const_hex::decode_to_array::<_, 16>(text).is_ok() && text.len() == 32 {
            vec![Target::Id(text.to_ascii_lowercase())]
        } else if text.ends_with("/*") {
            return Err(RequestError::Ambiguous);
        } else if !text.contains(['/', '?', '#']) {
            vec![Target::Domain(domain(text)?)]
        } else {
            let url = parse_url(text)?;
            let has_scheme = text.split('/').next().is_some_and(|start| start.ends_with(':'));
            let plain = (!has_scheme).then(|| format!("http://{}", text.trim_start_matches('/')));
            let plain = plain.as_deref().map(parse_url).transpose()?;
            [url].into_iter().chain(plain).map(Target::Url).collect()
        };
        Ok(Self { targets })
    }
}

fn domain(text: &str) -> Result<String, RequestError> {
    let text = text.trim_start_matches("*.").trim_start_matches('.');
    let host = parse_host(text).map_err(|_| RequestError::Unknown)?;
    if host.starts_with('[') && (text.ends_with(']') || !text.starts_with('[')) {
        return Ok(host);
    }
    let suffix = psl::suffix(host.as_bytes()).filter(|suffix| *suffix == &*host);
    // The URL Standard would read a bare number as an address.
    let is_number = host != text && host.parse::<std::net::Ipv4Addr>().is_ok();
    if text.contains(':') && !text.contains('@') {
        Err(RequestError::Ambiguous)
    } else if suffix.is_some_and(|suffix| suffix.typ() == Some(psl::Type::Icann)) {
        Err(RequestError::PublicSuffix)
    } else if text.contains('@') || is_number || (!host.contains('.') && host != "localhost") {
        Err(RequestError::Unknown)
    } else {
        Ok(host)
    }
}

impl Request {
    /// The normalised URL, id or domain, which holds no password (I2).
    pub(super) fn name(&self) -> &str {
        match &self.targets[0] {
            Target::Url(url) => url.as_str(),
            Target::Id(name) | Target::Domain(name) => name,
        }
    }
}

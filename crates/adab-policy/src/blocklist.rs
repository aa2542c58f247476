//! The operator's block lists: domains, URLs and networks that are never requested.

use std::collections::BTreeSet;
use std::net::IpAddr;

use foldhash::HashSet;
use ipnet::IpNet;
use url::{Host, Position, Url};

use crate::{AsUrl, UrlError, domains_of, duplicate_key, host_of, page_key, parse_host, parse_url};

/// Domains with their subdomains, URLs and networks that are never requested.
#[derive(Clone, Debug, Default)]
pub struct Blocklist {
    domains: HashSet<String>,
    /// The [keys](page_key) of pages, since a page that must not be fetched is the same page however it is spelt.
    urls: HashSet<String>,
    prefixes: HashSet<String>,
    /// The lengths that occur among the prefixes, so that a URL is looked up once for each length.
    prefix_lengths: BTreeSet<usize>,
    networks: HashSet<IpNet>,
    network_lengths: BTreeSet<u8>,
}

/// Why a line of a block list cannot be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BlocklistError {
    /// It is not a domain, a URL or a network.
    #[error(transparent)]
    Url(#[from] UrlError),
    /// It has a wildcard that a block list cannot express.
    #[error(
        "a * may stand only before a domain or at the end of a URL; use --exclude for other patterns"
    )]
    Wildcard,
}

impl Blocklist {
    /// Adds a line: a domain (`example.org`, `*.example.org`), a URL, a network, or a line of a hosts file.
    /// A URL that ends in `/` or `*` covers every URL that begins so. A remark may follow the entry.
    pub fn add(&mut self, line: &str) -> Result<(), BlocklistError> {
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
        let first = words.next().unwrap_or_default();
        let rest: Vec<&str> = words.collect();
        // A hosts file may give a link-local address with its zone, as in `fe80::1%lo0`.
        let address = first.split('%').next().and_then(|address| address.parse().ok());
        if address.is_some_and(is_hosts_file_address) && !rest.is_empty() {
            let mut names = rest.into_iter().filter(|name| !is_own_machine(name));
            return names.try_for_each(|name| self.add_entry(name));
        }
        let has_second_url = [",http", ";http"].iter().any(|joint| first.contains(joint));
        if has_second_url || rest.iter().any(|word| is_another_entry(word, rest.len())) {
            return Err(UrlError::Several.into());
        }
        if !rest.is_empty() && !first.contains(['.', ':']) {
            return Err(UrlError::NotADomain.into());
        }
        self.add_entry(without_wrapping(first))?;
        // The words may be the rest of a URL that has spaces, as a wiki's title does, so both readings are blocked.
        let has_path =
            first.trim_start_matches("https://").trim_start_matches("http://").contains('/');
        if has_path && !rest.is_empty() {
            for space in [" ", "_"] {
                let whole = format!("{first}{space}{}", rest.join(space));
                if let Ok(url) = parse_url(without_wrapping(&whole)) {
                    self.urls.insert(page_key(&url));
                }
            }
        }
        Ok(())
    }

    fn add_entry(&mut self, entry: &str) -> Result<(), BlocklistError> {
        if let Ok(network) = entry.parse().or_else(|_| entry.parse::<IpAddr>().map(IpNet::from)) {
            self.network_lengths.insert(network.prefix_len());
            self.networks.insert(network.trunc());
            return Ok(());
        }
        // Lists for ad blockers write a domain as `||example.org^`.
        let entry = entry.strip_prefix("||").map_or(entry, |domain| domain.trim_end_matches('^'));
        let address = entry.split_once("://").map_or(entry, |(_, address)| address);
        let domain = address.strip_prefix("*.").or(address.strip_prefix('.'));
        let (start, is_prefix) = (entry.trim_end_matches('*'), entry.ends_with(['*', '/']));
        if let Some(domain) = domain {
            let domain = domain.trim_end_matches(['*', '/']);
            if domain.contains(['*', '/']) {
                return Err(BlocklistError::Wildcard);
            }
            self.domains.insert(parse_host(domain)?);
        } else if start.contains('*') || (entry.ends_with('*') && !address.contains('/')) {
            return Err(BlocklistError::Wildcard);
        } else if entry.contains('/') {
            let url = parse_url(start)?;
            // A full stop may be the page's own, or that of the sentence which it was copied from.
            let without_stop = parse_url(start.trim_end_matches('.'))?;
            self.urls.extend([page_key(&url), page_key(&without_stop)]);
            if is_prefix || url.as_str().ends_with('/') {
                let prefix = without_scheme(&url);
                self.prefix_lengths.insert(prefix.len());
                self.prefixes.insert(prefix);
            }
        } else {
            let host = parse_host(entry)?;
            // A host's `www` twin is the same site, but the twin's other subdomains are not.
            if let Some(twin) = host.strip_prefix("www.") {
                self.prefix_lengths.insert(twin.len() + 1);
                self.prefixes.insert(format!("{twin}/"));
            }
            self.domains.insert(host);
        }
        Ok(())
    }

    /// Whether the URL, a start of it, its host, a domain above that or the address that it spells out is listed.
    pub fn blocks(&self, url: &dyn AsUrl) -> bool {
        let is_host_blocked = match url.sibling().host() {
            Some(Host::Ipv4(address)) => self.blocks_address(address.into()),
            Some(Host::Ipv6(address)) => self.blocks_address(address.into()),
            _ => false,
        };
        is_host_blocked || self.blocks_domain(host_of(url.sibling())) || self.blocks_page(url)
    }

    /// Whether an address that a host resolves to lies in a listed network.
    pub fn blocks_address(&self, address: IpAddr) -> bool {
        let address = address.to_canonical();
        let mut networks =
            self.network_lengths.iter().filter_map(|&length| IpNet::new(address, length).ok());
        networks.any(|network| self.networks.contains(&network.trunc()))
    }

    fn blocks_domain(&self, host: &str) -> bool {
        !self.domains.is_empty() && domains_of(host).any(|domain| self.domains.contains(domain))
    }

    fn blocks_page(&self, url: &dyn AsUrl) -> bool {
        if self.urls.is_empty() && self.prefixes.is_empty() {
            return false;
        }
        let page = without_scheme(url.parsed());
        let mut starts = self.prefix_lengths.range(..=page.len()).map(|&length| &page[..length]);
        self.urls.contains(&page_key(url.parsed()))
            || starts.any(|start| self.prefixes.contains(start))
    }
}

/// Whether hosts files point names at this address, to block them or to name the machine itself.
fn is_hosts_file_address(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => {
            matches!(address.octets(), [0, 0, 0, 0] | [127, 0, 0 | 1, 1]) || address.is_broadcast()
        }
        // All of `fe00::` and above is reserved, link-local or multicast.
        IpAddr::V6(address) => {
            address.is_unspecified() || address.is_loopback() || address.segments()[0] >= 0xfe00
        }
    }
}

/// Whether a name in a hosts file is the machine's own, such as `localhost` or `ip6-allnodes`.
fn is_own_machine(name: &str) -> bool {
    !name.contains('.') || name.starts_with("localhost.") || name == "0.0.0.0"
}

/// Whether a word after an entry is a second entry. A domain inside a longer remark is only mentioned there.
fn is_another_entry(word: &str, words: usize) -> bool {
    let word = without_wrapping(word);
    let is_domain = || {
        let host = parse_url(word).ok().map(|url| host_of(&url).to_owned());
        host.is_some_and(|host| host.contains('.'))
    };
    word.starts_with("http://") || word.starts_with("https://") || (words == 1 && is_domain())
}

/// The text without the quotes or brackets around it, or the comma after it, that come with a pasted entry.
fn without_wrapping(text: &str) -> &str {
    let is_wrapping = |c| "\"'`“”„‘’«»‹›<>".contains(c);
    text.trim_end_matches([',', ';', '،', '؛']).trim_matches(is_wrapping)
}

fn without_scheme(url: &Url) -> String {
    duplicate_key(url)[url[..Position::BeforeHost].len()..].trim_start_matches("www.").to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocks(line: &str, url: &str) -> bool {
        let mut list = Blocklist::default();
        list.add(line).unwrap_or_else(|error| panic!("{line}: {error}"));
        list.blocks(&parse_url(url).unwrap())
    }

    #[test]
    fn an_entry_blocks_what_its_writer_meant_and_no_more() {
        let cases = [
            ("a.example/*", "http://a.example/x/y", "http://b.example/x"),
            ("http://a.example/p*", "https://a.example/private?x", "http://a.example/open"),
            ("a.example/?p=*", "http://a.example/?p=1", "http://a.example/?q=1"),
            ("a.example/خاص*", "http://a.example/%d8%ae%d8%a7%d8%b5/x", "http://a.example/عام"),
            ("https://*.a.example/*", "http://www.a.example/x", "http://ba.example/"),
            ("“a.example”", "http://www.a.example/", "http://b.example/"),
            ("«a.example»،", "http://a.example/", "http://b.example/"),
            ("<http://a.example/p>", "http://a.example/p", "http://a.example/pp"),
            ("http://a.example/p  court order 12", "http://a.example/p", "http://a.example/"),
            ("a.example/wiki/New York", "http://a.example/wiki/New_York", "http://a.example/"),
            ("a.example reported by b.example", "http://a.example/", "http://b.example/"),
            ("http://www.a.example/p/1/", "https://a.example/p/1", "http://a.example/p/10"),
            ("a.example/p/1?utm_source=x", "http://a.example/p/1", "http://a.example/p/1?id=2"),
            ("http://a.example/p/1.", "http://a.example/p/1", "http://a.example/p/"),
            ("www.a.example", "http://a.example/p", "http://blog.a.example/"),
            ("||a.example^", "http://cdn.a.example/", "http://b.example/"),
            ("203.0.113.9/24", "http://203.0.113.200/x", "http://203.0.114.1/"),
            ("203.0.113.9 spam", "http://203.0.113.9/", "http://203.0.113.10/"),
            ("2001:db8::/32", "http://[2001:db8::5]/", "http://[2001:db9::5]/"),
            ("0.0.0.0 a.example b.example # ads", "http://b.example/", "http://ads.example/"),
            (":: a.example", "http://a.example/", "http://b.example/"),
        ];
        for (line, blocked, open) in cases {
            assert!(blocks(line, blocked), "{line} should block {blocked}");
            assert!(!blocks(line, open), "{line} should not block {open}");
        }
    }

    #[test]
    fn the_opening_lines_of_a_hosts_file_block_nothing() {
        let lines = "127.0.0.1 localhost|127.0.0.1 localhost.localdomain|127.0.1.1 laptop|::1 localhost ip6-loopback|\
                     255.255.255.255 broadcasthost|fe80::1%lo0 localhost|ff02::1 ip6-allnodes|0.0.0.0 0.0.0.0";
        for line in lines.split('|') {
            for url in ["http://localhost/", "http://127.0.0.1/", "http://[::1]/"] {
                assert!(!blocks(line, url), "{line} should not block {url}");
            }
        }
    }

    #[test]
    fn a_line_that_would_block_less_than_it_says_is_refused() {
        let add = |line| Blocklist::default().add(line).unwrap_err();
        for line in ["a.example/*/print", "ads*.example", "a.*", "*.a.example/p"] {
            assert_eq!(add(line), BlocklistError::Wildcard, "{line}");
        }
        for line in [
            "a.example b.example",
            "a.example, b.example",
            "a.example/1,http://a.example/2",
            "a.example see http://b.example/",
        ] {
            assert_eq!(add(line), UrlError::Several.into(), "{line}");
        }
    }
}

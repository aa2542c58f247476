//! How servers are reached. The field docs are also the command's help text.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::str::FromStr;

use adab_policy::{address_opened_by, parse_host};
use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use url::Url;

/// The options for staging sites, private networks and tests.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct NetworkOptions {
    /// A network that may be contacted although it is not public; repeatable
    #[cfg_attr(feature = "clap", arg(long, value_name = "CIDR", value_parser = parse_network, help_heading = "Network"))]
    pub allow_network: Vec<IpNet>,
    /// The addresses that [typed URLs](NetworkOptions::allow_typed) have opened.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub typed_addresses: Vec<IpAddr>,
    /// An address to use for a host, in place of DNS; repeatable
    #[cfg_attr(feature = "clap", arg(long, value_name = "HOST=ADDRESS", help_heading = "Network"))]
    pub resolve: Vec<Resolve>,
    /// A PEM file of certificates to trust beside the platform's; repeatable
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", help_heading = "Network"))]
    pub ca_file: Vec<PathBuf>,
    /// A DNS server to ask in place of the system's
    #[cfg_attr(feature = "clap", arg(long, value_name = "ADDRESS[:PORT]", value_parser = parse_dns_server, help_heading = "Network"))]
    pub dns: Option<SocketAddr>,
}

impl NetworkOptions {
    /// Opens the address of a URL that the operator typed, if it names a non-public one literally (I6).
    pub fn allow_typed(&mut self, url: &Url) {
        for address in address_opened_by(url) {
            if !self.typed_addresses.contains(&address) {
                self.typed_addresses.push(address);
            }
        }
    }

    /// The non-public networks that may be contacted.
    pub(crate) fn allowed_networks(&self) -> Vec<IpNet> {
        let typed = self.typed_addresses.iter().map(|&address| IpNet::from(address));
        self.allow_network
            .iter()
            .copied()
            .chain(typed.filter(|it| !self.allow_network.contains(it)))
            .collect()
    }

    /// A key that changes with these options.
    pub(crate) fn key(&self) -> i64 {
        crate::options::key_of(self)
    }
}

/// An address to use for a host, written `HOST=ADDRESS`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Resolve {
    /// The host, in lower case and punycode.
    pub host: String,
    /// Its address. A non-public one must be allowed too.
    pub address: IpAddr,
}

impl From<Resolve> for String {
    fn from(Resolve { host, address }: Resolve) -> Self {
        format!("{host}={address}")
    }
}

impl TryFrom<String> for Resolve {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl FromStr for Resolve {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('=').and_then(|(host, address)| {
            Some(Self {
                host: parse_host(host).ok()?,
                address: address.trim().trim_matches(['[', ']']).parse().ok()?,
            })
        });
        parts.ok_or("expected HOST=ADDRESS, such as staging.example.org=10.0.0.5")
    }
}

#[cfg(feature = "clap")]
fn parse_network(text: &str) -> Result<IpNet, &'static str> {
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .or(Err("expected a network such as 10.0.0.0/8, or one address"))
}

/// Reads `--dns`: an address, with a port unless that is 53.
pub fn parse_dns_server(text: &str) -> Result<SocketAddr, &'static str> {
    text.parse()
        .or_else(|_| text.parse().map(|address| SocketAddr::new(address, 53)))
        .or(Err("expected an address, with or without a port"))
}

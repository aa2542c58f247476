//! Addresses at which a server sees its own proxy or CDN, and not the visitor.

use std::net::IpAddr;
use std::sync::LazyLock;

use ipnet::IpNet;

/// The ranges from which these CDNs reach their customers' servers. They publish them, and seldom change them.
const CDNS: [(&str, &str); 2] = [
    (
        "Cloudflare",
        "103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 104.16.0.0/13 104.24.0.0/14 108.162.192.0/18 \
         131.0.72.0/22 141.101.64.0/18 162.158.0.0/15 172.64.0.0/13 173.245.48.0/20 188.114.96.0/20 \
         190.93.240.0/20 197.234.240.0/22 198.41.128.0/17 2400:cb00::/32 2405:8100::/32 2405:b500::/32 \
         2606:4700::/32 2803:f800::/32 2a06:98c0::/29 2c0f:f248::/32",
    ),
    (
        "Fastly",
        "23.235.32.0/20 43.249.72.0/22 103.244.50.0/24 103.245.222.0/23 103.245.224.0/24 104.156.80.0/20 \
         140.248.64.0/18 140.248.128.0/17 146.75.0.0/17 151.101.0.0/16 157.52.64.0/18 167.82.0.0/17 \
         167.82.128.0/20 167.82.160.0/20 167.82.224.0/20 172.111.64.0/18 185.31.16.0/22 199.27.72.0/21 \
         199.232.0.0/16 2a04:4e40::/32 2a04:4e42::/32",
    ),
];

/// Whose address a server saw in place of the visitor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proxy {
    /// The CDN of this name.
    Cdn(&'static str),
    /// One on the server's own network.
    Private,
}

impl Proxy {
    /// The proxy that an address evidently belongs to.
    pub fn at(address: IpAddr) -> Option<Self> {
        static NETWORKS: LazyLock<Vec<(IpNet, &str)>> = LazyLock::new(|| {
            let parsed = |(name, ranges): (&'static str, &'static str)| {
                ranges.split(' ').map(move |range| (range.parse().expect("a valid range"), name))
            };
            CDNS.into_iter().flat_map(parsed).collect()
        });
        let address = address.to_canonical();
        if is_private(address) {
            return Some(Self::Private);
        }
        NETWORKS
            .iter()
            .find(|(network, _)| network.contains(&address))
            .map(|&(_, name)| Self::Cdn(name))
    }
}

fn is_private(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => {
            let shared = matches!(v4.octets(), [100, 64..128, ..]);
            v4.is_private()
                || v4.is_loopback()
                || v4.is_link_local()
                || v4.is_unspecified()
                || shared
        }
        IpAddr::V6(v6) => v6.is_loopback() || v6.is_unique_local() || v6.is_unicast_link_local(),
    }
}

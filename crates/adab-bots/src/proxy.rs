//! Addresses at which a server sees its own proxy or CDN, and not the visitor.

use std::net::IpAddr;
use std::sync::LazyLock;

use ipnet::IpNet;

/// The ranges from which these CDNs reach their customers' servers. They publish them, and seldom change them.
const CDNS: [(&str, &str); 8] = [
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
    (
        "CloudFront",
        "3.29.57.0/26 3.172.0.0/17 13.124.199.0/24 15.158.0.0/16 18.68.0.0/16 24.110.128.0/17 51.74.20.0/23 \
         51.74.22.0/24 52.46.0.0/18 52.82.128.0/19 54.182.0.0/16 54.239.128.0/18 54.239.192.0/19 64.252.64.0/18 \
         64.252.128.0/18 70.132.0.0/18 130.176.0.0/16 204.246.166.0/24 205.251.218.0/24 2600:9000::/28",
    ),
    (
        "Akamai",
        "2.16.0.0/13 23.0.0.0/12 23.32.0.0/11 23.192.0.0/11 95.100.0.0/15 184.24.0.0/13 2405:9600::/32 \
         2600:1400::/24 2a02:26f0::/32",
    ),
    ("Azure Front Door", "147.243.0.0/16 2a01:111:2050::/44"),
    ("Google Cloud Load Balancing", "35.191.0.0/16 130.211.0.0/22"),
    (
        "Imperva",
        "45.60.0.0/16 45.64.64.0/22 45.223.0.0/16 103.28.248.0/22 107.154.0.0/16 131.125.128.0/17 \
         149.126.72.0/21 185.11.124.0/22 192.230.64.0/18 198.143.32.0/19 199.83.128.0/21 2a02:e980::/29",
    ),
    ("Sucuri", "66.248.200.0/22 185.93.228.0/22 192.88.134.0/23 208.109.0.0/22 2a02:fe80::/29"),
];

/// One of those ranges, as numbers. A log is searched for them at each crawler's request.
struct Span {
    first: u128,
    last: u128,
    cdn: &'static str,
}

/// In order, and apart from each other.
static SPANS: LazyLock<Vec<Span>> = LazyLock::new(|| {
    let mut spans = Vec::new();
    for (cdn, ranges) in CDNS {
        for range in ranges.split(' ') {
            let range: IpNet = range.parse().expect("a valid range");
            spans.push(Span {
                first: as_number(range.network()),
                last: as_number(range.broadcast()),
                cdn,
            });
        }
    }
    spans.sort_by_key(|span| span.first);
    spans
});

fn as_number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(v4) => v4.to_ipv6_mapped().to_bits(),
        IpAddr::V6(v6) => v6.to_bits(),
    }
}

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
        let address = address.to_canonical();
        if is_private(address) {
            return Some(Self::Private);
        }
        let number = as_number(address);
        let before = SPANS.partition_point(|span| span.first <= number);
        let span = SPANS[..before].last()?;
        (number <= span.last).then_some(Self::Cdn(span.cdn))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_ranges_overlap() {
        assert!(SPANS.windows(2).all(|pair| pair[0].last < pair[1].first));
    }

    #[test]
    fn a_range_holds_its_first_and_last_address_and_no_other() {
        let addresses = [
            "130.175.255.255",
            "130.176.0.0",
            "::ffff:130.176.255.255",
            "130.177.0.0",
            "2600:9000::1",
        ];
        let is_cloudfront =
            |address: &str| Proxy::at(address.parse().unwrap()) == Some(Proxy::Cdn("CloudFront"));
        assert_eq!(addresses.map(is_cloudfront), [false, true, true, false, true]);
    }
}

use adab_bots::Identity::{Spoofed, Unknown, Verified};
use adab_bots::{DnsFinding, Evidence, Identity, RangeFile, RangeList, Ranges, registry};
use ipnet::IpNet;
use proptest::prelude::*;

const PUBLISHED: &str = r#"{"creationTime": "2026-08-20T14:46:45.000000", "prefixes": [
    {"ipv6Prefix": "2001:db8::/64"}, {"ipv4Prefix": "192.0.2.0/25", "service": "x"},
    {"ipv4Prefix": "203.0.113.0/24", "ipv6Prefix": "2001:db8:1::/64"}, {}]}"#;

fn list(token: &str, text: &[u8]) -> RangeList {
    let Ok(RangeFile::Unnamed { date, networks }) = RangeFile::parse(text) else { panic!() };
    RangeList { source: RangeFile::source_named(token).unwrap().into(), date, networks }
}

fn identity(token: &str, address: &str, day: &str, dns: Option<DnsFinding>) -> Identity {
    let ranges = Ranges::new(vec![list(token, PUBLISHED.as_bytes())]);
    let (crawler, address) = (registry().get(token).unwrap(), address.parse().unwrap());
    let list = ranges.check(crawler, address, format!("{day}T00:00Z").parse().unwrap());
    Evidence { crawler, address, list, dns: dns.as_ref() }.identity()
}

#[test]
fn a_listed_address_is_verified_in_any_of_its_forms() {
    for address in ["192.0.2.0", "192.0.2.127", "::ffff:192.0.2.9", "2001:db8::1"] {
        assert_eq!(identity("GPTBot", address, "2027-01-01", None), Verified, "{address}");
    }
}

#[test]
fn a_miss_is_spoofed_only_against_a_list_of_that_time() {
    assert_eq!(identity("GPTBot", "192.0.2.128", "2026-08-21", None), Spoofed);
    assert_eq!(identity("GPTBot", "203.0.113.1", "2026-08-01", None), Spoofed);
    assert_eq!(identity("GPTBot", "192.0.2.128", "2026-09-01", None), Unknown);
    assert_eq!(identity("GPTBot", "192.0.2.128", "2025-08-21", None), Unknown);
}

#[test]
fn a_miss_proves_nothing_about_a_proxy_a_local_tool_or_a_crawler_with_a_second_list() {
    assert_eq!(identity("GPTBot", "10.0.0.1", "2026-08-21", None), Unknown);
    assert_eq!(identity("Claude-User", "198.51.100.1", "2026-08-21", None), Unknown);
    assert_eq!(identity("FeedFetcher-Google", "198.51.100.1", "2026-08-21", None), Unknown);
}

#[test]
fn dns_settles_what_an_old_list_cannot_unless_it_fails() {
    let with = |dns| identity("Googlebot", "198.51.100.1", "2027-01-01", Some(dns));
    assert_eq!(with(DnsFinding::Confirmed("a.googlebot.com".into())), Verified);
    assert_eq!(with(DnsFinding::Nameless), Spoofed);
    assert_eq!(with(DnsFinding::Failed("timed out".into())), Unknown);
}

#[test]
fn every_form_of_a_list_gives_the_same_ranges() {
    let expected = list("GPTBot", PUBLISHED.as_bytes());
    let utf16: Vec<u8> =
        format!("\u{FEFF}{PUBLISHED}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let page = format!("<html><code>{}</code>", PUBLISHED.replace('"', "&quot;"));
    assert_eq!(list("GPTBot", &utf16), expected);
    assert_eq!(list("GPTBot", page.as_bytes()), expected);
    assert_eq!(
        list("GPTBot", b"# ours\r2001:db8::/64\r\n\r\n192.0.2.0/25 # new").networks,
        expected.networks
    );
    let stored = RangeFile::store(std::slice::from_ref(&expected));
    assert_eq!(RangeFile::parse(stored.as_bytes()).unwrap(), RangeFile::Named(vec![expected]));
}

#[test]
fn a_file_that_is_no_list_is_refused_with_the_cause() {
    for (text, cause) in [
        ("192.0.2.0/24\n192.0.2/24", "line 2: `192.0.2/24`"),
        ("<html>Not found", "no address ranges"),
        (r#"{"prefixes": []}"#, "no address ranges"),
        (r#"{"adab_ranges_version": 2}"#, "version 2"),
    ] {
        let error = RangeFile::parse(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(adab_testkit::seeded(64))]

    #[test]
    fn the_search_agrees_with_trying_every_range(ranges: Vec<(u8, u8)>, last: u8) {
        let address = |last| std::net::IpAddr::from([192, 0, 2, last]);
        let networks: Vec<_> =
            ranges.iter().map(|&(start, bits)| IpNet::new(address(start), 28 + bits % 5).unwrap()).collect();
        let expected = networks.iter().any(|network| network.contains(&address(last)));
        let crawler = registry().get("Bytespider").unwrap();
        let ranges = Ranges::new(vec![RangeList { source: crawler.token.clone(), date: None, networks }]);
        let finding = ranges.check(crawler, address(last), jiff::Timestamp::UNIX_EPOCH);
        prop_assert_eq!(matches!(finding, adab_bots::ListFinding::Listed(..)), expected);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn googles_own_list_and_a_public_collection_verify_googlebot() {
    let read = |name| {
        std::fs::read(adab_testkit::shared_data("bots").join("ip-ranges").join(name)).unwrap()
    };
    let own = list("googlebot", &read("googlebot.json"));
    assert_eq!(own.networks.len(), 315);
    let Ok(RangeFile::Named(collected)) = RangeFile::parse(&read("ipverse-crawlers.json")) else {
        panic!()
    };
    assert!(collected.iter().all(|list| list.source != "YandexBot"), "a whole network is no list");
    for lists in [vec![own], collected] {
        let (crawler, address) = (registry().get("Googlebot").unwrap(), [66, 249, 66, 1].into());
        let ranges = Ranges::new(lists);
        let list = ranges.check(crawler, address, jiff::Timestamp::UNIX_EPOCH);
        assert_eq!(Evidence { crawler, address, list, dns: None }.identity(), Verified);
    }
}

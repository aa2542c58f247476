use std::cell::Cell;
use std::rc::Rc;

use adab_bots::{DnsFinding, RangeFile, RangeList, Ranges};
use adab_traffic::{ByIdentity, Options};

use crate::{analyse, line, with_robots};

fn ranges(token: &str) -> Ranges {
    Ranges::new(vec![RangeList {
        source: RangeFile::source_named(token).unwrap().into(),
        date: "2026-05-01T00:00Z".parse().ok(),
        networks: vec!["192.0.2.0/24".parse().unwrap()],
    }])
}

#[test]
fn impostors_are_kept_out_of_a_crawlers_record() {
    let log = line("192.0.2.1", "01 10:00:00", "/", 200, "GPTBot")
        + &line("198.51.100.7", "01 10:00:00", "/secret", 403, "GPTBot").repeat(3)
        + &line("198.51.100.8", "30 10:00:00", "/", 200, "GPTBot");
    let report = analyse(
        Options { ranges: ranges("GPTBot"), ..with_robots("User-agent: *\nDisallow: /s") },
        log,
    );
    let crawler = &report.crawlers[0];
    assert_eq!(crawler.identity, ByIdentity { verified: 1, spoofed: 3, unknown: 1 });
    assert_eq!((crawler.pace.peak_per_minute, crawler.addresses), (1, Some(3)));
    assert_eq!((crawler.impostors.len(), crawler.impostors[0].requests), (1, 3));
    assert!(report.to_string().contains("0 + 3 spoofed"));
}

#[test]
fn behind_a_proxy_only_its_own_entry_of_forwarded_for_is_believed() {
    let forwarded = |list| line("10.0.0.1", "01 10:00:00", "/", 200, &format!("GPTBot\" \"{list}"));
    let log = forwarded("198.51.100.7, 192.0.2.1") + &forwarded("192.0.2.1, 198.51.100.7");
    let identity = |behind_proxy| {
        analyse(Options { ranges: ranges("GPTBot"), behind_proxy, ..Options::default() }, &log)
            .crawlers[0]
            .identity
    };
    assert_eq!(identity(true), ByIdentity { verified: 1, spoofed: 1, unknown: 0 });
    assert_eq!(identity(false), ByIdentity { verified: 0, spoofed: 0, unknown: 2 });
}

#[test]
fn a_host_name_in_place_of_the_address_verifies_nothing() {
    let log = line("crawl-1.googlebot.com", "01 10:00:00", "/", 200, "Googlebot");
    let report = analyse(Options { ranges: ranges("Googlebot"), ..Options::default() }, log);
    assert_eq!(report.crawlers[0].identity.unknown, 1);
    assert!(report.notes.iter().any(|note| note.contains("no readable address")));
}

/// Runs 300 unlisted addresses twice and a listed one once past a DNS that always gives this finding.
fn with_dns(finding: DnsFinding) -> (ByIdentity, usize) {
    let asked = Rc::new(Cell::new(0));
    let counter = asked.clone();
    let mut options = Options { ranges: ranges("Googlebot"), ..Options::default() };
    options.dns = Some(Box::new(move |claims| {
        counter.update(|count| count + claims.len());
        vec![finding.clone(); claims.len()]
    }));
    let addresses = (0..600).map(|n| format!("2001:db8::{}", n % 300)).chain(["192.0.2.1".into()]);
    let log: String =
        addresses.map(|address| line(&address, "30 10:00:00", "/", 200, "Googlebot")).collect();
    (analyse(options, log).crawlers[0].identity, asked.get())
}

#[test]
fn dns_is_asked_once_about_each_address_that_no_list_has() {
    assert_eq!(
        with_dns(DnsFinding::Nameless),
        (ByIdentity { verified: 1, spoofed: 600, unknown: 0 }, 300)
    );
}

#[test]
fn a_dns_server_that_never_answers_is_given_up_on_and_accuses_nobody() {
    let expected = ByIdentity { verified: 1, spoofed: 0, unknown: 600 };
    assert_eq!(with_dns(DnsFinding::Failed("timed out".into())), (expected, 128));
}

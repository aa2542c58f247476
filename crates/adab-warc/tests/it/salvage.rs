//! Archives that others wrote, with their slips and their damage.

use std::io::{Cursor, Write};

use adab_warc::{Reader, Response, Salvage};
use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn record(name: &str, bytes_off: i64) -> Vec<u8> {
    let block = format!("the block of {name} {}", "and more ".repeat(30));
    let length = block.len() as i64 + bytes_off;
    format!("WARC/1.0\r\nWARC-Type: resource\r\nWARC-Target-URI: {name}\r\nContent-Length: {length}\r\n\r\n{block}\r\n\r\n").into()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

/// The name of each record, and `!` for damage.
fn names(archive: Vec<u8>) -> String {
    let records = Salvage::new(Cursor::new(archive), 1 << 20).unwrap();
    records.map(|it| it.map_or("!".into(), |it| it.target().unwrap_or("?").to_owned())).collect()
}

#[test]
fn a_length_that_is_a_few_bytes_off_is_mended_and_one_far_off_costs_only_its_record() {
    for (bytes_off, expected) in
        [(-9, "abc"), (-1, "abc"), (2, "abc"), (4, "abc"), (9, "abc"), (-200, "a!c"), (5000, "a!c")]
    {
        let records = [record("a", 0), record("b", bytes_off), record("c", 0)];
        for archive in [records.concat(), records.iter().flat_map(|it| gzip(it)).collect()] {
            assert_eq!(names(archive.clone()), expected, "{bytes_off}");
            let second = Salvage::new(Cursor::new(archive), 1 << 20).unwrap().nth(1).unwrap();
            if let Ok(second) = second {
                let mut member = Vec::new();
                second.write(&mut member);
                let again = Reader::new(&member[..]).unwrap().next().unwrap().unwrap();
                assert!(again.block.starts_with(b"the block") && again.block.ends_with(b"more "));
            }
        }
    }
}

#[test]
fn a_torn_or_garbled_member_costs_only_itself() {
    let [a, b, c] = ["a", "b", "c"].map(|name| gzip(&record(name, 0)));
    let mut garbled = b.clone();
    garbled[40] ^= 0xFF;
    for damage in [&b[..b.len() / 2], &garbled, &[0; 500]] {
        assert_eq!(names([&a, damage, &c].concat()), "a!c");
    }
    assert_eq!(names([&a, &b[..30]].concat()), "a!");
}

#[test]
fn an_arc_file_is_read_as_warc_and_a_status_line_needs_no_text() {
    let http = "HTTP/1.0 200\nContent-Type: text/html\n\n<p>old";
    let records = [
        "filedesc://a.arc 0.0.0.0 20050102030405 text/plain 9\n1 0 test\n\n".to_owned(),
        format!(
            "http://example.org/a b 192.0.2.1 20050102030405 text/html {}\n{http}\n",
            http.len()
        ),
    ];
    for archive in
        [records.concat().into_bytes(), records.iter().flat_map(|it| gzip(it.as_bytes())).collect()]
    {
        let read: Vec<_> =
            Salvage::new(Cursor::new(archive), 1 << 20).unwrap().map(Result::unwrap).collect();
        assert_eq!([read[0].kind(), read[1].kind()], ["warcinfo", "response"]);
        assert_eq!(read[1].target(), Some("http://example.org/a%20b"));
        assert_eq!(read[1].field("WARC-Date"), Some("2005-01-02T03:04:05Z"));
        let response = Response::parse(&read[1].block).unwrap();
        assert!(response.status == 200 && response.payload == "<p>old");
    }
}

#[test]
fn a_plain_arc_file_goes_on_after_a_damaged_record() {
    let record = |url: &str| format!("{url} 192.0.2.1 20050102030405 text/plain 9\nsome\ntext\n");
    let damaged = record("http://b").replace("2005", "?");
    let archive = [record("filedesc://a"), damaged, record("http://c")].concat();
    assert_eq!(names(archive.into()), "filedesc://a!http://c");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_damage_to_one_member_leaves_the_others(at in 0..60usize, noise in prop::collection::vec(any::<u8>(), 1..40)) {
        let [a, mut b, c] = ["a", "b", "c"].map(|name| gzip(&record(name, 0)));
        b.splice(at..at + 1, noise);
        let found = names([a, b, c].concat());
        prop_assert!(found.starts_with('a') && found.ends_with('c'), "{}", found);
    }
}

use std::fs;
use std::io::Write;

use adab_warc::Reader;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::{Desk, counts, site};

pub fn record(kind: &str, id: &str, fields: &str, block: &str) -> String {
    let (date, length) = ("2024-01-01T00:00:00Z", block.len());
    format!(
        "WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Record-ID: <{id}>\r\nWARC-Date: {date}\r\n{fields}\
         Content-Length: {length}\r\n\r\n{block}\r\n\r\n"
    )
}

pub fn target(url: &str) -> String {
    format!("WARC-Target-URI: {url}\r\n")
}

/// A request, its response and its metadata, as Common Crawl writes them.
fn capture(id: &str, url: &str, header: &str, html: &str) -> [String; 3] {
    let linked = |to: &str| format!("{}WARC-Concurrent-To: <{to}>\r\n", target(url));
    let http = format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n{header}\r\n{html}");
    [
        record("request", &format!("{id}-request"), &target(url), "GET / HTTP/1.1\r\n\r\n"),
        record("response", id, &linked(&format!("{id}-request")), &http),
        record("metadata", &format!("{id}-metadata"), &linked(id), "outlink: x"),
    ]
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    gzip.finish().unwrap()
}

fn ids(desk: &Desk, name: &str) -> Vec<String> {
    let bytes = fs::read(desk.path(name)).unwrap();
    let records = Reader::new(&bytes[..]).unwrap().map(Result::unwrap);
    records.map(|record| record.field("WARC-Record-ID").unwrap().replace(['<', '>'], "")).collect()
}

#[test]
fn stored_signals_count_and_a_dropped_response_takes_its_records_with_it_however_the_file_is_packed()
 {
    let site = site();
    let url = |path| site.url(path);
    let mut records = vec![record("warcinfo", "info", "", "software: other")];
    records.extend(capture("early", &url("/a"), "", "<p>fine"));
    records.extend(capture("late", &url("/a"), "X-Robots-Tag: noai\r\n", "<p>secret"));
    records.extend(capture("meta", &url("/b"), "", "<meta name=tdm-reservation content=1>secret"));
    records.extend(capture("private", &url("/private/c"), "", "<p>secret"));
    records.extend(capture("coded", &url("/d"), "Content-Encoding: zstd\r\n", "<p>secret"));
    records.push(record("resource", "text", &target(&format!("urn:text:{}", url("/b"))), "secret"));
    records.push(record("conversion", "wet-private", &target(&url("/private/e")), "secret"));
    records.push(record("conversion", "wet", &target(&url("/f")), "fine"));
    let members = records.iter().flat_map(|record| gzip(record)).collect();

    for bytes in [records.concat().into_bytes(), members, gzip(&records.concat())] {
        let desk = Desk::new();
        desk.write("archive", &bytes);
        assert_eq!(counts(&desk.recheck("archive")), [2, 4, 0, 1]);
        assert_eq!(
            ids(&desk, "out/data/archive"),
            ["info", "early-request", "early", "early-metadata", "wet"]
        );
        assert_eq!(desk.rule_of(&url("/b")), "tdm.reserved");
        if bytes.starts_with(b"WARC") {
            assert_eq!(
                desk.read("out/data/archive"),
                records[..4].concat() + records.last().unwrap()
            );
        }
    }
}

#[test]
fn a_crawlers_own_records_are_no_rows_and_one_in_segments_is_not_vouched_for() {
    let (desk, site) = (Desk::new(), site());
    let first = format!("{}WARC-Segment-Number: 1\r\n", target(&site.url("/b")));
    let second = format!("{}WARC-Segment-Origin-ID: <first>\r\n", target(&site.url("/b")));
    let records = [
        record("response", "dns", &target("dns:a.example"), "a.example. 60 IN A 192.0.2.1"),
        record("resource", "log", &target("<metadata://gnu.org/software/wget/warc/wget.log>"), ""),
        record("resource", "whole", &target(&site.url("/a")), "fine"),
        record("resource", "first", &first, "<html>"),
        record("continuation", "second", &second, "<meta name=robots content=noai>"),
    ];
    desk.write("archive", records.concat());
    assert_eq!(counts(&desk.recheck("archive")), [1, 0, 0, 1]);
    assert_eq!(ids(&desk, "out/data/archive"), ["dns", "log", "whole"]);
}

#[test]
fn a_warc_with_no_whole_capture_is_refused_before_any_request() {
    let (desk, site) = (Desk::new(), site());
    let whole = capture("a", &site.url("/a"), "", "<p>fine")[1].clone();
    desk.write("cut.warc", &whole[..whole.len() - 8]);
    let message = desk.refusal("cut.warc --out out");
    assert!(message.contains("cut.warc") && message.contains("cut short"), "{message}");
    assert!(site.requests().is_empty());
}

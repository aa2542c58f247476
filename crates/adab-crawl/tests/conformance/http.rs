//! Real HTTP: codings, framing, TLS, connections, and the archive that records them.

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::OnceLock;
use std::time::Duration;

use adab_policy::sha256_hex;
use adab_testweb::Reply;
use adab_warc::Response;
use flate2::Compression;
use flate2::write::{DeflateEncoder, ZlibEncoder};

use crate::harness::*;

const PAGE: &str = "<title>Coded</title><p>the-words-of-the-page<a href=/next>next</a>";

fn coded(coding: &str, body: impl Into<Vec<u8>>) -> Reply {
    Reply::html(body).header("Content-Encoding", coding)
}

fn zlib() -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(PAGE.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn raw_deflate() -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(PAGE.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// One uncompressed meta-block, and an empty last one (RFC 7932 9.2).
fn brotli() -> Vec<u8> {
    let header = (PAGE.len() as u32 - 1) << 4 | 1 << 20;
    [&header.to_le_bytes()[..3], PAGE.as_bytes(), &[3]].concat()
}

/// One frame with one raw block (RFC 8878 3.1.1).
fn zstd() -> Vec<u8> {
    let block = (PAGE.len() as u32) << 3 | 1;
    [&b"\x28\xb5\x2f\xfd\x20"[..], &[PAGE.len() as u8], &block.to_le_bytes()[..3], PAGE.as_bytes()]
        .concat()
}

fn chunked(chunks: &str) -> Reply {
    Reply::html(chunks).header("Transfer-Encoding", "chunked")
}

#[track_caller]
fn assert_read_whole(replies: &[Reply]) {
    let mut world = World::new();
    let sites = world.sites(replies, |site, reply| _ = site.on("/", reply.clone()));

    let run = world.crawl_homes(&sites);

    for site in &sites {
        let line = run.line(&site.url("/"));
        assert_eq!(line["sha256"], sha256_hex(PAGE.as_bytes()), "{line}");
        assert_eq!(pages_asked(site), ["/", "/next"]);
        let record = &world.records_of("response", &site.url("/"))[0];
        assert_eq!(Response::parse(&record.block).unwrap().body(1000).unwrap(), PAGE);
    }
}

#[track_caller]
fn assert_never_kept(replies: &[Reply]) {
    let mut world = World::new();
    let sites = world.sites(replies, |site, reply| _ = site.on("/", reply.clone()));

    let run = world.crawl_homes(&sites);

    for site in &sites {
        assert_eq!(run.outcome(&site.url("/")), "failed", "{}", site.host());
        assert_eq!(pages_asked(site), ["/"; 3]);
    }
    assert!(!world.holds(MARKER));
}

#[test]
fn c34_every_content_coding_is_undone_and_wrong_labels_are_tolerated() {
    assert_read_whole(&[
        coded("gzip", gzip(PAGE)),
        coded("X-GZIP", [gzip(&PAGE[..9]), gzip(&PAGE[9..])].concat()),
        coded("gzip", [gzip(PAGE), b"\r\n<!-- cached -->".into()].concat()),
        coded("gzip", &gzip(PAGE)[..gzip(PAGE).len() - 8]),
        coded("gzip, identity", gzip(PAGE)),
        coded("deflate", zlib()),
        coded("deflate", raw_deflate()),
        coded("br", brotli()),
        coded("zstd", zstd()),
        coded("br", gzip(brotli())).header("Content-Encoding", "gzip"),
        coded("none", PAGE),
        coded("gzip", PAGE),
    ]);
}

#[test]
fn c34_a_stream_that_is_cut_short_is_never_a_whole_page() {
    let codings = [
        ("gzip", gzip(PAGE)),
        ("deflate", zlib()),
        ("deflate", raw_deflate()),
        ("br", brotli()),
        ("zstd", zstd()),
    ];
    assert_never_kept(&codings.map(|(coding, bytes)| coded(coding, &bytes[..bytes.len() - 10])));
}

#[test]
fn c36_a_body_that_ends_early_or_cannot_be_read_is_never_a_whole_page() {
    assert_never_kept(&[
        Reply::html(PAGE).cut_after(50),
        chunked(&format!("{:x}\r\n{PAGE}\r\n", PAGE.len())).closing(),
        chunked(&format!("{:x}\r\n{PAGE}\r\nzz\r\n", PAGE.len())),
        Reply::html(PAGE).header("Content-Length", "50").header("Content-Length", "60"),
        Reply::html(gzip(PAGE)).header("Transfer-Encoding", "gzip").closing(),
    ]);
}

#[test]
fn the_slips_that_browsers_forgive_are_forgiven() {
    let raw = |head: &str| Reply::raw(format!("{head}{PAGE}"));
    assert_read_whole(&[
        chunked(&format!("9\n{}\n{:x}\n{}\n0\n\n", &PAGE[..9], PAGE.len() - 9, &PAGE[9..])),
        raw("HTTP/1.0 200 OK\r\n\r\n"),
        raw("HTTP/1.1 200\nContent-Type: text/html\n\n"),
        raw("HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\nHTTP/1.1 200 OK\r\n\r\n"),
        raw("HTTP/1.1 200 تم\r\nContent-Type : text/html\r\nX-Folded: a\r\n b\r\nno colon\r\n\r\n"),
        Reply::html(format!("{PAGE}\r\n")).header("Content-Length", PAGE.len().to_string()),
    ]);
}

#[test]
fn c35_chunks_are_removed_with_their_header_and_the_payload_digest_is_the_bodys() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("/one", chunked("5\r\nhello\r\n0\r\n\r\n"));
    site.on("/two", chunked("2;x=y\r\nhe\r\n3\r\nllo\r\n0\r\nX-Trailer: 1\r\n\r\n"));

    world.crawl(&urls(&site, &["/one", "/two"]));

    for url in urls(&site, &["/one", "/two"]) {
        let (response, request) =
            (&world.records_of("response", &url)[0], &world.records_of("request", &url)[0]);
        assert_eq!(
            response.field("WARC-Payload-Digest").unwrap(),
            format!("sha256:{}", sha256_hex(b"hello"))
        );
        let block = String::from_utf8_lossy(&response.block).to_lowercase();
        assert!(block.ends_with("\r\n\r\nhello") && !block.contains("transfer-encoding"));
        assert_eq!(request.field("WARC-Concurrent-To"), response.field("WARC-Record-ID"));
        assert_eq!(response.field("WARC-IP-Address"), Some("127.0.0.1"));
    }
}

#[test]
fn the_archive_rotates_and_every_line_points_at_its_own_record() {
    let mut world = World::new();
    world.options.warc_size = 2000;
    let site = world.site("a.example");
    site.handle("*", |seen| Reply::html(&*seen.path));

    world.crawl(&(0..10).map(|page| site.url(&format!("/{page}"))).collect::<Vec<_>>());

    let files = world.folder().warc_files().unwrap().len();
    assert!(files >= 3);
    assert_eq!(
        world
            .records()
            .iter()
            .filter(|record| record.offset == 0 && record.kind() == "warcinfo")
            .count(),
        files
    );
    let mut archive = adab_folder::Output::open([world.folder().path()]).unwrap().archive();
    let lines: Vec<_> =
        world.folder().log().unwrap().map(Result::unwrap).filter(|line| line.is_record()).collect();
    assert_eq!(lines.len(), 10);
    for line in lines {
        assert_eq!(archive.record(&line.warc.unwrap()).unwrap().target(), Some(&*line.url));
    }
}

#[test]
fn tls_needs_a_trusted_certificate_for_the_very_name() {
    let mut world = World::new();
    let (site, other) = (world.tls_site("a.example"), world.tls_site("b.example"));
    site.on("/", linking(&["/next"])).on("/next", plain());
    let misnamed = site.url("/").replace("a.example", other.host());

    let untrusted = world.crawl(&[site.url("/")]);
    assert_eq!(untrusted.verdict(&site.url("/")), "skip robots.unavailable");
    assert!(untrusted.summary.troubles[0].advice().contains("--ca-file"));
    world.trust(&site);
    let trusted = world.crawl(std::slice::from_ref(&misnamed));

    assert_eq!(trusted.verdict(&misnamed), "skip robots.unavailable");
    assert!(untrusted.summary.troubles[0].evidence.contains("self-signed"));
    assert!(trusted.summary.troubles[0].evidence.contains("for another host name"));
    assert_eq!(site.paths(), [ROBOTS, TDMREP, "/", "/next"]);
    assert_eq!(
        site.requests().iter().map(|seen| seen.connection).collect::<BTreeSet<_>>().len(),
        1
    );
}

#[test]
#[ignore = "needs IPv6 on loopback"]
fn i6_an_ipv6_address_is_guarded_and_reached_like_any_other() {
    let mut world = World::new();
    let site = world.web.site("[::1]");
    site.on("/", linking(&["/next"]));
    assert_eq!(world.crawl(&[site.url("/")]).verdict(&site.url("/")), "skip skip.address");

    world.options.network.allow_network.push("::1/128".parse().unwrap());
    world.crawl(&[]);

    assert_eq!(pages_asked(&site), ["/", "/next"]);
    assert_eq!(site.requests()[0].header("host").unwrap(), site.address().to_string());
}

#[test]
fn a_connection_that_the_server_closes_between_requests_costs_no_page() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("/", linking(&["/1", "/2"]).header("Connection", "close").closing());
    site.on("/1", plain().closing()).on("/2", plain());

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(run.summary.stored(), 3);
    assert_eq!(pages_asked(&site), ["/", "/1", "/2"]);
}

#[test]
fn a_408_is_repeated_only_where_it_came_on_a_kept_connection() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.in_turn("/once", [Reply::status(408), plain()]).on("/always", Reply::status(408));

    let run = world.crawl(&urls(&site, &["/once", "/always"]));

    assert_eq!(pages_asked(&site), ["/once", "/once", "/always", "/always"]);
    assert_eq!(run.outcome(&site.url("/once")), "stored");
    assert_eq!(site.requests()[0].header("accept-encoding"), Some("gzip, deflate"));
}

#[test]
fn r7_robots_txt_never_meets_a_kept_connection_that_is_just_closing() {
    let mut world = World::new();
    let site = world.site("a.example");
    let first = OnceLock::new();
    site.handle("*", move |seen| match &*seen.path {
        ROBOTS => {
            first.get_or_init(|| seen.connection);
            Reply::redirect("/rules.txt")
        }
        _ if first.get() == Some(&seen.connection) => Reply::raw(""),
        _ => plain(),
    });

    assert_eq!(world.crawl(&[site.url("/")]).outcome(&site.url("/")), "stored");
}

#[test]
fn a_server_that_falls_silent_is_given_up_on_and_asked_again() {
    let mut world = World::new();
    world.options.limits.idle_timeout = 1.5;
    let long = Duration::from_secs(60);
    let sites = world.sites(&[plain().after(long), plain().dripping(1, long)], |site, silent| {
        site.in_turn("/", [silent.clone(), plain()]);
    });

    let run = world.crawl_homes(&sites);

    for url in sites.iter().map(|site| site.url("/")) {
        assert!(run.lines(&url)[0]["detail"].as_str().unwrap().contains("silent"));
        assert_eq!(run.outcome(&url), "stored");
    }
}

//! Writing, reading and erasing records, and undoing content codings.

mod salvage;

use std::io::{Read, Write};

use adab_warc::coding::{self, DecodeError};
use adab_warc::{Draft, Packing, Reader, Record, Response, WarcError, erased, response_head};
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, header};
use jiff::Timestamp;
use proptest::prelude::*;

fn member(block: &[u8], packing: Packing) -> Vec<u8> {
    let mut out = Vec::new();
    Draft::new("resource", Timestamp::UNIX_EPOCH).write(
        "text/plain",
        b"",
        block,
        packing,
        &mut out,
    );
    out
}

fn read(archive: &[u8]) -> Vec<Result<Record, WarcError>> {
    Reader::new(archive).unwrap().collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn inflate(archive: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    flate2::read::MultiGzDecoder::new(archive).read_to_end(&mut plain).unwrap();
    plain
}

fn decode(coding: &'static str, payload: &[u8], limit: usize) -> Result<Bytes, DecodeError> {
    let headers =
        [(header::CONTENT_ENCODING, HeaderValue::from_static(coding))].into_iter().collect();
    coding::decode(&headers, &Bytes::copy_from_slice(payload), limit)
}

#[test]
fn blocks_on_each_side_of_a_stored_blocks_size_come_back_with_their_offsets() {
    for packing in [Packing::Stored, Packing::Deflate] {
        let blocks = [0, 1, 65_534, 65_535, 65_536, 200_000]
            .map(|size| b"\r\nWARC/".repeat(size / 7 + 1)[..size].to_vec());
        let members = blocks.each_ref().map(|block| member(block, packing));
        let (records, mut offset) = (read(&members.concat()), 0);
        assert_eq!((records.len(), read(&inflate(&members.concat())).len()), (6, 6));
        for ((record, block), member) in
            records.into_iter().map(Result::unwrap).zip(blocks).zip(members)
        {
            assert!(record.block == block && record.offset == offset && record.digests_hold());
            offset += member.len() as u64;
        }
    }
}

#[test]
fn c38_a_file_that_is_cut_at_any_byte_gives_its_whole_records_and_says_where_it_is_cut() {
    for packing in [Packing::Stored, Packing::Deflate] {
        let (first, second) = (member(b"one", packing), member(b"two", packing));
        for length in 1..second.len() {
            let records = read(&[&first, &second[..length]].concat());
            let is_cut = matches!(&records[..], [Ok(_), Err(WarcError::Cut(at))] if *at == first.len() as u64);
            assert!(is_cut, "{length}: {records:?}");
        }
    }
}

#[test]
fn an_edited_block_fails_its_digest_and_a_field_cannot_add_a_line() {
    let text = String::from_utf8(inflate(&member(b"one", Packing::Stored))).unwrap();
    assert!(!read(text.replace("\none", "\ntwo").as_bytes()).remove(0).unwrap().digests_hold());

    let mut out = Vec::new();
    let draft = Draft::new("resource", Timestamp::UNIX_EPOCH).field("Note", "a\r\nAdab-Erased: b");
    draft.write("text/plain", b"", b"", Packing::Stored, &mut out);
    assert!(!read(&out).remove(0).unwrap().is_erased());
}

#[test]
fn a_record_of_any_length_can_be_erased_in_its_place() {
    let (next, smallest) = (member(b"next", Packing::Deflate), member(b"", Packing::Deflate).len());
    for length in (smallest..smallest + 600).chain([1 << 20]) {
        let blank = erased(length, Timestamp::UNIX_EPOCH).unwrap();
        let records: Vec<_> =
            read(&[&blank[..], &next].concat()).into_iter().map(Result::unwrap).collect();
        assert!(records[0].is_erased() && records[0].block.is_empty());
        assert_eq!((records[1].offset, &records[1].block[..]), (length as u64, &b"next"[..]));
    }
    assert_eq!(erased(40, Timestamp::UNIX_EPOCH), None);
}

#[test]
fn i3_an_archived_head_has_no_cookies_and_no_chunking() {
    let lines = [
        ("set-cookie", "a=b"),
        ("transfer-encoding", "chunked"),
        ("content-length", "9"),
        ("etag", "x"),
    ];
    let headers: HeaderMap = lines
        .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
        .into_iter()
        .collect();
    assert_eq!(response_head(200, &headers), b"HTTP/1.1 200 OK\r\netag: x\r\n\r\n");
}

#[test]
fn c35_other_writers_responses_are_read_with_or_without_their_chunks() {
    for body in ["2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n", "hello"] {
        let block = format!(
            "HTTP/2 200\r\nbad line\r\nX-A: 1\r\n 2\r\nTransfer-Encoding: chunked\r\n\r\n{body}"
        );
        let response = Response::parse(&block.into()).unwrap();
        assert_eq!(
            (response.status, &response.headers["x-a"]),
            (200, &HeaderValue::from_static("1 2"))
        );
        assert_eq!(response.body(5).unwrap(), "hello");
    }
}

#[test]
fn c35_interim_responses_are_passed_over_and_truncated_chunks_give_what_they_hold() {
    let head = "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: <a>\r\n\r\n\
                HTTP/1.1  200 OK\r\nX-Robots-Tag: noai\r\nTransfer-Encoding: chunked\r\n\r\n";
    let bodies = [
        ("2\r\nhe\r\n3\r\nl", "hel"),
        ("2\r\nhe\r\n3", "he"),
        ("2\r\nhe\r", "he"),
        ("0\r\n\r\n", ""),
        ("\r\n<p>no chunks", "\r\n<p>no chunks"),
        ("abc", "abc"),
    ];
    for (body, payload) in bodies {
        let response = Response::parse(&format!("{head}{body}").into()).unwrap();
        assert!(response.status == 200 && response.headers.contains_key("x-robots-tag"));
        assert_eq!(response.payload, payload);
    }
}

#[test]
fn fields_may_be_folded_in_any_letter_case_and_with_brackets() {
    let archive = "WARC/1.0\r\nwarc-target-uri:\r\n\t<http://a.example/>\r\nNote: one\r\n  two\r\n\
                   Content-Length:\r\n 2\n\r\nab\r\n\r\n";
    let record = read(archive.as_bytes()).remove(0).unwrap();
    assert_eq!(
        (record.target(), record.field("Note")),
        (Some("http://a.example/"), Some("one two"))
    );
    assert_eq!(record.block, "ab");
}

#[test]
fn c34_two_gzip_members_of_one_size_are_both_read() {
    assert_eq!(decode("gzip", &[gzip(b"one"), gzip(b"two")].concat(), 6).unwrap(), "onetwo");
}

proptest! {
    #![proptest_config(adab_testkit::seeded(200))]

    #[test]
    fn c34_gzip_members_give_their_body_up_to_the_limit_and_never_a_part_of_one(
        parts in prop::collection::vec(prop::collection::vec(0..4u8, 1..200), 1..4),
        cut in 1..20usize,
    ) {
        let (body, payload) = (parts.concat(), parts.iter().flat_map(|part| gzip(part)).collect::<Vec<_>>());
        prop_assert_eq!(decode("gzip", &payload, body.len()).unwrap(), &body);
        prop_assert_eq!(decode("gzip", &[&payload[..], b"\n"].concat(), body.len()).unwrap(), &body);
        prop_assert!(matches!(decode("gzip", &payload, body.len() - 1), Err(DecodeError::TooLarge)));
        // Only the trailer's eight bytes may be missing.
        let without_end = decode("gzip", &payload[..payload.len() - cut], body.len());
        prop_assert_eq!(without_end.ok(), (cut <= 8).then(|| body.clone().into()));
    }

    #[test]
    fn a_damaged_archive_ends_in_an_error_or_a_failed_digest_and_never_gives_another_block(
        at in any::<prop::sample::Index>(),
        byte in any::<u8>(),
    ) {
        let mut archive = member(b"the block", Packing::Stored);
        *at.get_mut(&mut archive) = byte;
        for record in read(&archive).into_iter().flatten() {
            prop_assert_eq!(record.block, "the block");
        }
    }

    #[test]
    fn any_bytes_decode_within_the_limit_or_fail(payload in prop::collection::vec(any::<u8>(), 0..60)) {
        for coding in ["gzip", "deflate", "br", "zstd", "br, gzip"] {
            prop_assert!(decode(coding, &payload, 100).map_or(0, |body| body.len()) <= 100);
        }
    }
}

#[test]
fn a_member_that_holds_another_is_one_record_whatever_the_buffers_size() {
    let inner = member(b"forged", Packing::Deflate);
    let blocks = [&b"one"[..], &inner, b"three"];
    let archive = blocks.map(|block| member(block, Packing::Stored)).concat();
    for size in 1..=archive.len() {
        let reader = Reader::new(std::io::BufReader::with_capacity(size, &archive[..])).unwrap();
        assert!(reader.map(|record| record.unwrap().block).eq(blocks), "{size}");
    }
}

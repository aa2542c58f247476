use std::io::Write;

use adab_traffic::{Analysis, Options};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::{analyse, line};

/// Longer than the reader's buffer, so that some lines straddle its end.
fn log() -> String {
    (0..2000)
        .map(|page| line("192.0.2.1", "01 10:00:00", &format!("/{page}"), 200, "GPTBot/1.3"))
        .collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let log = log();
    let json = |bytes: &[u8]| serde_json::to_string(&analyse(Options::default(), bytes)).unwrap();
    let expected = json(log.as_bytes());
    let (start, end) = log.as_bytes().split_at(1001);
    for (name, bytes) in [
        ("CRLF", log.replace('\n', "\r\n").into_bytes()),
        ("CR", log.replace('\n', "\r").into_bytes()),
        ("no last line end", log.trim_end().into()),
        ("BOM", format!("\u{FEFF}{log}").into_bytes()),
        ("UTF-16", format!("\u{FEFF}{log}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("two gzip members", [gzip(start), gzip(end)].concat()),
        ("truncated by rotation", [&vec![0; 2 << 20], log.as_bytes()].concat()),
    ] {
        assert_eq!(json(&bytes), expected, "{name}");
    }
}

#[test]
fn unreadable_lines_are_counted_and_shown_as_text() {
    let log = format!("\n\x1b[2J<script>\n{}\n{{\"a\n{}", "x".repeat(2 << 20), log());
    let report = analyse(Options::default(), log);
    assert_eq!((report.requests, report.unreadable), (2000, 3));
    let causes: Vec<_> =
        report.unreadable_examples.iter().map(|it| (it.line, &*it.cause.en)).collect();
    assert_eq!(
        causes,
        [(2, "not in a known format"), (3, "longer than the limit of 1 MiB"), (4, "broken JSON")]
    );
    assert!(report.to_string().contains("\\u{1b}[2J<script>"));
    assert!(!report.to_html().contains("<script>"));
}

#[test]
fn a_gzip_file_that_was_cut_short_gives_what_it_holds_and_says_so() {
    let packed = gzip(log().as_bytes());
    let report = analyse(Options::default(), &packed[..packed.len() / 2]);
    assert!((500..2000).contains(&report.requests), "{}", report.requests);
    assert!(report.notes[0].en.contains("could be read only up to line"));
}

#[test]
fn another_kind_of_archive_is_refused_by_name() {
    let error =
        Analysis::new(Options::default()).read("a", &b"\x28\xB5\x2F\xFD...."[..]).unwrap_err();
    assert!(error.to_string().contains("zstd"));
}

//! Downloads: ranges, checksums, codings and files that are too large to judge in memory.

use std::time::Duration;

use adab_crawl::Listing;
use adab_policy::sha256_hex;
use adab_testweb::{Reply, Seen, Site};

use crate::harness::*;
use crate::table::mining;

const SIZE: usize = 100_000;
const CUT: usize = 60_000;

fn bytes(version: u8) -> Vec<u8> {
    (0..SIZE).map(|index| (index % 251) as u8 ^ version).collect()
}

fn whole(version: u8) -> Reply {
    Reply::of("application/octet-stream", bytes(version)).header("ETag", format!("\"v{version}\""))
}

fn range(version: u8, from: usize, to: usize) -> Reply {
    let reply = whole(version).body(&bytes(version)[from..to]).with_status(206);
    reply.header("Content-Range", format!("bytes {from}-{}/{SIZE}", to - 1))
}

fn ranges_asked(site: &Site) -> Vec<String> {
    let range = |seen: Seen| seen.header("range").unwrap_or("all").to_owned();
    site.requests().into_iter().filter(|seen| seen.path == "/f.bin").map(range).collect()
}

/// Downloads a file whose first answer is cut short, and returns what was saved and what was asked for.
fn after_a_cut(then: &[Reply]) -> (Vec<u8>, Vec<String>) {
    let mut world = World::new();
    let site = world.site("a.example");
    site.in_turn("/f.bin", [&[whole(1).cut_after(CUT)], then].concat());

    let run = world.download(&site, &["/f.bin"]);

    let saved = world.saved(&run.files[0]);
    assert_eq!(run.line(&site.url("/f.bin"))["sha256"], sha256_hex(&saved));
    assert_eq!(site.requests()[3].header("if-range"), Some("\"v1\""));
    (saved, ranges_asked(&site))
}

#[test]
fn c39_a_download_goes_on_from_where_it_was_cut() {
    let (saved, asked) = after_a_cut(&[range(1, CUT, 80_000), range(1, 80_000, SIZE)]);
    assert!(saved == bytes(1));
    assert_eq!(asked, ["all", "bytes=60000-", "bytes=80000-"]);
}

#[test]
fn c39_a_200_starts_the_file_again() {
    assert!(after_a_cut(&[whole(2)]).0 == bytes(2));
}

#[test]
fn c39_a_range_is_written_where_the_server_says_that_it_starts() {
    assert!(after_a_cut(&[range(1, 51_200, SIZE)]).0 == bytes(1));
}

#[test]
fn c39_an_answer_that_cannot_continue_the_file_is_asked_for_again_without_a_range() {
    let answers = [
        range(1, CUT, SIZE).with_status(200),
        range(2, CUT, SIZE),
        range(1, 70_000, SIZE),
        Reply::status(416),
    ];
    for answer in answers {
        let (saved, asked) = after_a_cut(&[answer, whole(3)]);
        assert!(saved == bytes(3));
        assert_eq!(asked, ["all", "bytes=60000-", "all"]);
    }
}

#[test]
fn c39_a_later_process_takes_a_partial_file_up_and_leaves_a_saved_one_alone() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.in_turn("/f.bin", [whole(1).cut_after(CUT), Reply::status(500), range(1, CUT, SIZE)]);

    let first = world.download(&site, &["/f.bin"]);
    assert!(first.files[0].file.is_none() && !world.folder().path().join("files").exists());
    let second = world.download(&site, &["/f.bin"]);
    let third = world.download(&site, &["/f.bin"]);

    assert!(world.saved(&second.files[0]) == bytes(1) && third.files[0].already_saved);
    assert_eq!(ranges_asked(&site), ["all", "bytes=60000-", "bytes=60000-"]);
}

#[test]
fn c39_a_file_without_a_validator_is_never_joined_from_two_answers() {
    let mut world = World::new();
    let site = world.site("a.example");
    let unversioned = |version| {
        Reply::of("application/octet-stream", bytes(version)).header("ETag", "W/\"weak\"")
    };
    site.in_turn("/f.bin", [unversioned(1).cut_after(CUT), unversioned(2)]);

    let run = world.download(&site, &["/f.bin"]);

    assert!(world.saved(&run.files[0]) == bytes(2));
    assert_eq!(ranges_asked(&site), ["all", "all"]);
}

#[test]
fn a_file_with_the_wrong_checksum_is_not_saved() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("/good.bin", whole(1)).on("/bad.bin", Reply::text(MARKER.repeat(1000)));
    let expected = sha256_hex(&bytes(1)).to_uppercase();
    let files = ["/good.bin", "/bad.bin"].map(|path| (site.url(path), Some(&*expected)));

    let run = world.download_as(Listing::OfferedBy(site.url("/").parse().unwrap()), &files);

    assert!(world.saved(&run.files[0]) == bytes(1));
    assert!(run.files[1].reason.as_ref().unwrap().contains("checksum"));
    assert!(!world.holds(MARKER));
}

#[test]
fn a_content_coding_is_undone_unless_the_file_is_itself_an_archive() {
    for page_limit in [1 << 20, 500] {
        let mut world = World::new();
        world.options.limits.max_page_size = page_limit;
        let site = world.site("a.example");
        let noise: Vec<u8> =
            (0..SIZE as u32).flat_map(|n| n.wrapping_mul(2_654_435_761).to_be_bytes()).collect();
        let coded =
            Reply::of("application/octet-stream", gzip(&noise)).header("Content-Encoding", "gzip");
        site.on("/f.bin", coded.clone()).on("/f.tar.gz", coded);

        let run = world.download(&site, &["/f.bin", "/f.tar.gz"]);

        assert!(world.saved(&run.files[0]) == noise && world.saved(&run.files[1]) == gzip(&noise));
    }
}

#[test]
fn a_coded_file_that_unpacks_past_the_page_limit_is_still_saved() {
    let mut world = World::new();
    world.options.limits.max_page_size = 50_000;
    let site = world.site("a.example");
    let rows: String = (0..10_000).map(|row| format!("{row},name,name\n")).collect();
    site.on("/f.csv", Reply::of("text/csv", gzip(&rows)).header("Content-Encoding", "gzip"));

    let run = world.download(&site, &["/f.csv"]);

    assert!(world.saved(&run.files[0]) == rows.as_bytes());
}

#[test]
fn c34_a_large_file_whose_coding_is_broken_costs_only_itself() {
    let mut world = World::new();
    world.options.limits.max_page_size = 100;
    let site = world.site("a.example");
    let broken = whole(1).body(&gzip(bytes(1))[..300]).header("Content-Encoding", "gzip");
    site.on("/broken.bin", broken).on("/f.bin", whole(1));

    let run = world.download(&site, &["/broken.bin", "/f.bin"]);

    assert!(run.files[0].reason.as_ref().unwrap().contains("cannot be decoded"));
    assert!(world.saved(&run.files[1]) == bytes(1));
}

#[test]
fn b3_a_file_past_the_page_limit_is_judged_by_the_metadata_at_either_end() {
    let mut world = World::new();
    world.options.limits.max_page_size = 10_000;
    let site = world.site("a.example");
    let (refusal, pixels) = (mining("PROHIBITED"), format!("{MARKER} ").repeat(50_000));
    site.on("/start.gif", Reply::of("image/gif", format!("GIF89a{refusal}{pixels}")));
    site.on("/end.gif", Reply::of("image/gif", format!("GIF89a{pixels}{refusal}")));
    site.on("/free.epub", Reply::of("application/epub+zip", epub(1_000_000)));

    let run = world.download(&site, &["/start.gif", "/end.gif", "/free.epub"]);

    for url in urls(&site, &["/start.gif", "/end.gif"]) {
        assert_eq!(run.verdict(&url), "index_only embedded.reserved");
    }
    assert!(!world.holds(MARKER));
    assert!(world.saved(&run.files[2]) == epub(1_000_000), "its start alone is not a damaged book");
}

#[test]
fn b3_a_refusal_that_has_reached_the_disk_is_erased_though_its_file_is_never_finished() {
    let mut world = World::new();
    world.options.limits.max_page_size = 10_000;
    let site = world.site("a.example");
    let pixels = format!("{MARKER} ").repeat(50_000);
    let refusing = format!("GIF89a{pixels}{}", mining("PROHIBITED"));
    let cut = Reply::of("image/gif", format!("{refusing};")).cut_after(refusing.len());
    site.in_turn("/end.gif", [cut, Reply::status(404)]);

    world.download(&site, &["/end.gif"]);
    assert!(!world.holds(MARKER));

    // As kills leave them: between a file's last byte and its verdict, and in the midst of decoding one.
    let partial = |name: &str| world.folder().partial_path().join(name);
    for (name, content) in [("a", &*refusing), ("b.decoded", &pixels), ("c", "GIF89a free")] {
        std::fs::write(partial(name), content).unwrap();
    }
    world.download(&site, &["/other"]);
    assert!(!world.holds(MARKER) && partial("c").exists());
}

/// A book that states nothing, with this much in it before its empty directory.
fn epub(size: usize) -> Vec<u8> {
    let start =
        [&b"PK\x03\x04"[..], &[0; 26], b"mimetypeapplication/epub+zip", &vec![b' '; size]].concat();
    let directory = (start.len() as u32).to_le_bytes();
    [&start[..], b"PK\x05\x06", &[0; 12], &directory, &[0; 2]].concat()
}

#[test]
fn u6_a_large_file_is_written_only_once_its_policy_has_lifted_its_reservation() {
    let cases = [r#"{"permission": [{"action": "tdm:mine"}]}"#, "{}"];
    let mut world = World::new();
    let sites = world.sites(&cases, |site, policy| {
        let file = Reply::text(format!("secret-of-{} ", site.host()).repeat(10_000));
        site.on("/f.bin", file.header("tdm-reservation", "1").header("tdm-policy", "/p.json"));
        site.on("/p.json", json(*policy));
    });

    let runs = sites.iter().map(|site| world.download(site, &["/f.bin"])).collect::<Vec<_>>();

    assert!(runs[0].files[0].file.is_some() && world.holds("secret-of-case0"));
    assert!(runs[1].files[0].file.is_none() && !world.holds("secret-of-case1"));
}

#[test]
fn files_that_share_a_name_do_not_overwrite_each_other() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.handle("*", |seen| Reply::of("application/octet-stream", &*seen.path));
    let paths = ["/a/data.csv", "/b/data.csv", "/c/DATA.csv", "/a/data.csv?v=2"];

    let run = world.download(&site, &paths);

    assert_eq!(
        run.files.iter().map(|file| world.saved(file)).collect::<Vec<_>>(),
        paths.map(str::as_bytes)
    );
}

#[test]
fn c36_an_endless_error_page_does_not_hold_a_download_up() {
    let mut world = World::new();
    world.options.limits.page_timeout = 0.2;
    let site = world.site("a.example");
    site.on("/f.bin", whole(1).with_status(404).dripping(1, Duration::from_millis(20)));

    let run = world.download(&site, &["/f.bin"]);

    assert_eq!(run.files[0].reason.as_deref(), Some("status 404"));
}

#[test]
fn p9_a_refresh_asks_for_a_saved_file_conditionally() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.in_turn("/f.bin", [whole(1), Reply::status(304), whole(2)]);
    world.download(&site, &["/f.bin"]);
    world.options.refresh = true;

    let unchanged = world.download(&site, &["/f.bin"]);
    assert!(unchanged.files[0].already_saved && world.saved(&unchanged.files[0]) == bytes(1));
    let changed = world.download(&site, &["/f.bin"]);

    assert!(world.saved(&changed.files[0]) == bytes(2));
    assert_eq!(site.requests()[4].header("if-none-match"), Some("\"v1\""));
}

#[test]
fn u1_a_request_that_an_interruption_cuts_short_is_logged_and_taken_up_later() {
    let mut world = World::new();
    let site = world.site("a.example");
    let slow = whole(1).dripping(10_000, Duration::from_millis(500));
    site.in_turn("/f.bin", [slow, whole(1)]);

    let first = world.download_until(&site, "/f.bin", |progress| {
        progress.transfer.is_some_and(|it| it.done > 0)
    });
    let second = world.download(&site, &["/f.bin"]);

    assert!(!first.summary.finished);
    assert_eq!(first.outcome(&site.url("/f.bin")), "failed");
    assert!(world.saved(&second.files[0]) == bytes(1));
    assert!(ranges_asked(&site)[1].starts_with("bytes="));
}

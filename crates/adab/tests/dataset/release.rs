//! What a release holds.

use std::io::{Read, Write};
use std::num::NonZero;

use adab_dataset::{DataFormat, Release, ReleaseOptions};
use adab_folder::Output;
use adab_policy::{record_id, sha256_hex};
use adab_testweb::Reply;
use serde_json::{Value, json};

use crate::{ARABIC, Desk, ENGLISH, article, files, page, paths};

const PLAIN: &str =
    "Sailors have always watched the water, and they wrote down the hours at which it was high.";

pub fn licensed(terms: &str) -> String {
    format!("<link rel=license href='https://creativecommons.org/licenses/{terms}/'>")
}

/// A crawl of two languages, three licences, a photo and a refusal.
pub fn varied() -> Desk {
    let desk = Desk::new();
    desk.site
        .page("/ar", page(&licensed("by/4.0"), ARABIC))
        .page("/en", page(&licensed("by-nc/4.0"), ENGLISH))
        .on("/plain", Reply::text(PLAIN))
        .on("/photo.PNG", Reply::of("image/png", b"\x89PNG\r\n\x1a\n"))
        .page("/refused", article("<meta name=robots content=noai>", "REFUSED"));
    desk.fetch("/refused /photo.PNG /ar /en /plain", "--out crawl");
    desk
}

#[test]
fn a_row_has_the_main_text_its_language_its_licence_and_its_provenance() {
    let desk = varied();
    let (rows, url) = (desk.release(""), desk.site.url("/ar"));
    let expected = json!({
        "id": record_id(&url), "url": url, "title": "A title", "text": ARABIC, "language": "ar",
        "license": "CC-BY-4.0", "decision": "fetch", "rule": "allowed", "host": "127.0.0.1", "file": null,
        "sha256": sha256_hex(page(&licensed("by/4.0"), ARABIC).as_bytes()),
    });
    for (column, value) in expected.as_object().unwrap() {
        assert_eq!(&rows["/ar"][column], value, "{column}");
    }
    let line = desk.log("crawl").into_iter().find(|line| line.url == url).unwrap();
    let fetched_at: jiff::Timestamp = rows["/ar"]["fetched_at"].as_str().unwrap().parse().unwrap();
    assert_eq!(Some(fetched_at), line.sent_at);
    assert!(rows["/plain"]["text"] == PLAIN && rows["/plain"]["language"] == "en");
}

#[test]
fn a_page_in_a_legacy_encoding_is_decoded_and_a_header_may_give_its_licence() {
    let desk = Desk::new();
    let reply = Reply::of("text/html; charset=windows-1256", &b"<p>\xe3\xd1\xcd\xc8\xc7</p>"[..]);
    desk.site.on(
        "/",
        reply.header("Link", "<https://creativecommons.org/publicdomain/zero/1.0/>; rel=license"),
    );
    desk.fetch("/", "--out crawl");
    let row = &desk.release("")["/"];
    assert!(row["text"] == "مرحبا" && row["license"] == "CC0-1.0", "{row}");
}

#[test]
fn media_and_downloads_are_copied_under_their_hashes_or_only_listed() {
    let desk = varied();
    desk.site.on("/data.tar.gz", Reply::of("application/gzip", "an archive"));
    desk.download("/data.tar.gz", "--out crawl");
    let rows = desk.release("");
    for (path, ending) in [("/photo.PNG", ".png"), ("/data.tar.gz", ".tar.gz")] {
        let (file, hash) =
            (rows[path]["file"].as_str().unwrap(), rows[path]["sha256"].as_str().unwrap());
        assert_eq!(file, format!("files/{}/{hash}{ending}", &hash[..2]));
        assert_eq!(sha256_hex(&std::fs::read(desk.path("out").join(file)).unwrap()), hash);
    }
    assert_eq!(rows["/data.tar.gz"]["offered_by"], desk.site.url("/"));
    assert_eq!(files(&desk.path("out/files")).len(), 2);

    let listed = &desk.release("--no-files")["/photo.PNG"];
    assert!(listed["file"].is_null() && listed["sha256"].is_string());
    assert!(!desk.path("out/files").exists());
}

#[test]
fn a_download_whose_redirect_has_moved_is_released_once() {
    let desk = Desk::new();
    desk.site.on("/v1", Reply::text("one")).on("/v2", Reply::text("two"));
    desk.site.in_turn("/latest", [Reply::redirect("/v1"), Reply::redirect("/v2")]);
    desk.download("/latest", "--out crawl");
    desk.download("/latest", "--out crawl --refresh");
    assert_eq!(paths(&desk.release("")), "/v2");
    desk.run(&format!("takedown crawl {}", desk.urls("/v1")));
    assert_eq!(desk.release("")["/v2"]["text"], "two");
}

#[test]
fn filters_keep_the_languages_and_licences_that_are_asked_for() {
    let desk = varied();
    for (options, expected) in [
        ("--language ar", "/ar"),
        ("--language AR-eg,en", "/ar /en /plain"),
        ("--language none", "/photo.PNG /refused"),
        ("--license cc-by", "/ar"),
        ("--license CC-BY-NC-4.0 --license CC-BY-3.0", "/en"),
        ("--license none --language en", "/plain"),
        ("--license open", "/ar"),
        ("--language arb_Arab,fra", "/ar"),
    ] {
        assert_eq!(
            paths(&desk.release(&format!("--reset language,license {options}"))),
            expected,
            "{options}"
        );
    }
    assert!(!desk.path("out/files").exists());
    desk.refuses("release crawl --out out --language Arabic", "not a language tag");
}

#[test]
fn of_exact_duplicates_the_shortest_url_stays_unless_another_is_annotated() {
    let desk = Desk::new();
    desk.site.page("*", page("", ENGLISH)).robots("");
    desk.fetch("/a?from=feed /a /a/index.html", "--out crawl");
    assert_eq!(paths(&desk.release("")), "/a");
    assert_eq!(desk.manifest()["left_out"], json!({"duplicate": 2}));
    assert_eq!(desk.release("--keep-duplicates").len(), 3);
    desk.write("notes.csv", format!("url,topic\n{},sea\n", desk.urls("/a/index.html")));
    assert_eq!(
        paths(&desk.release("--annotations notes.csv --reset keep-duplicates")),
        "/a/index.html"
    );
}

#[test]
fn annotations_join_by_url_or_id_keep_their_types_and_replace_no_column() {
    let desk = varied();
    let [arabic, refused] = ["/ar", "/refused"].map(|path| desk.site.url(path));
    desk.write(
        "a.csv",
        format!("\u{feff}URL;topic;Text\r\n{arabic}#top;أدب;mine\r\nhttp://else.example/;x;y\r\n"),
    );
    let by_id = [
        json!({"id": record_id(&arabic), "score": 1, "tags": ["a"]}),
        json!({"id": record_id(&refused), "score": 0.5, "checked": true}),
    ];
    desk.write("b.jsonl", by_id.map(|row| format!("{row}\n")).concat());
    let rows = desk.release("--annotations a.csv --annotations b.jsonl");
    let pick = |path: &str| -> Value {
        ["text", "annotation_Text", "topic", "score", "tags", "checked"]
            .iter()
            .map(|it| rows[path][it].clone())
            .collect()
    };
    assert_eq!(pick("/ar"), json!([ARABIC, "mine", "أدب", 1.0, "[\"a\"]", null]));
    assert_eq!(pick("/refused"), json!([null, null, null, 0.5, null, true]));
    assert_eq!(desk.manifest()["unmatched_annotations"], 1);

    desk.write("c.csv", format!("url,topic\n{arabic},other\n"));
    desk.refuses(
        "release crawl --out out --annotations a.csv --annotations c.csv",
        "c.csv, line 2",
    );
    desk.write("d.csv", "name,topic\nx,y\n");
    desk.refuses("release crawl --out out --annotations d.csv", "d.csv");
}

#[test]
fn the_same_crawl_gives_the_same_bytes_with_any_number_of_threads() {
    let all: Vec<String> = (0..70).map(|n| format!("/{n}")).collect();
    let desk = Desk::with_pages(&all.join(" "));
    let output = Output::open([desk.path("crawl")]).unwrap();
    for format in [DataFormat::Parquet, DataFormat::Jsonl] {
        let [one, three] = [1, 3].map(|threads| {
            let (out, threads) = (format!("{format:?}-{threads}"), NonZero::new(threads).unwrap());
            let options = ReleaseOptions {
                format,
                shard_size: 0.01,
                keep_duplicates: true,
                ..Default::default()
            };
            let release = Release { options, threads, ..Release::default() };
            release.write(&output, &desk.path(&out)).unwrap();
            files(&desk.path(&out))
        });
        assert!(one == three);
        assert!(one.keys().filter(|path| path.starts_with("data")).count() > 2);
    }
    assert_eq!(desk.rows("Jsonl-3").len(), 70);
}

#[test]
fn the_manifest_has_the_checksum_of_every_file_and_the_top_domains() {
    let desk = varied();
    let manifest = desk.json("release crawl --out out --no-files");
    assert_eq!(manifest, desk.manifest());
    let mut found = files(&desk.path("out"));
    for file in manifest["files"].as_array().unwrap() {
        let bytes = found.remove(std::path::Path::new(file["path"].as_str().unwrap())).unwrap();
        assert!(file["sha256"] == sha256_hex(&bytes) && file["bytes"] == bytes.len());
    }
    assert_eq!(found.into_keys().collect::<Vec<_>>(), [std::path::Path::new("manifest.json")]);
    let text_bytes = ARABIC.len() + ENGLISH.len() + PLAIN.len();
    assert_eq!(
        manifest["top_domains"],
        json!([{"domain": "127.0.0.1", "rows": 5, "text_bytes": text_bytes}])
    );
}

#[test]
fn text_in_the_card_cannot_become_markup() {
    let desk = varied();
    let hostile = "x\"\n---\n# <script>[a](b)|`\u{2028}y";
    desk.write("a.jsonl", json!({"url": desk.site.url("/ar"), hostile: 1}).to_string());
    let options = ReleaseOptions {
        name: hostile.into(),
        description: Some(hostile.into()),
        creator: Some(hostile.into()),
        annotations: vec![desk.path("a.jsonl")],
        ..ReleaseOptions::default()
    };
    let release = Release { options, version: Some(hostile.into()), ..Release::default() };
    release.write(&Output::open([desk.path("crawl")]).unwrap(), &desk.path("out")).unwrap();
    let card = desk.read("out/README.md");
    let (header, body) = card.split_once("\n---\n").unwrap();
    assert_eq!(
        header.matches(r#""x\"\U0000000A---\U0000000A# <script>[a](b)|`\U00002028y""#).count(),
        2
    );
    assert_eq!(body.matches(r#"x" --- \# &lt;script\>\[a\](b)\|\`"#).count(), 5);
    assert!(!body.contains('<'));
}

#[test]
fn the_folders_of_several_workers_give_each_page_once() {
    let desk = Desk::new();
    desk.site.page("/a", article("", "A")).page("/b", article("", "OLD"));
    desk.fetch("/a /b", "--out crawl/one");
    desk.site.page("/b", article("", "NEW"));
    desk.fetch("/b", "--out crawl/two");
    let rows = desk.release("");
    assert!(paths(&rows) == "/a /b" && rows["/b"]["description"] == "NEW");
    desk.run("release crawl/one crawl/two --out again --as jsonl");
    assert!(files(&desk.path("again")) == files(&desk.path("out")));
}

#[test]
fn a_licence_that_was_edited_in_the_archive_ends_the_release() {
    let desk = Desk::new();
    // A coded body is stored as it came, so its record can be edited in place.
    let mut body = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    body.write_all(page("", ENGLISH).as_bytes()).unwrap();
    let reply = Reply::html(body.finish().unwrap())
        .header("content-encoding", "gzip")
        .header("link", "<https://creativecommons.org/licenses/by-nd/4.0/>; rel=license");
    desk.site.on("/a", reply);
    desk.fetch("/a", "--out crawl");
    assert_eq!(desk.release("")["/a"]["license"], "CC-BY-ND-4.0");

    let place = desk.log("crawl").pop().unwrap().warc.unwrap();
    let path = desk.path("crawl/warc").join(&place.file);
    let mut archive = std::fs::read(&path).unwrap();
    let member = &mut archive[place.offset as usize..][..place.length as usize];
    let mut record = Vec::new();
    flate2::read::GzDecoder::new(&*member).read_to_end(&mut record).unwrap();
    for bytes in [&mut *member, &mut record] {
        let at = bytes.windows(5).position(|it| it == b"by-nd").unwrap();
        bytes[at..at + 5].copy_from_slice(b"by-sa");
    }
    let mut checksum = flate2::Crc::new();
    checksum.update(&record);
    member.last_chunk_mut::<8>().unwrap()[..4].copy_from_slice(&checksum.sum().to_le_bytes());
    std::fs::write(path, archive).unwrap();

    for command in ["release crawl --out out", "verify crawl"] {
        let (status, printed) = desk.attempt(command);
        assert!(status != 0 && printed.contains("the hash that was logged"), "{printed}");
    }
}

#[test]
fn a_record_without_a_hash_of_its_own_is_checked_by_its_body() {
    let desk = Desk::with_pages("/a");
    let log = desk.read("crawl/signals.jsonl").replace("blake3", "unread");
    desk.write("crawl/signals.jsonl", &log);
    let hash = desk.release("")["/a"]["sha256"].as_str().unwrap().to_owned();

    desk.write("crawl/signals.jsonl", log.replace(&hash, &sha256_hex(b"another")));

    let (status, printed) = desk.attempt("release crawl --out out");
    assert!(status != 0 && printed.contains("the hash that was logged"), "{printed}");
}

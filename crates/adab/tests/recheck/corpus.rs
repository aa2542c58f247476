//! From anyone's archives to a release, on one machine and in shards.

use std::collections::BTreeMap;
use std::fs;

use adab_testweb::{Reply, Site};
use serde_json::Value;

use crate::warc::{gzip, record, target};
use crate::{ADAB, Desk, counts, site};

pub fn html(marker: &str) -> String {
    format!(
        "<title>{marker}</title><main><p>The tide of {marker} rises when {marker} sees the Moon over {marker}.</p></main>"
    )
}

pub fn response(url: &str, year: u32, fields: &str, status: &str, body: &str) -> String {
    let http =
        format!("HTTP/1.1 {status}\r\nContent-Type: text/html\r\nSet-Cookie: a=b\r\n\r\n{body}");
    record("response", &format!("{url}{year}"), &(target(url) + fields), &http)
        .replace("2024-", &format!("{year}-"))
}

/// A member-gzipped WARC, a plain one with a wrong length and damage, an ARC and a WACZ.
fn write_archives(desk: &Desk, site: &Site) {
    let page =
        |path: &str, year, marker: &str| response(&site.url(path), year, "", "200", &html(marker));
    let refusal = format!("<meta name=robots content=noai>{}", html("refusal"));
    let first = [
        page("/private/a", 2020, "secret"),
        page("/edited", 2022, "newer"),
        page("/a", 2020, "same"),
        response(&site.url("/opted-out"), 2022, "", "200 OK", &refusal),
        response(&site.url("/missing"), 2020, "", "404 Not Found", &html("missing")),
        response(&site.url("/cut"), 2020, "WARC-Truncated: length\r\n", "200 OK", &html("cut")),
    ];
    desk.write("in/0.warc.gz", first.iter().flat_map(|it| gzip(it)).collect::<Vec<_>>());
    let second = [
        page("/edited", 2021, "older"),
        page("/opted-out", 2021, "secret"),
        page("/long", 2020, "long").replace("</main>", "</main>..."),
        page("/damaged", 2020, "damaged").replace("Content-Length", "Content-Lost"),
        page("/a?copy", 2020, "same"),
        record("revisit", "again", &target(&site.url("/a")), ""),
    ];
    desk.write("in/1.warc", second.concat());
    let http = format!("HTTP/1.0 200\nContent-Type: text/html\n\n{}", html("old"));
    let line = format!("{} 192.0.2.1 20050102030405 text/html {}", site.url("/old"), http.len());
    desk.write(
        "in/2.arc",
        format!("filedesc://2.arc 0.0.0.0 20050102030405 text/plain 2\n1\n\n{line}\n{http}\n"),
    );

    let mut wacz = rawzip::ZipArchiveWriter::new(Vec::new());
    let (mut entry, config) = wacz.new_file("archive/data.warc.gz").start().unwrap();
    let mut writer = config.wrap(&mut entry);
    std::io::Write::write_all(&mut writer, &gzip(&page("/zipped", 2023, "zipped"))).unwrap();
    let (_, descriptor) = writer.finish().unwrap();
    entry.finish(descriptor).unwrap();
    desk.write("in/3.wacz", wacz.finish().unwrap());
}

/// The rows of a release of this folder by their paths, without the time of their check.
pub fn release(desk: &Desk, site: &Site, folder: &str) -> BTreeMap<String, Value> {
    desk.run_offline(&format!("release {folder} --out {folder}-release --as jsonl"));
    let keyed = |line: &str| {
        let mut row: Value = serde_json::from_str(line).unwrap();
        row["checked_at"].take();
        (row["url"].as_str().unwrap().replace(&site.url(""), ""), row)
    };
    desk.read(&format!("{folder}-release/data/train-00000.jsonl")).lines().map(keyed).collect()
}

#[test]
fn rechecked_archives_are_released_as_a_crawl_of_their_newest_captures() {
    let (desk, site) = (Desk::new(), site());
    write_archives(&desk, &site);
    assert_eq!(counts(&desk.recheck("in")), [11, 2, 0, 1]);
    let rows = release(&desk, &site, "out");
    assert_eq!(
        rows.keys().collect::<Vec<_>>(),
        ["/a", "/cut", "/edited", "/long", "/old", "/opted-out", "/zipped"]
    );
    assert!(rows["/edited"]["title"] == "newer" && rows["/opted-out"]["text"].is_null());
    assert_eq!(
        [&rows["/old"]["source_file"], &rows["/old"]["fetched_at"]],
        ["2.arc", "2005-01-02T03:04:05.000000Z"]
    );
    assert_eq!([&rows["/cut"]["truncated"], &rows["/a"]["truncated"]], [true, false]);
    assert!(desk.run_offline("search out zipped").contains("/zipped"));
    assert!(
        desk.run_offline(&format!("explain out {}", site.url("/private/a")))
            .contains("robots.disallow")
    );
    desk.run_offline("verify out");

    let lines = desk.logged().len();
    desk.recheck("in");
    assert_eq!(desk.logged().len(), lines);
    desk.recheck("in --exclude /edited");
    desk.run_offline(&format!("takedown out {}", site.url("/long")));
    let later = release(&desk, &site, "out");
    assert_eq!(later.keys().collect::<Vec<_>>(), ["/a", "/cut", "/old", "/opted-out", "/zipped"]);
    let copies = fs::read_dir(desk.path("out/warc")).unwrap().map(|it| it.unwrap().file_name());
    assert_eq!(
        copies
            .filter(|name| {
                let name = name.to_string_lossy();
                name.starts_with("captures-") && name.ends_with(".gz")
            })
            .count(),
        8
    );
    desk.run_offline("verify out");
}

#[test]
fn r4_shards_send_no_request_and_join_into_the_release_of_one_machine() {
    let (desk, site) = (Desk::new(), site());
    write_archives(&desk, &site);
    desk.run("recheck in --out rules --rules-only");
    for shard in [0, 1, 2, 3, 4, 1] {
        if shard == 4 {
            let early = desk.command_offline("release shards --out early").output().unwrap();
            assert!(String::from_utf8_lossy(&early.stderr).contains("--shard 4/5"));
        }
        desk.run(&format!("recheck in --rules rules --shard {shard}/5 --out shards/{shard}"));
    }
    assert_eq!(site.requests().len(), 2);
    desk.recheck("in");
    assert_eq!(release(&desk, &site, "shards"), release(&desk, &site, "out"));
    desk.run_offline("verify rules shards");
}

#[test]
fn u14_an_archived_feeds_licence_covers_its_page_in_any_file_or_shard() {
    let (desk, site) = (Desk::new(), site());
    let terms = "<rsl:license><rsl:prohibits>ai-train</rsl:prohibits></rsl:license>";
    let item = format!("<item><link>/post</link><rsl:content url=''>{terms}</rsl:content></item>");
    let feed =
        format!("<rss xmlns:rsl='https://rslstandard.org/rsl'><channel>{item}</channel></rss>");
    let page = |path: &str, marker| response(&site.url(path), 2020, "", "200", &html(marker));
    desk.write("in/0.warc", page("/post", "secret") + &page("/open", "open"));
    let capture = response(&site.url("/feed"), 2020, "", "200", &feed);
    desk.write("in/1.warc", capture.replace("text/html", "text/xml "));
    let with_text = |folder| {
        let mut rows = release(&desk, &site, folder);
        rows.retain(|_, row| row["text"].is_string());
        rows.into_keys().collect::<Vec<_>>()
    };

    desk.recheck("in");
    let lines = desk.logged().len();
    desk.recheck("in");
    assert_eq!(desk.logged().len(), lines);
    assert!(!fs::read_to_string(desk.path("out/data/0.warc")).unwrap().contains("secret"));
    assert_eq!(with_text("out"), ["/open"]);
    desk.run_offline("verify out");

    desk.run("recheck in --out rules --rules-only");
    for shard in 0..2 {
        desk.run(&format!("recheck in --rules rules --shard {shard}/2 --out shards/{shard}"));
    }
    assert_eq!(with_text("shards"), ["/open"]);
    desk.run_offline("verify rules shards");
}

#[test]
fn the_log_of_a_shard_is_five_times_smaller_and_can_be_explained_verified_and_added_to() {
    let (desk, site) = (Desk::new(), site());
    site.robots("User-agent: *\nDisallow: /private/\nDisallow: /.well-known/\n");
    let urls: String = (0..2000).map(|number| site.url(&format!("/{number}\n"))).collect();
    desk.write("urls.txt", urls + &site.url("/private/a"));
    desk.run("recheck urls.txt --out rules --rules-only");
    for _ in 0..2 {
        assert_eq!(counts(&desk.recheck("urls.txt --rules rules")), [2000, 1, 0, 0]);
        assert_eq!(desk.logged().len(), 2001);
    }
    let packed = fs::read(desk.path("out/signals.jsonl.zst")).unwrap();
    assert!(packed.len() < 2001 * 100 && !desk.path("out/signals.jsonl").exists());
    let explained = desk.run_offline(&format!("explain out {}", site.url("/private/a")));
    assert!(explained.contains("robots.disallow"));
    desk.run_offline("verify rules out");

    desk.write("out/signals.jsonl.zst", &packed[..packed.len() / 2]);
    assert!(!desk.command_offline("verify rules out").output().unwrap().status.success());
    desk.write("out/signals.jsonl.zst", &packed);
    let alone = desk.command_offline("verify out").output().unwrap();
    assert!(String::from_utf8_lossy(&alone.stderr).contains("--rules rules"));
    desk.command_offline(&format!("takedown out {}", site.url("/7"))).output().unwrap();
    assert_eq!(desk.read("out/signals.jsonl").lines().count(), 2002);
    assert_eq!(counts(&desk.recheck("urls.txt --rules rules")), [1999, 2, 0, 0]);
    desk.run_offline("verify rules out");
}

#[test]
fn u17_the_text_of_a_capture_that_todays_files_refuse_is_cut_from_the_sites_other_pages() {
    let prose = |marker: &str, words| {
        (0..words).map(|word| format!("{marker}{word} ")).collect::<String>() + "."
    };
    let reservations = [
        r#"[{"location": "/reserved", "tdm-reservation": 1}]"#,
        r#"[{"location": "/open", "tdm-reservation": 0}, {"location": "/", "tdm-reservation": 1}]"#,
    ];
    for (tdmrep, damage) in reservations.into_iter().zip(["", "damage\n"]) {
        let (desk, site) = (Desk::new(), site());
        site.on("/.well-known/tdmrep.json", Reply::of("application/json", tdmrep));
        let [own, reserved, private] = [prose("own", 200), prose("kept", 40), prose("hid", 40)];
        let page = |path: &str, text: &str| {
            response(&site.url(path), 2020, "", "200", &format!("<main><p>{text}</p></main>"))
        };
        let quoting = page("/open", &format!("{own}</p><p>{reserved}</p><p>{private}"));
        let refused = [page("/reserved", &reserved), page("/private/a", &private)].concat();
        desk.write("in.warc", quoting + damage + &refused);
        desk.recheck("in.warc");
        assert_eq!(release(&desk, &site, "out")["/open"]["text"], own);
        desk.run_offline("verify out");
    }
}

#[test]
fn u12_a_takedown_reaches_every_copy_under_data() {
    let (desk, site) = (Desk::new(), site());
    let text = (0..40).map(|word| format!("erased{word} ")).collect::<String>();
    let page = |path: &str, text: &str| {
        response(&site.url(path), 2020, "", "200", &format!("<main><p>{text}</p></main>"))
    };
    let gone = site.url("/gone");
    let records = [
        page("/gone", &text),
        record("conversion", "text", &target(&gone), &text),
        page("/tag/all", &text),
        page("/stays", "Another text."),
    ];
    desk.write("in/plain.warc", records.concat());
    desk.write("in/packed.warc.gz", records.iter().flat_map(|it| gzip(it)).collect::<Vec<_>>());
    desk.write("in/rows.csv", format!("url,text\n{gone},{text}\n{},own\n", site.url("/stays")));
    let assert_erased = || {
        let paths =
            ["out/data", "out/warc"].iter().flat_map(|it| desk.path(it).read_dir().unwrap());
        for path in paths.map(|entry| entry.unwrap().path()) {
            let (bytes, mut held) = (fs::read(&path).unwrap(), String::new());
            if std::io::Read::read_to_string(
                &mut flate2::read::MultiGzDecoder::new(&bytes[..]),
                &mut held,
            )
            .is_err()
            {
                held = String::from_utf8(bytes).unwrap();
            }
            assert!(!held.contains("erased1"), "{}", path.display());
            assert!(path.starts_with(desk.path("out/warc")) || held.contains("/stays"));
        }
        desk.run_offline("verify out");
    };

    desk.recheck("in");
    desk.run_offline(&format!("takedown out {gone}"));
    assert_erased();
    desk.recheck("in");
    assert_erased();
}

#[test]
fn r4_a_list_of_hosts_gives_rules_and_an_origin_that_they_lack_is_unasked() {
    let (desk, asked, failing, other) = (Desk::new(), site(), site(), site());
    failing.on("/robots.txt", Reply::status(500));
    desk.write("hosts.txt", format!("{}\n{}\n", asked.url(""), failing.url("")));
    desk.run("recheck hosts.txt --out rules --rules-only");
    let urls = [asked.url("/a"), asked.url("/private/b"), failing.url("/c"), other.url("/d")];
    desk.write("urls.txt", urls.join("\n"));
    assert_eq!(counts(&desk.recheck("urls.txt --rules rules")), [1, 1, 2, 0]);
    assert!(other.requests().is_empty());

    assert!(desk.refusal("urls.txt --out a --shard 0/2").contains("needs --rules"));
    assert!(desk.refusal("urls.txt --out a --rules rules --shard 2/2").contains("from 0"));
    assert!(desk.refusal("urls.txt --out a --rules out").contains("--rules-only"));
}

#[test]
fn a_release_of_an_archive_or_of_rechecked_tables_says_what_to_run() {
    let (desk, site) = (Desk::new(), site());
    write_archives(&desk, &site);
    desk.write("urls.txt", site.url("/a"));
    desk.recheck("urls.txt");
    for input in ["in", "in/0.warc.gz", "out"] {
        let mut command = std::process::Command::new(ADAB);
        let output = command
            .args(["release", input, "--out", "release"])
            .current_dir(&desk.0)
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains("adab recheck ARCHIVES"),
            "{input}"
        );
    }
}

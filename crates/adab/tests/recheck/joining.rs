//! The text that a recheck refines, and the join of many shards in parts.

use std::fs;

use adab_testweb::Site;

use crate::corpus::{html, release, response};
use crate::warc::gzip;
use crate::{Desk, site};

fn prose(marker: &str, words: usize) -> String {
    (0..words).map(|word| format!("{marker}{word} ")).collect::<String>() + "."
}

/// Six sites in three files. Each has a page that quotes a refused one, and all have near copies of one text. The last
/// also has the bytes of a page that the first marks as refused in its header.
fn write_sites(desk: &Desk) -> Vec<Site> {
    let web = adab_testweb::Web::new();
    let sites: Vec<Site> = (1..=6).map(|host| web.site(&format!("127.0.0.{host}"))).collect();
    let mut files = [Vec::new(), Vec::new(), Vec::new()];
    for (index, site) in sites.iter().enumerate() {
        site.robots("User-agent: *\nDisallow: /private/\n");
        let page = |path: &str, status: &str, text: &str| {
            gzip(&response(&site.url(path), 2020, "", status, &format!("<main><p>{text}</main>")))
        };
        let [own, hidden] = ["own", "hidden"].map(|it| prose(&format!("{it}{index}x"), 120));
        files[0].extend(page("/private/a", "200", &hidden));
        files[1].extend(page("/quoting", "200", &format!("{own}<p>{hidden}")));
        files[2].extend(page("/mail", "200", &format!("Write to site{index}@mail.org today.")));
        let copy = format!("{} {index}", prose("common", 300));
        files[index % 3].extend(page("/copy", "200", &copy));
        match index {
            0 => files[0].extend(page("/same", "200\r\nX-Robots-Tag: noai", "Reserved.")),
            5 => files[2].extend(page("/same", "200", "Reserved.")),
            _ => {}
        }
    }
    for (index, file) in files.iter().enumerate() {
        desk.write(&format!("in/{index}.warc.gz"), file);
    }
    sites
}

#[test]
fn u17_shards_that_are_joined_a_site_at_a_time_give_the_same_rows() {
    let desk = Desk::new();
    let _sites = write_sites(&desk);
    desk.run("recheck in --out rules --rules-only");
    for shard in 0..3 {
        desk.run(&format!("recheck in --rules rules --shard {shard}/3 --out shards/{shard}"));
    }
    let shards = adab_folder::Output::open([desk.path("shards")]).unwrap();
    let [whole, parts] = [("whole", u64::MAX), ("parts", 100)].map(|(name, part_bytes)| {
        let mut release = adab_dataset::Release { part_bytes, ..Default::default() };
        release.options.format = adab_dataset::DataFormat::Jsonl;
        let totals = release.write(&shards, &desk.path(name)).unwrap().totals;
        let sorted = |file: &str| {
            let text = desk.read(&format!("{name}/{file}"));
            text.lines().map(str::to_owned).collect::<std::collections::BTreeSet<_>>()
        };
        (totals, sorted("data/train-00000.jsonl"), sorted("omitted.tsv"))
    });
    assert_eq!(whole, parts);
    let left_out = serde_json::json!({"copy_of_refused": 1, "near_duplicate": 5});
    assert_eq!((whole.0.rows, serde_json::json!(whole.0.left_out)), (14, left_out));
    assert!(!parts.1.iter().any(|row| row.contains("hidden") || row.contains("@mail.org")));
    assert_ne!(
        desk.read("whole/data/train-00000.jsonl"),
        desk.read("parts/data/train-00000.jsonl")
    );
}

#[test]
fn the_text_that_a_recheck_refined_gives_the_rows_of_its_captures_under_any_options() {
    let desk = Desk::new();
    let _sites = write_sites(&desk);
    desk.run("recheck in --out rules --rules-only");
    desk.run("recheck in --rules rules --out refined");
    desk.run("recheck in --rules rules --out bare --no-text");
    let options =
        ["", "--keep-personal-data", "--text markdown", "--min-words 9 --keep-duplicates"];
    for (index, options) in options.into_iter().enumerate() {
        let [refined, bare] = ["refined", "bare"].map(|folder| {
            desk.run_offline(
                format!("release {folder} --out {folder}{index} {options}").trim_end(),
            );
            desk.read(&format!("{folder}{index}/fingerprints.txt"))
        });
        assert_eq!(refined, bare, "{options}");
    }
}

#[test]
fn u12_a_release_needs_only_the_refined_text_and_a_takedown_erases_that_too() {
    let (desk, site) = (Desk::new(), site());
    let page = |marker: &str| {
        gzip(&response(&site.url(&format!("/{marker}")), 2020, "", "200", &html(marker)))
    };
    desk.write("in.warc.gz", [page("kept"), page("unwanted")].concat());
    desk.recheck("in.warc.gz");
    desk.run_offline(&format!("takedown out {}", site.url("/unwanted")));
    desk.run_offline("verify out");
    for path in adab_folder::Folder::at(desk.path("out")).warc_files().unwrap() {
        let (name, bytes) = (path.to_string_lossy(), fs::read(&path).unwrap());
        let text = std::io::read_to_string(flate2::read::MultiGzDecoder::new(&bytes[..])).unwrap();
        assert!(!text.contains("tide of unwanted"), "{name}");
        if name.contains("captures-") && !name.ends_with("-text.warc.gz") {
            fs::remove_file(&path).unwrap();
        }
    }
    let rows = release(&desk, &site, "out");
    assert_eq!(rows.keys().collect::<Vec<_>>(), ["/kept"]);
}

//! The CDXJ index.

use adab_folder::{Output, Place};
use serde_json::Value;

use crate::Desk;

/// Paths, and how their keys end.
const KEYS: [(&str, &str); 6] = [
    ("/", "/"),
    ("/Docs//Intro/", "/docs/intro"),
    ("/a%2520b%7E", "/a%20b~"),
    ("/find?q=x&a-b=1&a=2", "/find?a=2&a-b=1&q=x"),
    ("/s?PHPSESSID=0123456789abcdef0123456789abcdef&p=1", "/s?p=1"),
    ("/أدب", "/%d8%a3%d8%af%d8%a8"),
];

fn indexed() -> Desk {
    let desk = Desk::with_pages(&KEYS.map(|(path, _)| path).join(" "));
    assert_eq!(desk.json("cdxj crawl")["captures"], KEYS.len());
    desk
}

#[test]
fn the_index_is_sorted_by_key_and_points_to_each_record() {
    let desk = indexed();
    let mut archive = Output::open([desk.path("crawl")]).unwrap().archive();
    let mut keys = Vec::new();
    for line in desk.read("crawl/indexes/index.cdxj").lines() {
        let [key, time, json] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let capture: Value = serde_json::from_str(json).unwrap();
        let [file, offset, length] =
            ["filename", "offset", "length"].map(|it| capture[it].as_str().unwrap());
        let place = Place::new(file.into(), offset.parse().unwrap(), length.parse().unwrap());
        let record = archive.record(&place).unwrap();
        assert_eq!(record.target(), capture["url"].as_str());
        assert!(record.field("WARC-Date").unwrap().replace(['-', ':', 'T'], "").starts_with(time));
        keys.push(key.to_owned());
    }
    let mut expected =
        KEYS.map(|(_, end)| format!("1,0,0,127:{}){end}", desk.site.address().port()));
    expected.sort();
    assert_eq!(keys, expected);
}

#[test]
fn u12_a_takedown_removes_its_lines_from_the_index() {
    let desk = indexed();
    assert_eq!(desk.json(&format!("takedown crawl {}", desk.urls("/أدب")))["cdxj_lines"], 1);
    let index = desk.read("crawl/indexes/index.cdxj");
    assert!(index.lines().count() == KEYS.len() - 1 && !index.contains("%d8"));
    desk.run("verify crawl");
    desk.run("cdxj crawl");
    assert_eq!(desk.read("crawl/indexes/index.cdxj"), index);
}

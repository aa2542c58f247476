//! Other people's pages and sitemaps.

use std::fs;
use std::path::{Path, PathBuf};

use adab_scan::{MAX_LINKS, decode, read_sitemap, recognise_wall, scan};
use adab_testkit::shared_data;

use crate::oracle::both_readings;

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        paths.filter(|it| it.extension().is_none_or(|it| it != "tsv" && it != "json")).collect();
    files.sort();
    files
}

#[test]
#[ignore = "needs ../shared"]
fn s7_no_real_page_is_mistaken_for_a_wall() {
    let folders = [shared_data("pages"), shared_data("articles"), shared_data("wcxb").join("html")];
    let paths = folders.map(|folder| files(&folder)).concat();
    assert_eq!(paths.len(), 445 + 181 + 1497);
    let wall = |path: &PathBuf| {
        let body = fs::read(path).unwrap();
        let page = scan(&body, Some("text/html"), MAX_LINKS).unwrap();
        let wall = recognise_wall(200, &http::HeaderMap::new(), &body, Some(&page))?;
        Some((path.file_name().unwrap().to_str().unwrap().to_owned(), wall.evidence))
    };
    // The collection's own crawler was given one real wall.
    let real_wall = ("0551.html".to_owned(), "anubis_challenge".to_owned());
    assert_eq!(paths.iter().filter_map(wall).collect::<Vec<_>>(), [real_wall]);
}

#[test]
#[ignore = "needs ../shared"]
fn real_pages_have_the_links_that_another_tokenizer_finds() {
    for path in files(&shared_data("pages")).iter().step_by(8) {
        let body = fs::read(path).unwrap();
        // The other reading knows only anchors and frames.
        let html =
            decode(&body, None).text.to_lowercase().replace("<link", "<x").replace("<meta", "<x");
        let (ours, theirs) = both_readings(&html);
        assert_eq!(ours, theirs, "{}", path.display());
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_sitemap_has_entries() {
    let paths = files(&shared_data("sitemaps"));
    assert_eq!(paths.len(), 25);
    for path in paths {
        let sitemap = read_sitemap(&fs::read(&path).unwrap());
        assert!(sitemap.is_ok_and(|it| !it.entries.is_empty()), "{}", path.display());
    }
}

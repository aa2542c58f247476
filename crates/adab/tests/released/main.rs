//! What release 0.1.0 wrote opens, whole, and goes on. `write.sh` made the folders with that release's binary.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use adab_testweb::{Reply, Site, Web};
use serde_json::Value;
use tempfile::TempDir;

const SITE: &str = "http://127.77.0.1:18471";
const OPTIONS: &str = "--contact team@example.org --delay 0 --allow-network 127.77.0.1";

/// The folders name the site's port, so there is one site, which one test at a time uses.
static SERVED: LazyLock<Mutex<Site>> = LazyLock::new(|| {
    let site = Web::new().site_at("127.77.0.1", 18471);
    for file in fs::read_dir(here("site")).unwrap().map(Result::unwrap) {
        let bytes = fs::read(file.path()).unwrap();
        match file.file_name().to_str().unwrap() {
            "robots.txt" => site.robots(bytes),
            "index.html" => site.page("/", bytes),
            name => site.page(&format!("/{name}"), bytes),
        };
    }
    Mutex::new(site)
});

struct Released {
    folder: TempDir,
    site: MutexGuard<'static, Site>,
    earlier_requests: usize,
}

fn here(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

impl Released {
    fn new() -> Self {
        let (folder, site) =
            (TempDir::new().unwrap(), SERVED.lock().unwrap_or_else(PoisonError::into_inner));
        let packed = flate2::read::GzDecoder::new(fs::File::open(here("0.1.0.tar.gz")).unwrap());
        tar::Archive::new(packed).unpack(&folder).unwrap();
        Self { folder, earlier_requests: site.paths().len(), site }
    }

    /// Runs a command, checks its exit status, and returns all that it printed.
    #[track_caller]
    fn run(&self, status: i32, arguments: &str) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_adab"));
        let output =
            command.args(arguments.split_whitespace()).current_dir(&self.folder).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {printed}");
        printed
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    fn pages_asked(&self) -> Vec<String> {
        let mut paths = self.site.paths().split_off(self.earlier_requests);
        paths.retain(|path| path == "/" || path.ends_with(".html"));
        paths.sort();
        paths
    }
}

#[test]
fn a_crawl_verifies_resumes_and_refreshes() {
    let old = Released::new();
    old.run(0, "verify crawl");
    old.run(0, &format!("crawl {SITE}/ --out crawl --exclude private {OPTIONS}"));
    // That release took no fingerprints of the page that refuses.
    assert_eq!(old.pages_asked(), ["/later.html", "/reserved.html"]);
    old.run(0, "crawl --out crawl --refresh");
    assert_eq!(
        old.pages_asked(),
        [
            "/",
            "/later.html",
            "/later.html",
            "/qahwa.html",
            "/reserved.html",
            "/reserved.html",
            "/tea.html"
        ]
    );
    old.run(0, "verify crawl");
}

#[test]
fn u17_listings_wait_for_a_resume_and_articles_do_not() {
    let old = Released::new();
    old.site
        .page("/tag/all", format!("<main><p>{}</main>", "A listing may show any post. ".repeat(9)));
    let reserved = Reply::html(fs::read(here("site/reserved.html")).unwrap());
    old.site.in_turn("/reserved.html", [Reply::status(500), reserved]);
    old.run(0, &format!("crawl {SITE}/tag/all --out crawl --exclude private {OPTIONS}"));
    let release = "release crawl --out all --as jsonl --keep-listings";
    assert!(old.run(0, release).contains("`adab crawl --out crawl`"));
    let rows = old.read("all/data/train-00000.jsonl");
    assert!(rows.contains("/tea.html") && !rows.contains("/tag/all"));

    old.run(0, "crawl --out crawl");
    assert!(!old.run(0, release).contains("`adab crawl"));
    // What that release took down has no fingerprints either, and cannot be asked for.
    assert!(old.read("all/omitted.tsv").contains("copy_of_taken_down"));
}

#[test]
fn a_resume_that_forgets_what_the_folder_could_not_remember_is_refused() {
    let old = Released::new();
    assert!(old.run(2, "crawl --out crawl").contains("give them again"));
    assert_eq!(old.site.paths().len(), old.earlier_requests);
}

#[test]
fn a_lost_state_is_rebuilt() {
    let old = Released::new();
    fs::remove_file(old.folder.path().join("crawl/state.sqlite")).unwrap();
    old.run(0, "rebuild crawl");
    old.run(0, &format!("crawl {SITE}/ --out crawl --exclude private {OPTIONS}"));
    // The archive has no copy of a page that refuses, so its links are known only by asking again.
    assert_eq!(old.pages_asked(), ["/later.html", "/reserved.html"]);
}

#[test]
fn a_release_is_continued_and_an_index_is_searched() {
    let old = Released::new();
    assert!(old.run(0, "search crawl قهوة").contains("/qahwa.html"));
    assert!(!old.run(0, "search crawl cocoa").contains("/erased.html"));
    old.run(0, &format!("crawl --out crawl --exclude private {OPTIONS}"));
    old.run(0, "release crawl --out release");
    let manifest: Value = serde_json::from_str(&old.read("release/manifest.json")).unwrap();
    assert_ne!(manifest["version"], "1.0.0");
    let added: Vec<String> = old
        .read("release/changes.tsv")
        .lines()
        .filter(|line| line.contains("\tadded"))
        .map(Into::into)
        .collect();
    assert_eq!(added.len(), 1, "{added:?}");
}

#[test]
fn a_recheck_a_survey_and_a_policy_page_go_on() {
    let old = Released::new();
    old.run(0, &format!("recheck rows.csv --out recheck {OPTIONS}"));
    assert_eq!(old.read("recheck/data/rows.csv"), format!("url\n{SITE}/tea.html\n"));
    old.run(0, "verify recheck");
    assert!(
        old.run(0, &format!("survey --input hosts.txt --out survey {OPTIONS}")).contains("1 of 1")
    );
    assert_eq!(old.pages_asked(), [""; 0]);
    assert!(old.run(0, "policy --out policy --contact team@example.org").contains("version 2"));
}

#[test]
#[ignore = "needs PostgreSQL and psql: see .ci/servers"]
fn a_fleets_frontier_goes_on() {
    let (old, database) = (Released::new(), std::env::var("ADAB_TEST_POSTGRES").unwrap());
    let mut restore = Command::new("psql");
    restore.args([
        &database,
        "--quiet",
        "--set=ON_ERROR_STOP=1",
        "--command=DROP SCHEMA IF EXISTS released CASCADE",
        "--file=frontier.sql",
    ]);
    assert!(restore.current_dir(&old.folder).output().unwrap().status.success());
    old.run(0, &format!("crawl --out worker --frontier {database}?schema=released {OPTIONS}"));
    assert_eq!(old.pages_asked().len(), 5, "{:?}", old.pages_asked());
    old.run(0, "verify worker");
}

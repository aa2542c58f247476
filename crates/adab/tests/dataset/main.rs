//! `release`, `takedown` and `cdxj`, through the binary, on crawls of sites on loopback.

mod later;
mod outages;
mod passages;
mod readers;
mod refining;
mod refusals;
mod release;
mod replacing;
mod replay;
mod takedown;

use std::collections::BTreeMap;
use std::fs;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::Command;

use adab_folder::{Folder, Line};
use adab_testweb::{Site, Web};
use serde_json::Value;
use tempfile::TempDir;

const CRAWLER: &str = "--contact team@example.org --delay 0 --allow-network 127.0.0.1/32";
const ENGLISH: &str = "The tide rises twice a day, because the Moon pulls the near side of the Earth more than the far side.";
const ARABIC: &str =
    "من آداب الزيارة أن تستأذن قبل الدخول، وأن تعرّف بنفسك، وألا تثقل على أهل البيت في أوقات راحتهم.";

/// A folder in which commands run, and a site for them to crawl.
struct Desk {
    folder: TempDir,
    site: Site,
}

impl Desk {
    fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), site: Web::new().site("127.0.0.1") }
    }

    /// A desk whose `crawl` holds a page at each path, with the path in capitals as its marker.
    fn with_pages(paths: &str) -> Self {
        let desk = Self::new();
        for path in paths.split(' ') {
            desk.site.page(path, article("", &format!("MARKER{}", path.to_uppercase())));
        }
        desk.fetch(paths, "--out crawl");
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn urls(&self, paths: &str) -> String {
        paths.split(' ').map(|path| self.site.url(path)).collect::<Vec<_>>().join(" ")
    }

    /// Runs `adab` with arguments that are split at spaces, and returns its status and all that it printed.
    fn attempt(&self, arguments: &str) -> (i32, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_adab"));
        let output = command.args(arguments.split(' ')).current_dir(&self.folder).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), printed)
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let (status, printed) = self.attempt(arguments);
        assert_eq!(status, 0, "adab {arguments}: {printed}");
        printed
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --format json"))).unwrap()
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, cause: &str) {
        let (status, printed) = self.attempt(arguments);
        assert!(status == 2 && printed.contains(cause), "adab {arguments}: {status}, {printed}");
    }

    #[track_caller]
    fn fetch(&self, paths: &str, options: &str) {
        self.run(&format!("fetch {} {CRAWLER} {options}", self.urls(paths)));
    }

    /// A refused file is not saved, which is status 1.
    #[track_caller]
    fn download(&self, paths: &str, options: &str) {
        let (urls, page) = (self.urls(paths), self.site.url("/"));
        let (status, printed) =
            self.attempt(&format!("download {urls} --offered-by {page} {CRAWLER} {options}"));
        assert!(status <= 1, "{printed}");
    }

    /// Releases `crawl` into `out` as JSON Lines, and returns the rows by the paths of their URLs.
    #[track_caller]
    fn release(&self, options: &str) -> BTreeMap<String, Value> {
        self.run(format!("release crawl --out out --as jsonl {options}").trim());
        self.rows("out")
    }

    fn rows(&self, release: &str) -> BTreeMap<String, Value> {
        let shards = files(&self.path(release).join("data")).into_values().flatten().collect();
        let keyed = |line: &str| {
            let row: Value = serde_json::from_str(line).unwrap();
            (row["url"].as_str().unwrap().replace(&self.site.url(""), ""), row)
        };
        String::from_utf8(shards).unwrap().lines().map(keyed).collect()
    }

    fn manifest(&self) -> Value {
        serde_json::from_str(&self.read("out/manifest.json")).unwrap()
    }

    fn log(&self, crawl: &str) -> Vec<Line> {
        Folder::at(self.path(crawl)).log().unwrap().map(Result::unwrap).collect()
    }

    /// All that a folder holds, as text, with its archives and Parquet files unpacked.
    fn everything_in(&self, folder: &str) -> String {
        let unpack =
            |(name, bytes): (PathBuf, Vec<u8>)| match name.extension().and_then(|it| it.to_str()) {
                Some("gz") => adab_warc::Reader::new(BufReader::new(&bytes[..]))
                    .unwrap()
                    .map(|record| String::from_utf8_lossy(&record.unwrap().block).into_owned())
                    .collect(),
                Some("parquet") => adab_table::read_rows(&self.path(folder).join(name))
                    .unwrap()
                    .map(|row| format!("{:?}", row.unwrap()))
                    .collect(),
                _ => String::from_utf8_lossy(&bytes).into_owned(),
            };
        files(&self.path(folder)).into_iter().map(unpack).collect()
    }

    /// Runs one of the scripts beside these tests, with the Python on the path.
    #[track_caller]
    fn python(&self, script: &str, arguments: &[&str]) -> String {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/dataset").join(script);
        let mut python = Command::new("python3");
        let output = python.arg(script).args(arguments).current_dir(&self.folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

/// Every file under a folder, by its path there.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            found.extend(files(&entry.path()).into_iter().map(|(path, it)| (name.join(path), it)));
        } else {
            found.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    found
}

fn page(head: &str, text: &str) -> String {
    format!(
        "<!doctype html><html><head><title>A title</title>{head}</head>\
         <body><nav><a href=/>Home</a></nav><main><p>{text}</p></main></body></html>"
    )
}

/// An English page with a marker in its description, and so often in its text that it is no copy of another.
fn article(head: &str, marker: &str) -> String {
    let text = ENGLISH.replace(" the ", &format!(" {marker} the "));
    page(&format!("<meta name=description content='{marker}'>{head}"), &format!("{text} {marker}"))
}

fn paths(rows: &BTreeMap<String, Value>) -> String {
    rows.keys().cloned().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_demo_ends_with_a_release_and_a_verification() {
    let desk = Desk::new();
    let printed = desk.run("demo --out demo");
    assert!(printed.contains("Released version 1.0.0"), "{printed}");
    assert!(printed.lines().last().unwrap().starts_with("Every promise was kept"), "{printed}");
    let release = desk.everything_in("demo/release");
    assert!(release.contains("The Moon pulls") && !release.contains("not trained on"));
}

#[test]
fn a_parquet_file_seeds_a_crawl() {
    let desk = Desk::with_pages("/a /b");
    desk.run("release crawl --out out");
    desk.run(&format!("fetch --input out/data/train-00000.parquet --out again {CRAWLER}"));
    assert_eq!([desk.site.count("/a"), desk.site.count("/b")], [2, 2]);
}

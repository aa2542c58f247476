//! A state that is older than its log, missing or damaged, and a log that has lost its end.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use adab_testweb::Reply;

use crate::Desk;

const PAGES: usize = 30;
const CRAWL: &str = "crawl SITE/0 --exhaustive";

/// A chain of pages, so that each is found only through the one before it.
fn chain() -> Desk {
    let desk = Desk::new();
    for page in 0..PAGES {
        let html = format!("<p>The words of page {page}.</p><a href=/{}></a>", (page + 1) % PAGES);
        desk.site.page(&format!("/{page}"), html);
    }
    desk
}

impl Desk {
    fn copy(&self, from: &str, to: &str) {
        fs::copy(self.path(from), self.path(to)).unwrap();
    }

    fn opt_out(&self, path: &str) {
        self.site.page(path, "<meta name=robots content=noai><p>Not for training.");
    }

    /// The paths that a new release has the text of.
    fn released(&self) -> Vec<String> {
        self.run_exactly("release out --out release --as jsonl").ended(0, "");
        let shards = fs::read_dir(self.path("release/data")).unwrap();
        let text: String =
            shards.map(|it| fs::read_to_string(it.unwrap().path()).unwrap()).collect();
        let rows = text.lines().map(|row| serde_json::from_str::<serde_json::Value>(row).unwrap());
        let with_text = rows.filter(|row| row["text"].is_string());
        with_text.map(|row| row["url"].as_str().unwrap().replace(&self.site.url(""), "")).collect()
    }
}

fn files_under(folder: &Path) -> BTreeMap<PathBuf, (SystemTime, Vec<u8>)> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(files_under(&path));
        } else {
            let modified = path.metadata().unwrap().modified().unwrap();
            files.insert(path.clone(), (modified, fs::read(path).unwrap()));
        }
    }
    files
}

#[test]
fn an_older_state_loses_no_page_and_no_opt_out_and_repeats_no_request() {
    for next in ["crawl SITE/0", "takedown out SITE/3", "rebuild out"] {
        let desk = chain();
        desk.run(&format!("{CRAWL} --max-pages 2")).ended(0, "");
        desk.copy("out/state.sqlite", "backup");
        desk.run(&format!("{CRAWL} --max-pages 100")).ended(0, "");
        desk.site.on("/29", Reply::html("<p>The last.").header("X-Robots-Tag", "noai"));
        desk.run(&format!("{CRAWL} --refresh")).ended(0, "");
        let (log, asked) = (desk.log(), desk.asked().len());

        desk.copy("backup", "out/state.sqlite");
        if next.starts_with("crawl") { desk.run(CRAWL) } else { desk.run_exactly(next) }
            .ended(0, "");
        desk.run(CRAWL).ended(0, "");

        assert!(desk.log().starts_with(&log), "{next}");
        // The archive lacks the page that opted out, and so its links.
        assert_eq!(desk.asked()[asked..], ["/29"], "{next}");
        assert_eq!(desk.site.count("/robots.txt"), 1);
        let released = desk.released();
        assert_eq!(released.len(), PAGES - 1 - usize::from(next.starts_with("takedown")));
        assert!(!released.contains(&"/29".to_owned()));
        desk.run_exactly("verify out").ended(0, "");
    }
}

#[test]
fn the_command_that_the_error_names_rebuilds_a_missing_or_damaged_state() {
    type Damage = fn(Vec<u8>) -> Option<Vec<u8>>;
    let damages: [Damage; 4] = [
        |_| None,
        |_| Some(Vec::new()),
        |bytes| Some(vec![b'x'; bytes.len()]),
        |bytes| Some(bytes[..bytes.len() / 2].to_vec()),
    ];
    for damage in damages {
        let desk = chain();
        desk.site.on("/0", Reply::html("<p>Home.</p><a href=/1></a>").header("ETag", "\"home\""));
        desk.run(&format!("{CRAWL} --max-pages 10")).ended(0, "");
        let state = desk.path("out/state.sqlite");
        match damage(fs::read(&state).unwrap()) {
            Some(bytes) => fs::write(&state, bytes).unwrap(),
            None => fs::remove_file(&state).unwrap(),
        }

        desk.run(CRAWL).ended(3, "`adab rebuild out`");
        desk.run_exactly("rebuild out").ended(0, "made a new state");
        desk.run_exactly("rebuild out").ended(0, "the state is sound");
        desk.run(&format!("{CRAWL} --max-pages 100")).ended(0, "");

        assert_eq!((desk.asked().len(), desk.released().len()), (PAGES, PAGES));
        desk.run(&format!("{CRAWL} --refresh")).ended(0, "");
        let home = desk.site.requests().into_iter().rfind(|seen| seen.path == "/0").unwrap();
        assert_eq!(home.header("if-none-match"), Some("\"home\""));
        desk.run_exactly("verify out").ended(0, "");
    }
}

#[test]
fn seeds_that_were_waiting_and_a_hosts_count_of_pages_outlast_the_state() {
    let desk = chain();
    desk.write("seeds.txt", "SITE/0\nSITE/10\nSITE/20\n");
    let options = "--allow-network 127.0.0.1 --exhaustive --max-host-pages 4";
    desk.run(&format!("crawl --input seeds.txt {options} --max-pages 1")).ended(0, "");
    fs::remove_file(desk.path("seeds.txt")).unwrap();

    for pages in [4, 100] {
        fs::remove_file(desk.path("out/state.sqlite")).unwrap();
        desk.run_exactly("rebuild out").ended(0, "");
        desk.run(&format!("crawl --max-pages {pages}")).ended(0, "");
    }

    let asked = desk.asked();
    assert!(asked.len() == 3 + 4 && asked.contains(&"/20".to_owned()), "{asked:?}");
}

#[test]
fn s6_a_stop_outlasts_the_state() {
    let desk = chain();
    desk.site.on("/2", Reply::status(402));
    desk.run(CRAWL).ended(0, "stop.payment");
    fs::remove_file(desk.path("out/state.sqlite")).unwrap();

    desk.run_exactly("rebuild out").ended(0, "");
    desk.run("crawl SITE/20").ended(0, "stop.payment");

    assert_eq!(desk.asked(), ["/0", "/1", "/2"]);
}

#[test]
fn a_download_is_neither_fetched_again_nor_overwritten_after_a_rebuild() {
    let desk = Desk::new();
    desk.site.on("/a/data.txt", Reply::redirect("/stored")).on("/stored", Reply::text("first"));
    desk.site.on("/b/data.txt", Reply::text("second"));
    let download =
        |paths: &str| desk.run(&format!("download {paths} --offered-by SITE/")).ended(0, "");
    download("SITE/a/data.txt");
    fs::remove_file(desk.path("out/state.sqlite")).unwrap();

    desk.run_exactly("rebuild out").ended(0, "");
    download("SITE/b/data.txt SITE/a/data.txt");

    assert_eq!(desk.site.count("/stored"), 1);
    assert_eq!(fs::read(desk.path("out/files/127.0.0.1/data.txt")).unwrap(), b"first");
}

#[test]
fn a_cut_log_is_refused_whatever_has_become_of_the_state() {
    for state in ["damaged", "missing", "as old"] {
        let desk = chain();
        desk.run(CRAWL).ended(0, "");
        desk.copy("out/signals.jsonl", "log");
        desk.copy("out/state.sqlite", "backup");
        desk.opt_out("/29");
        desk.run(&format!("{CRAWL} --refresh")).ended(0, "");
        desk.copy("log", "out/signals.jsonl");
        match state {
            "damaged" => desk.write("out/state.sqlite", "not a database, whatever else it is"),
            "missing" => fs::remove_file(desk.path("out/state.sqlite")).unwrap(),
            _ => desk.copy("backup", "out/state.sqlite"),
        }
        let archive = files_under(&desk.path("out/warc"));

        desk.run_exactly("release out --out release").ended(2, "signals.jsonl is damaged");
        desk.run_exactly("rebuild out").ended(3, "--accept-loss");
        // A folder of the first release, or of a crawl that was killed, has only its archive to show the cut.
        fs::remove_file(desk.path("out/signals.end")).unwrap();
        desk.run_exactly("rebuild out").ended(3, "responses that come after its last line");
        desk.run(CRAWL).ended(3, "adab rebuild");
        if state != "as old" {
            desk.run_exactly("release out --out release").ended(2, "`adab rebuild out`");
        }
        assert!(files_under(&desk.path("out/warc")) == archive, "{state}");

        desk.run_exactly("rebuild out --accept-loss").ended(0, "");
        desk.run(&format!("{CRAWL} --refresh")).ended(0, "");
        assert_eq!(desk.released().len(), PAGES - 1);
        desk.run_exactly("verify out").ended(0, "");
    }
}

#[test]
fn a_power_cut_costs_only_the_pages_whose_records_it_lost() {
    let desk = chain();
    desk.run(&format!("{CRAWL} --max-pages 2")).ended(0, "");
    desk.copy("out/state.sqlite", "backup");
    desk.copy("out/signals.end", "end");
    desk.run(&format!("{CRAWL} --max-pages 100")).ended(0, "");
    desk.copy("backup", "out/state.sqlite");
    desk.copy("end", "out/signals.end");
    let place =
        desk.log().into_iter().find(|line| line["url"] == desk.site.url("/25")).unwrap()["warc"]
            .clone();
    let warc = desk.path("out/warc").join(place["file"].as_str().unwrap());
    let file = fs::File::options().write(true).open(warc).unwrap();
    file.set_len(place["offset"].as_u64().unwrap() + 9).unwrap();

    desk.run(CRAWL).ended(0, "");

    assert_eq!(desk.asked()[PAGES..], ["/25", "/26", "/27", "/28", "/29"]);
    assert_eq!(desk.released().len(), PAGES);
    desk.run_exactly("verify out").ended(0, "");
}

#[test]
fn verify_writes_nothing_even_after_a_kill() {
    let desk = chain();
    let assert_untouched = || {
        let before = files_under(&desk.path("out"));
        desk.run_exactly("verify out").ended(0, "");
        assert!(files_under(&desk.path("out")) == before);
    };
    desk.run(&format!("{CRAWL} --max-pages 2")).ended(0, "");
    assert_untouched();

    desk.site.on("/5", Reply::html("").after(std::time::Duration::from_secs(600)));
    let mut crawl =
        crate::crashes::start(&desk, &format!("{CRAWL} {} --max-pages 100", crate::USUAL));
    crate::crashes::wait_until(|| desk.site.count("/5") == 1);
    crawl.kill().unwrap();
    crawl.wait().unwrap();

    assert!(desk.path("out/state.sqlite-wal").exists());
    assert_untouched();
    // The commits that only the write-ahead log holds are read too.
    let folder = adab_folder::Folder::at(desk.path("out"));
    let length = folder.log_path().metadata().unwrap().len();
    assert_eq!(folder.checkpoint().unwrap().unwrap().written.log, length);
}

#[test]
fn verbose_shows_each_request_and_its_decision() {
    let desk = chain();
    let said = desk.run("fetch SITE/0 -v").ended(0, "").err;
    assert!(
        said.contains(&desk.fill("SITE/0 kind=page rule=allowed outcome=stored status=200")),
        "{said}"
    );
}

//! A database or a spool that is restored or lost, copies of a worker, and takedowns that meet.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::harness::{DATABASE, Fleet, said, sql, succeeds, until, variable};

fn crawl(fleet: &Fleet, worker: &str, pages: usize) -> Command {
    let mut command = fleet.crawl();
    command.args(["--worker", worker, "--out", &format!("out/{worker}")]);
    command.args(["--exhaustive", "--max-pages", &pages.to_string()]);
    command
}

fn assert_each_page_was_asked_for_once(fleet: &Fleet) {
    for site in &fleet.sites {
        assert_eq!(site.paths().len(), 2 + fleet.pages, "{:?}", site.paths());
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_restored_or_lost_database_is_brought_up_to_the_workers_logs() {
    let _shared = DATABASE.read();
    for is_restored in [true, false] {
        let fleet = Fleet::new(2, 10, Duration::ZERO);
        let database = variable("ADAB_TEST_POSTGRES");
        succeeds(&mut crawl(&fleet, "a", 3));
        let backup = succeeds(Command::new("pg_dump").args([&database, "--schema", &fleet.name]));
        fs::write(fleet.path("backup.sql"), backup).unwrap();
        succeeds(&mut crawl(&fleet, "a", 12));
        let log = fs::read(fleet.path("out/a/signals.jsonl")).unwrap();

        sql(&[&format!("DROP SCHEMA {} CASCADE", fleet.name)]);
        if is_restored {
            succeeds(Command::new("psql").args([&database, "-Xqf"]).arg(fleet.path("backup.sql")));
        } else {
            let refused = crawl(&fleet, "a", 100).output().unwrap();
            assert!(
                said(&refused).contains("`adab rebuild out/a --frontier"),
                "{}",
                said(&refused)
            );
            succeeds(fleet.adab().args(["rebuild", "out", "--frontier", &fleet.frontier()]));
        }
        succeeds(&mut crawl(&fleet, "a", 100));

        assert!(fs::read(fleet.path("out/a/signals.jsonl")).unwrap().starts_with(&log));
        assert_each_page_was_asked_for_once(&fleet);
        fleet.assert_released_once("out", fleet.total());
        succeeds(fleet.adab().args(["verify", "out"]));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn p1_a_second_copy_of_a_running_worker_is_refused() {
    let _shared = DATABASE.read();
    let fleet = Fleet::new(1, 6, Duration::from_millis(100));
    succeeds(&mut crawl(&fleet, "a", 1));
    succeeds(Command::new("cp").arg("-r").args([fleet.path("out/a"), fleet.path("copy")]));
    fleet.sites[0].on("/3", adab_testweb::Reply::html("").after(Duration::from_secs(600)));
    let first = fleet.spawn("a", &mut crawl(&fleet, "a", 100));
    until("it is at work", || fleet.sites[0].count("/3") == 1);
    let session = || sql(&[&format!("SELECT id FROM {}.sessions", fleet.name)]);
    let before = session();

    let second = fleet.crawl().args(["--out", "copy"]).output().unwrap();

    assert!(said(&second).contains("another copy of this folder"), "{}", said(&second));
    assert_eq!((second.status.code(), session()), (Some(2), before));
    assert!(!first.said().contains("lease"));
}

fn only_entry(folder: &Path) -> PathBuf {
    fs::read_dir(folder).unwrap().next().unwrap().unwrap().path()
}

#[test]
#[ignore = "needs an S3 server"]
fn an_older_state_or_a_lost_spool_overwrites_nothing_in_storage() {
    for is_restored in [true, false] {
        let fleet = Fleet::new(2, 10, Duration::ZERO);
        let bucket = fleet.bucket();
        let crawl = |pages: &str| {
            let options = ["--delay", "0", "--out", &bucket, "--spool", "spool", "--exhaustive"];
            succeeds(fleet.bare_crawl().args(options).args(["--max-pages", pages]))
        };
        crawl("3");
        let state = only_entry(&fleet.path("spool")).join("0/state.sqlite");
        let backup = fs::read(&state).unwrap();
        crawl("6");
        crawl("6");

        if is_restored {
            fs::write(&state, backup).unwrap();
        } else {
            fs::remove_dir_all(fleet.path("spool")).unwrap();
            succeeds(fleet.adab().args(["rebuild", &bucket, "--spool", "spool"]));
        }
        crawl("100");

        assert_each_page_was_asked_for_once(&fleet);
        fleet.assert_released_once(&bucket, fleet.total());
        succeeds(fleet.adab().args(["verify", &bucket]));
    }
}

#[test]
#[ignore = "needs an S3 server"]
fn u12_takedowns_at_once_in_storage_lose_nothing() {
    let fleet = Fleet::new(1, 8, Duration::ZERO);
    let bucket = fleet.bucket();
    let options = ["--delay", "0", "--out", &bucket, "--spool", "spool", "--exhaustive"];
    succeeds(fleet.bare_crawl().args(options));

    let start = |page: usize| {
        let url = fleet.sites[0].url(&format!("/{page}"));
        fleet.spawn(&page.to_string(), fleet.adab().args(["takedown", &bucket, &url]))
    };
    [1, 2, 3, 4].map(start).iter_mut().for_each(|takedown| takedown.ends_well());

    fleet.assert_released_once(&bucket, fleet.total() - 4);
    // It checks that each taken-down record is erased.
    succeeds(fleet.adab().args(["verify", &bucket]));
}

#[test]
#[ignore = "needs PostgreSQL and an S3 server"]
fn a_block_list_that_one_worker_adds_covers_what_another_has_fetched() {
    let _shared = DATABASE.read();
    let fleet = Fleet::new(2, 4, Duration::ZERO);
    let bucket = fleet.bucket();
    let crawl = |worker: &str, options: &[&str]| {
        let place = ["--out", &bucket, "--worker", worker, "--spool", "spool", "--exhaustive"];
        succeeds(fleet.crawl().args(place).args(options))
    };
    crawl("a", &[]);
    fs::write(fleet.path("blocked.txt"), fleet.sites[0].host()).unwrap();

    crawl("b", &["--blocklist", "blocked.txt"]);

    fleet.assert_released_once(&bucket, fleet.pages);
    let place = ["--out", &bucket, "--worker", "a", "--spool", "spool"];
    let forgetful = fleet.crawl().args(place).output().unwrap();
    assert!(said(&forgetful).contains("which this worker lacks"), "{}", said(&forgetful));
}

#[test]
#[ignore = "needs an S3 server"]
fn a_crawl_in_storage_keeps_its_seeds_needs_its_spool_and_says_what_a_refresh_removed() {
    let fleet = Fleet::new(2, 3, Duration::ZERO);
    let bucket = fleet.bucket();
    let crawl = |spool: &str, options: &str| {
        let mut command = fleet.adab();
        command.args(["crawl", "--out", &bucket, "--spool", spool]).args(options.split(' '));
        command
    };
    let seeds = [fleet.sites[0].url("/1"), fleet.sites[0].url("/2")].join(" ");
    let first = format!("{seeds} --contact team@example.org --delay 0 --max-pages 1");
    succeeds(&mut crawl("lost", &first));
    let refused = crawl("new", &first).output().unwrap();
    assert!(said(&refused).contains("`adab rebuild s3://"), "{}", said(&refused));

    succeeds(fleet.adab().args(["rebuild", &bucket, "--spool", "new"]));
    succeeds(&mut crawl("new", "--reset max-pages"));
    fleet.assert_released_once(&bucket, 2);

    fleet.sites[0].on("/2", adab_testweb::Reply::status(410));
    assert!(succeeds(&mut crawl("new", "--refresh")).contains("Left the crawl: 1 gone."));
}

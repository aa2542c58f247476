use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::harness::{DATABASE, Fleet, said, sql, succeeds, until};

fn segments(folder: &Path) -> usize {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_output = |path: &Path| {
        path.to_string_lossy().contains("signals-") || path.to_string_lossy().ends_with(".warc.gz")
    };
    entries
        .map(|path| {
            if path.is_dir() {
                segments(&path)
            } else {
                usize::from(is_output(&path) && path.metadata().unwrap().len() > 0)
            }
        })
        .sum()
}

#[test]
#[ignore = "needs PostgreSQL and an S3 server"]
fn what_a_lost_machine_had_not_uploaded_is_fetched_again() {
    let _shared = DATABASE.read();
    let fleet = Fleet::new(4, 30, Duration::from_millis(200));
    let worker = |name: &str, every: &str| {
        fleet.spawn(
            name,
            fleet.crawl().args([
                "--out",
                &fleet.bucket(),
                "--spool",
                name,
                "--upload-every",
                every,
            ]),
        )
    };
    let lost = worker("lost", "3600");
    until("it has fetched pages", || fleet.sites.iter().all(|site| site.count("/3") == 1));
    lost.signal("KILL");
    drop(lost);
    assert!(segments(&fleet.path("lost")) > 0);
    fs::remove_dir_all(fleet.path("lost")).unwrap();

    let mut workers = [worker("a", "1"), worker("b", "3600")];
    workers.iter_mut().for_each(|worker| worker.ends_well());

    fleet.assert_polite();
    assert!(fleet.sites.iter().all(|site| site.count("/2") == 2 && site.count("/29") == 1));
    assert_eq!(segments(&fleet.path("a")) + segments(&fleet.path("b")), 0);
    fleet.assert_released_once(&fleet.bucket(), fleet.total());
    succeeds(fleet.adab().args(["verify", &fleet.bucket()]));
}

#[test]
#[ignore = "needs an S3 server"]
fn u12_every_command_works_on_a_crawl_in_s3() {
    let fleet = Fleet::new(2, 5, Duration::ZERO);
    let (bucket, gone) = (fleet.bucket(), fleet.sites[0].url("/2"));
    let crawl = || {
        succeeds(fleet.bare_crawl().args([
            "--delay",
            "0",
            "--out",
            &bucket,
            "--spool",
            "spool",
            "--max-pages",
            "6",
        ]))
    };
    crawl();
    crawl();

    assert!(succeeds(fleet.adab().args(["status", &bucket])).contains("robots.disallow"));
    assert!(
        succeeds(fleet.adab().args(["explain", &bucket, &fleet.sites[0].url("/private")]))
            .contains("Disallow: /private")
    );
    succeeds(fleet.adab().args(["takedown", &bucket, &gone]));
    assert!(succeeds(fleet.adab().args(["explain", &bucket, &gone])).contains("skip.takedown"));
    succeeds(fleet.adab().args(["verify", &bucket]));
    fleet.assert_released_once(&bucket, fleet.total() - 1);
    succeeds(fleet.adab().args(["index", &bucket, "--index", "index"]));
    let found = succeeds(
        fleet.adab().args(["search", &bucket, "page", "--index", "index", "--format", "json"]),
    );
    assert!(found.contains(&fleet.sites[0].url("/3")) && !found.contains(&gone), "{found}");
}

#[test]
#[ignore = "needs PostgreSQL and an S3 server"]
fn u17_a_takedown_erases_the_title_and_the_text_from_s3_and_the_database_for_good() {
    let _shared = DATABASE.read();
    let fleet = Fleet::new(1, 3, Duration::ZERO);
    let (site, bucket) = (&fleet.sites[0], fleet.bucket());
    let prose = |marker: &str| (0..60).map(|word| format!("{marker}{word} ")).collect::<String>();
    site.page("/1", format!("<title>Forgotten</title><main><p>{}</main>", prose("erased")));
    let front = format!(
        "<main><p>{0}<p>{0}<p>{1}<p><a href=/1>1</a></main>",
        prose("own"),
        prose("erased")
    );
    site.page("/", front);
    let crawl = |more: &[&str]| {
        succeeds(fleet.crawl().args(["--out", &bucket, "--spool", "spool"]).args(more))
    };
    let titles = || {
        sql(&[&format!(
            "SELECT count(*) FROM {}.urls WHERE previous LIKE '%Forgotten%'",
            fleet.name
        )])
    };
    let explained =
        || succeeds(fleet.adab().args(["explain", &bucket, &site.url("/1"), "--format", "json"]));
    crawl(&[]);
    assert!(titles() == "1" && explained().contains("Forgotten"));

    succeeds(fleet.adab().args([
        "takedown",
        &bucket,
        &site.url("/1"),
        "--frontier",
        &fleet.frontier(),
    ]));
    assert!(titles() == "0" && !explained().contains("Forgotten"));
    succeeds(fleet.adab().args(["verify", &bucket]));

    crawl(&["--refresh"]);
    let again = succeeds(fleet.adab().args(["takedown", &bucket, "--dry-run"]));
    assert!(again.contains("Archive records erased: 0"), "{again}");
    succeeds(fleet.adab().args(["verify", &bucket]));
    fleet.assert_released_once(&bucket, 1);
}

#[test]
#[ignore = "needs PostgreSQL and an S3 server"]
fn u17_a_fleet_asks_again_for_the_pages_that_it_dropped_unread() {
    let _shared = DATABASE.read();
    let fleet = Fleet::new(1, 3, Duration::ZERO);
    let site = &fleet.sites[0];
    let text = (0..60).map(|word| format!("refused{word} ")).collect::<String>();
    site.robots("User-agent: *\nContent-Signal: ai-train=no\nContent-Signal: /1 ai-train=yes\n");
    site.page("/", format!("<main><p>{text}<p><a href=/1>1</a></main>"));
    site.page("/1", format!("<main><p>{}<p>{text}</main>", "Own words. ".repeat(90)));

    fleet.worker("a").ends_well();
    fleet.worker("b").ends_well();

    assert_eq!(site.count("/"), 2);
    fleet.assert_released_once("out", 2);
    let rows = fs::read_to_string(fleet.path("release/data/train-00000.jsonl")).unwrap();
    assert!(rows.contains("Own words") && !rows.contains("refused30"));
}

#[test]
#[ignore = "needs an S3 server"]
fn storage_that_cannot_be_used_is_named_before_any_site_is_asked() {
    let fleet = Fleet::new(1, 2, Duration::ZERO);
    let crawl = |location: &str, secret: Option<&str>| {
        let mut command = fleet.bare_crawl();
        command
            .args(["--out", location, "--spool", "spool"])
            .envs(secret.map(|secret| ("AWS_SECRET_ACCESS_KEY", secret)));
        command.output().unwrap()
    };
    let refused = crawl(&fleet.bucket(), Some("wrong-secret"));
    assert!(refused.status.code() == Some(3) && said(&refused).contains("403"));
    assert!(said(&refused).contains(&fleet.bucket()) && !said(&refused).contains("wrong-secret"));
    assert_eq!(crawl("s3://", None).status.code(), Some(2));
    assert!(fleet.web.requests().is_empty());
}

#[test]
#[ignore = "needs an S3 server"]
fn a_worker_without_its_spool_does_not_overwrite_what_it_uploaded() {
    let fleet = Fleet::new(1, 2, Duration::ZERO);
    let crawl = |spool: &str| {
        let mut command = fleet.bare_crawl();
        command.args(["--delay", "0", "--out", &fleet.bucket(), "--worker", "a", "--spool", spool]);
        command.output().unwrap()
    };
    assert!(crawl("one").status.success());

    let refused = crawl("other");

    assert!(refused.status.code() == Some(2) && said(&refused).contains("--spool"));
    fleet.assert_released_once(&fleet.bucket(), fleet.total());
}

//! `adab recheck` in stages: a fleet asks for the rules, and shards read from and write to S3.

use std::fs::{self, File};
use std::process::Command;
use std::time::Duration;

use adab_testweb::Reply;

use crate::harness::{DATABASE, Fleet, said, succeeds, until, variable};

fn recheck(fleet: &Fleet, arguments: &str) -> Command {
    let mut command = fleet.adab();
    let options = "--contact team@example.org --allow-network 127.0.7.0/24 --delay";
    command.arg("recheck").args(arguments.split(' ').chain(options.split(' ')));
    command.arg(fleet.delay.as_secs_f64().to_string());
    command
}

/// Two archives, each with an allowed and a disallowed page of every site.
fn write_archives(fleet: &Fleet) {
    fs::create_dir(fleet.path("in")).unwrap();
    for file in 0..2 {
        let paths = [format!("/page{file}"), format!("/private{file}")];
        let urls = fleet.sites.iter().flat_map(|site| paths.iter().map(|path| site.url(path)));
        let records = urls.map(|url| {
            let id = adab_policy::record_id(&url);
            let http = format!(
                "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<title>T{id}</title><p>Tide a{id} is b{id}."
            );
            format!(
                "WARC/1.0\r\nWARC-Type: response\r\nWARC-Date: 2024-01-01T00:00:00Z\r\n\
                 WARC-Target-URI: {url}\r\nContent-Length: {}\r\n\r\n{http}\r\n\r\n",
                http.len()
            )
        });
        fs::write(fleet.path(&format!("in/{file}.warc")), records.collect::<String>()).unwrap();
    }
}

fn rules_worker(fleet: &Fleet, input: &str, shard: usize) -> crate::harness::Worker {
    let arguments = format!("{input} --rules-only --shard {shard}/2 --out rules/{shard}");
    let mut command = recheck(fleet, &arguments);
    fleet.spawn(&shard.to_string(), command.args(["--frontier", &fleet.frontier()]))
}

#[test]
#[ignore = "needs PostgreSQL"]
fn r4_a_fleet_asks_each_origin_once_for_its_rules_whether_it_shares_files_or_hosts() {
    let _shared = DATABASE.read();
    for input in ["in", "seeds.txt"] {
        let fleet = Fleet::new(6, 2, Duration::from_millis(300));
        write_archives(&fleet);
        for mut worker in [0, 1].map(|shard| rules_worker(&fleet, input, shard)) {
            worker.ends_well();
        }
        succeeds(&mut recheck(&fleet, "in --rules rules --out out"));

        assert!(fleet.sites.iter().all(|site| site.requests().len() == 2));
        fleet.assert_polite();
        fleet.assert_released_once("out", fleet.total());
        succeeds(fleet.adab().args(["verify", "rules", "out"]));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_hosts_of_a_killed_worker_are_asked_by_another_and_its_rules_are_missed() {
    let _shared = DATABASE.read();
    let fleet = Fleet::new(1, 2, Duration::ZERO);
    write_archives(&fleet);
    let slow = Reply::status(404).after(Duration::from_secs(60));
    fleet.sites[0].in_turn("/.well-known/tdmrep.json", [slow, Reply::status(404)]);
    let killed = rules_worker(&fleet, "in", 0);
    until("the first worker waits", || fleet.sites[0].requests().len() == 2);
    drop(killed);

    rules_worker(&fleet, "in", 1).ends_well();
    let early = recheck(&fleet, "in --rules rules --out out").output().unwrap();
    assert!(said(&early).contains("has not finished"), "{}", said(&early));
    rules_worker(&fleet, "in", 0).ends_well();

    succeeds(&mut recheck(&fleet, "in --rules rules --out out"));
    fleet.assert_released_once("out", 2);
    assert_eq!(fleet.sites[0].count("/robots.txt"), 1);
}

fn upload(fleet: &Fleet, name: &str) {
    let url = format!("{}/crawls/{}/{name}", variable("ADAB_TEST_S3"), fleet.name);
    let user = format!("adab:{}", variable("ADAB_TEST_PASSWORD"));
    let mut curl = Command::new("curl");
    curl.args(["--silent", "--fail", "--noproxy", "*", "--aws-sigv4", "aws:amz:us-east-1:s3"]);
    curl.args(["--user", &user, "--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]);
    curl.args(["--request", "PUT", "--data-binary", "@-", &url]);
    succeeds(curl.stdin(File::open(fleet.path(name)).unwrap()));
}

#[test]
#[ignore = "needs an S3 server and curl"]
fn shards_read_and_write_s3_and_a_repeated_one_doubles_nothing_and_keeps_its_takedowns() {
    let fleet = Fleet::new(2, 2, Duration::ZERO);
    write_archives(&fleet);
    succeeds(&mut recheck(&fleet, "in --rules-only --out rules"));
    for name in ["in/0.warc", "in/1.warc", "rules/rules.bin", "seeds.txt"] {
        upload(&fleet, name);
    }
    let (bucket, out) = (fleet.bucket(), fleet.bucket() + "/out");
    let run_shard = |shard| {
        let arguments = format!("{bucket}/in --rules {bucket}/rules --shard {shard}/2 --out {out}");
        succeeds(&mut recheck(&fleet, &arguments));
    };
    run_shard(0);
    let early = fleet.adab().args(["release", &out, "--out", "release"]).output().unwrap();
    assert!(said(&early).contains("1/2"), "{}", said(&early));
    run_shard(1);
    run_shard(1);
    fleet.assert_released_once(&out, 4);
    succeeds(fleet.adab().args(["verify", "rules", &out]));

    succeeds(fleet.adab().args(["takedown", &out, &fleet.sites[0].url("/page1")]));
    succeeds(fleet.adab().args(["verify", "rules", &out]));
    run_shard(1);
    fleet.assert_released_once(&out, 3);

    succeeds(&mut recheck(&fleet, &format!("{bucket}/seeds.txt --rules rules --out table")));
    let lists = ["seeds.txt", "table/data/seeds.txt"].map(|it| fs::read(fleet.path(it)).unwrap());
    assert_eq!(lists[0], lists[1]);
    assert!(fleet.sites.iter().all(|site| site.requests().len() == 2));
}

//! The signed checkpoints of a fleet's logs, in folders and in S3.

use std::time::Duration;

use serde_json::Value;

use crate::harness::{DATABASE, Fleet, said, succeeds};

/// Makes a key, publishes its directory in the folder of the same name, and returns the options that sign with it.
fn publish_key(fleet: &Fleet, name: &str) -> Vec<String> {
    let options = format!("--signing-key {name}.pem --key-directory https://bot.example.net");
    succeeds(fleet.adab().args(["key", &format!("{name}.pem")]));
    let policy = format!("policy --out {name} --contact team@example.org {options}");
    succeeds(fleet.adab().args(policy.split(' ')));
    options.split(' ').map(str::to_owned).collect()
}

#[track_caller]
fn fails_verification(fleet: &Fleet, location: &str, key: &str, cause: &str) {
    let output = fleet.adab().args(["verify", location, "--key", key]).output().unwrap();
    assert!(output.status.code() == Some(1) && said(&output).contains(cause), "{}", said(&output));
}

#[test]
#[ignore = "needs PostgreSQL and an S3 server"]
fn i9_each_workers_log_is_signed_and_a_release_vouches_for_all_of_them() {
    let _shared = DATABASE.read();
    for is_in_s3 in [false, true] {
        let fleet = Fleet::new(2, 8, Duration::ZERO);
        let signed = publish_key(&fleet, "ours");
        publish_key(&fleet, "theirs");
        let location = if is_in_s3 { fleet.bucket() } else { "out".to_owned() };
        let crawl = |worker: &str, options: &[&str]| {
            let out = if is_in_s3 { location.clone() } else { format!("out/{worker}") };
            let place = ["--out", &out, "--worker", worker, "--spool", "spool", "--exhaustive"];
            succeeds(fleet.crawl().args(place).args(options))
        };
        for worker in ["a", "b", "a"] {
            let options: Vec<&str> = signed.iter().map(String::as_str).collect();
            crawl(worker, &[&options[..], &["--max-pages", "3"]].concat());
        }

        succeeds(fleet.adab().args(["verify", &location, "--key", "ours"]));
        fails_verification(&fleet, &location, "theirs", "no key of the directory");
        succeeds(fleet.adab().args(["release", &location, "--out", "release"]));
        let checked = ["verify", "release", "--key", "ours", "--format", "json"];
        let checked: Value = serde_json::from_str(&succeeds(fleet.adab().args(checked))).unwrap();
        let links = checked["links"].as_array().unwrap();
        assert_eq!(links.len(), 2);
        for link in links {
            succeeds(fleet.adab().args(["verify", &location, "--link", link.as_str().unwrap()]));
        }

        crawl("b", &["--unsigned"]);
        fails_verification(&fleet, &location, "ours", "no checkpoint covers");
    }
}

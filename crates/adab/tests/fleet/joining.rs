use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use crate::harness::{DATABASE, Fleet, said, sql, succeeds, until, variable};

#[test]
#[ignore = "needs PostgreSQL"]
fn a_worker_with_other_settings_than_the_crawls_is_refused() {
    let _shared = DATABASE.read();
    let fleet = Fleet::new(1, 2, Duration::ZERO);
    fleet.worker("a").ends_well();
    let asked = fleet.web.requests().len();

    for other in [["--token", "other"], ["--purpose", "search"], ["--delay", "5"]] {
        let mut command = fleet.bare_crawl();
        command.args(["--frontier", &fleet.frontier(), "--out", "out/b"]).args(other);
        if other[0] != "--delay" {
            command.args(["--delay", "0"]);
        }
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(said(&output).contains(other[0]), "{}", said(&output));
    }
    assert_eq!(fleet.web.requests().len(), asked);
    let alone = fleet.bare_crawl().args(["--out", "out/a"]).output().unwrap();
    assert!(alone.status.code() == Some(2) && said(&alone).contains("--frontier"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn tls_is_verified_where_asked_and_the_password_is_shown_nowhere() {
    let _shared = DATABASE.read();
    let fleet = Fleet::new(1, 2, Duration::ZERO);
    let (password, frontier) = (variable("ADAB_TEST_PASSWORD"), fleet.frontier());
    let certificate = format!("{}/postgres/cert.pem", variable("ADAB_TEST_SERVERS"));
    let client = certificate.replace("cert.pem", "client");
    let certified = frontier.replace(&format!("adab:{password}"), "certified") + "&sslmode=require";
    let cases = [
        (certified.clone(), 3),
        (format!("{certified}&sslcert={client}.pem"), 2),
        (format!("{certified}&sslcert={certificate}&sslkey={client}-key.pem"), 2),
        (format!("{certified}&sslcert={client}.pem&sslkey={client}-key.pem"), 0),
        (format!("{frontier}&sslmode=verify-full"), 3),
        (frontier.replace(&password, &format!("{password}x")), 3),
        (frontier.replace("postgres://", "mysql://"), 2),
        (format!("{frontier}&colour=blue"), 2),
        (format!("{frontier}&sslmode=require"), 0),
        (format!("{frontier}&sslmode=verify-full&sslrootcert={certificate}"), 0),
    ];
    for (frontier, status) in cases {
        let output = fleet
            .bare_crawl()
            .args(["--frontier", &frontier, "--delay", "0", "--out", "out"])
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(status), "{}", said(&output));
        assert!(!said(&output).contains(&password));
    }
    for file in ["settings.jsonl", "signals.jsonl"] {
        assert!(
            !std::fs::read_to_string(fleet.path("out").join(file)).unwrap().contains(&password)
        );
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_role_with_only_a_schema_and_defaults_of_its_own_can_crawl_and_another_encoding_is_named() {
    let _shared = DATABASE.read();
    let fleet = Fleet::new(2, 3, Duration::ZERO);
    let (name, password) = (&fleet.name, variable("ADAB_TEST_PASSWORD"));
    sql(&[
        &format!("CREATE ROLE {name} LOGIN PASSWORD '{password}'"),
        &format!("ALTER ROLE {name} SET statement_timeout = '20ms'"),
        &format!("ALTER ROLE {name} SET default_transaction_isolation = serializable"),
        &format!(
            r#"DROP SCHEMA IF EXISTS "order" CASCADE; CREATE SCHEMA "order" AUTHORIZATION {name}"#
        ),
        &format!("CREATE DATABASE {name} ENCODING LATIN1 TEMPLATE template0"),
    ]);
    let crawl = |frontier: String| {
        let mut command = fleet.bare_crawl();
        command.args(["--frontier", &frontier, "--delay", "0", "--out", "out/a"]).output().unwrap()
    };
    let server = variable("ADAB_TEST_POSTGRES");

    let latin = crawl(format!("{server}?dbname={name}"));
    assert!(latin.status.code() == Some(2) && said(&latin).contains("LATIN1"), "{}", said(&latin));
    let confined = crawl(format!("{server}?user={name}&schema=order"));
    assert!(confined.status.success(), "{}", said(&confined));
    assert_eq!(fleet.stored().len(), fleet.total());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn hosts_are_taken_and_given_up_many_in_a_commit() {
    const HOSTS: usize = 600;
    let _alone = DATABASE.write();
    let fleet = Fleet::new(1, 1, Duration::ZERO);
    let site = fleet.web.site("127.0.0.1");
    site.robots("User-agent: *\nDisallow: /");
    let seed = |host| format!("http://host{host}.localhost:{}/\n", site.address().port());
    std::fs::write(fleet.path("seeds.txt"), (0..HOSTS).map(seed).collect::<String>()).unwrap();
    let commits = || sql(&["SELECT txid_current()"]).parse::<usize>().unwrap();

    let before = commits();
    succeeds(fleet.crawl().args([
        "--allow-network",
        "127.0.0.1/32",
        "--per-address",
        "64",
        "--out",
        "out",
    ]));

    let made = commits() - before;
    // One for each claim, planting, visit's end and release would be four for each host.
    assert!(made < 2 * HOSTS, "{made} commits");
    assert_eq!(site.count("/robots.txt"), HOSTS);
    let held = format!(
        "SELECT count(*) FROM {}.hosts WHERE pending OR state IS NULL OR sender IS NOT NULL",
        fleet.name
    );
    assert_eq!(sql(&[&held]), "0");
}

fn get(port: u16, path: &str) -> String {
    let mut answer = String::new();
    if let Ok(mut stream) = TcpStream::connect(("127.0.0.1", port)) {
        write!(stream, "GET {path} HTTP/1.0\r\nHost: worker.example\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
    }
    answer
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_worker_reports_its_metrics_and_leaves_cleanly_on_sigterm() {
    let _shared = DATABASE.read();
    let fleet = Fleet::new(3, 20, Duration::from_millis(200));
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut first = fleet.spawn(
        "a",
        fleet.crawl().args([
            "--out",
            "out/a",
            "--metrics",
            &format!("127.0.0.1:{port}"),
            "--log-format",
            "json",
            "--format",
            "json",
        ]),
    );
    until("it has stored pages", || {
        get(port, "/metrics").contains("adab_outcomes_total{outcome=\"stored\"}")
    });
    assert!(get(port, "/health").contains(" 200 OK"));

    first.signal("TERM");
    first.ends_well();
    fleet.worker("b").ends_well();

    let events: Vec<serde_json::Value> =
        first.said().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(events.iter().any(|event| event["event"] == "notice"));
    assert_eq!(events.last().unwrap()["finished"], false);
    fleet.assert_polite();
    assert!(
        fleet.sites.iter().all(|site| site.requests().len() == fleet.pages + 2),
        "a request was repeated"
    );
    assert_eq!(fleet.stored().len(), fleet.total());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn u12_a_takedown_in_several_folders_holds_for_every_worker() {
    let _shared = DATABASE.read();
    let fleet = Fleet::new(2, 4, Duration::ZERO);
    succeeds(fleet.crawl().args(["--out", "out/a", "--max-pages", "3"]));
    fleet.worker("b").ends_well();
    let (gone, site) = (fleet.sites[0].url("/2"), &fleet.sites[0]);

    succeeds(fleet.adab().args(["takedown", "out", &gone, "--frontier", &fleet.frontier()]));
    succeeds(fleet.crawl().args(["--out", "out/c", "--refresh"]));
    fleet.worker("b").ends_well();

    assert_eq!((site.count("/2"), site.count("/3")), (1, 2));
    fleet.assert_released_once("out", fleet.total() - 1);
    succeeds(fleet.adab().args(["verify", "out/a", "out/b", "out/c"]));
}

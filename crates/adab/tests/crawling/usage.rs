//! What the commands say, and how they exit.

use adab_testweb::Reply;
use serde_json::Value;

use crate::{Desk, USUAL};

#[test]
fn a_crawl_sums_up_by_decision_and_rule_and_a_stop_is_a_result() {
    let desk = Desk::new();
    desk.site.robots("User-agent: *\nDisallow: /private").on("/closed", Reply::status(403));
    desk.site.page("/", "<a href=/private>1</a><a href=/closed>2</a>");

    let run = desk.run("crawl SITE/").ended(0, "Kept 1 page in out");

    for words in
        ["robots.disallow", "stop.forbidden", &desk.fill("SITE/closed: status 403"), "--exclude"]
    {
        assert!(run.out.contains(words), "{words}: {}", run.out);
    }
}

#[test]
fn fetch_follows_no_link_and_reports_in_json() {
    let desk = Desk::new();
    desk.site.robots("Sitemap: /map.xml").page("/", "<a href=/next>1</a>");

    let run = desk.run("fetch SITE/ --format json").ended(0, "");

    let summary: Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!([&summary["requests"], &summary["decisions"]["fetch"]["allowed"]], [3, 1]);
    assert_eq!(desk.asked(), ["/"]);
}

#[test]
fn a_crawl_that_kept_nothing_says_why() {
    let desk = Desk::new();
    desk.run("crawl SITE/missing").ended(0, "status 404");
    desk.run("crawl SITE/missing").ended(0, "--refresh");
}

#[test]
fn bad_usage_exits_2_names_its_cause_and_sends_nothing() {
    let desk = Desk::new();
    desk.run_exactly("crawl SITE/ --out out").ended(2, "--contact");
    for (arguments, cause) in [
        ("crawl", "nothing to crawl"),
        ("crawl ftp://127.0.0.1/", "only http and https"),
        ("crawl SITE/ --user-agent Mozilla/5.0", "must contain the token"),
        ("crawl SITE/ --exclude (", "--exclude"),
        ("crawl SITE/ --input missing.txt", "missing.txt"),
        ("crawl SITE/ --blocklist missing.txt", "missing.txt"),
        ("crawl SITE/ --ca-file missing.pem", "missing.pem"),
        ("crawl SITE/ --max-pages 0", "--max-pages"),
        ("download SITE/a", "--offered-by"),
        ("download SITE/a --offered-by SITE/ --sha256 abc", "64 hexadecimal"),
    ] {
        desk.run(arguments).ended(2, cause);
    }
    assert!(desk.site.requests().is_empty() && !desk.path("out").exists());
}

#[test]
fn an_output_folder_that_cannot_be_made_exits_3() {
    let desk = Desk::new();
    desk.write("out", "a file");
    desk.run("crawl SITE/").ended(3, "out");
}

#[test]
fn download_exits_1_where_a_file_was_not_saved_and_says_why() {
    let desk = Desk::new();
    desk.site
        .on("/a.csv", Reply::text("1,2"))
        .on("/b.csv", Reply::text("3").header("tdm-reservation", "1"));

    desk.run("download SITE/a.csv --offered-by SITE/").ended(0, "saved out/files/127.0.0.1/a.csv");
    desk.run("download SITE/a.csv SITE/b.csv --offered-by SITE/").ended(1, "tdm.reserved");

    assert_eq!(std::fs::read(desk.path("out/files/127.0.0.1/a.csv")).unwrap(), b"1,2");
    assert_eq!(desk.asked(), ["/a.csv", "/b.csv"]);
}

#[test]
fn i4_proxy_variables_are_ignored() {
    let desk = Desk::new();
    let (named, proxy) = (desk.web.site("a.example"), desk.web.site("127.0.0.1"));
    let network = "--resolve a.example=127.0.0.1 --allow-network 127.0.0.1";
    let mut command = desk.command(&format!("fetch {} {network} {USUAL}", named.url("/")));
    for name in ["http_proxy", "https_proxy", "all_proxy"] {
        command.env(name, proxy.url("")).env(name.to_uppercase(), proxy.url(""));
    }

    assert!(
        command.env_remove("no_proxy").env_remove("NO_PROXY").output().unwrap().status.success()
    );

    assert_eq!((named.count("/"), proxy.requests().len()), (1, 0));
}

#[test]
fn i6_a_loopback_url_opens_its_address_only_when_it_is_typed() {
    let desk = Desk::new();
    desk.write("urls.txt", "SITE/listed\n");
    desk.write("crawl.toml", "urls = ['SITE/configured']");

    desk.run("crawl --input urls.txt --config crawl.toml").ended(0, "--allow-network");
    assert!(desk.site.requests().is_empty());

    let neighbour = desk.web.site("127.0.0.2");
    desk.site.on("/typed", Reply::redirect(neighbour.url("/")));
    desk.run("crawl SITE/typed").ended(0, "skip.address");
    assert_eq!((desk.site.count("/typed"), neighbour.requests().len()), (1, 0));
}

#[test]
fn i2_a_password_in_a_bad_url_is_not_repeated() {
    let desk = Desk::new();
    desk.write("urls.txt", "SITE/\nftp://salma:hunter2@127.0.0.1/\n");
    let typed = desk.run("crawl ftp://salma:hunter2@127.0.0.1/").ended(2, "URL number 1");
    let listed = desk.run("crawl --input urls.txt").ended(0, "");
    assert!(!format!("{typed:?}{listed:?}").contains("hunter2"));
}

#[test]
fn the_demo_shows_each_kind_of_decision_and_its_folder_verifies() {
    let desk = Desk::new();

    let run = desk.run_exactly("demo --out out").ended(0, "مثال.example/آداب-الزيارة");

    for rule in ["robots.disallow", "content_signal.ai_train", "tdm.reserved", "stop.challenge"] {
        assert!(run.out.contains(rule), "{rule}: {}", run.out);
    }
    desk.run_exactly("verify out").ended(0, "");
    desk.run_exactly("demo --out out").ended(2, "needs a new folder");
}

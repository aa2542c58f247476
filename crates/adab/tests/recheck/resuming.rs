use std::time::Duration;

use adab_crawl::{Clock, Options};
use adab_recheck::Recheck;
use adab_testweb::{Reply, Web};

use crate::{Desk, counts, site};

#[test]
fn a_second_run_asks_nothing_and_logs_only_new_rows_and_changed_decisions() {
    let (desk, site) = (Desk::new(), site());
    let mut rows = ["/a", "/a", "/private/b"].map(|path| site.url(path) + "\n").concat();
    desk.write("rows.txt", &rows);
    let first = desk.recheck("rows.txt");
    assert_eq!(counts(&desk.recheck("rows.txt")), counts(&first));
    assert_eq!(desk.logged().len(), 3);

    rows.insert_str(0, &site.url("/new\n"));
    desk.write("rows.txt", &rows);
    desk.recheck("rows.txt --exclude /a$");
    assert_eq!((desk.logged().len(), &*desk.rule_of(&site.url("/a"))), (6, "skip.excluded"));
    desk.recheck("rows.txt --reset exclude");
    assert_eq!((desk.logged().len(), &*desk.rule_of(&site.url("/a"))), (8, "allowed"));
    assert_eq!(site.requests().len(), 2);
}

#[test]
fn after_a_kill_each_row_still_has_one_line() {
    let (desk, quick, slow) = (Desk::new(), site(), Web::new().site("slow.test"));
    slow.in_turn(
        "/robots.txt",
        [Reply::status(404).after(Duration::from_secs(60)), Reply::status(404)],
    );
    let rows = (0..3000).map(|n| [&quick, &slow][n % 2].url(&format!("/{n}\n")));
    desk.write("rows.txt", rows.collect::<String>());
    let arguments = "rows.txt --resolve slow.test=127.0.0.1";
    let mut child = desk.command(&format!("recheck {arguments} --out out")).spawn().unwrap();
    let has_begun = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        !desk.logged().is_empty()
    });
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(has_begun && !desk.path("out/data").exists());

    assert_eq!(counts(&desk.recheck(arguments)), [3000, 0, 0, 0]);
    assert_eq!(desk.read("out/data/rows.txt"), desk.read("rows.txt"));
    assert_eq!((desk.logged().len(), quick.requests().len()), (3000, 2));
}

#[test]
fn a_day_later_the_rules_are_asked_for_again_and_every_row_is_logged_anew() {
    let (desk, site) = (Desk::new(), site());
    desk.write("rows.txt", site.url("/a\n") + &site.url("/b\n"));
    let mut options = Options::new("team@example.org");
    options.network.allow_network.push("127.0.0.1/32".parse().unwrap());
    options.clock = Clock::simulated(jiff::Timestamp::now());
    let kept = || {
        Recheck::new(options.clone(), desk.path("rows.txt"), desk.path("out"))
            .run()
            .unwrap()
            .counts
            .kept
    };
    assert_eq!(kept(), 2);
    site.robots("User-agent: *\nDisallow: /b\n");
    options.clock.advance(Duration::from_secs(25 * 3600));
    assert_eq!((kept(), desk.logged().len(), site.count("/robots.txt")), (1, 4, 2));
}

#[test]
fn u16_a_recheck_that_can_ask_no_one_leaves_the_kept_rows_as_they_were() {
    let (desk, site) = (Desk::new(), site());
    site.page("/", "<p>The first page.</p><a href=/b>b</a>").page("/b", "<p>The second.</p>");
    desk.run(&format!("crawl {} --out crawl", site.url("/")));
    let mut options = Options::new("team@example.org");
    options.network.allow_network.push("127.0.0.1/32".parse().unwrap());
    options.clock = Clock::simulated(jiff::Timestamp::now());
    let after = |days: u64| {
        options.clock.advance(Duration::from_secs(days * 24 * 3600));
        let report = Recheck::new(options.clone(), desk.path("crawl"), desk.path("out")).run();
        report.map(|report| report.counts.kept).map_err(|error| error.to_string())
    };
    let released = || {
        desk.run_offline("release out --out release --as jsonl");
        desk.read("release/data/train-00000.jsonl").lines().count()
    };
    site.robots("User-agent: *\nDisallow: /b\n");
    assert_eq!(after(0), Ok(1));
    site.on("/robots.txt", Reply::status(502));
    assert_eq!((after(2), released()), (Ok(1), 1));
    assert!(after(31).unwrap_err().contains("next to no host could be asked"));

    site.robots("");
    assert_eq!((after(2), released()), (Ok(2), 2));
}

#[test]
fn u16_a_host_that_asks_for_time_keeps_its_rows_unless_its_rules_refuse_them() {
    let (desk, site) = (Desk::new(), site());
    desk.write("rows.csv", format!("url\n{}\n{}\n", site.url("/a"), site.url("/b")));
    let mut options = Options::new("team@example.org");
    options.network.allow_network.push("127.0.0.1/32".parse().unwrap());
    options.clock = Clock::simulated(jiff::Timestamp::now());
    let kept = |refresh| {
        options.clock.advance(Duration::from_secs(25 * 3600));
        let options = Options { refresh, ..options.clone() };
        Recheck::new(options, desk.path("rows.csv"), desk.path("out")).run().unwrap().counts.kept
    };
    assert_eq!(kept(false), 2);
    site.on("/robots.txt", Reply::status(503).header("Retry-After", "3600"));
    assert_eq!(kept(true), 2);
    site.robots("User-agent: *\nCrawl-delay: 1000\nDisallow: /b\n");
    assert_eq!([kept(true), kept(false)], [1, 1]);
    site.on("/robots.txt", Reply::status(403));
    assert_eq!(kept(true), 0);
}

#[test]
fn r10_a_recheck_ends_in_an_outage_of_its_own_and_blames_no_host() {
    let desk = Desk::new();
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut options = Options::new("team@example.org");
    options.network.allow_network.push("127.0.0.1/32".parse().unwrap());
    options.clock = Clock::simulated(jiff::Timestamp::now());
    let mut rows = String::from("url\n");
    for number in 0..8 {
        options.network.resolve.push(format!("h{number}.example=127.0.0.1").parse().unwrap());
        rows += &format!("http://h{number}.example:{port}/\n");
    }
    desk.write("rows.csv", rows);

    let ended = Recheck::new(options, desk.path("rows.csv"), desk.path("out")).run();

    assert!(ended.unwrap_err().to_string().contains("no server can be reached"));
    assert!(desk.logged().is_empty() && !desk.path("out/data/rows.csv").exists());
}

#[test]
fn a_recheck_remembers_its_url_column() {
    let (desk, site) = (Desk::new(), site());
    desk.write("rows.csv", format!("url,image\n{},{}\n", site.url("/a"), site.url("/private/a")));
    assert_eq!(desk.recheck("rows.csv --url-column image")["kept"], 0);
    assert_eq!(desk.recheck("rows.csv")["kept"], 0);
    assert_eq!(desk.recheck("rows.csv --reset url-column")["kept"], 1);
}

#[test]
fn u16_a_failed_licence_costs_no_row_and_an_outage_brings_no_refused_row_back() {
    let (desk, site) = (Desk::new(), site());
    let licence =
        "<rsl xmlns='https://rslstandard.org/rsl'><content url='/'><license/></content></rsl>";
    site.robots("License: /license.xml\n").on("/license.xml", Reply::text(licence));
    site.page("/", "<p>The first page.</p><a href=/b>b</a>").page("/b", "<p>The second.</p>");
    desk.run(&format!("crawl {} --out crawl", site.url("/")));
    let mut options = Options::new("team@example.org");
    options.network.allow_network.push("127.0.0.1/32".parse().unwrap());
    options.clock = Clock::simulated(jiff::Timestamp::now());
    let kept_and_released = || {
        options.clock.advance(Duration::from_secs(25 * 3600));
        let report = Recheck::new(options.clone(), desk.path("crawl"), desk.path("out")).run();
        let manifest = desk.run_offline("release out --out release --format json");
        let manifest: serde_json::Value = serde_json::from_str(&manifest).unwrap();
        [report.unwrap().counts.kept, manifest["rows_with_text"].as_u64().unwrap()]
    };
    assert_eq!(kept_and_released(), [2, 2]);
    site.on("/license.xml", Reply::status(502));
    assert_eq!(kept_and_released(), [2, 2]);

    site.robots("License: /license.xml\nUser-agent: *\nContent-Signal: /b ai-train=no\n");
    site.on("/.well-known/tdmrep.json", Reply::status(502));
    assert_eq!(kept_and_released(), [1, 1]);
    site.on("/robots.txt", Reply::status(502));
    assert_eq!(kept_and_released(), [1, 1]);
}

use adab_testweb::{Reply, Web};

use crate::{Desk, counts, site};

#[test]
fn only_rows_that_may_be_fetched_today_are_kept_and_no_page_is_asked_for() {
    let (desk, site) = (Desk::new(), Web::new().site("127.0.0.1"));
    site.robots(
        "User-agent: *\nDisallow: /خاص/\nContent-Signal: /news/ ai-train=no\nLicense: /rsl.xml\n\n\
         User-agent: GPTBot\nDisallow: /art/\n",
    );
    let tdm = r#"[{"location": "/books/", "tdm-reservation": 1},
        {"location": "/open/", "tdm-reservation": 1, "tdm-policy": "/policy.json"}]"#;
    site.on("/.well-known/tdmrep.json", Reply::of("application/json", tdm));
    site.on(
        "/policy.json",
        Reply::of("application/json", r#"{"permission": [{"action": "tdm:mine"}]}"#),
    );
    let licence = r#"<rsl xmlns="https://rslstandard.org/rsl"><content url="/paid/"><license>
        <prohibits type="usage">ai-train</prohibits></license></content></rsl>"#;
    site.on("/rsl.xml", Reply::of("application/rsl+xml", licence));
    let cases = [
        ("/a", "allowed"),
        ("/%D8%AE%D8%A7%D8%B5/1", "robots.disallow"),
        ("/news/1", "content_signal.ai_train"),
        ("/art/1", "ai_crawlers_blocked"),
        ("/books/1", "tdm.reserved"),
        ("/open/1", "allowed"),
        ("/paid/1", "rsl.restricted"),
    ];
    let row =
        |path| format!("{{\"text\": \"نص\", \"url\": \"{}\", \"n\": 1.50}}\n", site.url(path));
    desk.write("rows.jsonl", cases.map(|(path, _)| row(path)).concat());

    let report = desk.recheck("rows.jsonl");
    assert_eq!(desk.read("out/data/rows.jsonl"), row("/a") + &row("/open/1"));
    assert_eq!(desk.logged(), cases.map(|(path, rule)| (site.url(path), rule.to_owned())));
    assert_eq!(
        site.paths(),
        ["/robots.txt", "/.well-known/tdmrep.json", "/rsl.xml", "/policy.json"]
    );
    assert_eq!(counts(&report), [2, 5, 0, 0]);
    assert_eq!(report["domains"][0]["rules"]["tdm.reserved"], 1);

    desk.run("recheck rows.jsonl --out search --purpose search");
    assert_eq!(desk.read("search/data/rows.jsonl").lines().count(), 6);
}

#[test]
fn rows_whose_host_could_not_be_asked_are_left_out_and_counted_apart() {
    let (desk, site) = (Desk::new(), site());
    let (down, closed) = (Web::new().site("127.0.0.1"), Web::new().site("closed.test"));
    down.on("/robots.txt", Reply::status(500));
    closed.on("/robots.txt", Reply::status(403));
    let urls = [site.url("/a"), down.url("/a"), closed.url("/a"), site.url("/private/a")];
    desk.write("rows.txt", urls.join("\n"));
    let arguments = "rows.txt --resolve closed.test=127.0.0.1";
    assert_eq!(counts(&desk.recheck(arguments)), [1, 1, 2, 0]);
    assert_eq!(desk.rule_of(&urls[1]), "robots.unavailable");
    assert_eq!(desk.rule_of(&urls[2]), "stop.forbidden");

    let text = desk.run(&format!("recheck {arguments} --out out"));
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in [
        "Host could not be asked 2 50%",
        "robots.disallow 1 25%",
        "closed.test 1 100% stop.forbidden",
    ] {
        assert!(words.contains(part), "{text}");
    }
}

#[test]
fn a_spreadsheets_csv_keeps_its_form_and_broken_rows_shift_no_other() {
    let (desk, site) = (Desk::new(), site());
    let [a, private, b] = ["/a", "/private/a", "/b"].map(|path| site.url(path));
    desk.write(
        "rows.csv",
        format!("id;الرابط\r\n1;{a}\r\n2;\r\n3;ftp://example.org/\r\n4;{private}\r\n5;{b}\r\n"),
    );
    assert_eq!(counts(&desk.recheck("rows.csv")), [2, 1, 0, 2]);
    assert_eq!(desk.read("out/data/rows.csv"), format!("id;الرابط\r\n1;{a}\r\n5;{b}\r\n"));
}

#[test]
fn a_folder_of_shards_keeps_its_layout() {
    let (desk, site) = (Desk::new(), site());
    let row = |path| format!("{{\"url\": \"{}\"}}\n", site.url(path));
    desk.write("set/manifest.json", "{}");
    desk.write("set/data/ar/0.jsonl", row("/private/1") + &row("/1"));
    desk.write("set/data/fa/0.jsonl", row("/2") + &row("/private/2"));
    assert_eq!(counts(&desk.recheck("set")), [2, 2, 0, 0]);
    assert_eq!(
        [desk.read("out/data/ar/0.jsonl"), desk.read("out/data/fa/0.jsonl")],
        [row("/1"), row("/2")]
    );
}

#[test]
fn an_output_folder_inside_the_input_is_not_taken_for_data() {
    let (desk, site) = (Desk::new(), site());
    desk.write("rows.csv", format!("url\n{}\nnot a URL\n", site.url("/a")));
    for _ in 0..2 {
        let report = desk.recheck(".");
        assert_eq!(counts(&report), [1, 0, 0, 1]);
        assert!(report["faults"][0].as_str().unwrap().contains("rows.csv, line 3"));
    }
}

#[test]
fn a_release_stays_parquet() {
    let (desk, site) = (Desk::new(), site());
    site.page("/", "<p>The first page.</p><a href=/b>b</a>").page("/b", "<p>The second.</p>");
    desk.run(&format!("crawl {} --out crawl", site.url("/")));
    desk.run_offline("release crawl --out release");
    site.robots("User-agent: *\nDisallow: /b\n");
    let report = desk.recheck("release");
    let shard = desk.path("out").join(report["files"][0].as_str().unwrap());
    assert!(std::fs::read(&shard).unwrap().starts_with(b"PAR1"));
    let kept = adab_table::read_urls(&shard, None).unwrap().map(|cell| cell.unwrap().text);
    assert_eq!(kept.collect::<Vec<_>>(), [site.url("/")]);
}

#[test]
fn the_operators_blocklist_and_patterns_apply_to_each_row() {
    let (desk, site) = (Desk::new(), site());
    desk.write("rows.txt", ["/a", "/b", "/قديم/c"].map(|path| site.url(path) + "\n").concat());
    desk.write("blocked.txt", site.url("/b"));
    desk.recheck("rows.txt --blocklist blocked.txt --exclude قديم");
    assert_eq!(desk.read("out/data/rows.txt"), site.url("/a\n"));
}

#[test]
fn bad_input_names_its_cause_and_leaves_earlier_output_whole() {
    let (desk, site) = (Desk::new(), site());
    desk.write("set/a.csv", format!("url\n{}\n", site.url("/a")));
    desk.recheck("set");
    let before = (desk.read("out/data/a.csv"), desk.read("out/signals.jsonl"));

    desk.write("set/a.csv", format!("url\n{}\n", site.url("/other")));
    desk.write("set/b.csv", "name,age\nnour,3\n");
    let message = desk.refusal("set --out out");
    assert!(message.contains("b.csv") && message.contains("no column holds URLs"), "{message}");
    assert!(desk.refusal("set/b.csv --url-column name --out out").contains("no row has a URL"));
    assert!(desk.refusal("missing.csv --out out").contains("missing.csv"));
    assert!(desk.refusal("out/data/a.csv --out out").contains("written over"));
    assert_eq!((desk.read("out/data/a.csv"), desk.read("out/signals.jsonl")), before);
}

#[test]
fn a_folder_that_holds_someone_elses_data_or_a_newer_recheck_is_refused() {
    let desk = Desk::new();
    desk.write("rows.txt", site().url("/a"));
    desk.write("mine/data/rows.txt", "precious");
    assert!(desk.refusal("rows.txt --out mine").contains("a new folder"));
    desk.write("later/recheck.json", r#"{"format": 2}"#);
    assert!(desk.refusal("rows.txt --out later").contains("newer adab"));
}

use serde_json::json;

use crate::Site;

const ROBOTS: &str = "User-agent: *\nDisallow: /خاص/\n\nUser-agent: Googlebot\nDisallow: /g\n";

#[test]
fn check_prints_a_json_line_for_each_url_and_exits_1_on_a_disallowed_one() {
    let site = Site::with(ROBOTS);
    let ran = site.run("robots check robots.txt --agent adab --format json https://a.example/%D8%AE%D8%A7%D8%B5/1 /open");
    let expected = [
        json!({"url": "https://a.example/%D8%AE%D8%A7%D8%B5/1", "allowed": false, "rule": "Disallow: /خاص/", "line": 2}),
        json!({"url": "/open", "allowed": true, "rule": null, "line": null}),
    ];
    assert_eq!((ran.status, ran.json()), (1, expected.to_vec()));
    assert_eq!(site.run("robots check robots.txt --agent adab /open").status, 0);
}

#[test]
fn check_reads_urls_from_standard_input_as_people_save_them() {
    let (site, list) = (Site::with(ROBOTS), "\u{FEFF}/a\r\n\r\n# why\r\n /خاص/1 \r\n");
    let utf16: Vec<u8> = list.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [list.as_bytes(), &utf16, list.replace("\r\n", "\r").as_bytes()] {
        let ran = site.run_with_input("robots check robots.txt --agent adab", input);
        assert_eq!(
            ran.stdout,
            "allowed     /a  (no rule matches)\ndisallowed  /خاص/1  (line 2: Disallow: /خاص/)\n"
        );
    }
}

#[test]
fn check_follows_a_known_crawlers_fallbacks_unless_told_not_to() {
    let site = Site::with(ROBOTS);
    let ran = site.run("robots check robots.txt --agent Applebot/0.1 /g");
    assert!(ran.status == 1 && ran.stderr.contains("follows the group for Googlebot"));
    assert_eq!(site.run("robots check robots.txt --agent Applebot --no-fallback /g").status, 0);
    assert_eq!(site.run("robots check robots.txt --agent AdsBot-Google /خاص/").status, 0);
}

#[test]
fn check_can_predict_googles_matcher() {
    let site = Site::with("User-agent: *\nDisallow: /");
    let status = |dialect| {
        site.run(&format!("robots check robots.txt --agent a --dialect {dialect} /robots.txt"))
            .status
    };
    assert_eq!(["rfc", "google"].map(status), [0, 1]);
}

#[test]
fn check_gives_one_crawler_the_verdict_that_the_table_gives_it() {
    // Google does not match a rule's raw space with the `%20` of a URL.
    let site = Site::with("User-agent: *\nDisallow: /a b/");
    let table = &site.run("robots check robots.txt /a%20b/ --format json").json()[0]["crawlers"];
    for row in table
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row["token"] == "Googlebot" || row["token"] == "GPTBot")
    {
        let token = row["token"].as_str().unwrap();
        let ran = site.run(&format!("robots check robots.txt /a%20b/ --agent {token}"));
        assert_eq!(ran.status == 0, row["crawl"]["answer"] == "yes", "{token}");
    }
}

#[test]
fn check_without_an_agent_shows_the_matrix() {
    let site = Site::with(ROBOTS);
    let text = site.run("robots check robots.txt /g").stdout;
    let apple = text.lines().find(|line| line.starts_with("Applebot ")).unwrap();
    assert_eq!(
        apple.split_whitespace().take(4).collect::<Vec<_>>(),
        ["Applebot", "Googlebot", "no", "(5)"]
    );
    assert!(text.contains("Disallow: /g"));
    let line = &site.run("robots check robots.txt --format json").json()[0];
    assert_eq!(
        (&line["url"], &line["crawlers"][0]["crawl"]["answer"]),
        (&json!("/"), &json!("yes"))
    );
}

#[test]
fn lint_exits_1_on_errors_and_on_warnings_only_when_strict() {
    let site = Site::with("User-agent: *\nDisallow: admin\nNoindex: /a\n");
    let ran = site.run("robots lint robots.txt --format json");
    let first = &ran.json()[0]["findings"][0];
    assert_eq!(
        (ran.status, &first["id"], &first["severity"], &first["line"]),
        (1, &json!("not-a-path"), &json!("error"), &json!(2))
    );
    assert!(site.run("robots lint robots.txt").stdout.ends_with("1 error, 1 warning, 0 notes.\n"));
    assert_eq!(site.run("robots lint robots.txt --ignore not-a-path").status, 0);
    assert_eq!(site.run("robots lint robots.txt --ignore not-a-path --strict").status, 1);
    assert_eq!(
        site.run("robots lint robots.txt --format sarif").json()[0]["runs"][0]["results"][1]["ruleId"],
        "unsupported-field"
    );
    assert_eq!(
        site.run_with_input("robots lint -", "User-agent: *\nAllow: /").stdout,
        "No findings.\n"
    );
}

#[test]
fn fix_prints_a_diff_and_changes_the_file_only_when_told_to() {
    let site = Site::with(ROBOTS);
    let ran = site.run("robots fix robots.txt --block training --allow ai-search");
    assert!(
        ran.stdout.starts_with("--- robots.txt\n+++ robots.txt\n@@ ")
            && ran.stdout.contains("\n+User-agent: GPTBot\n")
    );
    assert_eq!((ran.status, site.robots().as_str()), (0, ROBOTS));
    assert_eq!(site.run("robots fix robots.txt --block training --write").status, 0);
    assert_eq!(site.run("robots check robots.txt --agent GPTBot /").status, 1);
    assert_eq!(site.run("robots fix robots.txt --block training").stdout, "");
}

#[cfg(unix)]
#[test]
fn fix_writes_through_a_link_and_keeps_the_files_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let site = Site::with(ROBOTS);
    let (file, link) = (site.0.path().join("robots.txt"), site.0.path().join("link"));
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o664)).unwrap();
    symlink(&file, &link).unwrap();
    site.run("robots fix link --block training --write");
    assert!(link.is_symlink() && site.robots().contains("GPTBot"));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o664);
}

#[test]
fn bad_input_exits_2_and_names_the_cause() {
    for (robots, cause) in [
        ("<html>".to_owned(), "markup"),
        ("User-agent: *\0".into(), "NUL"),
        ("#\n".repeat(600_000), "too large"),
    ] {
        let site = Site::with(&robots);
        let ran = site.run("robots fix robots.txt --block training --write");
        assert!(
            ran.status == 2 && ran.stderr.contains(cause) && site.robots() == robots,
            "{}",
            ran.stderr
        );
    }
    for (arguments, cause) in [
        ("lint missing.txt", "missing.txt"),
        ("fix robots.txt --allow search --block search", "both"),
    ] {
        let ran = Site::with("").run(&format!("robots {arguments}"));
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
}

#[test]
fn diff_tells_what_changes_for_whom() {
    let site = Site::with(ROBOTS);
    site.write("new.txt", format!("{ROBOTS}User-agent: GPTBot\nAllow: /\n"));
    let ran = site.run("robots diff robots.txt new.txt");
    let expected =
        "For GPTBot:\n  /خاص/ is now allowed (line 7, Allow: /; before: line 2, Disallow: /خاص/)\n";
    assert_eq!((ran.status, ran.stdout.as_str()), (1, expected));
    assert_eq!(site.run("robots diff robots.txt robots.txt").status, 0);
}

#[test]
fn check_reads_a_path_without_its_slash_and_refuses_a_crawler_in_its_place() {
    let site = Site::with("User-agent: *\nDisallow: /cart\nDisallow: /a.html\n");
    let ran = site
        .run("robots test robots.txt --user-agent CCBot cart/ a.html example.org --format json");
    let allowed: Vec<_> = ran.json().iter().map(|line| line["allowed"] == true).collect();
    assert_eq!(allowed, [false, false, true]);
    let ran = site.run("robots check robots.txt GPTBot /cart");
    assert!(ran.status == 2 && ran.stderr.contains("--agent GPTBot"), "{}", ran.stderr);
}

#[test]
fn a_file_given_to_the_wrong_command_points_to_the_right_one() {
    let site = Site::with("");
    for (arguments, advice) in [
        ("lint robots.txt", "adab robots lint"),
        ("audit robots.txt --dns 127.0.0.1:9", "adab robots lint"),
        ("crawl robots.txt -o out --contact a@example.org --dns 127.0.0.1:9", "with --input"),
    ] {
        let ran = site.run(arguments);
        assert!(ran.status == 2 && ran.stderr.contains(advice), "{arguments}: {}", ran.stderr);
    }
}

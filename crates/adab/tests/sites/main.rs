//! `audit` and `survey`, through the binary.

mod pages;

use std::fs;
use std::process::Command;

use adab_testweb::{Reply, Site, Web};
use serde_json::Value;
use tempfile::TempDir;

const ROBOTS: &str = "User-agent: *\r\nDisallow: /cart/\r\n";

fn site(robots: &str) -> Site {
    let site = Web::new().site("127.0.0.1");
    site.robots(robots).page("/", "<title>Home</title>");
    site
}

/// Runs `adab` in a folder with these arguments, which are split at spaces. Gives its status and its output.
fn adab(folder: &TempDir, arguments: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_adab"));
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn audit(site: &Site, options: &str) -> (i32, String) {
    adab(&TempDir::new().unwrap(), &format!("audit {} --delay 0 {options}", site.url("/")))
}

#[test]
fn an_audit_ends_with_the_matrix_and_the_diff_that_robots_fix_gives() {
    let (site, folder) = (site(ROBOTS), TempDir::new().unwrap());
    let arguments = format!("audit {} --delay 0 --block training --diff fix.patch", site.url("/"));
    let (status, text) = adab(&folder, &arguments);
    assert_eq!(status, 0, "{text}");
    let places = [
        "training-opt-out-incomplete",
        "Training: open",
        "Claude-SearchBot",
        "+User-agent: GPTBot",
    ];
    assert!(places.map(|it| text.find(it).expect(it)).is_sorted(), "{text}");

    fs::write(folder.path().join("robots.txt"), ROBOTS).unwrap();
    let patch = fs::read_to_string(folder.path().join("fix.patch")).unwrap();
    let (_, fixed) = adab(&folder, "robots fix robots.txt --block training");
    assert!(patch.contains("+Disallow: /\r\n") && fixed.starts_with(&patch));
}

#[test]
fn only_an_error_exits_1_unless_the_audit_is_strict() {
    let site = site(ROBOTS);
    assert_eq!(audit(&site, "--strict").0, 0);
    assert_eq!(audit(&site, "--strict --block training").0, 1);
    site.on("/robots.txt", Reply::raw(""));
    let (status, json) = audit(&site, "--format json");
    let finding = &serde_json::from_str::<Value>(&json).unwrap()["findings"][0];
    assert_eq!(
        (status, &finding["id"], &finding["severity"]),
        (1, &"server-error".into(), &"error".into())
    );
    assert!(finding["line"].is_null() && finding["message"].is_string());
}

#[test]
fn a_sites_text_stays_text_in_each_report() {
    let site = site("User-agent: *\nDisallow: <script>\x1b[2J\n");
    site.page("/", "<meta name=tdm-reservation content='<script>\x1b[2J'>");
    let (text, html) = (audit(&site, "--format text").1, audit(&site, "--format html").1);
    assert!(text.contains("usage-signal-malformed") && !text.contains('\x1b'));
    assert!(html.starts_with("<!doctype html>") && html.contains("not-a-path"));
    assert!(!html.contains("<script") && !html.contains('\x1b'));
}

#[test]
fn a_survey_reads_a_spreadsheet_and_writes_its_tables_and_report() {
    let (site, folder) = (site("User-agent: GPTBot\nDisallow: /\n"), TempDir::new().unwrap());
    let list = format!("\u{feff}Name;Website\r\nOurs;{}\r\n", site.url(""));
    fs::write(folder.path().join("sites.csv"), list).unwrap();
    let arguments =
        "survey --input sites.csv --out census --contact team@example.org --delay 0 --format json";

    let survey = |more: &str| {
        let said = adab(&folder, &format!("{arguments}{more}")).1;
        let (summary, notice) = said.split_once('\n').unwrap();
        assert!(notice.contains("a delay of 0 s applies only"));
        serde_json::from_str::<Value>(summary).unwrap()
    };
    assert_eq!(survey("")["not_asked"]["skip.address"], 1);
    assert!(site.requests().is_empty());
    let summary = survey(" --allow-network 127.0.0.1");
    assert_eq!((&summary["hosts"], &summary["answered"]), (&1.into(), &1.into()));
    assert_eq!(summary["crawlers"][0]["token"], "GPTBot");
    let read = |name| fs::read_to_string(folder.path().join("census").join(name)).unwrap();
    assert!(read("survey.csv").contains("blocked_by_name") && read("survey.html").contains("<svg"));
}

#[test]
fn bad_input_exits_2_and_names_the_cause() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("empty.txt"), "\n").unwrap();
    for (arguments, cause) in [
        ("audit ftp://example.org", "only http and https"),
        ("survey --input none.txt --out o --contact a@example.org", "none.txt"),
        ("survey --input empty.txt --out o --contact a@example.org", "no host"),
        ("survey --input empty.txt --out o", "--contact"),
    ] {
        let (status, text) = adab(&folder, arguments);
        assert!(status == 2 && text.contains(cause), "{arguments}: {text}");
    }
}

#[test]
fn a_refresh_with_bad_input_leaves_the_finished_survey_alone() {
    let (site, folder) = (site(ROBOTS), TempDir::new().unwrap());
    let survey = |input: &str, list: &str, more: &str| {
        fs::write(folder.path().join(input), list).unwrap();
        let options = "-o out --contact a@example.org --delay 0 --allow-network 127.0.0.0/8";
        adab(&folder, &format!("survey --input {input} {options}{more}"))
    };
    let files = || {
        ["jsonl", "csv", "html"]
            .map(|it| fs::read(folder.path().join(format!("out/survey.{it}"))).unwrap())
    };
    assert_eq!(survey("hosts.txt", &site.url("/"), "").0, 0);
    let before = files();
    for (input, list) in
        [("empty.txt", ""), ("prose.txt", "not a host\n"), ("other.csv", "name,age\nA B,3\n")]
    {
        assert_eq!(survey(input, list, " --refresh").0, 2, "{input}");
        assert!(files() == before, "{input}");
    }
}

#[test]
fn a_survey_says_that_it_is_unfinished_until_every_host_has_a_row() {
    let (web, folder) = (Web::new(), TempDir::new().unwrap());
    let sites = ["127.0.0.1", "127.0.0.2"].map(|host| web.site(host));
    let list: String = sites.iter().map(|site| site.url("/\n")).collect();
    fs::write(folder.path().join("hosts.txt"), list).unwrap();
    let command = "survey --input hosts.txt -o out --contact a@example.org --delay 0 --allow-network 127.0.0.0/8";
    for (more, is_unfinished) in [(" --max-pages 1", true), ("", false)] {
        let text = adab(&folder, &format!("{command}{more}")).1;
        let page = fs::read_to_string(folder.path().join("out/survey.html")).unwrap();
        assert_eq!(
            [&text, &page].map(|it| it.contains("unfinished")),
            [is_unfinished; 2],
            "{text}"
        );
    }
}

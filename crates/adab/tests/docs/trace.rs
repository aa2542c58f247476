//! The generated parts of the docs: the policy's table of signals, and the trace from its promises to their tests.
//!
//! `ADAB_UPDATE_DOCS=1 cargo test -p adab --test docs trace` rewrites them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use adab_policy::{Purpose, Rule};
use adab_testkit::workspace;

const TRACE_HEADING: &str = "\
# From promises to tests

Each promise of the [policy](policy.md) has tests whose names start with its number. Most crawl real servers on
loopback, and are judged by the servers' logs and the bytes on disk. Waits pass on a simulated clock. Every crawl of
the conformance suite is also checked for I1, I2, I3, P1 and U1. The last row lists cases of faults that other
crawlers have had.

This page and the policy's table of signals are generated, and a test fails when either is stale.

```sh
cargo test -p adab-crawl --test conformance
ADAB_UPDATE_DOCS=1 cargo test -p adab --test docs trace    # rewrites both
```

| Promise | Tests |
|---|---|
";

const SIGNALS_HEADING: &str =
    "| Rule | Signal | train | search | ai-input |\n|---|---|---|---|---|\n";

fn policy() -> String {
    fs::read_to_string(workspace().join("docs/policy.md")).unwrap()
}

/// Fails unless a page has this text, or gives it the text when that is asked for.
fn expect_page(name: &str, text: &str) {
    let path = workspace().join("docs").join(name);
    if fs::read_to_string(&path).is_ok_and(|found| found == text) {
        return;
    }
    assert!(
        std::env::var_os("ADAB_UPDATE_DOCS").is_some(),
        "docs/{name} is stale: run `ADAB_UPDATE_DOCS=1 cargo test -p adab --test docs trace`"
    );
    // Other tests may be reading the page, and must not see half of it.
    let draft = path.with_extension("new");
    fs::write(&draft, text).unwrap();
    fs::rename(draft, path).unwrap();
}

/// The numbers that the policy sets in bold, such as `P5`, in its order.
fn promises() -> Vec<String> {
    let is_number = |text: &&str| {
        let digits = text.strip_prefix(|c: char| c.is_ascii_uppercase());
        digits.is_some_and(|digits| digits.parse::<u8>().is_ok())
    };
    policy().split("**").filter(is_number).map(str::to_owned).collect()
}

/// The `#[test]` and `#[tokio::test]` functions under a folder, by the first word of their names.
fn find_tests(folder: &Path, found: &mut BTreeMap<String, Vec<String>>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with("target") && !path.ends_with("node_modules") {
            find_tests(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let source = fs::read_to_string(path).unwrap().replace("#[tokio::test", "#[test");
            let name = |rest: &str| Some(rest.split_once("fn ")?.1.split_once('(')?.0.to_owned());
            for name in source.split("#[test").skip(1).filter_map(name) {
                let word = name.split('_').next().unwrap().to_uppercase();
                let is_case = word.len() == 3 && word.strip_prefix('C').is_some_and(is_digits);
                found.entry(if is_case { "Cases".into() } else { word }).or_default().push(name);
            }
        }
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[test]
fn every_promise_has_a_test_and_the_trace_lists_them_all() {
    let mut tests = BTreeMap::new();
    find_tests(&workspace().join("crates"), &mut tests);
    let promises = promises();
    assert!(promises.iter().any(|promise| promise == "V3"));
    let mut page = TRACE_HEADING.to_owned();
    for row in promises.iter().map(String::as_str).chain(["Cases"]) {
        let mut names = tests.remove(row).unwrap_or_else(|| panic!("{row} has no test"));
        names.sort();
        writeln!(page, "| {row} | `{}` |", names.join("`<br>`")).unwrap();
    }
    expect_page("trace.md", &page);
}

#[test]
fn the_policy_has_a_row_for_each_usage_signal() {
    let policy = policy();
    let (before, rest) = policy.split_once(SIGNALS_HEADING).expect("a table of signals");
    let (_, after) = rest.split_once("\n\n").unwrap();
    let mut rows = String::new();
    for rule in Rule::ALL.iter().filter(|rule| rule.is_usage_signal()) {
        let effect = |&purpose| rule.effect(purpose).map_or("–".into(), |it| it.to_string());
        let effects: Vec<String> = Purpose::ALL.iter().map(effect).collect();
        let written = rule.definition().written;
        writeln!(rows, "| `{rule}` | {written} | {} |", effects.join(" | ")).unwrap();
    }
    expect_page("policy.md", &format!("{before}{SIGNALS_HEADING}{rows}\n{after}"));
}

#[test]
fn every_rule_about_access_is_in_the_policy() {
    let policy = policy();
    for rule in Rule::ALL.iter().filter(|rule| !rule.is_usage_signal()) {
        assert!(policy.contains(&format!("`{rule}`")), "{rule}");
    }
}

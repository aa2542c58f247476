//! The trace table of `docs/policy.md`, against its statements and the workspace's tests.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use adab_policy::Rule;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn policy() -> String {
    fs::read_to_string(root().join("docs/policy.md")).unwrap()
}

/// The ids that the policy sets in bold, such as `P5`.
fn statements() -> BTreeSet<String> {
    let is_id = |text: &&str| {
        let number = text.strip_prefix(|c: char| c.is_ascii_uppercase());
        number.is_some_and(|number| number.parse::<u8>().is_ok())
    };
    policy().split("**").filter(is_id).map(str::to_owned).collect()
}

/// The tests that the table gives for each statement.
fn table() -> BTreeMap<String, Vec<String>> {
    let policy = policy();
    let (_, section) = policy.split_once("\n## Trace").expect("the policy has a trace table");
    let row = |line: &str| {
        let (id, tests) = line.strip_prefix("| ")?.split_once(" | ")?;
        Some((id.to_owned(), tests.split('`').skip(1).step_by(2).map(str::to_owned).collect()))
    };
    section.lines().filter_map(row).skip(1).collect()
}

/// The names of the `#[test]` and `#[tokio::test]` functions under a folder.
fn tests_under(folder: &Path, found: &mut BTreeSet<String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with("target") && !path.ends_with("node_modules") {
            tests_under(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let source = fs::read_to_string(path).unwrap().replace("#[tokio::test", "#[test");
            let name = |rest: &str| Some(rest.split_once("fn ")?.1.split_once('(')?.0.to_owned());
            found.extend(source.split("#[test").skip(1).filter_map(name));
        }
    }
}

#[test]
fn every_statement_has_a_test_that_bears_its_id() {
    let (statements, table) = (statements(), table());
    assert!(statements.contains("I1") && statements.contains("V3"));
    assert_eq!(statements, table.keys().cloned().collect());
    for (id, tests) in table {
        let prefix = format!("{}_", id.to_lowercase());
        assert!(tests.iter().any(|test| test.starts_with(&prefix)), "{id} has no test");
    }
}

#[test]
fn every_test_in_the_table_exists() {
    let mut tests = BTreeSet::new();
    tests_under(&root().join("crates"), &mut tests);
    let missing: Vec<_> =
        table().into_values().flatten().filter(|it| !tests.contains(it)).collect();
    assert!(missing.is_empty(), "docs/policy.md names tests that do not exist: {missing:#?}");
}

#[test]
fn every_rule_that_can_be_logged_is_in_the_policy() {
    let policy = policy();
    for rule in Rule::ALL {
        assert!(policy.contains(&format!("`{rule}`")), "{rule}");
    }
}

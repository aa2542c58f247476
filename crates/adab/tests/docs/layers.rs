//! The layers that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// Each module of `adab-crawl` may use only those before it.
const CRAWL_MODULES: &[&str] = &[
    "error",
    "clock",
    "options",
    "tls",
    "url_list",
    "summary",
    "fetched",
    "batch",
    "progress",
    "store",
    "writer",
    "startup",
    "gate",
    "takedown_watch",
    "engine",
    "frontier",
    "render",
    "fingerprints",
    "erased_text",
    "page",
    "visit",
    "replay",
    "queue_watch",
    "scheduler",
    "crawl",
    "download",
    "client",
    "absence",
];

fn crates() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The workspace's crates that this one is built on, however indirectly.
fn dependencies(name: &str, found: &mut BTreeSet<String>) {
    let manifest = fs::read_to_string(crates().join(name).join("Cargo.toml")).unwrap();
    let lines = manifest.split("[dev-dependencies]").next().unwrap().lines();
    for line in lines.filter(|line| line.starts_with("adab-")) {
        let other = line.split(['.', ' ']).next().unwrap();
        if found.insert(other.to_owned()) {
            dependencies(other, found);
        }
    }
}

#[test]
fn offline_tools_do_not_depend_on_the_crawler() {
    for tool in ["adab-dataset", "adab-search", "adab-traffic", "adab-verify"] {
        let mut found = BTreeSet::new();
        dependencies(tool, &mut found);
        assert!(!found.is_empty() && !found.contains("adab-crawl"), "{tool} needs {found:?}");
    }
}

fn source_of(module: &Path) -> String {
    let mut text = fs::read_to_string(module.with_extension("rs")).unwrap_or_default();
    for entry in fs::read_dir(module).into_iter().flatten() {
        text += &source_of(&entry.unwrap().path().with_extension(""));
    }
    text
}

#[test]
fn the_crawlers_modules_depend_on_each_other_one_way() {
    let source = crates().join("adab-crawl/src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let [declared, exported, used, word, comment] = [
        r"(?m)^mod (\w+);",
        r"pub use (\w+)::([^;]+);",
        r"\bcrate::(\w+|\{[^}]*\})",
        r"\w+",
        r"//.*",
    ]
    .map(|pattern| Regex::new(pattern).unwrap());
    let rank = |module: &str| CRAWL_MODULES.iter().position(|listed| *listed == module);

    // `crate::Name` stands for the module that the root takes the name from.
    let mut homes = BTreeMap::new();
    for (_, [module, names]) in exported.captures_iter(&root).map(|found| found.extract()) {
        homes.extend(word.find_iter(names).map(|name| (name.as_str(), module)));
    }
    for (_, [module]) in declared.captures_iter(&root).map(|found| found.extract()) {
        assert!(rank(module).is_some(), "give {module} its place in CRAWL_MODULES");
        let text = source_of(&source.join(module));
        for path in used.captures_iter(&comment.replace_all(&text, "")) {
            for name in word.find_iter(&path[1]).map(|name| name.as_str()) {
                let other = homes.get(name).copied().unwrap_or(name);
                assert!(rank(other) <= rank(module), "{module} uses {other}, which is above it");
            }
        }
    }
}

//! Real files, with the paths to check and the verdicts on which Google's matcher and Protego agree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use serde::Deserialize;

/// One file, as one agent reads it.
pub struct Case {
    pub name: String,
    pub bytes: Vec<u8>,
    pub agent: String,
    pub paths: Vec<(String, bool)>,
}

impl Case {
    /// How many rules apply to the agent.
    pub fn rules(&self) -> usize {
        adab_robots::Robots::parse(&self.bytes).rules_for(&[&self.agent]).iter().count()
    }
}

#[derive(Deserialize)]
struct Row {
    file: String,
    agent: String,
    url: String,
    allowed: bool,
}

/// Every engine is given paths, since some take nothing else.
fn path_of(url: &str) -> String {
    url.trim().trim_start_matches("https://example.com").to_owned()
}

fn unpacked(archives: &Path, name: &str) -> io::Result<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/data");
    if !root.join(name).exists() {
        fs::create_dir_all(&root)?;
        let archive = archives.join(format!("{name}.tar.xz"));
        if !Command::new("tar").arg("-xf").arg(&archive).arg("-C").arg(&root).status()?.success() {
            return Err(io::Error::other(format!("cannot unpack {}", archive.display())));
        }
    }
    Ok(root.join(name))
}

pub fn corpus(archives: &Path) -> io::Result<Vec<Case>> {
    let folder = unpacked(archives, "robots-corpus")?;
    let mut paths: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for line in
        fs::read_to_string(unpacked(archives, "robots-suites")?.join("corpus-verdicts.jsonl"))?
            .lines()
    {
        let row: Row = serde_json::from_str(line)?;
        paths.entry((row.file, row.agent)).or_default().push((path_of(&row.url), row.allowed));
    }
    let case = |((name, agent), paths)| {
        Ok(Case { bytes: fs::read(folder.join(&name))?, name, agent, paths })
    };
    paths.into_iter().map(case).collect()
}

/// These have no agreed verdict, and are only timed.
pub fn slow_patterns(archives: &Path) -> io::Result<Vec<Case>> {
    let folder = unpacked(archives, "robots-suites")?.join("slow-patterns");
    let case = |name: &str| {
        let path = path_of(&fs::read_to_string(folder.join(format!("{name}.url")))?);
        let bytes = fs::read(folder.join(format!("{name}.txt")))?;
        Ok(Case { name: name.into(), bytes, agent: "FooBot".into(), paths: vec![(path, true)] })
    };
    ["w1", "w2", "w3"].into_iter().map(case).collect()
}

//! `adab crawl`, `fetch`, `download` and `demo`, through the binary.

#[cfg(unix)]
mod crashes;
mod get;
mod inputs;
mod left;
mod remembered;
#[cfg(unix)]
mod restore;
mod usage;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use adab_testweb::{Site, Web};
use serde_json::Value;
use tempfile::TempDir;

/// What every crawl here is given. The short delay holds because the sites are on loopback.
const USUAL: &str = "--out out --contact team@example.org --delay 0";

/// A folder to run in, and a site on 127.0.0.1.
struct Desk {
    folder: TempDir,
    web: Web,
    site: Site,
}

#[derive(Debug)]
struct Outcome {
    status: Option<i32>,
    out: String,
    err: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Self { status: output.status.code(), out, err }
    }
}

impl Outcome {
    /// Checks the exit status, and that the output holds these words.
    #[track_caller]
    fn ended(self, status: i32, words: &str) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        let said = if status < 2 { &self.out } else { &self.err };
        assert!(said.contains(words), "{words:?} is not in {self:#?}");
        self
    }
}

impl Desk {
    fn new() -> Self {
        let web = Web::new();
        Self { folder: TempDir::new().unwrap(), site: web.site("127.0.0.1"), web }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The text with the site's origin in the place of `SITE`.
    fn fill(&self, text: &str) -> String {
        text.replace("SITE", &self.site.url(""))
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), self.fill(text)).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_adab"));
        command.args(self.fill(arguments).split_whitespace()).current_dir(&self.folder);
        command
    }

    fn run_exactly(&self, arguments: &str) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    fn run(&self, arguments: &str) -> Outcome {
        self.run_exactly(&format!("{arguments} {USUAL}"))
    }

    fn log(&self) -> Vec<Value> {
        let text = fs::read_to_string(self.path("out/signals.jsonl")).unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// What the site was asked for, apart from its robots.txt and tdmrep.json.
    fn asked(&self) -> Vec<String> {
        let is_page = |path: &String| path != "/robots.txt" && !path.starts_with("/.well-known/");
        self.site.paths().into_iter().filter(is_page).collect()
    }
}

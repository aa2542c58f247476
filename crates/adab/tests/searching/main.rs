//! `index`, `search` and `serve`, through the binary, over real crawls of scripted sites.

mod command;
mod opt_outs;
mod ranking;
mod serve;
mod updates;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use adab_folder::{FORMAT, Folder, Takedown, Target};
use adab_testweb::{Site, Web};
use serde_json::Value;
use tempfile::TempDir;

/// A site, and a folder in which `crawl` is its crawl.
struct Fixture {
    site: Site,
    folder: TempDir,
    paths: Vec<String>,
    _web: Web,
}

struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

fn page(title: &str, head: &str, body: &str) -> String {
    format!(
        "<!doctype html><meta charset=utf-8><title>{title}</title>{head}<main><p>{body}</p></main>"
    )
}

fn robots(content: &str) -> String {
    format!("<meta name=robots content='{content}'>")
}

impl Fixture {
    fn new() -> Self {
        let web = Web::new();
        let (site, folder) = (web.site("127.0.0.1"), tempfile::tempdir().unwrap());
        Self { site, folder, paths: Vec::new(), _web: web }
    }

    /// Serves a page, and makes it a seed.
    fn page(&mut self, path: &str, title: &str, head: &str, body: &str) -> &mut Self {
        self.site.page(path, page(title, head, body));
        self.seed(path)
    }

    fn seed(&mut self, path: &str) -> &mut Self {
        self.paths.push(path.to_owned());
        self
    }

    fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_adab"));
        command.current_dir(&self.folder);
        command
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        let output = self.command().args(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    fn json(&self, arguments: &[&str]) -> Vec<Value> {
        let ran = self.run(&[arguments, &["--format", "json"]].concat());
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn crawl_with(&self, options: &[&str]) -> &Self {
        let seeds: Vec<String> = self.paths.iter().map(|path| self.site.url(path)).collect();
        let mut arguments = vec!["crawl", "--contact", "team@example.org", "--delay", "0"];
        arguments.extend(options.iter().copied().chain(seeds.iter().map(String::as_str)));
        self.json(&arguments);
        self
    }

    fn crawl(&self) -> &Self {
        self.crawl_with(&["--out", "crawl", "--purpose", "search"])
    }

    fn refresh(&self) -> &Self {
        self.crawl_with(&["--out", "crawl", "--purpose", "search", "--refresh"])
    }

    /// The pages added, changed and removed.
    fn index(&self) -> [u64; 3] {
        let summary = self.json(&["index", "crawl"]).remove(0);
        ["added", "changed", "removed"].map(|name| summary[name].as_u64().unwrap())
    }

    fn hits(&self, query: &str, options: &[&str]) -> Vec<Value> {
        self.json(&[&["search", "crawl", query], options].concat())
    }

    /// The paths of the hits, best first.
    fn found(&self, query: &str, options: &[&str]) -> Vec<String> {
        self.hits(query, options).iter().map(|hit| self.path_of(hit)).collect()
    }

    fn path_of(&self, hit: &Value) -> String {
        hit["url"].as_str().unwrap().replace(&self.site.url("/"), "/")
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Records a takedown, and erases nothing.
    fn record_takedown(&self, path: &str) {
        let target = Target::Url(self.site.url(path).parse().unwrap());
        let takedown = Takedown { format: FORMAT, time: jiff::Timestamp::now(), target };
        Folder::at(self.path("crawl")).add_takedowns(&[takedown]).unwrap();
    }

    /// Whether any file of the index has the word. Give it one without repeats, which compression leaves whole.
    fn index_holds(&self, word: &str) -> bool {
        fn holds(path: &Path, word: &[u8]) -> bool {
            match fs::read_dir(path) {
                Ok(mut entries) => entries.any(|entry| holds(&entry.unwrap().path(), word)),
                Err(_) => fs::read(path).unwrap().windows(word.len()).any(|bytes| bytes == word),
            }
        }
        holds(&self.path("crawl/index"), word.as_bytes())
    }
}

const NOTHING: [&str; 0] = [];

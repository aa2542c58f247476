//! `adab recheck`, through the binary, against sites on loopback.

mod agreement;
mod corpus;
mod crawls;
mod joining;
mod resuming;
mod tables;
mod warc;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use adab_testweb::{Site, Web};
use serde_json::Value;
use tempfile::TempDir;

const ADAB: &str = env!("CARGO_BIN_EXE_adab");
const OPTIONS: &str = "--contact team@example.org --delay 0 --allow-network 127.0.0.0/8 -q";

/// A folder in which commands run.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `adab` with these arguments, which are split at spaces, and the options for loopback.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(ADAB);
        command.args(arguments.split(' ').chain(OPTIONS.split(' '))).current_dir(&self.0);
        command
    }

    fn run(&self, arguments: &str) -> String {
        output_of(&mut self.command(arguments))
    }

    fn command_offline(&self, arguments: &str) -> Command {
        let mut command = Command::new(ADAB);
        command.args(arguments.split(' ')).current_dir(&self.0);
        command
    }

    fn run_offline(&self, arguments: &str) -> String {
        output_of(&mut self.command_offline(arguments))
    }

    /// Rechecks into `out`, and returns the report.
    fn recheck(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("recheck {arguments} --out out --format json")))
            .unwrap()
    }

    /// The message of a recheck that is refused as bad input.
    fn refusal(&self, arguments: &str) -> String {
        let output = self.command(&format!("recheck {arguments}")).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr).unwrap()
    }

    /// The URL and rule of each row's line in the log.
    fn logged(&self) -> Vec<(String, String)> {
        let log = adab_folder::Folder::at(self.path("out")).log().unwrap().map(Result::unwrap);
        log.filter(|line| line.kind.is_content())
            .map(|line| (line.url, line.rule.to_string()))
            .collect()
    }

    fn rule_of(&self, url: &str) -> String {
        self.logged().into_iter().rfind(|(logged, _)| logged == url).unwrap().1
    }
}

fn output_of(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// A site that disallows `/private/`.
fn site() -> Site {
    let site = Web::new().site("127.0.0.1");
    site.robots("User-agent: *\nDisallow: /private/\n");
    site
}

/// The rows kept, refused, not asked about and unreadable.
fn counts(report: &Value) -> [u64; 4] {
    ["kept", "refused", "unasked", "unreadable"].map(|fate| report[fate].as_u64().unwrap())
}

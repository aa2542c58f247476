//! `adab bots` and `adab logs`, through the binary.

mod bots;
mod dns;
mod logs;
mod update;

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A folder to run in, which also holds the stored address lists.
struct Desk(TempDir);

struct Outcome {
    status: i32,
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn with(self, name: &str, content: &str) -> Self {
        fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    fn run(&self, arguments: &str) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_adab"));
        command.args(arguments.split(' ')).current_dir(&self.0).env("ADAB_RANGES", "stored.json");
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Outcome { status: output.status.code().unwrap(), out, err }
    }
}

impl Outcome {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}{}", self.out, self.err))
    }
}

/// An operator's list of 192.0.2.0/24.
fn published(date: &str) -> String {
    format!(r#"{{"creationTime": "{date}", "prefixes": [{{"ipv4Prefix": "192.0.2.0/24"}}]}}"#)
}

fn request(address: &str, day: u8, path: &str, agent: &str) -> String {
    format!(
        "{address} - - [{day:02}/May/2026:10:00:00 +0000] \"GET {path} HTTP/1.1\" 200 9 \"-\" \"{agent}\"\n"
    )
}

//! The commands for site owners, through the binary.

mod live;
mod robots;
mod snippets;
mod tester;

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A folder with a `robots.txt` in it, in which commands run.
struct Site(TempDir);

struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Site {
    fn with(robots: impl AsRef<[u8]>) -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        site.write("robots.txt", robots);
        site
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn robots(&self) -> String {
        fs::read_to_string(self.0.path().join("robots.txt")).unwrap()
    }

    /// Runs `adab` with these arguments, which are split at spaces.
    fn run(&self, arguments: &str) -> Ran {
        self.run_with_input(arguments, "")
    }

    fn run_with_input(&self, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
        let mut command = Command::new(env!("CARGO_BIN_EXE_adab"));
        command
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

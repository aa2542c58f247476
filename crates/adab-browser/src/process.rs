//! A Chromium process that can reach nothing and leaves nothing behind.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, thread};

use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, Command};
use tokio::time::timeout;

use crate::devtools::Connection;
use crate::{BrowserError, RenderError};

const NAMES: [&str; 5] =
    ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];

/// How long the browser itself, as opposed to a page, may take to answer.
const PATIENCE: Duration = Duration::from_secs(60);

/// Runs the browser with the protocol on descriptors 3 and 4, no core dumps and at most 3 GiB of
/// data a process. The browser quits when that pipe closes, so even if we are killed, it ends and
/// the shell removes its folder.
const SUPERVISOR: &str = r#"
folder=$1; shift
ulimit -c 0; ulimit -d 3145728
"$@" 3<&0 4>&1 </dev/null >/dev/null
rm -rf -- "$folder" || { sleep 1; rm -rf -- "$folder"; }
"#;

/// All traffic, to loopback too, must go through a proxy, and no name or address resolves, the
/// proxy's included. So no socket is ever connected.
const NO_NETWORK: [&str; 6] = [
    "--proxy-server=http://no-network.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
];

const FLAGS: [&str; 18] = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-breakpad",
    "--disable-gpu",
    "--disable-print-preview",
    "--deny-permission-prompts",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
    "--js-flags=--max-old-space-size=1024",
    // A page's frames stay in its process, and so under its interception. There is no session or
    // secret for isolation to protect, and different pages never share a process.
    "--disable-site-isolation-trials",
];

const FEATURES_OFF: [&str; 12] = [
    "IsolateSandboxedIframes",
    // These would change the page's URL, or ask a question.
    "HttpsUpgrades",
    "HttpsFirstBalancedModeAutoEnable",
    "LocalNetworkAccessChecks",
    // These speak multicast, which no proxy carries.
    "MediaRouter",
    "WebRtcHideLocalIpsWithMdns",
    // These only cost time.
    "BackForwardCache",
    "OptimizationHints",
    "SpareRendererForSitePerProcess",
    "Translate",
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
];

/// The named program, looked up on `PATH` if it is a bare name; otherwise the first of [`NAMES`].
pub(crate) fn find(named: Option<&Path>) -> Result<PathBuf, BrowserError> {
    let runs = |path: &PathBuf| {
        fs::metadata(path).is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    };
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = |name: &Path| env::split_paths(&path).map(|folder| folder.join(name)).find(runs);
    let Some(named) = named else {
        return NAMES.iter().find_map(|name| on_path(name.as_ref())).ok_or(BrowserError::NotFound);
    };
    let found = std::path::absolute(named).ok().filter(runs).or_else(|| on_path(named));
    let cause = "there is no such program".to_owned();
    found.ok_or_else(|| BrowserError::DidNotStart { executable: named.to_owned(), cause })
}

/// Dropping it ends the browser and removes its folder.
pub(crate) struct Process {
    pub connection: Arc<Connection>,
    pub folder: TempDir,
    supervisor: Child,
}

impl Process {
    pub async fn start(executable: &Path, user_agent: &str) -> Result<Self, BrowserError> {
        let folder = tempfile::Builder::new().prefix("adab-").tempdir()?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", SUPERVISOR, "adab-browser"]).arg(folder.path()).arg(executable);
        command.args(NO_NETWORK).args(FLAGS);
        command.arg(format!("--disable-features={}", FEATURES_OFF.join(",")));
        command.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
        command.arg(format!("--user-agent={user_agent}"));
        // Chromium's sandbox does not work for root.
        command.args(geteuid().is_root().then_some("--no-sandbox"));
        for name in ["TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
            command.env(name, folder.path());
        }
        for name in ["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"] {
            command.env(name, "disabled:");
        }
        // In a group of its own, Ctrl-C doesn't cut the supervisor short.
        command
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut supervisor = command.spawn()?;
        let pipes =
            supervisor.stdin.take().zip(supervisor.stdout.take()).zip(supervisor.stderr.take());
        let ((input, output), errors) = pipes.expect("all three are piped");
        let complaint = tokio::spawn(last_line(errors));
        let process = Self { connection: Connection::open(input, output), folder, supervisor };
        if process.call("Browser.getVersion", json!({})).await.is_ok() {
            return Ok(process);
        }
        drop(process);
        let complaint =
            timeout(Duration::from_secs(1), complaint).await.ok().and_then(|it| it.ok()?);
        let cause = complaint.unwrap_or_else(|| "it gave no answer".to_owned());
        Err(BrowserError::DidNotStart { executable: executable.to_owned(), cause })
    }

    /// A command to the browser itself. One that doesn't answer counts as dead.
    pub async fn call(&self, method: &str, params: Value) -> Result<Value, RenderError> {
        timeout(PATIENCE, self.connection.call(None, method, params)).await.unwrap_or_else(|_| {
            self.connection.close();
            Err(RenderError::Crashed)
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The supervisor is never waited for before this, so the id is still its own.
        if let Some(group) = self.supervisor.id().and_then(|id| Pid::from_raw(id as i32)) {
            let _ = kill_process_group(group, Signal::KILL);
        }
        // A dying process may still be finishing a write.
        for _ in 0..20 {
            let _ = fs::remove_dir_all(self.folder.path());
            thread::sleep(Duration::from_millis(10));
            if !self.folder.path().exists() {
                break;
            }
        }
    }
}

/// The last line of the first few that the browser writes. The rest is drained.
async fn last_line(mut errors: ChildStderr) -> Option<String> {
    let mut first = Vec::new();
    (&mut errors).take(8192).read_to_end(&mut first).await.ok()?;
    tokio::io::copy(&mut errors, &mut tokio::io::sink()).await.ok()?;
    let text = String::from_utf8_lossy(&first);
    // The shell's own report of a signal says less than the browser's reason before it.
    let line = text.lines().rfind(|it| it.contains("FATAL")).or(text.trim_end().lines().last())?;
    Some(line.replace(char::is_control, " "))
}

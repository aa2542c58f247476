use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use rustix::process::{Pid, Signal, kill_process};

use crate::faults::assert_still_renders;
use crate::*;

const MARKER: &str = "refusedcontentmarker";

fn files_with_marker(folder: &Path) -> Vec<PathBuf> {
    let wide: String = MARKER.chars().flat_map(|letter| [letter, '\0']).collect();
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        found.extend(files_with_marker(&entry.path()));
        let bytes = fs::read(entry.path()).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        if text.contains(MARKER) || text.contains(&wide) {
            found.push(entry.path());
        }
    }
    found
}

/// The processes that were given this folder, with their command lines.
fn processes(folder: &Path) -> Vec<(Pid, String)> {
    let process = |entry: fs::DirEntry| {
        let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let command = fs::read_to_string(entry.path().join("cmdline")).ok()?;
        command.contains(folder.to_str()?).then_some((id, command))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(process).collect()
}

async fn assert_vanishes(folder: &Path) {
    for _ in 0..150 {
        if !folder.exists() && processes(folder).is_empty() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("{} is left, or {:?}", folder.display(), processes(folder));
}

#[tokio::test]
async fn a_missing_or_wrong_program_is_an_error_that_names_the_option() {
    for (program, cause) in [("/no/such/chromium", "no such program"), ("false", "no answer")] {
        let options = BrowserOptions { executable: Some(program.into()), ..options() };
        let error = Browser::launch(options).await.err().unwrap().to_string();
        assert!([program, cause, "--browser"].iter().all(|it| error.contains(it)), "{error}");
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_profile_never_holds_content_and_is_removed() {
    let html = format!(
        "<title>{MARKER}</title><script src=/a.js></script><a id=file download href='data:,{MARKER}'></a><script>
        const marker = document.title;
        localStorage.a = sessionStorage.a = marker; document.cookie = `a=${{marker}}; max-age=999`;
        console.error(marker); setInterval(show, 100, 'busy'); file.click();
        indexedDB.open(marker).onsuccess = () => caches.open('c')
            .then(cache => cache.put('/x', new Response(marker))).then(() => fetch('/stored'));
        </script>"
    );
    let (browser, _turn) = launch().await;
    let folder = browser.folder().await;
    let (sender, mut requests) = mpsc::channel::<ResourceRequest>(1);
    let gate = async {
        let body = format!("'{MARKER}'").into();
        let script = Resource { status: 200, headers: headers("cache-control: max-age=999"), body };
        requests.recv().await.unwrap().reply.send(Some(script)).unwrap();
        let _held = requests.recv().await?;
        tokio::time::sleep(Duration::from_secs(2)).await;
        Some(files_with_marker(&folder))
    };
    let (page, during) =
        tokio::join!(browser.render(document("https://site.example/", &html), sender), gate);
    let during = during.unwrap_or_else(|| panic!("nothing was stored: {page:?}"));
    assert!(page.unwrap().html.contains(MARKER) && folder.join("profile").exists());
    tokio::time::sleep(Duration::from_millis(500)).await;
    assert_eq!([during, files_with_marker(&folder)].concat(), Vec::<PathBuf>::new());
    drop(browser);
    assert_vanishes(&folder).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_browser_that_died_is_started_again() {
    let (browser, _turn) = launch().await;
    let folder = browser.folder().await;
    let is_main = |command: &str| {
        command.contains("--headless")
            && !command.contains("--type=")
            && !command.starts_with("/bin/sh")
    };
    let (main, _) = processes(&folder).into_iter().find(|it| is_main(&it.1)).unwrap();
    kill_process(main, Signal::KILL).unwrap();
    assert_still_renders(&browser).await;
    assert_vanishes(&folder).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_browser_and_its_folder_go_when_the_parent_is_killed() {
    const NAME: &str = "lifetime::the_browser_and_its_folder_go_when_the_parent_is_killed";
    // This test runs a second copy of itself to be the parent.
    if env::var_os("ADAB_TEST_PARENT").is_some() {
        let (browser, _turn) = launch().await;
        let (sender, mut requests) = mpsc::channel(1);
        let announce = async {
            let _held = requests.recv().await;
            eprintln!("{}", browser.folder().await.display());
            tokio::time::sleep(Duration::from_secs(30)).await;
        };
        let _ = tokio::join!(
            browser.render(document(SITE, "<script src=/a.js></script>"), sender),
            announce
        );
        return;
    }
    let _turn = turn().await;
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([NAME, "--exact", "--ignored", "--nocapture"]).env("ADAB_TEST_PARENT", "1");
    let mut parent = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let folder = PathBuf::from(
        BufReader::new(parent.stderr.take().unwrap()).lines().next().unwrap().unwrap(),
    );
    let was_running = folder.exists() && !processes(&folder).is_empty();
    parent.kill().unwrap();
    parent.wait().unwrap();
    assert!(was_running, "{}", folder.display());
    assert_vanishes(&folder).await;
}

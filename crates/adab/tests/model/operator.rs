//! What the operator runs, and the accidents that befall the crawl's folder.

use std::collections::BTreeMap;
use std::fs;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use adab_crawl::{Crawl, Options, Resolve, rebuild};
use adab_dataset::{DataFormat, Release, ReleaseOptions, Takedown};
use adab_folder::{Folder, Output};
use fastrand::Rng;
use tempfile::TempDir;

use crate::sites::Sites;

/// A kill leaves the folder as it was at one moment, so it is played by a copy that takes the folder's place.
#[derive(Clone, Copy, Debug)]
pub struct Kill {
    /// The line at which the state is copied.
    at_line: usize,
    /// How many lines later the files are copied, which the state then does not know.
    uncommitted: usize,
    /// Whether the last of those lines is torn, so that its records have no line.
    torn: bool,
}

impl Kill {
    pub fn random(random: &mut Rng) -> Self {
        Self { at_line: random.usize(..12), uncommitted: random.usize(..4), torn: random.bool() }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum StateLoss {
    /// The last backup takes its place, and the operator may or may not think of `adab rebuild`.
    Restored {
        rebuilt: bool,
    },
    Deleted,
    Overwritten,
}

impl StateLoss {
    pub fn random(random: &mut Rng) -> Self {
        let [plain, rebuilt] = [false, true].map(|rebuilt| Self::Restored { rebuilt });
        random.choice([plain, plain, rebuilt, Self::Deleted, Self::Overwritten]).unwrap()
    }
}

pub struct Operator {
    desk: TempDir,
    pub has_network: bool,
}

fn is_state(path: &Path) -> bool {
    path.file_name().unwrap().to_string_lossy().starts_with("state.sqlite")
}

/// Copies either the state's files or all the others.
fn copy(from: &Path, to: &Path, state: bool) {
    fs::create_dir_all(to).unwrap();
    for path in fs::read_dir(from).unwrap().map(|entry| entry.unwrap().path()) {
        let target = to.join(path.file_name().unwrap());
        if path.is_dir() && !state {
            copy(&path, &target, false);
        } else if path.is_file() && is_state(&path) == state {
            fs::copy(path, target).unwrap();
        }
    }
}

fn remove_state(folder: &Path) {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.filter(|path| is_state(path)).for_each(|path| fs::remove_file(path).unwrap());
}

impl Operator {
    pub fn new() -> Self {
        Self { desk: TempDir::new().unwrap(), has_network: true }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.desk.path().join(name)
    }

    pub fn folder(&self) -> Folder {
        Folder::at(self.path("out"))
    }

    fn options(&self, sites: &Sites) -> Options {
        let mut options = Options::new("team@example.org");
        options.clock = sites.clock.clone();
        options.network.allow_network.push("127.0.0.0/30".parse().unwrap());
        // The sites listen on the first address alone.
        let address = Ipv4Addr::new(127, 0, 0, if self.has_network { 1 } else { 2 }).into();
        let entries = sites.sites.iter().map(|site| Resolve { host: site.host().into(), address });
        options.network.resolve.extend(entries);
        options
    }

    pub fn crawl(&self, sites: &Sites, refresh: bool, kill: Option<Kill>) {
        let (out, image) = (self.path("out"), self.path("image"));
        let crawl = Crawl::new(Options { refresh, ..self.options(sites) }, &out);
        let crawl =
            sites.sites.iter().fold(crawl, |crawl, site| crawl.seed(site.url("/0")).unwrap());
        let monitor = crawl.monitor();
        if let Some(Kill { at_line, uncommitted, .. }) = kill {
            let (out, image, lines) = (out.clone(), image.clone(), AtomicUsize::new(0));
            // The writer waits for this, so the files stand still.
            crawl.monitor().on_line(move |_| {
                let line = lines.fetch_add(1, Ordering::Relaxed);
                if line == at_line {
                    copy(&out, &image, true);
                }
                if line == at_line + uncommitted {
                    copy(&out, &image, false);
                    monitor.interrupt();
                }
            });
        }
        let (runtime, monitor) =
            (tokio::runtime::Builder::new_current_thread().enable_all().build(), crawl.monitor());
        runtime.unwrap().block_on(crawl.run()).unwrap();
        monitor.on_line(|_| {});

        let killed = Folder::at(&image);
        if killed.exists() {
            let log = fs::read(killed.log_path()).unwrap();
            let committed = killed.checkpoint().unwrap().unwrap().written.log;
            if kill.is_some_and(|kill| kill.torn) && log.len() as u64 > committed {
                fs::write(killed.log_path(), &log[..log.len() - 40]).unwrap();
            }
            fs::remove_dir_all(&out).unwrap();
            fs::rename(&image, &out).unwrap();
        }
        _ = fs::remove_dir_all(image);
        if !self.path("backup").exists() {
            self.back_up();
        }
    }

    pub fn back_up(&self) {
        remove_state(&self.path("backup"));
        copy(&self.path("out"), &self.path("backup"), true);
    }

    pub fn lose_state(&self, loss: StateLoss) {
        let folder = self.folder();
        remove_state(folder.path());
        match loss {
            StateLoss::Restored { .. } => copy(&self.path("backup"), folder.path(), true),
            StateLoss::Deleted => {}
            StateLoss::Overwritten => fs::write(folder.state_path(), [b'x'; 8192]).unwrap(),
        }
        if !matches!(loss, StateLoss::Restored { rebuilt: false }) {
            rebuild(folder.path(), &Options::default(), false).unwrap();
        }
    }

    pub fn take_down(&self, url: &str) {
        let takedown = Takedown::begin(&self.path("out"), vec![url.parse().unwrap()]).unwrap();
        assert_eq!(takedown.finish().unwrap().failures, [""; 0]);
    }

    /// The text of each URL in a new release.
    pub fn release(&self, sites: &Sites) -> BTreeMap<String, String> {
        let release = Release {
            options: ReleaseOptions {
                format: DataFormat::Jsonl,
                keep_duplicates: true,
                ..Default::default()
            },
            now: sites.clock.now(),
            ..Release::default()
        };
        release.write(&Output::open([self.path("out")]).unwrap(), &self.path("release")).unwrap();
        let mut texts = BTreeMap::new();
        for shard in fs::read_dir(self.path("release/data")).unwrap() {
            for row in fs::read_to_string(shard.unwrap().path()).unwrap().lines() {
                let row: serde_json::Value = serde_json::from_str(row).unwrap();
                if let (Some(url), Some(text)) = (row["url"].as_str(), row["text"].as_str()) {
                    texts.insert(url.to_owned(), text.to_owned());
                }
            }
        }
        texts
    }

    pub fn verify(&self) {
        let verification = adab_verify::verify(&Output::open([self.path("out")]).unwrap()).unwrap();
        assert!(verification.ok, "{:#?}", verification.findings);
    }
}

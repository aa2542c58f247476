use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::RwLock;
use std::time::{Duration, Instant};

use adab_folder::{Kind, Outcome};
use adab_testweb::{Reply, Site, Web};
use tempfile::TempDir;

/// The test that restarts the database takes this for writing.
pub static DATABASE: RwLock<()> = RwLock::new(());

pub fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: see .ci/servers"))
}

/// One crawl: its sites, its schema and its place in S3.
pub struct Fleet {
    pub web: Web,
    pub sites: Vec<Site>,
    pub pages: usize,
    pub folder: TempDir,
    pub delay: Duration,
    pub name: String,
}

impl Fleet {
    /// Each site's home page links to all its others, and each of those to the next site.
    pub fn new(sites: u8, pages: usize, delay: Duration) -> Self {
        let web = Web::new();
        let sites: Vec<Site> =
            (1..=sites).map(|number| web.site(&format!("127.0.7.{number}"))).collect();
        for (index, site) in sites.iter().enumerate() {
            let (host, next) = (site.host().to_owned(), sites[(index + 1) % sites.len()].url("/"));
            site.robots("User-agent: *\nDisallow: /private\n")
                .on("/.well-known/tdmrep.json", Reply::status(404));
            site.page(
                "/",
                (1..pages)
                    .map(|page| format!("<a href=/{page}>{host}</a><a href=/private>no</a>"))
                    .collect::<String>(),
            );
            site.handle("*", move |request| {
                Reply::html(format!(
                    "<p>This is page {} of {host}.</p><a href={next}>next</a>",
                    request.path
                ))
            });
        }
        let folder = tempfile::tempdir().unwrap();
        fs::write(
            folder.path().join("seeds.txt"),
            sites.iter().map(|site| site.url("/\n")).collect::<String>(),
        )
        .unwrap();
        let name =
            format!("crawl_{}", &adab_policy::record_id(&folder.path().to_string_lossy())[..12]);
        Self { web, sites, pages, folder, delay, name }
    }

    pub fn frontier(&self) -> String {
        format!("{}?schema={}", variable("ADAB_TEST_POSTGRES"), self.name)
    }

    pub fn bucket(&self) -> String {
        format!("s3://crawls/{}", self.name)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The binary, with explicit credentials and a loopback endpoint.
    pub fn adab(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_adab"));
        command.env_clear().current_dir(self.folder.path()).stdin(Stdio::null());
        command.env("AWS_ENDPOINT_URL", variable("ADAB_TEST_S3")).env("AWS_REGION", "us-east-1");
        command
            .env("AWS_ACCESS_KEY_ID", "adab")
            .env("AWS_SECRET_ACCESS_KEY", variable("ADAB_TEST_PASSWORD"));
        command
    }

    /// A worker's command, still without `--frontier`, `--delay` and `--out`.
    pub fn bare_crawl(&self) -> Command {
        let mut command = self.adab();
        command.args([
            "crawl",
            "--input",
            "seeds.txt",
            "--contact",
            "team@example.org",
            "--allow-network",
            "127.0.7.0/24",
        ]);
        command
    }

    pub fn crawl(&self) -> Command {
        let mut command = self.bare_crawl();
        command.args([
            "--frontier",
            &self.frontier(),
            "--delay",
            &self.delay.as_secs_f64().to_string(),
        ]);
        command
    }

    /// Starts a worker that writes to `out/NAME`.
    pub fn worker(&self, name: &str) -> Worker {
        self.spawn(name, self.crawl().args(["--worker", name, "--out", &format!("out/{name}")]))
    }

    pub fn spawn(&self, name: &str, command: &mut Command) -> Worker {
        let log = self.path(&format!("{name}.log"));
        let file = File::create(&log).unwrap();
        Worker {
            child: command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap(),
            log,
        }
    }

    /// The workers that have logged a stored page in their folders.
    pub fn has_stored(&self, worker: &str, pages: usize) -> bool {
        let log = fs::read_to_string(self.path(&format!("out/{worker}/signals.jsonl")))
            .unwrap_or_default();
        log.lines()
            .filter(|line| {
                line.contains(r#""kind":"page""#) && line.contains(r#""outcome":"stored""#)
            })
            .count()
            >= pages
    }

    /// No site saw a short gap, an overlap or a disallowed request.
    pub fn assert_polite(&self) {
        for site in &self.sites {
            let shortest = self.web.gaps(site.host()).into_iter().min().unwrap();
            assert!(shortest >= self.delay, "{} saw a gap of {shortest:?}", site.host());
            assert_eq!(site.count("/private"), 0);
        }
    }

    /// How often each page is stored in the workers' folders.
    pub fn stored(&self) -> BTreeMap<String, usize> {
        let mut stored = BTreeMap::new();
        for entry in adab_folder::Output::open([self.path("out")]).unwrap().lines().unwrap() {
            let line = entry.unwrap().line;
            if (line.kind, line.outcome) == (Kind::Page, Outcome::Stored) {
                *stored.entry(line.url).or_default() += 1;
            }
        }
        stored
    }

    /// The URLs of a release of this location, which must hold each page once.
    pub fn assert_released_once(&self, location: &str, pages: usize) {
        succeeds(self.adab().args(["release", location, "--out", "release", "--as", "jsonl"]));
        let shards = fs::read_dir(self.path("release/data"))
            .unwrap()
            .map(|shard| fs::read_to_string(shard.unwrap().path()).unwrap());
        let rows: Vec<serde_json::Value> = shards
            .collect::<String>()
            .lines()
            .map(|row| serde_json::from_str(row).unwrap())
            .collect();
        let urls: std::collections::BTreeSet<&str> =
            rows.iter().map(|row| row["url"].as_str().unwrap()).collect();
        assert_eq!((rows.len(), urls.len()), (pages, pages));
    }

    pub fn total(&self) -> usize {
        self.sites.len() * self.pages
    }
}

pub struct Worker {
    child: Child,
    log: PathBuf,
}

impl Worker {
    pub fn signal(&self, name: &str) {
        succeeds(Command::new("kill").args([&format!("-{name}"), &self.child.id().to_string()]));
    }

    pub fn said(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn ends_well(&mut self) {
        until("the worker ends", || self.child.try_wait().unwrap().is_some());
        assert!(self.child.wait().unwrap().success(), "{}", self.said());
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(150), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

pub fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", said(&output));
    said(&output)
}

/// The result of some SQL, run as the database's owner.
pub fn sql(statements: &[&str]) -> String {
    let mut psql = Command::new("psql");
    psql.args([&variable("ADAB_TEST_POSTGRES"), "-XAtq", "-v", "ON_ERROR_STOP=1"]);
    succeeds(psql.args(statements.iter().flat_map(|statement| ["-c", statement]))).trim().to_owned()
}

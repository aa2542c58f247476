//! Sites, a clock and an output folder, and the checks that every crawl must pass.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::Write;
use std::net::UdpSocket;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use adab_crawl::{
    Clock, Crawl, Download, Error, ListedFile, Listing, Monitor, Options, Progress, Resolve,
    Summary,
};
use adab_folder::{Chain, Content, Folder};
use adab_testweb::{Reply, Site, Web};
use adab_warc::{Reader, Record};
use serde_json::Value;
use tempfile::TempDir;

pub const ROBOTS: &str = "/robots.txt";
pub const TDMREP: &str = "/.well-known/tdmrep.json";
pub const CONTACT: &str = "https://operator.example/crawler";
/// Text that must, or must not, be found on disk.
pub const MARKER: &str = "the-words-of-the-page";
pub const HOUR: Duration = Duration::from_secs(3600);
/// Real time passes on the simulated clock too, so an upper bound allows for a loaded machine.
const SLACK: f64 = 30.0;

/// One output folder, and the web that is crawled into it.
pub struct World {
    pub web: Web,
    pub clock: Clock,
    pub options: Options,
    desk: TempDir,
    /// Every name that is not a site's is asked of this socket, so no look-up leaves the machine.
    _dns: UdpSocket,
}

/// What one process came to, with the folder's whole log.
pub struct Run {
    pub summary: Summary,
    pub log: Vec<Value>,
    pub notices: Vec<String>,
    pub files: Vec<ListedFile>,
}

impl World {
    /// The default options, apart from leave to contact loopback.
    pub fn new() -> Self {
        let clock = Clock::simulated("2027-03-03T10:00:00Z".parse().unwrap());
        let dns = UdpSocket::bind("127.0.0.1:0").unwrap();
        let mut options = Options { clock: clock.clone(), ..Options::new(CONTACT) };
        options.network.allow_network = vec!["127.0.0.1/32".parse().unwrap()];
        options.network.dns = Some(dns.local_addr().unwrap());
        let servers_clock = clock.clone();
        let web = Web::with_clock(move || system_time(servers_clock.now()));
        let desk = TempDir::new().unwrap();
        // With this variable set, the whole suite runs against PostgreSQL, each test in a schema of its own.
        if let Ok(database) = std::env::var("ADAB_CONFORMANCE_FRONTIER") {
            let schema = adab_policy::record_id(&desk.path().to_string_lossy());
            options.frontier = format!("{database}?schema=suite_{schema}").parse().ok();
        }
        Self { web, clock, options, desk, _dns: dns }
    }

    pub fn site(&mut self, host: &str) -> Site {
        let site = self.web.site(host);
        self.resolving(site)
    }

    /// A site over HTTPS, whose certificate is not yet trusted.
    pub fn tls_site(&mut self, host: &str) -> Site {
        let site = self.web.tls_site(host);
        self.resolving(site)
    }

    pub fn trust(&mut self, site: &Site) {
        let name = format!("{}.pem", site.address().port());
        let path = self.file(&name, site.certificate().unwrap());
        self.options.network.ca_file.push(path);
    }

    fn resolving(&mut self, site: Site) -> Site {
        let entry = Resolve { host: site.host().to_owned(), address: site.address().ip() };
        if !self.options.network.resolve.contains(&entry) {
            self.options.network.resolve.push(entry);
        }
        site
    }

    /// One site for each case, so that a single crawl tries them all.
    pub fn sites<T>(&mut self, cases: &[T], script: impl Fn(&Site, &T)) -> Vec<Site> {
        let start = |(number, case)| {
            let site = self.site(&format!("case{number}.example"));
            script(&site, case);
            site
        };
        cases.iter().enumerate().map(start).collect()
    }

    /// Writes an input file, outside the output folder.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.desk.path().join(name);
        fs::write(&path, content).unwrap();
        path
    }

    pub fn folder(&self) -> Folder {
        Folder::at(self.desk.path().join("out"))
    }

    /// Builds a crawl. Every crawl of the suite is built here, and nowhere else.
    pub fn build(&self, seeds: &[String]) -> Crawl {
        let crawl = Crawl::new(self.options.clone(), self.folder().path());
        seeds.iter().fold(crawl, |crawl, seed| crawl.seed(seed).unwrap())
    }

    /// Crawls, or resumes the crawl that the folder holds.
    pub fn crawl(&self, seeds: &[String]) -> Run {
        self.finish(self.build(seeds)).unwrap()
    }

    /// Crawls from the home page of each site.
    pub fn crawl_homes(&self, sites: &[Site]) -> Run {
        self.crawl(&sites.iter().map(|site| site.url("/")).collect::<Vec<_>>())
    }

    /// Begins a new run, this much later.
    pub fn refresh(&mut self, after: Duration, seeds: &[String]) -> Run {
        self.clock.advance(after);
        self.options.refresh = true;
        let run = self.crawl(seeds);
        self.options.refresh = false;
        run
    }

    pub fn finish(&self, crawl: Crawl) -> Result<Run, Error> {
        let bulk = !self.options.bulk_host.is_empty();
        self.watch(&crawl.monitor(), bulk, async { Ok((crawl.run().await?, Vec::new())) })
    }

    /// Downloads files, each with the SHA-256 that it must have if one is given.
    pub fn download_as(&self, listing: Listing, files: &[(String, Option<&str>)]) -> Run {
        let download = Download::new(self.options.clone(), self.folder().path(), listing);
        let download = files.iter().fold(download, |download, (url, sha256)| {
            download.add(&url.parse().unwrap(), *sha256).unwrap()
        });
        self.watch(&download.monitor(), true, download.run()).unwrap()
    }

    /// Downloads files that the site's `/downloads` page offers.
    pub fn download(&self, site: &Site, paths: &[&str]) -> Run {
        let files: Vec<_> = paths.iter().map(|path| (site.url(path), None)).collect();
        self.download_as(Listing::OfferedBy(site.url("/downloads").parse().unwrap()), &files)
    }

    /// Downloads one file, and interrupts that once it has got this far.
    pub fn download_until(&self, site: &Site, path: &str, enough: fn(Progress) -> bool) -> Run {
        let listing = Listing::OfferedBy(site.url("/downloads").parse().unwrap());
        let download = Download::new(self.options.clone(), self.folder().path(), listing);
        let download = download.add(&site.url(path).parse().unwrap(), None).unwrap();
        let monitor = download.monitor();
        let interrupt = async {
            while !enough(monitor.progress()) {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
            monitor.interrupt();
        };
        self.watch(&monitor, true, async { tokio::join!(download.run(), interrupt).0 }).unwrap()
    }

    fn watch(
        &self,
        monitor: &Monitor,
        bulk: bool,
        work: impl Future<Output = Result<(Summary, Vec<ListedFile>), Error>>,
    ) -> Result<Run, Error> {
        let notices = Arc::new(Mutex::new(Vec::new()));
        let heard = notices.clone();
        monitor.on_notice(move |notice| heard.lock().unwrap().push(notice.to_owned()));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let ended = runtime.block_on(async {
            tokio::time::timeout(Duration::from_secs(120), Box::pin(work)).await
        });
        let (summary, files) = ended.expect("the crawl ends")?;
        let notices = notices.lock().unwrap().clone();
        let run = Run { summary, log: self.log(), notices, files };
        self.check(&run, self.options.delay.unwrap_or(if bulk { 1.0 } else { 3.0 }));
        Ok(run)
    }

    /// What holds for every crawl, whatever its test is about.
    fn check(&self, run: &Run, least_gap: f64) {
        let mut logged: HashMap<&str, usize> = HashMap::new();
        for line in run.log.iter().filter(|line| line["sent_at"].is_string()) {
            *logged.entry(line["url"].as_str().unwrap()).or_default() += 1;
        }
        let requests = self.web.requests();
        for seen in &requests {
            let url = format!("{}{}", seen.origin, seen.path);
            let left = logged.get_mut(&*url).filter(|left| **left > 0);
            *left.unwrap_or_else(|| panic!("U1: a request for {url} is not logged")) -= 1;
            assert_eq!(seen.method, "GET");
            assert!(seen.header("user-agent").unwrap().contains(&self.options.token), "I1");
            assert_eq!((seen.header("authorization"), seen.header("cookie")), (None, None));
        }
        for host in requests.iter().map(|seen| &seen.host).collect::<BTreeSet<_>>() {
            let gaps = self.gaps(host);
            assert!(gaps.iter().all(|&gap| gap >= least_gap), "P1: {host} had gaps of {gaps:?}");
        }
        assert!(self.records().iter().all(Record::digests_hold));
        assert!(!run.notices.iter().any(|notice| notice.contains("fault")), "{:?}", run.notices);
    }

    fn log(&self) -> Vec<Value> {
        let text = fs::read_to_string(self.folder().log_path()).unwrap();
        let mut chain = Chain::default();
        assert!(text.lines().all(|line| chain.follow(line.as_bytes())), "the chain holds");
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The seconds from each of a host's responses to its next request, by the server's log.
    pub fn gaps(&self, host: &str) -> Vec<f64> {
        self.web.gaps(host).iter().map(Duration::as_secs_f64).collect()
    }

    pub fn least_gap(&self, host: &str) -> f64 {
        self.gaps(host).into_iter().reduce(f64::min).expect("two requests")
    }

    /// Every record of the archive.
    pub fn records(&self) -> Vec<Record> {
        let read = |path| {
            let bytes = fs::read(path).unwrap();
            Reader::new(&bytes[..]).unwrap().map(Result::unwrap).collect::<Vec<_>>()
        };
        self.folder().warc_files().unwrap().into_iter().flat_map(read).collect()
    }

    /// The records of one type for a URL.
    pub fn records_of(&self, kind: &str, url: &str) -> Vec<Record> {
        let mut records = self.records();
        records.retain(|record| record.kind() == kind && record.target() == Some(url));
        records
    }

    /// All that the folder's files hold: as it is, inflated, and with content codings undone.
    pub fn disk(&self) -> String {
        let files = files_under(self.folder().path());
        let mut bytes: Vec<Vec<u8>> = files.iter().map(|path| fs::read(path).unwrap()).collect();
        for record in self.records() {
            bytes.push(Content::of(&record).unwrap().body.into());
            bytes.extend([record.head.into(), record.block.into()]);
        }
        String::from_utf8_lossy(&bytes.concat()).into_owned()
    }

    pub fn holds(&self, text: &str) -> bool {
        self.disk().contains(text)
    }

    /// The bytes of a file that was downloaded.
    pub fn saved(&self, file: &ListedFile) -> Vec<u8> {
        let path = file.file.as_ref().unwrap_or_else(|| panic!("not saved: {file:?}"));
        fs::read(self.folder().path().join(path)).unwrap()
    }
}

pub fn system_time(time: jiff::Timestamp) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_micros(time.as_microsecond() as u64)
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

impl Run {
    pub fn lines(&self, url: &str) -> Vec<&Value> {
        self.log.iter().filter(|line| line["url"] == url).collect()
    }

    /// The URL's last line, which is its standing decision.
    #[track_caller]
    pub fn line(&self, url: &str) -> &Value {
        self.lines(url).pop().unwrap_or_else(|| panic!("{url} is not in {:#?}", self.log))
    }

    /// Such as `index_only tdm.reserved`.
    #[track_caller]
    pub fn verdict(&self, url: &str) -> String {
        let line = self.line(url);
        format!("{} {}", line["decision"].as_str().unwrap(), line["rule"].as_str().unwrap())
    }

    #[track_caller]
    pub fn outcome(&self, url: &str) -> &str {
        self.line(url)["outcome"].as_str().unwrap()
    }

    /// The name of the limit that the URL was skipped at.
    #[track_caller]
    pub fn limit(&self, url: &str) -> &str {
        assert_eq!(self.verdict(url), "skip skip.limit", "{}", self.line(url));
        self.line(url)["limit"].as_str().unwrap()
    }
}

/// What a site was asked for, apart from its robots.txt and tdmrep.json.
pub fn pages_asked(site: &Site) -> Vec<String> {
    site.paths().into_iter().filter(|path| ![ROBOTS, TDMREP].contains(&&**path)).collect()
}

pub fn urls(site: &Site, paths: &[&str]) -> Vec<String> {
    paths.iter().map(|path| site.url(path)).collect()
}

/// A page that links to these.
pub fn linking(links: &[impl AsRef<str>]) -> Reply {
    let anchor = |href: &str| format!("<a href=\"{href}\">a link</a>");
    let anchors: String = links.iter().map(|href| anchor(href.as_ref())).collect();
    Reply::html(format!("<!doctype html><title>Links</title>{anchors}"))
}

/// A page with nothing to it.
pub fn plain() -> Reply {
    Reply::html("<!doctype html><title>Plain</title><p>Some words.")
}

/// A page that holds [`MARKER`], with this in its head.
pub fn marked(head: &str) -> Reply {
    Reply::html(format!("<!doctype html><title>The title</title>{head}<body><p>{MARKER}</p>"))
}

pub fn json(body: impl Into<Vec<u8>>) -> Reply {
    Reply::of("application/json", body)
}

pub fn sitemap(urls: &[String]) -> Reply {
    let entries: String = urls.iter().map(|url| format!("<url><loc>{url}</loc></url>")).collect();
    Reply::of("application/xml", format!("<urlset>{entries}</urlset>"))
}

pub fn sitemap_index(urls: &[String]) -> Reply {
    let entry = |url| format!("<sitemap><loc>{url}</loc></sitemap>");
    let entries: String = urls.iter().map(entry).collect();
    Reply::of("application/xml", format!("<sitemapindex>{entries}</sitemapindex>"))
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// The wait is no shorter than it must be, and is not some longer one.
#[track_caller]
pub fn assert_waited(gap: f64, seconds: f64) {
    assert!((seconds..seconds + SLACK).contains(&gap), "waited {gap} s, and not {seconds} s");
}

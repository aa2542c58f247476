//! Real crawls of sites on loopback, on a simulated clock, and what is made of their folders.

mod broken;
mod honest;
mod status;

use std::fs;
use std::path::{Path, PathBuf};

use adab_crawl::{Clock, Crawl, Download, Listing, Options};
use adab_folder::{Chain, Folder, Line, Output};
use adab_testweb::{Site, Web};
use adab_verify::{Promise, Verification, verify};
use tempfile::TempDir;

struct Scene {
    site: Site,
    options: Options,
    folder: TempDir,
}

impl Scene {
    fn new() -> Self {
        let mut options = Options::new("team@example.org");
        options.clock = Clock::simulated("2030-01-01T00:00:00Z".parse().unwrap());
        options.network.allow_network.push("127.0.0.1/32".parse().unwrap());
        Self { site: Web::new().site("127.0.0.1"), options, folder: TempDir::new().unwrap() }
    }

    fn out(&self) -> PathBuf {
        self.folder.path().join("one")
    }

    fn crawl_into(&self, out: &Path) {
        let crawl = Crawl::new(self.options.clone(), out).seed(self.site.url("/")).unwrap();
        block_on(crawl.run()).unwrap();
    }

    fn crawl(&self) -> &Self {
        self.crawl_into(&self.out());
        self
    }

    fn download(&self, path: &str, listing: Listing) {
        let download = Download::new(self.options.clone(), self.out(), listing);
        block_on(download.add(&self.site.url(path).parse().unwrap(), None).unwrap().run()).unwrap();
    }

    fn offer(&self) -> Listing {
        Listing::OfferedBy(self.site.url("/downloads").parse().unwrap())
    }

    fn lines(&self) -> Vec<Line> {
        Folder::at(self.out()).log().unwrap().map(Result::unwrap).collect()
    }

    /// Rewrites the log with a whole chain, as a faulty crawler would have written it.
    fn forge(&self, edit: impl FnOnce(&mut Vec<Line>)) -> &Self {
        let (folder, mut lines) = (Folder::at(self.out()), self.lines());
        edit(&mut lines);
        let (mut chain, mut text) = (Chain::default(), Vec::new());
        lines.iter().for_each(|line| chain.write(line, &mut text));
        fs::write(folder.log_path(), text).unwrap();
        _ = fs::remove_file(folder.state_path());
        self
    }

    fn verify(&self) -> Verification {
        verify(&Output::open([self.folder.path()]).unwrap()).unwrap()
    }

    #[track_caller]
    fn passes(&self) {
        let verification = self.verify();
        assert!(verification.ok && verification.requests > 0, "{:#?}", verification.findings);
    }

    #[track_caller]
    fn breaks(&self, promise: Promise, words: &str) {
        let findings = self.verify().findings;
        let is_found =
            findings.iter().any(|it| it.promise == promise && it.message.contains(words));
        assert!(is_found, "no {promise} finding says {words:?}: {findings:#?}");
    }
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

fn links(paths: &str) -> String {
    paths.split(' ').map(|path| format!("<a href={path}>link</a>")).collect()
}

fn line<'a>(lines: &'a mut [Line], path: &str) -> &'a mut Line {
    lines.iter_mut().rfind(|line| line.url.ends_with(path)).unwrap()
}

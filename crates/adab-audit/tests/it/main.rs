//! Audits and surveys of scripted sites, on a clock that skips the waits.

mod pace;
mod paths;
mod serving;
mod signals;
mod survey;

use adab_audit::{Audit, Report};
use adab_crawl::{Clock, Options};
use adab_lint::{Answer, Column, Finding, Severity};
use adab_testweb::{Site, Web};

/// A web whose log is in the time of the options' clock.
fn web() -> (Web, Options) {
    let clock = Clock::simulated(jiff::Timestamp::now());
    let mut options = Options { clock: clock.clone(), ..Options::new("team@example.org") };
    options.network.allow_network.push("127.0.0.0/8".parse().unwrap());
    (Web::with_clock(move || clock.now().try_into().unwrap()), options)
}

/// A site with a home page and a robots.txt, and an audit of it.
struct Scene {
    web: Web,
    site: Site,
    audit: Audit,
}

impl Scene {
    fn new(robots: &str, home: &str) -> Self {
        Self::on("127.0.0.1", robots, home)
    }

    fn on(host: &str, robots: &str, home: &str) -> Self {
        let (web, options) = web();
        let site = web.site(host);
        site.robots(robots.replace("ORIGIN", &site.url(""))).page("/", home);
        Self { audit: Audit::new(site.url("/").parse().unwrap(), options), web, site }
    }

    /// Gives names the address of the test's own servers.
    fn resolve(&mut self, names: &[&str]) {
        let resolved = names.iter().map(|name| format!("{name}=127.0.0.1").parse().unwrap());
        self.audit.options.network.resolve.extend(resolved);
    }

    async fn run(&self) -> Report {
        let report = self.audit.clone().run(|_| {}).await.unwrap();
        let findings = report.findings.iter().flat_map(|it| [&it.message, &it.help]);
        let points = report.wishes.iter().flat_map(|wish| &wish.points).map(|it| &it.text);
        let others =
            report.unchecked.iter().chain(&report.diff_note).chain([&report.robots_answer]);
        for text in findings.chain(points).chain(others) {
            assert!(text.is_translated(), "{text:?}");
        }
        report
    }
}

/// The ids of the errors and warnings.
fn faults(report: &Report) -> Vec<&'static str> {
    let serious = report.findings.iter().filter(|it| it.severity > Severity::Note);
    serious.map(|finding| finding.check.id()).collect()
}

/// The one error or warning, which must have this id.
#[track_caller]
fn only<'a>(report: &'a Report, id: &str) -> &'a Finding {
    assert_eq!(faults(report), [id], "{:#?}", report.findings);
    &report.findings[0]
}

fn answer(report: &Report, token: &str, column: Column) -> Answer {
    report.matrix.iter().find(|row| row.token == token).unwrap().cell(column).answer
}

fn sitemap(site: &Site, paths: &[&str]) -> adab_testweb::Reply {
    let urls: String =
        paths.iter().map(|it| format!("<url><loc>{}</loc></url>", site.url(it))).collect();
    adab_testweb::Reply::of("application/xml", format!("<urlset>{urls}</urlset>"))
}

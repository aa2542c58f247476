//! What is timed, and what shows that it was done.

use std::hint::black_box;

use adab_crawl::{Client, Crawl, Options};
use adab_policy::{Decision, Purpose, RobotsFile, judge, parse_url, signals};
use adab_robots::Robots;
use adab_warc::{Draft, Packing, Reader};
use anyhow::Result;
use futures_util::future::try_join_all;
use http::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use jiff::Timestamp;
use tokio::runtime::Runtime;
use url::Url;

use crate::inputs;

/// Does the work once, and tells whether the result is right.
type Work = Box<dyn Fn() -> Result<bool>>;

pub struct Case {
    pub name: &'static str,
    pub unit: &'static str,
    /// Small, usual and ten times the usual.
    pub sizes: [usize; 3],
    /// Makes the input from a size and the URL of a site.
    pub prepare: fn(usize, &str) -> Result<Work>,
}

const RULES: [usize; 3] = [10, 1_000, 10_000];
const KILOBYTES: [usize; 3] = [1, 100, 1_000];
const PAGES: [usize; 3] = [1, 200, 2_000];

pub const CASES: [Case; 14] = [
    Case { name: "Robots::parse, rules_for", unit: "rules", sizes: RULES, prepare: parse },
    Case { name: "Rules::check", unit: "rules, 1,000 URLs", sizes: RULES, prepare: check },
    Case { name: "RobotsFile::read", unit: "rules", sizes: RULES, prepare: read_robots },
    Case { name: "access, in_response, judge", unit: "kB", sizes: KILOBYTES, prepare: decide },
    Case { name: "adab_scan::scan", unit: "kB", sizes: KILOBYTES, prepare: scan },
    Case { name: "read_sitemap", unit: "URLs", sizes: [10, 5_000, 50_000], prepare: sitemap },
    Case { name: "adab_extract::extract", unit: "kB", sizes: KILOBYTES, prepare: extract },
    Case { name: "adab_extract::language", unit: "kB", sizes: KILOBYTES, prepare: language },
    Case { name: "Draft::write", unit: "pages", sizes: PAGES, prepare: write_warc },
    Case { name: "Reader, digests_hold", unit: "pages", sizes: PAGES, prepare: read_warc },
    Case { name: "Client::get", unit: "pages, in turn", sizes: PAGES, prepare: get },
    Case { name: "Client::get", unit: "pages, at once", sizes: PAGES, prepare: get_at_once },
    Case { name: "Client::decide", unit: "pages", sizes: PAGES, prepare: client_decide },
    Case { name: "Crawl::run", unit: "pages of one host", sizes: PAGES, prepare: crawl },
];

fn work(once: impl Fn() -> Result<bool> + 'static) -> Result<Work> {
    Ok(Box::new(once))
}

fn options() -> Options {
    let mut options = Options { delay: Some(0.0), ..Options::new("bench@example.org") };
    options.network.allow_network.push(std::net::IpAddr::from([127, 0, 0, 1]).into());
    options
}

fn html_headers() -> HeaderMap {
    HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("text/html"))])
}

fn parsed_urls(site: &str, count: usize) -> Result<Vec<Url>> {
    inputs::urls(site, count).iter().map(|url| Ok(parse_url(url)?)).collect()
}

fn parse(rules: usize, _: &str) -> Result<Work> {
    let text = inputs::robots(rules);
    work(move || {
        let found = Robots::parse(black_box(text.as_bytes())).rules_for(&["ExampleBot"]);
        Ok(!found.check("/loans/1").allowed)
    })
}

fn check(rules: usize, site: &str) -> Result<Work> {
    let rules = Robots::parse(inputs::robots(rules).as_bytes()).rules_for(&["ExampleBot"]);
    let urls = inputs::urls(site, 1_000);
    work(move || Ok(urls.iter().all(|url| rules.check(url).allowed)))
}

fn read_robots(rules: usize, site: &str) -> Result<Work> {
    let (text, policy) = (inputs::robots(rules), options().policy()?);
    let closed = parse_url(site)?.join("/loans/1")?;
    work(move || {
        Ok(!RobotsFile::read(text.as_bytes(), &policy).access(&closed, false).is_granted())
    })
}

fn decide(kilobytes: usize, site: &str) -> Result<Work> {
    let (page, headers, policy) = (inputs::page(kilobytes), html_headers(), options().policy()?);
    let robots = RobotsFile::read(inputs::robots(100).as_bytes(), &policy);
    let url = parse_url(site)?.join("/scans/1")?;
    work(move || {
        let Ok(in_page) = signals::in_response(&headers, page.as_bytes(), &url, &policy) else {
            return Ok(false);
        };
        let all = [robots.signals(&url), in_page].concat();
        let training = judge(&all, &url, &policy, Timestamp::now()).get(Purpose::Train).decision;
        Ok(robots.access(&url, false).is_granted() && training != Decision::Fetch)
    })
}

fn scan(kilobytes: usize, _: &str) -> Result<Work> {
    let html = inputs::page(kilobytes);
    work(move || {
        let page = adab_scan::scan(html.as_bytes(), Some("text/html"), adab_scan::MAX_LINKS)?;
        Ok(page.links.len() > kilobytes)
    })
}

fn sitemap(entries: usize, _: &str) -> Result<Work> {
    let xml = inputs::sitemap(entries);
    work(move || Ok(adab_scan::read_sitemap(xml.as_bytes())?.entries.len() == entries))
}

fn extract(kilobytes: usize, site: &str) -> Result<Work> {
    let (html, url) = (inputs::page(kilobytes), site.to_owned());
    work(move || Ok(adab_extract::extract(&html, &url).text.len() > html.len() / 2))
}

fn language(kilobytes: usize, site: &str) -> Result<Work> {
    let text = adab_extract::extract(&inputs::page(kilobytes), site).text;
    work(move || Ok(adab_extract::language(&text, None).is_some()))
}

fn archive(page: &str, copies: usize) -> Vec<u8> {
    let mut archive = Vec::new();
    for number in 0..copies {
        Draft::new("resource", Timestamp::now())
            .field("WARC-Target-URI", format_args!("https://library.example/{number}"))
            .write("text/html", b"", page.as_bytes(), Packing::Deflate, &mut archive);
    }
    archive
}

fn write_warc(pages: usize, _: &str) -> Result<Work> {
    let page = inputs::page(30);
    work(move || Ok(archive(&page, pages).len() > pages * 1_000))
}

fn read_warc(pages: usize, _: &str) -> Result<Work> {
    let archive = archive(&inputs::page(30), pages);
    work(move || {
        let sound = Reader::new(&archive[..])?.flatten().filter(|record| record.digests_hold());
        Ok(sound.count() == pages)
    })
}

/// The work of a new client, from its start to its close.
fn with_client(job: impl AsyncFn(&Client) -> Result<bool> + 'static) -> Result<Work> {
    let runtime = Runtime::new()?;
    work(move || {
        runtime.block_on(async {
            let client = Client::new(options())?;
            let done = job(&client).await?;
            client.close().await?;
            Ok(done)
        })
    })
}

fn get(pages: usize, site: &str) -> Result<Work> {
    let urls = parsed_urls(site, pages)?;
    with_client(async move |client| {
        let mut bodies = 0;
        for url in &urls {
            bodies += usize::from(client.get(url).await?.body.is_some());
        }
        Ok(bodies == pages)
    })
}

fn get_at_once(pages: usize, site: &str) -> Result<Work> {
    let urls = parsed_urls(site, pages)?;
    with_client(async move |client| {
        let has_body = async |url| client.get(url).await.map(|fetched| fetched.body.is_some());
        Ok(!try_join_all(urls.iter().map(has_body)).await?.contains(&false))
    })
}

fn client_decide(pages: usize, site: &str) -> Result<Work> {
    let (urls, headers, page) = (parsed_urls(site, pages)?, html_headers(), inputs::page(30));
    with_client(async move |client| {
        let mut allowed = 0;
        for url in &urls {
            let line = client.decide(url, Some((&headers, page.clone().into()))).await?;
            allowed += usize::from(line.decision == Decision::Fetch);
        }
        Ok(allowed == pages)
    })
}

fn crawl(pages: usize, site: &str) -> Result<Work> {
    let (urls, runtime) = (inputs::urls(site, pages), Runtime::new()?);
    work(move || {
        let out = tempfile::tempdir()?;
        let crawl = Crawl::new(Options { depth: 0, ..options() }, &out);
        let summary = runtime.block_on(urls.iter().try_fold(crawl, Crawl::seed)?.run())?;
        Ok(summary.stored() == pages as u64)
    })
}

//! A crawl, a recheck and `verify` agree on generated sites.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use adab_crawl::{Clock, Crawl, Options, Purpose, Resolve, Rule};
use adab_folder::{Folder, Line, Output};
use adab_policy::Uses;
use adab_recheck::Recheck;
use adab_testweb::{Reply, Site, Web};
use fastrand::Rng;

use crate::Desk;

const SITES: usize = 16;
const AGENTS: [&str; 5] = ["*", "*", "adab", "GPTBot", "adab-Extended"];
const LINES: [&str; 12] = [
    "Disallow: /a",
    "Disallow: /*.pdf$",
    "Disallow: /%D8%B9",
    "Disallow: /.well-known/",
    "Disallow: /long",
    "Allow: /a/b",
    "Content-Signal: ai-train=no",
    "Content-Signal: /a search=no, ai-input=no",
    "Content-Usage: train-ai=n",
    "Content-Usage: /b search=n",
    "License: /rsl.xml",
    "License: /missing.xml",
];
const TDMREP: [&str; 4] = [
    r#"[{"location": "/a", "tdm-reservation": 1}]"#,
    r#"[{"location": "/b*", "tdm-reservation": 0}, {"location": "/", "tdm-reservation": 1}]"#,
    r#"[{"location": "/", "tdm-reservation": 1, "tdm-policy": "/policy.json"}]"#,
    "<html>not found",
];
const RSL: &str = r#"<rsl xmlns="https://rslstandard.org/rsl"><content url="/"><license><prohibits type="usage">ai-train</prohibits></license></content></rsl>"#;

fn generate(site: &Site, random: &mut Rng) {
    let mut robots = String::new();
    for _ in 0..random.usize(0..4) {
        robots += &format!("User-agent: {}\n", random.choice(AGENTS).unwrap());
        for _ in 0..random.usize(1..4) {
            robots += &format!("{}\n", random.choice(LINES).unwrap());
        }
    }
    match random.usize(..12) {
        0 => site.on("/robots.txt", Reply::status(random.choice([403, 404, 500]).unwrap())),
        _ => site.robots(robots),
    };
    let tdmrep = match TDMREP.get(random.usize(..8)) {
        Some(file) => Reply::of("application/json", *file),
        None => Reply::status(404),
    };
    site.on("/.well-known/tdmrep.json", tdmrep).on("/rsl.xml", Reply::of("application/xml", RSL));
    site.on("/missing.xml", Reply::status(404)).on("/policy.json", Reply::status(404));
    site.handle("*", |seen| {
        Reply::html(format!("<title>A page</title>{}{}", seen.host, seen.path))
    });
}

fn decisions(out: &Path) -> BTreeMap<String, (Rule, Uses, Option<String>)> {
    let verification = adab_verify::verify(&Output::open([out]).unwrap()).unwrap();
    assert!(verification.ok, "{}: {:#?}", out.display(), verification.findings);
    let lines = Folder::at(out).log().unwrap().map(Result::unwrap);
    let decision = |line: Line| (line.url, (line.rule, line.uses, line.limit));
    lines.filter(|line| line.kind.is_content()).map(decision).collect()
}

#[test]
fn a_crawl_a_recheck_and_verify_agree_on_generated_sites() {
    let long = format!("/long/{}", "x".repeat(9000));
    let paths = ["/", "/a", "/a/b", "/b", "/b.pdf", "/عربي", "/excluded", "/blocked", &long];
    let mut rules = BTreeSet::new();
    for (seed, purpose) in [(1, Purpose::Train), (2, Purpose::Search), (3, Purpose::AiInput)] {
        let (desk, web, mut random) = (Desk::new(), Web::new(), Rng::with_seed(seed));
        let sites: Vec<Site> = (0..SITES).map(|n| web.site(&format!("site{n}.example"))).collect();
        let mut options = Options::new("team@example.org");
        for site in &sites {
            generate(site, &mut random);
            let host = site.host().to_owned();
            options.network.resolve.push(Resolve { host, address: site.address().ip() });
        }
        let urls = sites.iter().flat_map(|site| paths.map(|path| site.url(path) + "\n"));
        desk.write("urls.txt", urls.collect::<String>());
        desk.write("blocked.txt", sites[0].url("/blocked"));
        options.network.allow_network.push("127.0.0.1/32".parse().unwrap());
        options.clock = Clock::simulated(jiff::Timestamp::now());
        options.delay = Some(0.0);
        options.depth = 0;
        options.purpose = purpose;
        options.exclude.push("excluded$".into());
        options.blocklist.push(desk.path("blocked.txt"));

        let crawl = Crawl::new(options.clone(), desk.path("crawl"));
        let crawl = crawl.seed_list(desk.path("urls.txt"), None).unwrap();
        tokio::runtime::Runtime::new().unwrap().block_on(crawl.run()).unwrap();
        Recheck::new(options, desk.path("urls.txt"), desk.path("recheck")).run().unwrap();

        let (crawled, rechecked) =
            (decisions(&desk.path("crawl")), decisions(&desk.path("recheck")));
        assert_eq!((crawled.len(), rechecked.len()), (SITES * paths.len(), SITES * paths.len()));
        for (url, decision) in &crawled {
            assert_eq!(decision, &rechecked[url], "seed {seed}: {url:.80}");
        }
        rules.extend(crawled.values().map(|(rule, ..)| *rule));
    }
    assert!(rules.len() >= 10 && rules.contains(&Rule::Limit), "the cases reach only {rules:?}");
}

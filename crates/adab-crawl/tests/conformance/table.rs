//! The table of part U: every row, by every route that its signal can take, for every purpose.

use adab_crawl::Purpose;
use adab_testweb::{Reply, Site};
use serde_json::json;

use crate::harness::*;

const RSL_LINK: &str = r#"</licence.xml>; rel="license"; type="application/rsl+xml""#;
const XMP: &str =
    "xmlns:p='http://ns.useplus.org/ldf/xmp/1.0/' xmlns:t='http://www.w3.org/ns/tdmrep/'";

/// How a site gives a signal.
enum Route {
    Robots(&'static str),
    Tdmrep(Reply),
    Header(&'static str, &'static str),
    Head(String),
    Licence(Reply),
    Body(Reply),
}
use Route::*;

fn meta(name: &str, content: &str) -> Route {
    Head(format!("<meta name={name} content='{content}'>"))
}

pub fn licence(terms: &str) -> String {
    format!(
        "<rsl xmlns='https://rslstandard.org/rsl'><content url='/'><license>{terms}</license></content></rsl>"
    )
}

fn rsl(terms: &str) -> Route {
    Licence(Reply::of("application/rsl+xml", licence(terms)))
}

pub fn xmp(attribute: &str) -> String {
    let rdf = format!("<rdf:RDF><rdf:Description {XMP} {attribute}></rdf:Description></rdf:RDF>");
    format!("<?xpacket begin=''?><x:xmpmeta xmlns:x='adobe:ns:meta/'>{rdf}</x:xmpmeta>")
}

pub fn mining(value: &str) -> String {
    xmp(&format!("p:DataMining='http://ns.useplus.org/ldf/vocab/DMI-{value}'"))
}

pub fn gif(metadata: &str) -> Reply {
    Reply::of("image/gif", format!("GIF89a{metadata}{MARKER}"))
}

fn pdf(metadata: &str) -> Reply {
    let object =
        format!("<</Type/Metadata/Length {}>>\nstream\n{metadata}\nendstream", metadata.len());
    Reply::of("application/pdf", format!("%PDF-1.7\n1 0 obj\n{object}\nendobj\n%{MARKER}\n%%EOF"))
}

/// The rule, its decisions for train, search and ai-input (skip, index only, or a dash), and a signal.
#[rustfmt::skip]
fn rows() -> Vec<(&'static str, &'static str, Route)> {
    let json_ld = |node: &str| Head(format!("<script type=application/ld+json>{node}</script>"));
    vec![
        ("robots_tag.noindex", "sss", meta("robots", "noindex")),
        ("robots_tag.noindex", "sss", Header("X-Robots-Tag", "none")),
        ("robots_tag.noindex", "sss", Header("X-Robots-Tag", "unavailable_after: Fri, 25 Jun 2010 15:00:00 GMT")),
        ("allowed", "---", meta("robots", "unavailable_after: 2099-01-01")),
        ("content_signal.search", "-s-", Robots("Content-Signal: search=no")),
        ("content_signal.search", "-s-", Header("Content-Signal", "search=no")),
        ("content_usage.search", "-s-", Robots("Content-Usage: search=n")),
        ("content_usage.search", "-s-", Header("Content-Usage", "search=n")),
        ("tdm.reserved", "i-i", Tdmrep(json(r#"[{"location": "/", "tdm-reservation": 1}]"#))),
        ("tdm.reserved", "i-i", Header("tdm-reservation", "1")),
        ("tdm.reserved", "i-i", meta("tdm-reservation", "1")),
        ("tdm.reserved", "i-i", Tdmrep(json(r#"{"tdm": {"reservation": true},}"#))),
        ("tdm.unknown", "i-i", Tdmrep(Reply::status(500))),
        ("tdm.unknown", "i-i", Tdmrep(Reply::raw(""))),
        ("content_signal.ai_train", "i--", Robots("Content-Signal: search=yes, ai-train=no")),
        ("content_signal.ai_train", "i--", Header("Content-Signal", "ai-train=no")),
        ("content_signal.ai_input", "--i", Robots("Content-Signal: ai-input=no")),
        ("content_signal.use", "i--", Robots("Content-Signal: use=reference")),
        ("content_signal.use", "iii", Robots("Content-Signal: use=immediate")),
        ("allowed", "---", Robots("Content-Signal: use=full, ai-train=yes")),
        ("content_usage.train", "i--", Robots("Content-Usage: train-ai=n")),
        ("content_usage.train", "i--", Header("Content-Usage", "train-genai=n")),
        ("content_usage.ai_input", "--i", Robots("Content-Usage: ai-use=n")),
        ("content_usage.ai_input", "--i", Header("Content-Usage", "ai-output=n")),
        ("shared_token.ai_training", "i--", Robots("Allow: /\nUser-agent: __usage_ai-training\nDisallow: /\nUser-agent: adab\nAllow: /")),
        ("allowed", "---", Robots("Allow: /\nUser-agent: __usage_ai-training\nDisallow: /\nAllow: /$")),
        ("usage_token", "i--", Robots("Allow: /\nUser-agent: adab-Extended\nDisallow: /")),
        ("ai_crawlers_blocked", "i--", Robots("Allow: /\nUser-agent: GPTBot\nDisallow: /")),
        ("rsl.restricted", "isi", rsl("<prohibits type='usage'>all</prohibits>")),
        ("rsl.restricted", "isi", rsl("<payment type='crawl'><amount currency='EUR'>1</amount></payment>")),
        ("rsl.restricted", "isi", Licence(Reply::status(404))),
        ("rsl.restricted", "isi", Licence(Reply::html("<p>Our terms"))),
        ("rsl.restricted", "isi", Robots("License: /missing.xml")),
        ("rsl.restricted", "i--", rsl("<permits type='usage'>search ai-input</permits>")),
        ("rsl.restricted", "i-i", Head(format!("<script type=application/rsl+xml>{}</script>", licence("<prohibits type='usage'>ai-all</prohibits>")))),
        ("rsl.restricted", "isi", Head("<link rel=license type=application/rsl+xml href=/missing.xml>".into())),
        ("allowed", "---", rsl("<permits type='usage'>all</permits><payment type='attribution'/>")),
        ("embedded.reserved", "isi", Body(gif(&mining("PROHIBITED")))),
        ("embedded.reserved", "i-i", Body(gif(&mining("PROHIBITED-AIMLTRAINING")))),
        ("embedded.reserved", "i-i", Body(pdf(&xmp("t:reservation='1'")))),
        ("allowed", "---", Body(gif(&mining("ALLOWED")))),
        ("robots_tag.ai_training", "i--", meta("bingbot", "ai-training:disallow")),
        ("robots_tag.ai_grounding", "--i", Header("X-Robots-Tag", "ai-grounding:disallow")),
        ("robots_tag.noai", "i-i", meta("robots", "noai")),
        ("robots_tag.noai", "i-i", Head(r#"<meta name="robots" content="noai>"#.into())),
        ("robots_tag.noai", "i-i", Body(gif("").header("X-Robots-Tag", "noimageai"))),
        ("allowed", "---", meta("robots", "noimageai")),
        ("robots_tag.nosnippet", "iii", meta("robots", "nosnippet")),
        ("robots_tag.nosnippet", "iii", Header("X-Robots-Tag", "max-snippet:0")),
        ("allowed", "---", Header("X-Robots-Tag", "max-snippet:-1")),
        ("robots_tag.noarchive", "i-i", meta("robots", "noarchive")),
        ("robots_tag.noarchive", "i-i", Header("X-Robots-Tag", "nocache")),
        ("paywall", "i-i", json_ld(r#"{"@type": "NewsArticle", "isAccessibleForFree": false}"#)),
        ("allowed", "---", json_ld(r#"{"@type": "NewsArticle", "hasPart": {"isAccessibleForFree": false}}"#)),
    ]
}

fn script(site: &Site, route: &Route, marker: &str) {
    let page = match route {
        Header(name, value) => marked("").header(name, value),
        Head(markup) => marked(markup),
        Body(reply) => reply.clone(),
        Licence(_) => marked("").header("Link", RSL_LINK),
        Robots(_) | Tdmrep(_) => marked(""),
    };
    let body = [page.sent_body(), marker.as_bytes()].concat();
    site.on("/", page.body(body));
    match route {
        Robots(lines) => site.robots(format!("User-agent: *\n{lines}")),
        Tdmrep(reply) => site.on(TDMREP, reply.clone()),
        Licence(reply) => site.on("/licence.xml", reply.clone()),
        _ => site,
    };
}

fn check(purpose: Purpose, column: usize) {
    let mut world = World::new();
    world.options.purpose = purpose;
    let rows = rows();
    let marker = |site: &Site| format!("secret-of-{}", site.host());
    let sites = world.sites(&rows, |site, (.., route)| script(site, route, &marker(site)));

    let run = world.crawl_homes(&sites);

    let disk = world.disk();
    for (site, (rule, cells, route)) in sites.iter().zip(&rows) {
        let cell = |column: usize| match cells.as_bytes()[column] {
            b's' => "skip",
            b'i' => "index_only",
            _ => "fetch",
        };
        let (url, decision) = (site.url("/"), cell(column));
        let line = run.line(&url);
        let rule = if decision == "fetch" { "allowed" } else { rule };
        assert_eq!(run.verdict(&url), format!("{decision} {rule}"), "{line}");
        assert_eq!(
            line["uses"],
            json!({"train": cell(0), "search": cell(1), "ai-input": cell(2)}),
            "{line}"
        );
        assert_eq!(disk.contains(&marker(site)), decision == "fetch", "{line}");
        assert_eq!(line["sha256"].is_string(), decision != "skip", "{line}");
        assert_eq!(
            line["title"].is_string(),
            decision != "skip" && !matches!(route, Body(_)),
            "{line}"
        );
        // A reason that robots.txt gives is known before the request, so there is none.
        assert_eq!(
            site.count("/") == 0,
            decision == "skip" && matches!(route, Robots(_)),
            "{line}"
        );
    }
}

#[test]
fn u1_every_row_of_the_table_decides_a_crawl_for_training() {
    check(Purpose::Train, 0);
}

#[test]
fn u1_every_row_of_the_table_decides_a_crawl_for_search() {
    check(Purpose::Search, 1);
}

#[test]
fn u1_every_row_of_the_table_decides_a_crawl_for_ai_input() {
    check(Purpose::AiInput, 2);
}

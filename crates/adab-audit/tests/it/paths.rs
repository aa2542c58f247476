//! The rules, held against the URLs that the site really has.

use adab_testweb::Reply;

use crate::{Scene, faults, only, sitemap};

fn closing(rule: &str, home: &str) -> Scene {
    Scene::new(&format!("User-agent: *\nDisallow: {rule}\n"), home)
}

#[tokio::test]
async fn a_rule_that_catches_or_misses_a_linked_url_is_reported() {
    for (rule, link, id) in [
        ("/c", "/contact", Some("prefix-too-wide")),
        ("/بحث", "/بحثنا", Some("prefix-too-wide")),
        ("/*?", "/news?id=7", Some("prefix-too-wide")),
        ("/*?", "/news?utm_source=a", None),
        ("/search", "/search/cats", None),
        ("/search", "/search.php?q=a", None),
        ("/drafts/", "/Drafts/a", Some("rule-misses-target")),
        ("/Drafts/", "/drafts/a", Some("rule-misses-target")),
        ("/drafts/", "/ar/drafts/a", Some("rule-misses-target")),
        ("/drafts/", "/drafts", Some("rule-misses-target")),
        ("/*.pdf$", "/a.pdf?v=2", Some("rule-misses-target")),
        ("/drafts/", "/blog/drafts/a", None),
        ("/drafts/\nAllow: /ar/drafts/", "/ar/drafts/a", None),
    ] {
        let report = closing(rule, &format!("<a href='{link}'>a</a>")).run().await;
        assert_eq!(faults(&report), Vec::from_iter(id), "{rule} and {link}");
        assert!(id.is_none() || report.findings[0].message.en.contains(link));
    }
}

#[tokio::test]
async fn closed_scripts_and_styles_of_an_open_page_are_reported_once_a_rule() {
    let home = "<script src=/assets/a.js></script><link rel=stylesheet href=/assets/a.css>";
    let report = closing("/assets/", home).run().await;
    let finding = only(&report, "rendering-blocked");
    assert!(finding.message.en.contains("`/assets/a.css` and 1 more") && finding.line == Some(2));
}

#[tokio::test]
async fn a_sitemap_must_load_be_one_and_list_open_pages() {
    let scene = closing("/old/\nSitemap: ORIGIN/map.xml", "home");
    for (reply, words) in [
        (Reply::status(404), "does not load: status 404"),
        (Reply::html("<!doctype html><p>Sorry"), "cannot be read"),
        (sitemap(&scene.site, &["/", "/old/a"]), "lists `/old/a`"),
    ] {
        scene.site.on("/map.xml", reply);
        assert!(only(&scene.run().await, "bad-sitemap").message.en.contains(words), "{words}");
    }
}

#[tokio::test]
async fn a_signal_that_crawlers_may_not_fetch_is_reported() {
    let robots = "User-agent: Googlebot\nDisallow: /old/\n\nUser-agent: Applebot\nUser-agent: Googlebot-Image\nDisallow: /old/\n";
    let scene = Scene::new(robots, "<a href=/old/a>a</a>");
    scene.site.on("/old/a", Reply::html("old").header("X-Robots-Tag", "noindex"));
    let report = scene.run().await;
    let hidden = report.findings.iter().find(|it| it.check.id() == "page-signal-unreachable");
    assert_eq!(hidden.unwrap().line, Some(2));

    only(&closing("/.well-known/", "home").run().await, "page-signal-unreachable");
    assert!(faults(&closing("/*.json$", "home").run().await).is_empty());
}

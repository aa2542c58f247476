//! How robots.txt is served, here and on the site's other origins.

use adab_audit::UseStatus;
use adab_lint::{Answer, Column, Intent, Role};
use adab_testweb::Reply;

use crate::{Scene, answer, faults, only, sitemap};

const RULES: &str = "User-agent: *\nDisallow: /cart/\n\nUser-agent: GPTBot\nDisallow: /\n";

#[tokio::test]
async fn a_healthy_site_gets_no_error_or_warning() {
    let scene = Scene::new(
        "User-agent: *\nContent-Signal: search=yes, ai-input=yes, ai-train=no\nDisallow: /cart\nDisallow: /*?sort=\n\
         Disallow: /cdn-cgi/\n\nUser-agent: GPTBot\nUser-agent: CCBot\nDisallow: /\n\nSitemap: ORIGIN/sitemap.xml\n",
        "<link rel=stylesheet href=/a.css><script src=/cdn-cgi/e.js></script><a href=/cart/1>cart</a>\
         <a href=/carts>all</a><a href=/news/a?sort=1>sorted</a><a href=/tags/x>tag</a><a href=/ar/أخبار>أخبار</a>",
    );
    scene.site.on("/sitemap.xml", sitemap(&scene.site, &["/", "/news/a"]));
    scene.site.page("/tags/x", "<meta name=robots content=noindex>");
    scene
        .site
        .on("/.well-known/tdmrep.json", Reply::text(r#"[{"location":"/","tdm-reservation":1}]"#));
    scene.site.page("*", "<!doctype html><title>Any page</title>");
    let report = scene.run().await;
    assert!(faults(&report).is_empty(), "{:#?}", report.findings);
    assert!(report.unchecked.iter().all(|it| it.en.contains("were not tried")));
    assert_eq!(scene.site.count("/tags/x"), 1);
}

#[tokio::test]
async fn each_status_means_something_else_to_each_crawler() {
    use Answer::{No, Unknown, Yes};
    let challenge = Reply::html("wait").header("cf-mitigated", "challenge");
    for (reply, id, answers) in [
        (Reply::status(404), None, [Yes, Yes, Yes]),
        (Reply::status(401), Some("access-denied"), [Yes, Unknown, Unknown]),
        (Reply::status(403), Some("access-denied"), [Yes, Unknown, Unknown]),
        (Reply::redirect("/login"), Some("access-denied"), [Yes, Unknown, Unknown]),
        (challenge, Some("access-denied"), [Yes, Unknown, Unknown]),
        (Reply::status(429), Some("server-error"), [No, Yes, Unknown]),
        (Reply::status(500), Some("server-error"), [No, Yes, No]),
        (Reply::status(503), Some("server-error"), [No, Yes, No]),
        (Reply::raw(""), Some("server-error"), [No, Yes, No]),
        (Reply::text(RULES).cut_after(9), Some("server-error"), [No, Yes, No]),
        (Reply::redirect("/robots.txt"), Some("bad-redirect"), [Yes, Unknown, Unknown]),
    ] {
        let scene = Scene::new("", "home");
        scene.site.on("/robots.txt", reply.clone());
        let report = scene.run().await;
        assert_eq!(faults(&report), Vec::from_iter(id), "{reply:?}");
        let crawl =
            ["Googlebot", "Amazonbot", "GPTBot"].map(|it| answer(&report, it, Column::Crawl));
        assert_eq!(crawl, answers, "{reply:?}");
        assert_eq!(report.uses[0].verdict == UseStatus::Unknown, id.is_some(), "{reply:?}");
    }
}

#[tokio::test]
async fn five_redirects_are_fine_and_six_are_not() {
    for (hops, expected) in [(5, &[][..]), (6, &["bad-redirect"])] {
        let scene = Scene::new("", "home");
        scene.site.on("/robots.txt", Reply::redirect("/1"));
        for hop in 1..hops {
            scene.site.on(&format!("/{hop}"), Reply::redirect(format!("/{}", hop + 1)));
        }
        scene.site.on(&format!("/{hops}"), Reply::text(RULES));
        assert_eq!(faults(&scene.run().await), expected);
    }
}

#[tokio::test]
async fn a_page_in_place_of_the_file_is_an_error_and_the_diff_starts_from_nothing() {
    let mut scene = Scene::new("", "<!doctype html><title>Home</title>");
    scene.audit.intent = Intent::new([], [Role::Training]).unwrap();
    scene.site.page("/robots.txt", "<!doctype html><div id=app></div>");
    let report = scene.run().await;
    only(&report, "served-as-html");
    assert!(report.diff.contains("+User-agent: GPTBot") && !report.diff.contains("doctype"));

    let refresh = Reply::html("<html><meta http-equiv='refresh' content='0; url=/r.txt'>");
    for reply in [Reply::redirect("/"), refresh] {
        scene.site.on("/robots.txt", reply);
        assert_eq!(faults(&scene.run().await), ["bad-redirect", "served-as-html"]);
    }
}

#[tokio::test]
async fn the_live_file_is_linted_and_compared_with_the_owners_copy() {
    let mut scene = Scene::new("User-agent: *\nDisallow: cart/\n", "home");
    assert_eq!(only(&scene.run().await, "not-a-path").line, Some(2));

    scene.site.robots("User-agent: *\nDisallow: /cart/\nDisallow: /news/\n");
    scene.audit.source = Some(b"# mine\nUser-agent: *\nDisallow: /cart/\n".into());
    let report = scene.run().await;
    let finding = only(&report, "served-differs-from-source");
    assert!(finding.message.en.contains("closes `/news/`") && finding.line == Some(3));
}

#[tokio::test]
async fn a_subdomain_that_serves_content_needs_rules_as_strict() {
    let mut scene = Scene::on("example.org", RULES, "");
    scene.resolve(&["example.org", "www.example.org", "shop.example.org"]);
    let shop = scene.web.site("shop.example.org");
    scene.site.page("/", format!("<a href={}>shop</a>", shop.url("/item")));
    shop.on("/item", Reply::redirect(scene.site.url("/")));
    assert!(faults(&scene.run().await).is_empty());

    shop.page("/item", "for sale");
    assert!(
        only(&scene.run().await, "origin-not-covered").message.en.contains("has no robots.txt")
    );
    shop.robots("User-agent: *\nDisallow: /basket/\n");
    assert!(
        only(&scene.run().await, "origin-not-covered").message.en.contains("not refuse GPTBot")
    );
    shop.robots("User-agent: GPTBot\nDisallow: /\n");
    assert!(faults(&scene.run().await).is_empty());
}

#[tokio::test]
async fn the_www_twin_is_compared_and_is_audited_where_the_site_redirects_to_it() {
    let mut scene = Scene::on("example.org", "", "home");
    scene.resolve(&["example.org", "www.example.org"]);
    let is_www = |seen: &adab_testweb::Seen| seen.header("host").unwrap().starts_with("www.");
    let looser = "User-agent: GPTBot\nDisallow: /\n";
    scene
        .site
        .handle("/robots.txt", move |seen| Reply::text(if is_www(seen) { looser } else { RULES }));
    assert!(only(&scene.run().await, "origin-not-covered").message.en.contains("opens `/cart/`"));

    let www = scene.site.url("/").replace("//", "//www.");
    let moved = Reply::redirect(&www);
    scene
        .site
        .handle("/", move |seen| if is_www(seen) { Reply::html("home") } else { moved.clone() });
    let report = scene.run().await;
    assert_eq!((report.url.as_str(), faults(&report)), (&*www, vec![]));
}

#[tokio::test]
async fn a_file_in_a_folder_has_no_effect() {
    let mut scene = Scene::new("", "home");
    scene.site.on("/robots.txt", Reply::status(404)).page("/blog/", "blog");
    scene.site.on("/blog/robots.txt", Reply::text(RULES));
    scene.audit.url.set_path("/blog/");
    let report = scene.run().await;
    only(&report, "origin-not-covered");
    assert!(report.uses.iter().all(|it| it.verdict == UseStatus::Open));
}

#[tokio::test]
async fn a_name_with_a_private_address_is_refused_with_advice() {
    let mut scene = Scene::on("example.org", RULES, "home");
    scene.resolve(&["example.org", "www.example.org"]);
    scene.audit.options.network.allow_network.clear();
    let error = scene.audit.run(|_| {}).await.unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains("--allow-network"));
    assert!(scene.web.requests().is_empty());
}

//! I7, judged by the server's log.

use std::time::Duration;

use adab_lint::{Intent, Role};
use adab_testweb::{Reply, Seen};

use crate::{Scene, faults, only};

const OPEN: &str = "User-agent: *\nDisallow: /cart/\n";

fn agent(seen: &Seen) -> &str {
    seen.header("user-agent").unwrap()
}

/// The requests that carry more than adab's own User-Agent.
fn probes(scene: &Scene) -> Vec<Seen> {
    let requests = scene.web.requests();
    let own = agent(&requests[0]);
    assert!(own.starts_with("adab/") && requests.iter().all(|seen| agent(seen).starts_with(own)));
    requests.iter().filter(|seen| agent(seen) != own).cloned().collect()
}

fn refusing(scene: &Scene, path: &str, token: &'static str, refusal: Reply, usual: Reply) {
    scene.site.handle(path, move |seen| {
        if agent(seen).contains(token) { refusal.clone() } else { usual.clone() }
    });
}

#[tokio::test]
async fn i7_an_audit_needs_no_contact_and_its_requests_are_a_second_apart() {
    let mut scene = Scene::new(OPEN, "<a href=/about>about</a>");
    scene.audit.options.contact.clear();
    let report = scene.run().await;
    let gaps = scene.web.gaps("127.0.0.1");
    assert_eq!(gaps.len() + 1, report.requests.len());
    assert!(gaps.len() > 10 && gaps.iter().all(|gap| *gap >= Duration::from_secs(1)), "{gaps:?}");
    assert!(*gaps.iter().min().unwrap() < Duration::from_secs(2));
}

#[tokio::test]
async fn i7_at_most_ten_requests_add_a_token_even_where_connections_are_dropped() {
    for dropped in ["nobody", "Bot", "Google-Extended"] {
        let scene = Scene::new(OPEN, "");
        refusing(&scene, "/", dropped, Reply::raw(""), Reply::html("home"));
        scene.run().await;
        assert_eq!(probes(&scene).len(), 10, "{dropped}");
    }
}

#[tokio::test]
async fn i7_a_refusal_is_a_finding_and_not_a_stop() {
    let challenge = Reply::status(403).header("cf-mitigated", "challenge");
    for refusal in [Reply::status(403), challenge, Reply::raw("")] {
        let scene = Scene::new(OPEN, "");
        refusing(&scene, "/", "GPTBot", refusal, Reply::html("home"));
        let report = scene.run().await;
        assert!(only(&report, "server-contradicts-file").message.en.contains("allows GPTBot,"));
        assert!(probes(&scene).iter().any(|seen| agent(seen).ends_with("ClaudeBot")));
    }
}

#[tokio::test]
async fn i7_an_audit_obeys_robots_txt_and_says_what_it_could_not_see() {
    let mut scene = Scene::new("User-agent: adab\nDisallow: /\n", "home");
    scene.audit.intent = Intent::new([Role::Search], []).unwrap();
    let report = scene.run().await;
    assert!(report.wishes[0].points.last().unwrap().text.en.contains("The page was not read"));
    assert_eq!(scene.site.paths(), ["/robots.txt"]);
    assert!(report.unchecked[0].en.contains("add a group for `adab`"));
}

#[tokio::test]
async fn i7_a_large_site_gets_a_few_dozen_requests_and_other_sites_get_none() {
    let mut scene =
        Scene::on("example.org", "User-agent: *\nDisallow: /cart/\nSitemap: ORIGIN/s", "");
    let stranger = scene.web.site("example.net");
    let shops: Vec<_> = (0..20).map(|it| scene.web.site(&format!("s{it}.example.org"))).collect();
    let names: Vec<&str> = shops.iter().map(|shop| shop.host()).collect();
    scene.resolve(&[&names[..], &["example.org", "www.example.org", "example.net"]].concat());
    let links = (shops.iter().chain([&stranger]).map(|site| site.url("/")))
        .chain((0..200).map(|it| format!("/part{it}/page")));
    scene.site.page("/", links.map(|url| format!("<a href={url}>a</a>")).collect::<String>());
    let children = [stranger.url("/s")]
        .into_iter()
        .chain((0..99).map(|it| scene.site.url(&format!("/s{it}"))));
    let children: String =
        children.map(|url| format!("<sitemap><loc>{url}</loc></sitemap>")).collect();
    scene.site.on("/s", Reply::text(format!("<sitemapindex>{children}</sitemapindex>")));
    scene.run().await;
    assert!((25..=50).contains(&scene.web.requests().len()), "{}", scene.web.requests().len());
    assert!(stranger.requests().is_empty());
}

#[tokio::test]
async fn a_long_pause_or_crawl_delay_shortens_the_audit_and_is_never_broken() {
    let scene = Scene::new(OPEN, "");
    refusing(&scene, "/", "GPTBot", Reply::status(429), Reply::html("home"));
    let report = scene.run().await;
    only(&report, "server-contradicts-file");
    assert!(agent(scene.web.requests().last().unwrap()).ends_with("GPTBot"));
    assert!(report.unchecked[0].en.contains("a pause of 60 s"));

    let scene = Scene::new("User-agent: *\nDisallow:\nCrawl-delay: 30\n", "home");
    let report = scene.run().await;
    let gaps = scene.web.gaps("127.0.0.1");
    assert!(gaps.len() <= 6 && gaps.iter().all(|gap| gap.as_secs() >= 30), "{gaps:?}");
    assert!(report.unchecked[0].en.contains("Crawl-delay of 30 s"));
}

#[tokio::test]
async fn refusals_prove_nothing_once_the_server_refuses_everyone() {
    let scene = Scene::new(OPEN, "");
    scene.site.in_turn("/", [Reply::html("home"), Reply::html("home"), Reply::status(403)]);
    let report = scene.run().await;
    assert!(faults(&report).is_empty(), "{:#?}", report.findings);
    assert!(report.findings[0].message.en.contains("every request"));
}

#[tokio::test]
async fn a_banned_crawler_may_be_refused_pages_but_not_the_file() {
    let robots = "User-agent: GPTBot\nDisallow: /\n";
    let scene = Scene::new(robots, "");
    refusing(&scene, "/", "GPTBot", Reply::status(403), Reply::html("home"));
    assert!(faults(&scene.run().await).is_empty());
    refusing(&scene, "/robots.txt", "GPTBot", Reply::status(403), Reply::text(robots));
    only(&scene.run().await, "access-denied");
}

#[tokio::test]
async fn a_firewall_rule_for_a_control_token_is_reported() {
    let scene = Scene::new(OPEN, "");
    refusing(&scene, "/", "Google-Extended", Reply::status(403), Reply::html("home"));
    only(&scene.run().await, "control-token-misread");
}

#[tokio::test]
async fn i7_an_audit_follows_no_nofollow_or_login_link() {
    for home in [
        "<a rel=nofollow href=/delete>a</a><a href=/login>b</a>",
        "<meta name=robots content=nofollow><a href=/delete>a</a>",
    ] {
        let scene = Scene::new(OPEN, home);
        scene.run().await;
        assert_eq!((scene.site.count("/delete"), scene.site.count("/login")), (0, 0));
    }
}

#[tokio::test]
async fn i7_a_redirect_off_the_site_is_named_and_not_followed() {
    for path in ["/", "/away", "/sitemap.xml"] {
        let mut scene = Scene::on("example.org", OPEN, "<a href=/away>a</a>");
        let stranger = scene.web.site("example.net");
        scene.resolve(&["example.org", "www.example.org", "example.net"]);
        scene.site.on(path, Reply::redirect(stranger.url("/")));
        let report = scene.run().await;
        assert!(stranger.requests().is_empty(), "{path}");
        assert!(report.unchecked.iter().any(|it| it.en.contains("example.net")), "{path}");
    }
}

#[tokio::test]
async fn the_owners_intent_chooses_the_probes_and_the_untried_are_named() {
    for (role, token) in [
        (Role::Training, "meta-externalagent"),
        (Role::Training, "CCBot"),
        (Role::UserFetch, "Claude-User"),
    ] {
        let mut scene = Scene::new(OPEN, "");
        scene.audit.intent = Intent::new([role], []).unwrap();
        refusing(&scene, "/", token, Reply::status(403), Reply::html("home"));
        let report = scene.run().await;
        assert!(only(&report, "server-contradicts-file").message.en.contains(token));
        assert!(
            report.unchecked[0].en.contains("were not tried")
                && report.unchecked[0].en.contains("Baiduspider")
        );
        assert!(
            !report.wishes[0].is_met && !report.diff_note.unwrap().en.contains("Nothing to change")
        );
    }
}

#[tokio::test]
async fn a_block_page_an_empty_page_or_a_detour_is_a_refusal_and_a_varying_page_is_not() {
    let home = |news: &str| Reply::html(format!("<title>Home</title>{}", news.repeat(50)));
    for (answer, is_refusal) in [
        (Reply::html(""), true),
        (Reply::html("<title>Sorry</title>No robots here"), true),
        (Reply::html("<title>Home</title>Access denied"), true),
        (Reply::redirect("/no-bots"), true),
        (Reply::html("<title>Home</title>This is for people only"), true),
        (home("<p>For subscribers"), true),
        (Reply::html(format!("<title>Home</title><script>{}</script>", "a=1;".repeat(99))), true),
        (home("<p>news<p>9 readers"), false),
    ] {
        let scene = Scene::new(OPEN, "");
        refusing(&scene, "/", "GPTBot", answer, home("<p>news"));
        assert_eq!(faults(&scene.run().await) == ["server-contradicts-file"], is_refusal);
    }

    let scene = Scene::new(OPEN, "");
    let shell = Reply::html("<title>App</title><script src=/app.js></script>Loading");
    refusing(&scene, "/", "Googlebot", home("<p>rendered for crawlers"), shell);
    assert!(faults(&scene.run().await).is_empty());

    let scene = Scene::new(OPEN, "");
    let pages = ('a'..='z').map(|letter| home(&format!("<p>{letter}")));
    scene.site.in_turn("/", pages.collect::<Vec<_>>());
    let report = scene.run().await;
    assert!(faults(&report).is_empty());
    assert!(report.unchecked.iter().any(|it| it.en.contains("differs from one request")));
}

#[tokio::test]
async fn a_wish_names_the_crawlers_that_the_server_was_not_tried_with() {
    let mut scene = Scene::new(OPEN, "home");
    scene.audit.intent = Intent::new(Role::ALL, []).unwrap();
    let wishes = serde_json::to_string(&scene.run().await.wishes).unwrap();
    assert!(wishes.contains("was not tried with the names"), "{wishes}");
}

#[tokio::test]
async fn a_twin_for_which_dns_never_answers_is_given_up_on_and_named() {
    let mut scene = Scene::on("example.org", OPEN, "home");
    scene.resolve(&["example.org"]);
    let silent = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    scene.audit.options.network.dns = Some(silent.local_addr().unwrap());
    let report = scene.run().await;
    let twin = &report.unchecked[0].en;
    assert!(
        twin.contains("//www.example.org") && twin.contains("no answer came in 10 s"),
        "{twin}"
    );
    assert_eq!(probes(&scene).len(), 10);
}

//! Part I.

use std::collections::BTreeSet;

use adab_testweb::Reply;

use crate::harness::*;

#[test]
fn i1_every_kind_of_request_carries_the_one_user_agent() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.robots("Sitemap: /map.xml\n").on("/map.xml", sitemap(&[site.url("/moved")]));
    site.on("/", plain().header("tdm-reservation", "1").header("tdm-policy", "/policy.json"));
    site.on("/moved", Reply::redirect("/busy")).in_turn("/busy", [Reply::status(429), plain()]);

    let run = world.crawl(&[site.url("/")]);

    let asked = [ROBOTS, TDMREP, "/", "/policy.json", "/map.xml", "/moved", "/busy", "/busy"];
    assert_eq!(site.paths(), asked);
    let agent = format!("adab/{} (+{CONTACT})", env!("CARGO_PKG_VERSION"));
    assert!(site.requests().iter().all(|seen| seen.header("user-agent") == Some(&agent)));
    assert!(run.log.iter().all(|line| line["user_agent"] == *agent));
}

#[test]
fn c05_a_custom_user_agent_is_sent_whole_and_its_token_selects_the_group() {
    const AGENT: &str = "Mozilla/5.0 (compatible; Maktaba/2.1)";
    let mut world = World::new();
    (world.options.token, world.options.user_agent) = ("Maktaba".into(), Some(AGENT.into()));
    let site = world.site("a.example");
    site.robots("User-agent: *\nDisallow: /\n\nUser-agent: maktaba\nDisallow: /b\n");
    site.on("*", linking(&["/a", "/b"]));

    world.crawl(&[site.url("/")]);

    assert_eq!(pages_asked(&site), ["/", "/a"]);
    assert!(site.requests().iter().all(|seen| seen.header("user-agent") == Some(AGENT)));
}

#[test]
fn i1_there_is_no_crawl_without_a_contact_or_with_the_token_left_out() {
    let cases = [("", None), (" ", None), ("nobody", None), (CONTACT, Some("Mozilla/5.0"))];
    for (contact, agent) in cases.into_iter().chain([(CONTACT, Some("adab\r\nCookie: a=b"))]) {
        let mut world = World::new();
        (world.options.contact, world.options.user_agent) = (contact.into(), agent.map(Into::into));
        let site = world.site("a.example");

        let error = world.finish(world.build(&[site.url("/")])).err().unwrap();

        assert!(error.is_bad_input(), "{error}");
        assert!(site.requests().is_empty() && !world.folder().path().exists());
    }
}

#[test]
fn i2_user_information_is_neither_sent_nor_logged_wherever_the_url_came_from() {
    let mut world = World::new();
    let site = world.site("a.example");
    let with_user = |path| site.url(path).replace("://", "://salma:hunter2@");
    site.on(ROBOTS, Reply::redirect(with_user("/real/robots.txt")));
    site.on("/real/robots.txt", Reply::text("Sitemap: /map.xml"));
    // The page is only indexed, since an archived one would hold its links as they were written.
    let page = linking(&[with_user("/link")]).header("tdm-reservation", "1");
    site.on("/", page.header("tdm-policy", with_user("/policy.json")));
    site.on("/map.xml", sitemap(&[with_user("/entry")]));
    site.on("/link", Reply::redirect(with_user("/target")));

    world.crawl(&[with_user("/")]);

    for path in ["/", "/policy.json", "/entry", "/link", "/target"] {
        assert_eq!(site.count(path), 1, "{path}");
    }
    assert!(!format!("{:?}", site.requests()).contains("hunter2"));
    assert!(!world.holds("hunter2") && !world.holds("salma"));
}

#[test]
fn i3_cookies_are_neither_sent_back_nor_archived() {
    let mut world = World::new();
    let site = world.site("a.example");
    let baking =
        |reply: Reply| reply.header("Set-Cookie", "a=crumb").header("SET-COOKIE2", "b=crumb");
    site.on(ROBOTS, baking(Reply::text("User-agent: *\nAllow: /\n")));
    site.on("/", baking(linking(&["/next"]))).on("/next", baking(marked("")));

    world.crawl(&[site.url("/")]);
    world.refresh(HOUR, &[site.url("/")]);

    assert_eq!(site.count("/next"), 2);
    assert!(site.requests().iter().all(|seen| seen.header("cookie").is_none()));
    assert!(world.holds(MARKER) && !world.holds("crumb"));
}

#[test]
fn c17_a_redirect_that_waits_for_its_cookie_is_given_up_at_the_repeat() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("/a", Reply::redirect("/a").header("Set-Cookie", "seen=1"));
    site.on("/", linking(&["/a", "/later"])).on("/later", linking(&["/a"]));

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(site.count("/a"), 1);
    assert_eq!(run.verdict(&site.url("/a")), "skip skip.redirects");
}

#[test]
fn i4_a_request_goes_straight_to_its_host_and_says_nothing_more_than_it_must() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("*", linking(&["/next"]));

    world.crawl(&[site.url("/")]);

    for seen in site.requests() {
        let names: BTreeSet<_> = seen.headers.iter().map(|(name, _)| &**name).collect();
        assert_eq!(names, ["accept", "accept-encoding", "host", "user-agent"].into());
        assert!(seen.path.starts_with('/'), "a proxy would get the whole URL");
        assert_eq!(format!("http://{}", seen.header("host").unwrap()), seen.origin);
    }
    assert_eq!(pages_asked(&site), ["/", "/next"]);
}

#[test]
fn i5_a_challenge_is_not_retried_even_where_it_invites_a_retry() {
    let mut world = World::new();
    let site = world.site("a.example");
    let wall = Reply::html("<meta http-equiv=refresh content='1; url=/pass'><a href=/pass>Go</a>");
    let wall = wall.with_status(503).header("cf-mitigated", "challenge").header("Retry-After", "1");
    site.in_turn("/", [wall, plain()]).on("*", plain());

    world.crawl(&[site.url("/")]);
    world.clock.advance(HOUR * 48);
    let resumed = world.crawl(&[site.url("/")]);

    assert_eq!(site.paths(), [ROBOTS, TDMREP, "/"]);
    assert_eq!(resumed.verdict(&site.url("/")), "stopped stop.challenge");
}

#[test]
fn i6_a_non_public_address_is_not_contacted_by_any_name() {
    let mut world = World::new();
    world.options.network.allow_network.clear();
    let (named, literal) = (world.site("a.example"), world.site("127.0.0.1"));
    let spelt = |host: &str| literal.url("/").replace("127.0.0.1", host) + host;
    let spellings = ["2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "localhost", "b.localhost"];
    let seeds = [&spellings.map(spelt)[..], &[named.url("/")]].concat();

    let run = world.crawl(&seeds);

    assert!(world.web.requests().is_empty());
    assert_eq!(run.log.len(), seeds.len());
    assert!(run.log.iter().all(|line| line["rule"] == "skip.address"), "{:#?}", run.log);
}

#[test]
fn i6_the_address_is_checked_at_every_hop_and_for_every_kind_of_request() {
    let mut world = World::new();
    world.options.scope = adab_crawl::Scope::Any;
    let inner = world.site("127.0.0.2");
    let [site, robots_moved, tdm_moved] =
        ["a", "b", "c"].map(|it| world.site(&format!("{it}.example")));
    site.robots(format!("Sitemap: {}", inner.url("/map.xml")));
    let home = linking(&["/go", &inner.url("/link")]).header("tdm-reservation", "1");
    site.on("/", home.header("tdm-policy", inner.url("/policy.json")));
    site.on("/go", Reply::redirect(inner.url("/target")));
    robots_moved.on(ROBOTS, Reply::redirect(inner.url(ROBOTS)));
    tdm_moved.on(TDMREP, Reply::redirect(inner.url(TDMREP))).on("/", plain());

    let run = world.crawl(&[site.url("/"), robots_moved.url("/"), tdm_moved.url("/")]);

    assert!(inner.requests().is_empty());
    for path in ["/map.xml", "/link", "/target", "/policy.json", ROBOTS, TDMREP] {
        assert_eq!(run.verdict(&inner.url(path)), "skip skip.address", "{path}");
    }
    assert_eq!(run.verdict(&robots_moved.url("/")), "skip robots.unavailable");
    assert_eq!(run.verdict(&tdm_moved.url("/")), "index_only tdm.unknown");
}

#[test]
fn i6_allowing_a_network_lets_a_resume_take_its_urls_up() {
    let mut world = World::new();
    let site = world.site("127.0.0.2");
    site.on("/", plain());
    assert_eq!(world.crawl(&[site.url("/")]).verdict(&site.url("/")), "skip skip.address");

    world.options.network.allow_network.push("127.0.0.2/32".parse().unwrap());

    assert_eq!(world.crawl(&[site.url("/")]).outcome(&site.url("/")), "stored");
}

//! Part S.

use adab_crawl::Scope;
use adab_testweb::{Reply, Site};

use crate::harness::*;

const FORM: &str = "<form><input name=user><input type=password><button>Log in</button></form>";

fn article(extra: &str) -> Reply {
    let prose = "<p>The library opens at nine, and lends books to readers of every age.</p>";
    Reply::html(format!("<!doctype html><title>Opening hours</title>{}{extra}", prose.repeat(40)))
}

/// Gives each reply at `/wall`, between two other pages, and checks what becomes of its host.
#[track_caller]
fn assert_stops(rule: &str, replies: &[Reply]) {
    let mut world = World::new();
    let sites = world.sites(replies, |site, reply| {
        site.on("/", linking(&["/wall", "/after"])).on("/wall", reply.clone());
    });

    let run = world.crawl_homes(&sites);

    for site in &sites {
        assert_eq!(pages_asked(site), ["/", "/wall"], "{}", site.host());
        for url in urls(site, &["/wall", "/after"]) {
            assert_eq!(run.verdict(&url), format!("stopped {rule}"), "{url}");
        }
    }
    assert_eq!(run.summary.troubles.len(), sites.len());
}

#[test]
fn s1_401_402_and_403_stop_the_host() {
    let challenge = Reply::status(401).header("WWW-Authenticate", "Basic realm=x");
    assert_stops("stop.unauthorized", &[challenge]);
    assert_stops("stop.payment", &[Reply::status(402).header("crawler-price", "USD 0.01")]);
    assert_stops("stop.forbidden", &[Reply::status(403), plain().with_status(403).cut_after(5)]);
    assert_stops("stop.forbidden", &[Reply::status(999)]);
}

/// Gives the replies to `/1`, `/2` and so on, and returns the verdict on a page that comes after them.
fn verdict_after(replies: &[&Reply]) -> String {
    let mut world = World::new();
    let site = world.site("a.example");
    let mut paths: Vec<_> = (1..=replies.len()).map(|number| format!("/{number}")).collect();
    for (path, &reply) in paths.iter().zip(replies) {
        site.on(path, reply.clone());
    }
    paths.push("/after".to_owned());
    site.on("/after", plain());

    let seeds: Vec<_> = paths.iter().map(|path| site.url(path)).collect();
    world.crawl(&seeds).verdict(&site.url("/after"))
}

#[test]
fn s1_three_in_a_row_of_406_418_or_451_stop_the_host() {
    let [a, b, c] = &[406, 418, 451].map(Reply::status);
    assert_eq!(verdict_after(&[a, b, c]), "stopped stop.forbidden");
    assert_eq!(verdict_after(&[a, b, &plain(), c, c]), "fetch allowed");
}

#[test]
fn s1_a_plain_refusal_of_tdmrep_json_means_that_there_is_no_file() {
    let no_file =
        [Reply::status(401), Reply::status(403), Reply::redirect("/login"), Reply::html(FORM)];
    let stops = [Reply::status(403).header("cf-mitigated", "challenge"), Reply::status(402)];
    let mut world = World::new();
    let sites = world.sites(&[&no_file[..], &stops].concat(), |site, reply| {
        site.on(TDMREP, reply.clone()).on("/", plain());
    });

    let run = world.crawl_homes(&sites);

    let (open, closed) = sites.split_at(no_file.len());
    for site in open {
        assert_eq!(site.paths(), [ROBOTS, TDMREP, "/"]);
        assert_eq!(run.verdict(&site.url("/")), "fetch allowed");
    }
    assert_eq!(run.verdict(&closed[0].url("/")), "stopped stop.challenge");
    assert_eq!(run.verdict(&closed[1].url("/")), "stopped stop.payment");
}

#[test]
fn s1_a_refusal_of_any_kind_of_request_stops_the_host() {
    let paths = [ROBOTS, "/policy.json", "/map.xml"];
    let mut world = World::new();
    let sites = world.sites(&paths, |site, path| {
        let home = linking(&["/next"]).header("tdm-reservation", "1");
        site.robots("Sitemap: /map.xml").on("/", home.header("tdm-policy", "/policy.json"));
        site.on(path, Reply::status(403));
    });

    let run = world.crawl(&sites.iter().flat_map(|site| urls(site, &["/"])).collect::<Vec<_>>());

    for (site, path) in sites.iter().zip(paths) {
        assert_eq!(site.paths().last().unwrap(), path);
        let waiting = if site.count("/") == 0 { "/" } else { "/next" };
        assert_eq!(run.verdict(&site.url(waiting)), "stopped stop.forbidden", "{path}");
    }
}

#[test]
fn s1_other_errors_stop_nothing() {
    let statuses = [400, 404, 405, 410, 451, 500, 502, 504];
    let mut world = World::new();
    let sites = world.sites(&statuses, |site, &status| {
        site.on("/", linking(&["/error", "/after"])).on("/error", marked("").with_status(status));
    });

    let run = world.crawl_homes(&sites);

    for site in &sites {
        assert_eq!(pages_asked(site), ["/", "/error", "/after"]);
        assert_eq!(run.outcome(&site.url("/error")), "http_error");
    }
    assert!(!world.holds(MARKER));
}

#[test]
fn s2_a_redirect_to_a_login_page_stops_the_host_and_is_not_followed() {
    let targets = [
        "/login?next=/wall",
        "/users/Sign-In/",
        "/sso/start",
        "/wp-login.php",
        "/تسجيل-الدخول",
        "/ar/%D8%AA%D8%B3%D8%AC%D9%8A%D9%84-%D8%A7%D9%84%D8%AF%D8%AE%D9%88%D9%84/",
    ];
    assert_stops("stop.login", &targets.map(Reply::redirect));
}

#[test]
fn s2_the_host_that_redirected_is_stopped_and_not_the_one_with_the_login_page() {
    let mut world = World::new();
    let (site, provider) = (world.site("a.example"), world.site("id.example"));
    site.on("/", Reply::redirect(provider.url("/signin")));
    provider.on("*", linking(&["/1", "/2"]));

    let run = world.crawl(&[site.url("/"), provider.url("/")]);

    assert_eq!(run.verdict(&site.url("/")), "stopped stop.login");
    assert_eq!(pages_asked(&provider), ["/", "/1", "/2"]);
}

#[test]
fn s2_a_login_form_costs_only_its_url_and_three_in_a_row_stop_the_host() {
    let arabic = &Reply::html(format!("<html dir=rtl><title>تسجيل الدخول</title>{FORM}"));
    let form = &Reply::html(FORM);
    assert_eq!(verdict_after(&[form, arabic, form]), "stopped stop.login");
    assert_eq!(verdict_after(&[form, arabic, &plain(), form, form]), "fetch allowed");

    let mut world = World::new();
    let site = world.site("a.example");
    site.page("/members", format!("{FORM}<a href=/honeypot></a>"));
    let run = world.crawl(&[site.url("/members")]);
    assert_eq!(run.verdict(&site.url("/members")), "skip skip.login");
    assert!(!world.holds("type=password") && !world.holds("honeypot"));
}

#[test]
fn s3_a_challenge_stops_the_host_at_any_status_and_names_the_rule_where_several_fit() {
    let script = "<title>Just a moment...</title><script>window._cf_chl_opt={}</script>";
    let mitigated = |reply: Reply| reply.header("cf-mitigated", "challenge");
    let widget = "<div class=g-recaptcha data-sitekey=k></div>";
    assert_stops(
        "stop.challenge",
        &[
            mitigated(plain()),
            mitigated(Reply::status(403)),
            mitigated(Reply::status(429).header("Retry-After", "9999")),
            mitigated(Reply::redirect("/login")),
            mitigated(plain().cut_after(5)),
            Reply::status(202).header("x-amzn-waf-action", "challenge"),
            Reply::html(script).with_status(503),
            Reply::html(gzip(script)).header("Content-Encoding", "gzip"),
            Reply::html(widget),
            Reply::html(format!("{FORM}{widget}")),
            Reply::html(
                "<meta name=robots content=noindex><script id=anubis_challenge>{}</script>",
            ),
        ],
    );
}

#[test]
fn c18_a_large_interstitial_in_place_of_robots_txt_is_a_wall_and_not_an_empty_file() {
    let mut world = World::new();
    let site = world.site("a.example");
    let filler = "var a=1;".repeat(20_000);
    site.on(ROBOTS, Reply::html(format!("<script>window._cf_chl_opt={{}};{filler}</script>")));

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(site.paths(), [ROBOTS]);
    assert_eq!(run.verdict(&site.url("/")), "stopped stop.challenge");
    assert!(!world.holds("var a=1"));
}

#[test]
fn s4_a_fourth_429_or_503_in_a_row_stops_the_host_whichever_kind_the_waits_were() {
    let told = |status| Reply::status(status).header("Retry-After", "0");
    let cases = [vec![Reply::status(429)], vec![told(503)], vec![told(429), Reply::status(503)]];
    let mut world = World::new();
    let sites = world.sites(&cases, |site, replies| {
        site.on("/", linking(&["/busy", "/after"])).in_turn("/busy", replies.clone());
    });

    let run = world.crawl_homes(&sites);

    for site in &sites {
        assert_eq!(pages_asked(site), ["/", "/busy", "/busy", "/busy", "/busy"]);
        assert_eq!(run.verdict(&site.url("/after")), "stopped stop.rate_limited");
    }
}

#[test]
fn s5_a_retry_after_above_900_seconds_stops_the_host() {
    let values = ["901", "99999999999999999999999", "Thu, 04 Mar 2027 10:00:00 GMT"];
    assert_stops(
        "stop.wait_too_long",
        &values.map(|it| Reply::status(429).header("Retry-After", it)),
    );
}

#[test]
fn s5_a_crawl_delay_above_900_seconds_stops_the_host_and_others_carry_on() {
    let mut world = World::new();
    let sites = world.sites(&["901", "86400", "1"], |site, delay| {
        site.robots(format!("User-agent: *\nCrawl-delay: {delay}\nSitemap: /map.xml"))
            .on("/", plain());
    });

    let run = world.crawl_homes(&sites);

    for site in &sites[..2] {
        assert_eq!(site.paths(), [ROBOTS]);
        assert_eq!(run.verdict(&site.url("/")), "stopped stop.wait_too_long");
    }
    assert_eq!(run.outcome(&sites[2].url("/")), "stored");
}

#[test]
fn s5_a_new_run_still_does_not_ask_before_the_time_that_the_host_gave() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.in_turn("/", [Reply::status(429).header("Retry-After", "7200"), plain()]);
    world.crawl(&[site.url("/")]);

    let early = world.refresh(HOUR, &[]);
    assert_eq!(site.count("/"), 1);
    assert_eq!(early.verdict(&site.url("/")), "stopped stop.wait_too_long");

    assert_eq!(world.refresh(HOUR * 2, &[]).outcome(&site.url("/")), "stored");
}

#[test]
fn s6_a_stop_covers_every_origin_of_the_host_and_lasts_until_the_run_ends() {
    let mut world = World::new();
    world.options.scope = Scope::Any;
    let [site, other_port, late] = ["a.example", "a.example", "b.example"].map(|it| world.site(it));
    let wall = marked("<a href=/honeypot>x</a>").header("cf-mitigated", "challenge");
    site.in_turn("/", [wall, plain()]);
    late.on(
        "/",
        linking(&[site.url("/linked")])
            .header("tdm-reservation", "1")
            .header("tdm-policy", site.url("/p")),
    );

    world.crawl(&[site.url("/"), other_port.url("/")]);
    world.clock.advance(HOUR * 48);
    let resumed = world.crawl(&[site.url("/new"), late.url("/")]);

    assert_eq!([site.paths(), other_port.paths()].concat(), [ROBOTS, TDMREP, "/"]);
    for url in [other_port.url("/"), site.url("/new"), site.url("/linked")] {
        assert_eq!(resumed.verdict(&url), "stopped stop.challenge");
        assert_eq!(resumed.outcome(&url), "not_requested");
    }
    assert!(!world.holds(MARKER) && !world.holds("honeypot") && !world.holds("The title"));
    assert_eq!(resumed.summary.troubles[0].url, site.url("/"));

    assert_eq!(world.refresh(HOUR, &[]).outcome(&site.url("/")), "stored");
}

#[test]
fn s7_ordinary_pages_that_mention_or_embed_walls_stop_nothing() {
    let comments = "<form><textarea></textarea><div class=g-recaptcha data-sitekey=k></div></form>";
    let vendor = "<script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js></script>";
    let replies = [
        article(&format!("{comments}{vendor}"))
            .header("Server", "cloudflare")
            .header("Content-Security-Policy", "script-src https://recaptcha.example"),
        article(&format!("<aside>{FORM}</aside>")),
        article("<p>A challenge sets <code>_cf_chl_opt</code> and says “Just a moment...”.</p>"),
        Reply::html(format!(
            "<title>Which boat?</title><noscript><h1>Which boat?</h1><p>The ferry.</noscript>{}",
            FORM.replace("<form>", "<form style='display: none;'>")
        )),
        Reply::redirect("/blog/login-tips"),
        Reply::redirect("/author/x?from=/login"),
    ];
    let mut world = World::new();
    let sites = world.sites(&replies, |site, reply| {
        site.on("/", linking(&["/page", "/after"])).on("/page", reply.clone()).on("*", plain());
    });

    let run = world.crawl_homes(&sites);

    assert_eq!(run.summary.troubles, []);
    assert_eq!(run.summary.stored(), 3 * sites.len() as u64);
}

fn closed_to_strangers(site: &Site, links: &[&str]) {
    site.on(ROBOTS, Reply::status(404)).on(TDMREP, Reply::status(404));
    site.on("/", linking(&[links, &["/blog/login-tips", "/docs/admin/"]].concat()));
    site.on("/blog/login-tips", plain()).on("/docs/admin/", plain()).on("*", Reply::status(403));
}

#[test]
fn s8_links_to_login_account_and_admin_pages_are_not_followed() {
    let links = [
        "/login",
        "/users/sign_up",
        "/my-account/orders",
        "/admin/",
        "/wp-admin/",
        "/ar/register",
        "/index.php?title=Special:UserLogin",
        "/%D8%AD%D8%B3%D8%A7%D8%A8%D9%8A",
    ];
    let mut world = World::new();
    let site = world.site("a.example");
    closed_to_strangers(&site, &links);

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(pages_asked(&site), ["/", "/blog/login-tips", "/docs/admin/"]);
    for link in links {
        assert_eq!(run.verdict(&site.url(link)), "skip skip.login");
    }
}

#[test]
fn s8_a_login_page_that_is_a_seed_costs_only_itself() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("*", Reply::html(FORM)).on(ROBOTS, Reply::status(404)).on("/after", plain());

    let run = world.crawl(&urls(&site, &["/login", "/signin", "/my-account", "/after"]));

    assert_eq!(run.verdict(&site.url("/login")), "skip skip.login");
    assert_eq!(run.outcome(&site.url("/after")), "stored");
}

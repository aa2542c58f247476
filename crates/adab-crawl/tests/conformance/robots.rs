//! Part R.

use std::time::Duration;

use adab_crawl::Scope;
use adab_testweb::{Reply, Site};

use crate::harness::*;

/// Which of these paths a crawl asks for, under this robots.txt.
fn asked_under(mut world: World, robots: impl Into<Vec<u8>>, paths: &[&str]) -> Vec<String> {
    let site = world.site("a.example");
    site.robots(robots).on("*", plain());
    let run = world.crawl(&urls(&site, paths));
    let refused = run.log.iter().filter(|line| line["rule"] == "robots.disallow");
    assert_eq!(refused.count() + pages_asked(&site).len(), paths.len());
    pages_asked(&site)
}

/// Redirects `start` this many times, to `/hop/N`, and returns the last path.
fn chain(site: &Site, start: &str, redirects: usize) -> String {
    (1..=redirects).fold(start.to_owned(), |from, hop| {
        let to = format!("/hop/{hop}");
        site.on(&from, Reply::redirect(&to).with_status([301, 302, 303, 307, 308][hop % 5]));
        to
    })
}

#[test]
fn r1_the_groups_that_name_the_token_are_merged_and_inherit_nothing() {
    let robots = "User-agent: *\nDisallow: /star\n\nUser-agent: ADAB\nDisallow: /one\n\n\
                  User-agent: adabot\nDisallow: /other\n\nuser-agent: adab/2\nDisallow: /two\n";
    let asked = asked_under(World::new(), robots, &["/star", "/one", "/other", "/two"]);
    assert_eq!(asked, ["/star", "/other"]);
}

#[test]
fn r1_fallback_tokens_are_tried_in_order_and_then_the_star() {
    let robots = "User-agent: *\nDisallow: /star\nUser-agent: b\nDisallow: /b\n\
                  User-agent: c\nDisallow: /c\n";
    let with = |tokens: &[&str]| {
        let mut world = World::new();
        world.options.fallback_token = tokens.iter().map(|&token| token.into()).collect();
        asked_under(world, robots, &["/star", "/b", "/c"])
    };
    assert_eq!(with(&["a", "c", "b"]), ["/star", "/b"]);
    assert_eq!(with(&["a"]), ["/b", "/c"]);
}

#[test]
fn r1_only_a_rule_ends_a_run_of_user_agent_lines() {
    let robots = "User-agent: adab\nCrawl-delay: 1\nContent-Signal: search=yes\n\n\
                  User-agent: other\nDisallow: /shared\nUser-agent: third\nDisallow: /theirs\n";
    assert_eq!(asked_under(World::new(), robots, &["/shared", "/theirs"]), ["/theirs"]);
}

#[test]
fn r2_the_longest_rule_wins_and_allow_wins_a_tie() {
    let robots = "User-agent: *\nDisallow: /a\nAllow: /a/open\nDisallow: /tie\nAllow: /tie\n\
                  Disallow: /*.pdf$\nDisallow: /*?print=\n";
    let paths = ["/a/x", "/a/open/x", "/A", "/tie", "/x.pdf", "/x.pdf?v=1", "/p?print=1"];
    let asked = asked_under(World::new(), robots, &paths);
    assert_eq!(asked, ["/a/open/x", "/A", "/tie", "/x.pdf?v=1"]);
}

#[test]
fn r3_a_non_ascii_path_matches_however_either_side_writes_it() {
    let robots = "User-agent: *\nDisallow: /خاص\nDisallow: /%d8%b3%d8%b1\n";
    let paths = ["/خاص/1", "/%D8%AE%D8%A7%D8%B5/2", "/سر/3", "/%D8%B3%d8%b1/4", "/ع"];
    assert_eq!(asked_under(World::new(), robots, &paths), ["/%D8%B9"]);
}

#[test]
fn c12_each_spelling_of_an_international_host_is_one_origin() {
    let mut world = World::new();
    let site = world.site("xn--mgbh0fb.example");
    site.on("*", plain());
    let spelt = |host, path| site.url(path).replace(site.host(), host);
    let seeds =
        [("مثال.example", "/a"), ("XN--MGBH0FB.example", "/b"), ("xn--mgbh0fb.example.", "/c")];

    let run = world.crawl(&seeds.map(|(host, path)| spelt(host, path)));

    assert_eq!(site.paths(), [ROBOTS, TDMREP, "/a", "/b", "/c"]);
    assert!(run.log.iter().all(|line| line["host"] == "xn--mgbh0fb.example"));
}

#[test]
fn c03_each_scheme_host_and_port_has_its_own_rules() {
    let mut world = World::new();
    world.options.scope = Scope::Any;
    let sites = ["a.example", "a.example", "www.a.example"].map(|host| world.site(host));
    let secure = world.tls_site("a.example");
    world.trust(&secure);
    let sites: Vec<&Site> = sites.iter().chain([&secure]).collect();
    let links: Vec<_> =
        sites.iter().flat_map(|site| urls(site, &["/0", "/1", "/2", "/3"])).collect();
    for (number, site) in sites.iter().enumerate() {
        site.robots(format!("User-agent: *\nDisallow: /\nAllow: /{number}\nAllow: /p"));
        site.on("*", linking(&links));
    }

    world.crawl(&[sites[0].url("/p?x=1#top")]);

    assert_eq!(sites[0].paths(), [ROBOTS, "/p?x=1", "/0"]);
    for (number, site) in sites.iter().enumerate().skip(1) {
        assert_eq!(site.paths(), [ROBOTS, &format!("/{number}")]);
    }
}

#[test]
fn c07_nothing_is_requested_while_robots_txt_is_pending_nor_after_it_refuses() {
    let mut world = World::new();
    world.options.delay = Some(0.0);
    let site = world.site("a.example");
    site.on(ROBOTS, Reply::text("User-agent: *\nDisallow: /").after(Duration::from_millis(200)));
    let list = world.file("urls.txt", urls(&site, &["/img/1.jpg", "/img/2.jpg"]).join("\n"));

    let run = world.finish(world.build(&[site.url("/")]).seed_list(list, None).unwrap()).unwrap();

    assert_eq!(site.paths(), [ROBOTS]);
    assert_eq!(run.verdict(&site.url("/img/2.jpg")), "skip robots.disallow");
}

#[test]
fn c04_fifty_urls_cost_one_request_for_a_missing_robots_txt() {
    let mut world = World::new();
    let site = world.site("a.example");

    world.crawl(&(0..50).map(|page| site.url(&format!("/{page}"))).collect::<Vec<_>>());

    assert_eq!((site.count(ROBOTS), site.count(TDMREP), site.paths().len()), (1, 1, 52));
}

#[test]
fn r4_a_copy_serves_for_24_hours_across_resumes_and_no_longer() {
    let mut world = World::new();
    world.options.max_pages = Some(1);
    let site = world.site("a.example");
    site.robots("User-agent: *\nAllow: /").on("*", plain());
    let seeds = urls(&site, &["/1", "/b/2", "/b/3", "/4"]);

    world.crawl(&seeds);
    site.robots("User-agent: *\nDisallow: /b/");
    world.clock.advance(HOUR * 23);
    world.crawl(&seeds);
    world.clock.advance(HOUR);
    let run = world.crawl(&seeds);

    assert_eq!(site.paths(), [ROBOTS, TDMREP, "/1", "/b/2", ROBOTS, TDMREP, "/4"]);
    assert_eq!(run.verdict(&site.url("/b/3")), "skip robots.disallow");
}

#[test]
fn r4_rules_are_checked_when_a_request_is_sent_even_after_it_has_waited() {
    let mut world = World::new();
    world.options.delay = Some(10.0 * 3600.0);
    let site = world.site("a.example");
    let rules = |more| Reply::text(format!("User-agent: *\nDisallow: /.well-known/\n{more}"));
    site.in_turn(ROBOTS, [rules(""), rules("Disallow: /b/")]).on("*", plain());

    let run = world.crawl(&urls(&site, &["/b/1", "/b/2", "/b/9"]));

    assert_eq!(site.paths(), [ROBOTS, "/b/1", "/b/2", ROBOTS]);
    assert_eq!(run.verdict(&site.url("/b/9")), "skip robots.disallow");
}

#[test]
fn r4_robots_txt_is_not_asked_for_again_under_another_name() {
    let mut world = World::new();
    let (site, other) = (world.site("a.example"), world.site("b.example"));
    site.robots("Sitemap: /robots.txt\n").on(TDMREP, Reply::redirect(ROBOTS));
    let home = linking(&[ROBOTS, "/go"]).header("tdm-reservation", "1");
    site.on("/", home.header("tdm-policy", ROBOTS)).on("/go", Reply::redirect(ROBOTS));
    other.on(ROBOTS, Reply::redirect(site.url(ROBOTS)));

    let run = world.crawl(&[site.url("/"), site.url(ROBOTS), other.url("/")]);

    assert_eq!((site.count(ROBOTS), site.count("/go")), (1, 1));
    assert_eq!(run.verdict(&site.url("/")), "index_only tdm.reserved");
}

#[test]
fn r5_the_first_500_kib_are_read_and_a_line_that_the_limit_cuts_is_not() {
    let (first, last) = ("User-agent: *\n#", "\nDisallow: /inside\nDisallow: /c");
    let filler = "x".repeat(500 * 1024 - first.len() - last.len());
    let robots = format!("{first}{filler}{last}ut\nDisallow: /beyond\n#{filler}");
    let gzipped = Reply::text(gzip(&robots)).header("Content-Encoding", "gzip");
    let mut world = World::new();
    let replies = [Reply::text(&*robots), gzipped, Reply::html(&*robots)];
    let sites = world.sites(&replies, |site, reply| {
        site.on(ROBOTS, reply.clone()).on("/", linking(&["/inside", "/cut", "/beyond"]));
    });

    world.crawl_homes(&sites);

    for site in &sites {
        assert_eq!(pages_asked(site), ["/", "/cut", "/beyond"], "{}", site.host());
    }
}

#[test]
fn r6_other_4xx_answers_and_an_empty_file_restrict_nothing() {
    let refusal = |status| Reply::text("User-agent: *\nDisallow: /").with_status(status);
    let replies = [&[400, 404, 405, 410, 418, 451].map(refusal)[..], &[Reply::text("")]].concat();
    let mut world = World::new();
    let sites =
        world.sites(&replies, |site, reply| _ = site.on(ROBOTS, reply.clone()).on("/", plain()));

    let run = world.crawl_homes(&sites);

    assert!(sites.iter().all(|site| run.outcome(&site.url("/")) == "stored"));
}

#[test]
fn c06_a_page_in_place_of_robots_txt_allows_all_and_rules_count_whatever_their_label() {
    let rules = "User-agent: *\nDisallow: /x\n";
    let cases = [
        (Reply::html("<!doctype html><title>App</title><div id=root></div>"), 1),
        (Reply::of("text/plain; charset=utf8mb4", rules), 0),
        (Reply::html(rules), 0),
        (Reply::of("application/octet-stream", rules), 0),
    ];
    let mut world = World::new();
    let sites = world.sites(&cases, |site, (reply, _)| {
        site.on(ROBOTS, reply.clone()).on("/", linking(&["/x"]));
    });

    world.crawl_homes(&sites);

    for (site, (_, asked)) in sites.iter().zip(cases) {
        assert_eq!((site.count("/"), site.count("/x")), (1, asked), "{}", site.host());
    }
}

#[test]
fn r7_an_unavailable_file_disallows_the_origin_until_a_resume_a_day_later() {
    let allowing = "User-agent: *\nAllow: /\n# and a long comment after it";
    let replies = [
        Reply::status(429).header("Retry-After", "5"),
        Reply::status(500),
        Reply::status(503),
        Reply::status(302),
        Reply::raw(""),
        Reply::raw("not HTTP\r\n\r\n"),
        Reply::text(allowing).cut_after(25),
        Reply::text(&gzip(allowing)[..30]).header("Content-Encoding", "gzip"),
    ];
    let mut world = World::new();
    let sites = world.sites(&replies, |site, reply| {
        site.in_turn(ROBOTS, [reply.clone(), Reply::text(allowing)]).on("/", plain());
    });
    let began = world.clock.now();

    let first = world.crawl_homes(&sites);
    assert!(world.clock.now() < began + HOUR, "the crawl does not sit waiting");
    world.clock.advance(HOUR * 23);
    world.crawl_homes(&sites);
    for site in &sites {
        assert_eq!(site.paths(), [ROBOTS], "{}", site.host());
        assert_eq!(first.verdict(&site.url("/")), "skip robots.unavailable");
    }
    assert_eq!(first.summary.troubles.len(), sites.len());

    world.clock.advance(HOUR);
    let last = world.crawl(&[]);
    assert!(sites.iter().all(|site| last.outcome(&site.url("/")) == "stored"));
    assert_eq!(last.summary.troubles, []);
}

#[test]
fn c01_a_robots_txt_that_times_out_disallows_everything() {
    let mut world = World::new();
    world.options.limits.idle_timeout = 0.1;
    let site = world.site("a.example");
    site.on(ROBOTS, Reply::text("").after(Duration::from_secs(30)));

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(pages_asked(&site), [""; 0]);
    assert_eq!(run.verdict(&site.url("/")), "skip robots.unavailable");
}

#[test]
fn r7_five_redirects_are_followed_under_no_rules_and_six_are_not() {
    let mut world = World::new();
    let sites = world.sites(&[5, 6], |site, &redirects| {
        let rules = Reply::text("User-agent: *\nDisallow: /hop/\nDisallow: /x");
        site.on(&chain(site, ROBOTS, redirects), rules).on("/", linking(&["/x"]));
    });

    let run = world.crawl_homes(&sites);

    assert_eq!(run.verdict(&sites[0].url("/x")), "skip robots.disallow");
    assert_eq!(run.verdict(&sites[1].url("/")), "skip robots.unavailable");
    assert_eq!((sites[1].count("/hop/5"), sites[1].count("/hop/6")), (1, 0));
}

#[test]
fn c02_a_redirected_robots_txt_binds_the_origin_that_was_asked_and_no_other() {
    let mut world = World::new();
    let (a, b) = (world.site("a.example"), world.site("b.example"));
    a.on(ROBOTS, Reply::redirect(b.url("/users/a/robots.txt")).with_status(301));
    b.on("/users/a/robots.txt", Reply::text("User-agent: *\nDisallow: /x"));
    b.robots("User-agent: *\nDisallow: /y\nDisallow: /users/");

    world.crawl(&[urls(&a, &["/x", "/y"]), urls(&b, &["/x", "/y"])].concat());

    assert_eq!([a.count("/x"), a.count("/y"), b.count("/x"), b.count("/y")], [0, 1, 1, 0]);
}

#[test]
fn c14_a_redirect_target_passes_its_own_origins_checks_first() {
    let mut world = World::new();
    let [site, closed, stopped, blocked] =
        ["a", "b", "c", "d"].map(|name| world.site(&format!("{name}.example")));
    world.options.blocklist = vec![world.file("blocked.txt", "d.example\n")];
    world.options.exclude = vec!["/unwanted".into()];
    site.robots("User-agent: *\nDisallow: /private/");
    closed.robots("User-agent: *\nDisallow: /x");
    stopped.on(ROBOTS, Reply::status(403));
    let targets = [
        (site.url("/private/x"), "skip robots.disallow"),
        (closed.url("/x"), "skip robots.disallow"),
        (stopped.url("/x"), "stopped stop.forbidden"),
        (blocked.url("/x"), "skip skip.excluded"),
        (site.url("/unwanted"), "skip skip.excluded"),
    ];
    let seeds = ["/0", "/1", "/2", "/3", "/4"];
    for (seed, (target, _)) in seeds.iter().zip(&targets) {
        site.on(seed, Reply::redirect(target));
    }

    let run = world.crawl(&urls(&site, &seeds));

    assert_eq!(pages_asked(&site), seeds);
    assert_eq!([closed.paths(), stopped.paths(), blocked.paths()].concat(), [ROBOTS, ROBOTS]);
    for (target, verdict) in targets {
        assert_eq!(run.verdict(&target), verdict);
    }
}

#[test]
fn r8_a_page_that_is_redirected_more_than_five_times_is_not_fetched() {
    let mut world = World::new();
    let sites = world.sites(&[5, 6], |site, &hops| _ = site.on(&chain(site, "/", hops), plain()));

    let run = world.crawl_homes(&sites);

    assert_eq!(run.outcome(&sites[0].url("/hop/5")), "stored");
    assert_eq!(sites[1].count("/hop/6"), 0);
    assert_eq!(run.verdict(&sites[1].url("/")), "skip skip.redirects");
}

#[test]
fn r9_what_the_owner_evidently_meant_is_obeyed() {
    let rules = "User-agent: *\nDisallow: /x\n";
    let utf16 = format!("\u{feff}{rules}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [Vec<u8>; 7] = [
        format!("\u{feff}{rules}").into(),
        utf16,
        "Useragent: *\nDissallow: /x".into(),
        "User-agent *\rDisallow /x\r".into(),
        "\u{200f}User-agent: \u{200e}bot2.ar\u{200f}\n\u{200f}Disallow: /x".into(),
        "User-agent: bot2.ar\nDisallow: /x\nUser-agent: bot\nDisallow: /\n".into(),
        format!("<html><body><pre>\n{rules}</pre>").into(),
    ];
    let mut world = World::new();
    world.options.token = "bot2.ar".into();
    let sites =
        world.sites(&files, |site, file| _ = site.robots(&**file).on("/", linking(&["/x"])));

    world.crawl_homes(&sites);

    for site in &sites {
        assert_eq!(pages_asked(site), ["/"], "{}", site.host());
    }
}

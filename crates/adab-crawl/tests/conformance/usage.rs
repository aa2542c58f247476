//! The statements of part U. Its table has a module of its own.

use adab_crawl::Purpose;
use adab_folder::{FORMAT, Takedown, Target};
use adab_policy::sha256_hex;
use adab_testweb::Reply;
use serde_json::json;

use crate::harness::*;
use crate::table::gif;

const ALLOWED: &str = "fetch allowed";
const RESERVED: &str = "index_only tdm.reserved";
const NO_TRAINING: &str = "index_only content_signal.ai_train";
const NOINDEX: &str = "skip robots_tag.noindex";
const RESERVING: &str = r#"[{"location": "/", "tdm-reservation": 1}]"#;
const GRANTING: &str = r#"{"@type": "Offer", "permission": [{"action": "tdm:mine"}]}"#;

/// Crawls `/p` of one site for each case, given as its robots.txt, the page and the verdict.
#[track_caller]
fn assert_verdicts(mut world: World, cases: &[(&str, Reply, &str)]) {
    let sites = world
        .sites(cases, |site, (robots, page, _)| _ = site.robots(*robots).on("/p", page.clone()));
    let run = world.crawl(&sites.iter().map(|site| site.url("/p")).collect::<Vec<_>>());
    for (site, (.., verdict)) in sites.iter().zip(cases) {
        assert_eq!(run.verdict(&site.url("/p")), *verdict, "{}", run.line(&site.url("/p")));
    }
}

#[track_caller]
fn assert_robots(cases: &[(&str, &str)]) {
    let cases: Vec<_> = cases.iter().map(|&(robots, verdict)| (robots, plain(), verdict)).collect();
    assert_verdicts(World::new(), &cases);
}

#[track_caller]
fn assert_pages(cases: &[(Reply, &str)]) {
    let cases: Vec<_> = cases.iter().map(|(page, verdict)| ("", page.clone(), *verdict)).collect();
    assert_verdicts(World::new(), &cases);
}

fn tagged(lines: &[&str]) -> Reply {
    lines.iter().fold(plain(), |reply, line| reply.header("X-Robots-Tag", line))
}

#[test]
fn u1_a_line_gives_the_rule_every_signal_the_time_the_url_the_agent_and_the_worker() {
    let mut world = World::new();
    world.options.worker = Some("w1".into());
    let site = world.site("a.example");
    let robots = "User-agent: *\nContent-Signal: ai-train=no, search=yes\n";
    let page = marked("\n<meta name=robots content=noarchive>").header("tdm-reservation", "0");
    site.robots(robots).on("/%D8%B9", page.clone());

    let run = world.crawl(&[site.url("/ع#part")]);

    let line = run.line(&site.url("/%D8%B9"));
    let expected = json!({
        "worker": "w1", "host": "a.example", "kind": "page", "status": 200, "title": "The title",
        "decision": "index_only", "rule": "content_signal.ai_train", "outcome": "indexed",
        "user_agent": site.requests()[0].header("user-agent"),
        "sha256": sha256_hex(page.sent_body()), "robots_sha256": sha256_hex(robots.as_bytes()),
        "signals": [
            {"source": "robots.txt", "name": "content-signal", "value": "ai-train=no, search=yes", "line": 2},
            {"source": "header", "name": "tdm-reservation", "value": "0"},
            {"source": "meta", "name": "robots", "value": "noarchive", "line": 2},
        ],
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&line[field], value, "{field}");
    }
    let time = |field: &str| system_time(line[field].as_str().unwrap().parse().unwrap());
    let seen = &site.requests()[2];
    assert!(time("sent_at") <= seen.arrived);
    assert!(time("done_at") >= seen.answered && time("time") >= time("done_at"));
    let kinds: Vec<_> = run.log.iter().map(|line| &line["kind"]).collect();
    assert_eq!(kinds, ["robots", "tdmrep", "page"]);
}

#[test]
fn u1_the_most_restrictive_signal_wins_and_the_first_in_the_table_names_the_rule() {
    let no_training = "User-agent: *\nContent-Signal: ai-train=no";
    assert_verdicts(
        World::new(),
        &[
            (no_training, tagged(&["noarchive, noindex"]), NOINDEX),
            (no_training, tagged(&["noai"]).header("tdm-reservation", "1"), RESERVED),
            (no_training, tagged(&["noai"]).header("Content-Usage", "train-ai=n"), NO_TRAINING),
            ("", tagged(&["noarchive, nosnippet, noai"]), "index_only robots_tag.noai"),
        ],
    );
}

#[test]
fn u1_the_first_reason_to_skip_that_fits_names_the_rule() {
    let mut world = World::new();
    world.options.limits.max_url_length = 60;
    let site = world.site("a.example");
    let long = "x".repeat(60);
    let cases = [
        ("/no/login/taken".to_owned(), "skip skip.takedown"),
        (format!("/no/login/{long}"), "skip robots.disallow"),
        (format!("/login/{long}"), "skip skip.login"),
        (format!("/{long}"), "skip skip.limit"),
    ];
    site.robots("User-agent: *\nDisallow: /no/")
        .on("/", linking(&cases.clone().map(|case| case.0)));
    let target = Target::Url(site.url(&cases[0].0).parse().unwrap());
    std::fs::create_dir(world.folder().path()).unwrap();
    let takedown = Takedown { format: FORMAT, time: world.clock.now(), target };
    world.folder().add_takedowns(&[takedown]).unwrap();

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(pages_asked(&site), ["/"]);
    for (path, verdict) in cases {
        assert_eq!(run.verdict(&site.url(&path)), verdict);
    }
}

#[test]
fn u2_usage_lines_count_in_the_group_that_applies_and_before_the_first_group() {
    assert_robots(&[
        (
            "User-agent: other\nContent-Signal: ai-train=no\nAllow: /\nUser-agent: *\nAllow: /",
            ALLOWED,
        ),
        ("User-agent: *\nContent-Usage: train-ai=n\nAllow: /\nUser-agent: adab\nAllow: /", ALLOWED),
        ("User-agent: *\nAllow: /\nUser-agent: adab\nContent-Signal: ai-train=no", NO_TRAINING),
        ("Content-Signal: ai-train=no\nUser-agent: adab\nAllow: /", NO_TRAINING),
        ("Content-Usage: train-ai=n", "index_only content_usage.train"),
    ]);
}

#[test]
fn c22_a_named_group_loses_the_stars_signal_and_a_plural_key_is_honoured() {
    let star = "User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /\n";
    assert_robots(&[
        (star, NO_TRAINING),
        (&format!("{star}\nUser-agent: adab\nDisallow: /x"), ALLOWED),
        (&star.replace("Signal", "Signals"), NO_TRAINING),
    ]);
}

#[test]
fn u3_the_longest_line_that_names_a_key_decides_and_no_wins_a_tie() {
    let lines = |lines: &[&str]| {
        format!("User-agent: *\nContent-Signal: {}", lines.join("\nContent-Signal: "))
    };
    assert_robots(&[
        (&lines(&["ai-train=no", "/p ai-train=yes"]), ALLOWED),
        (&lines(&["/p ai-train=no", "ai-train=yes"]), NO_TRAINING),
        (&lines(&["ai-train=no", "/p search=yes"]), NO_TRAINING),
        (&lines(&["/p ai-train=yes", "/p AI-Train=No"]), NO_TRAINING),
        (&lines(&["/other ai-train=no"]), ALLOWED),
        (&lines(&["ai-train=", "ai-train=maybe"]), ALLOWED),
    ]);
}

#[test]
fn u4_content_usage_is_logged_as_it_was_found() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.robots("User-agent: *\nContent-Usage: /  new-label=n;why=\"x\"");
    site.on("/", plain().header("Content-Usage", "Not, a dictionary,"));

    let run = world.crawl(&[site.url("/")]);

    let signals = run.line(&site.url("/"))["signals"].as_array().unwrap();
    let values: Vec<_> = signals.iter().map(|signal| &signal["value"]).collect();
    assert_eq!(values, ["/  new-label=n;why=\"x\"", "Not, a dictionary,"]);
    assert_eq!(run.verdict(&site.url("/")), ALLOWED);
}

#[test]
fn u5_the_first_matching_location_wins_and_a_1_beats_a_0_from_another_source() {
    let file = r#"[{"location": "/open/", "tdm-reservation": 0}, {"location": "/", "tdm-reservation": 1},
                   {"location": "/late/", "tdm-reservation": 0}]"#;
    let mut world = World::new();
    let site = world.site("a.example");
    site.on(TDMREP, json(file)).on("*", plain().header("tdm-reservation", "0"));
    site.on("/open/meta", marked("<meta name=tdm-reservation content=1>"));

    let seeds = urls(&site, &["/open/a", "/late/a", "/open/meta"]);
    let run = world.crawl(&seeds);

    assert_eq!(site.paths()[..3], [ROBOTS, TDMREP, "/open/a"]);
    assert_eq!(
        seeds.iter().map(|url| run.verdict(url)).collect::<Vec<_>>(),
        [ALLOWED, RESERVED, RESERVED]
    );
    assert_eq!(world.records_of("response", &site.url(TDMREP)).len(), 1);
}

#[test]
fn u5_the_file_is_requested_only_where_robots_txt_allows_it() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.robots("User-agent: *\nDisallow: /.well-known/").on(TDMREP, json(RESERVING));
    site.on("/", linking(&[TDMREP]));

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(site.paths(), [ROBOTS, "/"]);
    assert_eq!(run.verdict(&site.url("/")), ALLOWED);
}

#[test]
fn u5_what_is_not_json_reserves_nothing_and_a_file_as_editors_save_it_does() {
    let cases = [
        (json(RESERVING).with_status(404), ALLOWED),
        (Reply::html("<p>Welcome"), ALLOWED),
        (json("[{"), ALLOWED),
        (Reply::text(format!("\u{feff}{RESERVING}\r\n")), RESERVED),
        (Reply::redirect("/moved.json"), RESERVED),
        (json(RESERVING).cut_after(9), "index_only tdm.unknown"),
    ];
    let mut world = World::new();
    let sites = world.sites(&cases, |site, (reply, _)| {
        site.on(TDMREP, reply.clone()).on("/moved.json", json(RESERVING)).on("/", plain());
    });

    let run = world.crawl_homes(&sites);

    for (site, (_, verdict)) in sites.iter().zip(cases) {
        assert_eq!(run.verdict(&site.url("/")), verdict, "{}", site.host());
    }
}

#[test]
fn c23_a_reservation_counts_on_every_route_and_media_type_and_is_not_retried() {
    let mut world = World::new();
    let site = world.site("a.example");
    let reserving = |reply: Reply| reply.header("tdm-reservation", "1");
    site.robots("Sitemap: /map.xml").on("/map.xml", sitemap(&[site.url("/entry")]));
    site.on("/", linking(&["/a.json", "/a.pdf", "/both"])).on("/entry", reserving(marked("")));
    site.on("/a.json", reserving(json(MARKER)))
        .on("/a.pdf", reserving(Reply::of("application/pdf", MARKER)));
    site.on(
        "/both",
        marked("<meta name=tdm-reservation content=1>").header("tdm-reservation", "0"),
    );

    let run = world.crawl(&[site.url("/")]);

    for path in ["/entry", "/a.json", "/a.pdf", "/both"] {
        assert_eq!((&*run.verdict(&site.url(path)), site.count(path)), (RESERVED, 1));
    }
    assert!(!world.holds(MARKER));
}

#[test]
fn u6_a_policy_lifts_a_reservation_only_by_an_unconditional_grant_for_the_url() {
    let with = |terms: &str| json(GRANTING.replace("}]", &format!(", {terms}}}]")));
    let cases = [
        (json(GRANTING), ALLOWED),
        (with(r#""target": "/news/""#), ALLOWED),
        (with(r#""target": "/other/""#), RESERVED),
        (with(r#""duty": [{"action": "compensate"}]"#), RESERVED),
        (
            with(r#""constraint": [{"leftOperand": "purpose", "rightOperand": "tdm:research"}]"#),
            RESERVED,
        ),
        (json(GRANTING.replace("tdm:mine", "read")), RESERVED),
        (json(GRANTING).with_status(404), RESERVED),
        (Reply::html("<p>You may mine."), RESERVED),
    ];
    let mut world = World::new();
    let sites = world.sites(&cases, |site, (policy, _)| {
        let page = plain().header("tdm-reservation", "1").header("tdm-policy", "/policy.json");
        site.on("/policy.json", policy.clone()).on("/news/1", page.clone()).on("/news/2", page);
    });

    let seeds = sites.iter().flat_map(|site| urls(site, &["/news/1", "/news/2"]));
    let run = world.crawl(&seeds.collect::<Vec<_>>());

    for (site, (_, verdict)) in sites.iter().zip(cases) {
        assert_eq!(run.verdict(&site.url("/news/2")), verdict, "{}", site.host());
        assert_eq!(site.count("/policy.json"), 1);
    }
}

#[test]
fn u6_a_policy_is_read_only_where_its_own_robots_txt_allows_it() {
    let mut world = World::new();
    let (site, publisher) = (world.site("a.example"), world.site("b.example"));
    publisher.robots("User-agent: *\nDisallow: /").on("/policy.json", json(GRANTING));
    let entry = json!([{"location": "/", "tdm-reservation": 1, "tdm-policy": publisher.url("/policy.json")}]);
    site.on(TDMREP, json(entry.to_string())).on("/", plain());

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(publisher.paths(), [ROBOTS]);
    assert_eq!(run.verdict(&site.url("/")), RESERVED);
}

#[test]
fn u7_a_ban_on_a_major_ai_crawler_refuses_training_unless_a_group_names_the_token() {
    let banning = |name: &str| format!("User-agent: {name}\nDisallow: /p\n");
    let bans =
        ["GPTBot", "ccbot", "ClaudeBot", "Google-Extended", "Applebot-Extended"].map(banning);
    let mut cases: Vec<_> =
        bans.iter().map(|ban| (&**ban, "index_only ai_crawlers_blocked")).collect();
    let named = format!("{}User-agent: adab\nAllow: /", bans[0]);
    cases.extend([
        (&*named, ALLOWED),
        ("User-agent: GPTBot\nDisallow: /other", ALLOWED),
        ("User-agent: Bingbot\nDisallow: /", ALLOWED),
    ]);
    assert_robots(&cases);

    let mut world = World::new();
    world.options.ai_crawler = vec!["OtherBot".into()];
    let blocked = "index_only ai_crawlers_blocked";
    assert_verdicts(
        world,
        &[(&bans[0], plain(), ALLOWED), (&banning("OtherBot"), plain(), blocked)],
    );
}

#[test]
fn u8_tags_for_everyone_and_for_the_token_add_up_and_others_do_not_count() {
    assert_pages(&[
        (marked("<meta name=robots content=all><meta name=ADAB content=noindex>"), NOINDEX),
        (marked("<meta name=adab content=index><meta name=robots content=noindex>"), NOINDEX),
        (marked("<meta name=googlebot content=noindex>"), ALLOWED),
        (marked("<meta name=“robots” content=“noindex”>"), NOINDEX),
        (marked("<meta name=robots content=\"‘noindex’\">"), NOINDEX),
        (marked("</head><body><p>Late<meta name=robots content=noindex>"), NOINDEX),
        (Reply::text("<html><meta name=robots content=noindex>"), NOINDEX),
    ]);
}

#[test]
fn c19_each_header_line_is_addressed_by_itself() {
    assert_pages(&[
        (tagged(&["nofollow", "adab: noindex"]), NOINDEX),
        (tagged(&["otherbot: noindex", "noai"]), "index_only robots_tag.noai"),
        (tagged(&["otherbot: noindex, noai"]), ALLOWED),
        (tagged(&["max-snippet: 20, noindex"]), NOINDEX),
    ]);
}

#[test]
fn c20_directives_are_whole_words_in_any_letter_case() {
    assert_pages(&[
        (marked(r#"<META NAME="ROBOTS" CONTENT="NoIndex,NoFollow">"#), NOINDEX),
        (marked("<meta name=robots content=none>"), NOINDEX),
        (marked("<meta name=robots content='index, max-image-preview:none'>"), ALLOWED),
    ]);
}

#[test]
fn c21_tags_are_read_as_a_browser_reads_them() {
    assert_pages(&[
        (marked(r#"<!-- <meta name="robots" content="noindex"> -->"#), ALLOWED),
        (marked(r#"<meta name="robots"content="noindex">"#), NOINDEX),
        (marked("<meta content=noindex name=robots>"), NOINDEX),
    ]);
}

#[test]
fn u9_links_are_followed_from_refused_pages_but_never_against_nofollow() {
    let link = "<a href=/next>next</a>";
    let cases = [
        (marked(link).header("X-Robots-Tag", "nofollow"), 0),
        (marked(&format!("{link}<meta name=robots content=none>")), 0),
        (marked(r#"<a rel="noopener NOFOLLOW" href=/next>next</a>"#), 0),
        (marked(link).header("X-Robots-Tag", "otherbot: nofollow"), 1),
        (marked(link).header("X-Robots-Tag", "noindex"), 1),
        (marked(link).header("tdm-reservation", "1"), 1),
    ];
    let mut world = World::new();
    let sites = world.sites(&cases, |site, (page, _)| _ = site.on("/", page.clone()));

    world.crawl_homes(&sites);

    for (site, (_, asked)) in sites.iter().zip(cases) {
        assert_eq!(site.count("/next"), asked, "{}", site.host());
    }
}

#[test]
fn u10_a_permission_from_one_source_lifts_no_refusal_from_another() {
    let says = |value| format!("User-agent: *\nContent-Signal: ai-train={value}");
    let permitting =
        plain().header("Content-Signal", "ai-train=yes").header("Content-Usage", "train-ai=y");
    assert_verdicts(
        World::new(),
        &[
            (&says("no"), permitting.clone().header("tdm-reservation", "0"), NO_TRAINING),
            (&says("yes"), plain().header("Content-Signal", "ai-train=no"), NO_TRAINING),
            (&says("yes"), permitting.header("tdm-reservation", "1"), RESERVED),
            (
                "",
                marked("<meta name=robots content=all>").header("X-Robots-Tag", "noindex"),
                NOINDEX,
            ),
        ],
    );

    let mut world = World::new();
    let site = world.site("a.example");
    site.on(TDMREP, json(RESERVING)).on("/policy.json", json(GRANTING));
    site.on("/", plain().header("tdm-reservation", "1").header("tdm-policy", "/policy.json"));
    assert_eq!(world.crawl(&[site.url("/")]).verdict(&site.url("/")), RESERVED);
}

#[test]
fn u1_noimageai_covers_the_images_that_were_found_on_the_page() {
    let mut world = World::new();
    (world.options.images, world.options.purpose) = (true, Purpose::AiInput);
    let site = world.site("a.example");
    site.page("/", "<meta name=robots content=noimageai><img src=/a.gif><a href=/moved>x</a><a href=/text>y</a>");
    site.on("/moved", Reply::redirect("/b.gif")).on("/a.gif", gif("")).on("/b.gif", gif(""));
    site.page("/text", "<img src=/free.gif><img src=/a.gif>")
        .on("/free.gif", Reply::of("image/gif", "GIF89a"));

    let run = world.crawl(&[site.url("/")]);

    let refused = "index_only robots_tag.noai";
    let paths = ["/", "/a.gif", "/b.gif", "/text", "/free.gif"];
    assert_eq!(
        paths.map(|path| run.verdict(&site.url(path))),
        [ALLOWED, refused, refused, ALLOWED, ALLOWED]
    );
    assert!(!world.holds(MARKER));
}

#[test]
fn u13_of_a_page_in_place_of_a_document_only_the_status_hash_and_rule_lines_are_kept() {
    let page = marked("\nUser-agent: *\nDisallow: /x\n");
    let replies = [
        page.clone(),
        page.clone().with_status(404),
        Reply::text(MARKER),
        Reply::redirect("/article.txt"),
    ];
    let mut world = World::new();
    let sites = world.sites(&replies, |site, reply| {
        site.on("*", reply.clone())
            .on("/article.txt", Reply::text(format!("{MARKER}\nDisallow: /y")));
        let home =
            linking(&["/x"]).header("tdm-reservation", "1").header("tdm-policy", "/policy.json");
        site.on("/", home).on("/x", plain());
    });

    let run = world.crawl_homes(&sites);

    assert!(!world.holds(MARKER) && !world.holds("The title") && world.holds("Disallow: /x"));
    assert_eq!(run.verdict(&sites[0].url("/x")), "skip robots.disallow");
    for (site, status) in sites.iter().zip([200, 404]) {
        for url in urls(site, &[ROBOTS, TDMREP, "/policy.json"]) {
            let line = run.line(&url);
            assert_eq!(
                (&line["status"], &line["sha256"]),
                (&json!(status), &json!(sha256_hex(page.sent_body())))
            );
        }
    }
}

//! Which URLs a crawl reaches: links, redirects, scope and sitemaps.

use adab_crawl::Scope;
use adab_testweb::Reply;

use crate::harness::*;

/// What is asked for after `/a/b.html`, which gives this answer.
fn reached_from(reply: Reply) -> Vec<String> {
    let mut world = World::new();
    world.options.scope = Scope::Host;
    let site = world.site("a.example");
    site.on("/a/b.html", reply);
    world.crawl(&[site.url("/a/b.html")]);
    pages_asked(&site).split_off(1)
}

#[test]
fn c24_links_resolve_against_the_first_real_base() {
    let html = r#"<!-- <base href="https://old.example.net/"> --><base href="/lib/"><base href="/z/"><a href="p">"#;
    assert_eq!(reached_from(Reply::html(html)), ["/lib/p"]);
}

#[test]
fn c28_a_link_is_requested_as_it_was_written_and_once() {
    let links =
        ["/i.php?/topic/5/&flag", "/s?z=a+b&a=%26", "/sale-50%25", "/100%", "/a|b?q={x}^`", "/e?"];
    assert_eq!(reached_from(linking(&links)), links);
    assert_eq!(reached_from(linking(&["/faq#one", "/faq#two", "#top", "", "/%66aq"])), ["/faq"]);
}

#[test]
fn c28_links_are_read_by_the_url_and_html_standards() {
    let html = "<A HREF=' ../c d\n.html '>1</A><a href=\\e\\f>2</a><a href='?q=1&amp;r=2&copy=3'>3</a>\
                <a href=./g/../../../h>4</a><area href=/area><iframe src=/frame></iframe>\
                <meta http-equiv=refresh content='0; URL=/refresh'>\
                <a href=mailto:a@a.example>5</a><a href='javascript:go(\"/js\")'>6</a><a href=ftp://a.example/>7</a>\
                <a href='http://['>8</a><script>'<a href=/script>'</script><textarea><a href=/text></textarea><img src=/i.png>";
    let expected =
        ["/c%20d.html", "/e/f", "/a/b.html?q=1&r=2&copy=3", "/h", "/area", "/frame", "/refresh"];
    assert_eq!(reached_from(Reply::html(html)), expected);
}

#[test]
fn c28_one_relative_link_leads_somewhere_else_from_each_page() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("/", linking(&["/a/1", "/a/2", "/b/1"]));
    for path in ["/a/1", "/a/2", "/b/1"] {
        site.on(path, linking(&["next", "?page=2"]));
    }

    world.crawl(&[site.url("/")]);

    assert_eq!(
        pages_asked(&site)[4..],
        ["/a/next", "/a/1?page=2", "/a/2?page=2", "/b/next", "/b/1?page=2"]
    );
}

#[test]
fn c29_a_legacy_page_gives_its_title_and_its_links_in_its_own_encoding() {
    let word = b"\xE3\xD1\xCD\xC8\xC7";
    let html = [
        &b"<meta charset=utf-8><title>"[..],
        word,
        b"</title><a href='/",
        word,
        b"?q=",
        word,
        b"'>",
    ]
    .concat();
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("/", Reply::of("text/html; charset=\"Windows-1256\"", html));

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(run.line(&site.url("/"))["title"], "مرحبا");
    assert_eq!(pages_asked(&site)[1], "/%D9%85%D8%B1%D8%AD%D8%A8%D8%A7?q=%E3%D1%CD%C8%C7");
}

#[test]
fn c30_a_guessed_encoding_is_logged_as_a_guess() {
    let sentence = b"\xE3\xD1\xCD\xC8\xC7 \xC8\xDF\xE3 \xDD\xED \xC7\xE1\xE3\xDF\xCA\xC8\xC9 \xC7\xE1\xDA\xD1\xC8\xED\xC9. ";
    let mut world = World::new();
    let site = world.site("a.example");
    site.on(
        "/",
        Reply::of(
            "text/html",
            [&b"<title>\xE3\xD1\xCD\xC8\xC7</title>"[..], &sentence.repeat(20)].concat(),
        ),
    );

    let run = world.crawl(&[site.url("/")]);

    let line = run.line(&site.url("/"));
    assert_eq!([&line["title"], &line["guessed_encoding"]], ["مرحبا", "windows-1256"]);
}

#[test]
fn r8_a_location_is_resolved_as_a_browser_resolves_it() {
    let cases: [(&[u8], &[&str]); 8] = [
        (b"c?x=1#part", &["/a/c?x=1"]),
        (b"?x=1", &["/a/b.html?x=1"]),
        (b"  ../d e ", &["/d%20e"]),
        ("/ع".as_bytes(), &["/%D8%B9"]),
        (b"/\xDA?q=\xDA", &["/%DA?q=%DA"]),
        (b"/already%20%D8%B9", &["/already%20%D8%B9"]),
        (b"file:///a/c", &[]),
        (b"http://[", &[]),
    ];
    for (location, reached) in cases {
        assert_eq!(reached_from(Reply::redirect(location)), reached);
    }
}

#[test]
fn r8_only_a_redirect_status_makes_a_location_a_redirect() {
    for reply in [plain().with_status(201), Reply::status(304), Reply::status(404)] {
        assert_eq!(reached_from(reply.header("Location", "/next")), [""; 0]);
    }
    assert_eq!(
        reached_from(linking(&["/in-body"]).with_status(301).header("Location", "/next")),
        ["/next"]
    );
}

#[test]
fn u9_a_refresh_header_is_a_link_like_its_meta_tag() {
    let refreshing = plain().header("Refresh", "0; url=next");
    assert_eq!(reached_from(refreshing.clone()), ["/a/next"]);
    assert_eq!(reached_from(refreshing.header("X-Robots-Tag", "nofollow")), [""; 0]);
}

#[test]
fn each_scope_holds_what_it_says() {
    let expected = [(Scope::Prefix, 1), (Scope::Host, 2), (Scope::Domain, 3), (Scope::Any, 4)];
    for (scope, reach) in expected {
        let mut world = World::new();
        world.options.scope = scope;
        let [site, sibling, other] =
            ["www.a.example", "blog.a.example", "b.example"].map(|it| world.site(it));
        let links = [
            site.url("/docs/sub/p"),
            site.url("/docs-old/p"),
            sibling.url("/docs/p"),
            other.url("/docs/p"),
        ];
        site.on("/docs/index.html", linking(&links));

        let run = world.crawl(&[site.url("/docs/index.html")]);

        for (number, link) in links.iter().enumerate() {
            assert_eq!(run.lines(link).len(), usize::from(number < reach), "{scope} {link}");
        }
    }
}

#[test]
fn redirects_are_followed_out_of_scope_and_only_a_seeds_brings_its_host_in() {
    let mut world = World::new();
    let [old, new, other] = ["a.example", "www.a.example", "b.example"].map(|it| world.site(it));
    old.on("/", Reply::redirect(new.url("/ar/home")));
    new.on("/ar/home", linking(&["/about", "/out"]))
        .on("/out", Reply::redirect(other.url("/landing")));
    other.robots("Sitemap: /map.xml").on("/landing", linking(&["/more"]));

    world.crawl(&[old.url("/")]);

    assert_eq!(pages_asked(&new), ["/ar/home", "/about", "/out"]);
    assert_eq!(pages_asked(&other), ["/landing"]);
}

#[test]
fn depth_counts_the_fewest_link_steps_and_zero_reads_no_sitemap() {
    let expected: [&[&str]; 3] = [&["/"], &["/", "/map.xml", "/1"], &["/", "/map.xml", "/1", "/2"]];
    for (depth, asked) in expected.into_iter().enumerate() {
        let mut world = World::new();
        world.options.depth = depth as u32;
        let site = world.site("a.example");
        site.robots("Sitemap: /map.xml").on("/", linking(&["/1"]));
        site.on("/1", linking(&["/2"])).on("/2", linking(&["/3"]));

        world.crawl(&[site.url("/")]);

        assert_eq!(pages_asked(&site), asked);
    }
}

#[test]
fn include_exclude_and_the_blocklist_narrow_the_scope() {
    let mut world = World::new();
    let site = world.site("a.example");
    world.options.no_sitemaps = true;
    (world.options.include, world.options.exclude) =
        (vec!["/كتب/".into(), "/news/".into()], vec!["print$".into()]);
    world.options.blocklist =
        vec![world.file("blocked.txt", format!("# old\n{}\n", site.url("/news/old/")))];
    site.robots("Sitemap: /map.xml");
    site.on("/", linking(&["/كتب/1", "/news/1", "/news/print", "/news/old/1", "/other"]));

    world.crawl(&[site.url("/")]);

    assert_eq!(pages_asked(&site), ["/", "/%D9%83%D8%AA%D8%A8/1", "/news/1"]);
}

#[test]
fn c32_every_form_of_sitemap_gives_its_pages_in_scope() {
    let mut world = World::new();
    let site = world.site("a.example");
    let url = |path| site.url(path);
    let xml = |body: String| Reply::of("application/xml", body);
    let packed = |path| gzip(sitemap(&[url(path)]).sent_body());
    let maps = [
        xml(format!(
            "\u{feff}\n\n<?xml version='1.0'?><s:urlset><s:url><s:loc>\n <![CDATA[{}]]>\n</s:loc></s:url></s:urlset>",
            url("/xml?a&b")
        )),
        Reply::of("application/gzip", packed("/gzip")),
        Reply::of("application/gzip", gzip(packed("/twice"))).header("Content-Encoding", "gzip"),
        Reply::text(format!(
            "{}\r\nhttp://elsewhere.example/\r\n{}\r\n",
            url("/text"),
            url("/private")
        )),
        xml(format!("<rss><channel><item><link>{}</link></item></channel></rss>", url("/rss"))),
        xml(format!(
            "<feed xmlns='http://www.w3.org/2005/Atom'><entry><link href='{}'/></entry></feed>",
            url("/atom")
        )),
    ];
    let mut robots = "User-agent: *\nDisallow: /private\nSitemap: /private.xml\n".to_owned();
    for (number, map) in maps.into_iter().enumerate() {
        robots += &format!("Sitemap: /map{number}\n");
        site.on(&format!("/map{number}"), map);
    }
    site.robots(robots);

    world.crawl(&[url("/")]);

    assert_eq!(pages_asked(&site)[7..], ["/xml?a&b", "/gzip", "/twice", "/text", "/rss", "/atom"]);
}

#[test]
fn c33_each_sitemap_is_fetched_once_and_has_a_size_limit_of_its_own() {
    let mut world = World::new();
    world.options.limits.max_page_size = 1000;
    let site = world.site("a.example");
    site.robots(format!("Sitemap: {}\nSitemap: /index.xml\nSitemap: /moved.xml", site.url(ROBOTS)));
    site.on("/index.xml", sitemap_index(&urls(&site, &["/index.xml", "/posts.xml"])));
    site.on("/moved.xml", Reply::redirect("/posts.xml"))
        .on("/posts.xml", sitemap(&vec![site.url("/post"); 100]));

    world.crawl(&[site.url("/")]);

    assert_eq!(site.count(ROBOTS), 1);
    assert_eq!(pages_asked(&site), ["/", "/index.xml", "/moved.xml", "/posts.xml", "/post"]);
}

#[test]
fn a_sitemap_that_is_a_seed_gives_its_entries() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("/map.xml", sitemap(&[site.url("/post")]));

    world.crawl(&[site.url("/map.xml")]);

    assert_eq!(pages_asked(&site), ["/map.xml", "/post"]);
}

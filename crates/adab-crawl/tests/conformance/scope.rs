//! Scope as people mean it: twins, redirected seeds, sitemap indexes, and a scope that changes.

use adab_crawl::Scope;
use adab_testweb::Reply;

use crate::harness::*;

#[test]
fn a_seeds_www_twin_is_the_same_site_and_is_not_crawled_twice() {
    for names in [["a.example", "www.a.example"], ["www.a.example", "a.example"]] {
        let mut world = World::new();
        let [seed, twin] = names.map(|name| world.site(name));
        seed.on("/", linking(&urls(&twin, &["/a", "/b", "/"])));

        let run = world.crawl(&[seed.url("/")]);

        assert_eq!(pages_asked(&twin), ["/a", "/b"]);
        assert_eq!(run.verdict(&twin.url("/")), "skip skip.redundant");
    }
}

/// What is asked of the host that the seed redirects to, where the target links to these.
fn reached_by_redirect(host: &str, target: &str, links: &[&str]) -> Vec<String> {
    let mut world = World::new();
    let [seed, other] = ["harbour.example", host].map(|name| world.site(name));
    seed.on("/", Reply::redirect(other.url(target)));
    other.on(target, linking(links));
    world.crawl(&[seed.url("/")]);
    pages_asked(&other).split_off(1)
}

#[test]
fn a_seed_that_redirects_to_a_profile_brings_in_its_path_and_not_the_host() {
    let links = ["/stranger", "/clubhouse", "/club/photos", "/club?page=2"];
    assert_eq!(reached_by_redirect("social.example", "/club", &links), links[2..]);
    assert_eq!(reached_by_redirect("social.example", "/club/home", &links), links[2..]);
}

#[test]
fn a_seed_that_has_moved_brings_in_its_whole_site() {
    for (host, target) in [
        ("www.harbour.example", "/"),
        ("harbour.example", "/site/home/start"),
        ("harbour.test", "/start-here"),
        ("new-name.example", "/en/index.php"),
    ] {
        assert_eq!(reached_by_redirect(host, target, &["/news/a"]), ["/news/a"], "{host}");
    }
}

#[test]
fn a_sitemap_index_leads_to_another_host_only_in_scope_or_where_robots_txt_names_it() {
    let mut world = World::new();
    world.options.scope = Scope::Domain;
    let [site, blog, cdn, stranger] =
        ["a.example", "blog.a.example", "cdn.example", "b.example"].map(|name| world.site(name));
    site.robots(format!("Sitemap: /index.xml\nSitemap: {}", cdn.url("/named.xml")));
    site.on("/index.xml", sitemap_index(&[&blog, &cdn, &stranger].map(|it| it.url("/map.xml"))));

    world.crawl(&[site.url("/")]);

    assert_eq!([blog.count("/map.xml"), cdn.count("/map.xml")], [1, 1]);
    assert!(stranger.paths().is_empty());

    // A refresh reads the index before it reads robots.txt for its sitemaps.
    site.on("/index.xml", sitemap_index(&[cdn.url("/new.xml")]));
    world.refresh(HOUR, &[]);
    assert_eq!(cdn.count("/new.xml"), 1);
}

#[test]
fn a_narrower_scope_holds_for_queued_urls_and_the_wider_one_takes_them_up_again() {
    let mut world = World::new();
    world.options.scope = Scope::Host;
    world.options.max_pages = Some(1);
    let site = world.site("a.example");
    site.on("/docs/", linking(&["/shop/1", "/docs/1"]));
    world.crawl(&[site.url("/docs/")]);

    world.options.max_pages = Some(1000);
    world.options.scope = Scope::Prefix;
    world.options.overrides.given = vec!["scope".into()];
    let run = world.crawl(&[]);
    assert_eq!(pages_asked(&site), ["/docs/", "/docs/1"]);
    assert_eq!(run.verdict(&site.url("/shop/1")), "skip skip.excluded");

    world.options.scope = Scope::Host;
    world.crawl(&[]);
    assert_eq!(site.count("/shop/1"), 1);
}

#[test]
fn links_add_a_limited_number_of_hosts_to_a_domain_across_resumes() {
    let mut world = World::new();
    world.options.scope = Scope::Domain;
    world.options.limits.max_domain_hosts = 3;
    world.options.max_pages = Some(1);
    let sites: Vec<_> = (0..6).map(|number| world.site(&format!("h{number}.a.example"))).collect();
    for pair in sites.windows(2) {
        pair[0].on("/", linking(&[pair[1].url("/"), sites[0].url("/")]));
    }

    assert!((0..8).any(|_| world.crawl(&[sites[0].url("/")]).summary.finished));

    assert_eq!(sites.iter().map(|site| site.count("/")).collect::<Vec<_>>(), [1, 1, 1, 1, 0, 0]);
}

#[test]
fn a_pasted_url_excludes_itself_whatever_signs_it_holds() {
    let mut world = World::new();
    let site = world.site("a.example");
    let paths = ["/index.php?title=عضو", "/c++(old", "/index.php?title=عضوية"];
    site.on("/", linking(&paths));
    world.options.exclude = urls(&site, &paths[..2]);

    world.crawl(&[site.url("/")]);

    assert_eq!(pages_asked(&site), ["/", "/index.php?title=%D8%B9%D8%B6%D9%88%D9%8A%D8%A9"]);
}

#[test]
fn a_seed_sitemap_past_its_limit_gives_its_first_entries_and_says_so() {
    let mut world = World::new();
    let site = world.site("a.example");
    let map = format!("<urlset><url><loc>/first</loc></url>{}", "<url>".repeat(5000));
    site.on("/map.xml", Reply::text(map));

    let run = world.crawl(&[site.url("/map.xml")]);

    assert_eq!(pages_asked(&site), ["/map.xml", "/first"]);
    assert!(run.notices.iter().any(|notice| notice.contains("xml_depth")), "{:?}", run.notices);
}

//! Requests go to content: what comes first, what is skipped, and what must never be lost to that.

use adab_testweb::{Reply, Site};

use crate::harness::*;

/// A paragraph that no other name gives.
fn prose(name: &str) -> String {
    let word: String = name
        .bytes()
        .flat_map(|byte| [b'a' + byte / 16, b'a' + byte % 16])
        .map(char::from)
        .collect();
    format!(
        "<p>This is a whole paragraph on the subject of {word}, which is found on no other page.</p>"
    )
}

fn a(href: impl AsRef<str>, text: &str) -> String {
    format!("<a href=\"{}\">{text}</a>", href.as_ref())
}

fn each(numbers: std::ops::RangeInclusive<u32>, html: impl Fn(u32) -> String) -> String {
    numbers.map(html).collect()
}

/// A site whose pages are made from their path and query.
fn site_of(world: &mut World, page: impl Fn(&str) -> String + Send + Sync + 'static) -> Site {
    let site = world.site("a.example");
    site.on(ROBOTS, Reply::status(404)).on(TDMREP, Reply::status(404));
    site.handle("*", move |seen| Reply::html(page(&seen.path)));
    site
}

fn number_in(path: &str) -> u32 {
    path.rsplit(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok()).unwrap_or(0)
}

fn asked(site: &Site, part: &str) -> usize {
    pages_asked(site).iter().filter(|path| path.contains(part)).count()
}

/// Eight filters that combine in any order, beside twenty posts in a chain.
fn shop(path: &str) -> String {
    if path.starts_with("/post/") {
        return prose(path) + &a(format!("/post/{}", (number_in(path) + 1).min(20)), "Next");
    }
    let chosen = path.split_once('?').map_or(String::new(), |(_, query)| format!("{query}&"));
    let count = chosen.matches('&').count();
    let filters = ["red", "blue", "green", "small", "large", "wool", "silk", "cheap"];
    let filters =
        filters.map(|filter| a(format!("/?{chosen}f[{count}]={filter}"), filter)).concat();
    format!("<link rel=canonical href=/>{filters}{}{}", prose("shop"), a("/post/1", "Blog"))
}

#[test]
fn filters_in_any_order_come_after_the_posts_and_end_by_themselves() {
    let mut world = World::new();
    let site = site_of(&mut world, shop);

    let run = world.crawl(&[site.url("/")]);

    let pages = pages_asked(&site);
    assert!(run.summary.finished && pages.len() <= 50, "{pages:?}");
    assert!(pages.iter().position(|path| path == "/post/20").unwrap() < 30);
    let skipped = run.log.iter().find(|line| line["rule"] == "skip.redundant").unwrap();
    let evidence = skipped["detail"].as_str().unwrap();
    assert!(evidence.starts_with("the last 12 combinations of parameters under /"), "{evidence}");
}

#[test]
fn what_was_learnt_outlasts_a_resume_and_a_refresh_and_exhaustive_takes_the_rest_up() {
    let mut world = World::new();
    world.options.max_pages = Some(4);
    let site = site_of(&mut world, shop);

    assert!((0..20).any(|_| world.crawl(&[site.url("/")]).summary.finished));
    let first_run = pages_asked(&site).len();
    assert!(first_run <= 50 && asked(&site, "/post/") == 20, "{first_run}");

    world.options.max_pages = Some(1000);
    let run = world.refresh(HOUR, &[]);
    assert!(pages_asked(&site).len() <= 2 * first_run + 5);
    assert_eq!(run.summary.tally.count(adab_crawl::Outcome::NotModified), first_run as u64);

    world.options.max_pages = Some(30);
    world.options.exhaustive = true;
    assert_eq!(world.crawl(&[]).summary.stored(), 30);
}

#[test]
fn filters_in_the_path_end_too() {
    let mut world = World::new();
    let site = site_of(&mut world, |path| {
        let filters = ["red", "blue", "small", "large", "wool", "silk"];
        let offered = filters.iter().filter(|filter| !path.contains(**filter));
        prose("shop") + &offered.map(|filter| a(format!("{filter}/"), filter)).collect::<String>()
    });

    world.crawl(&[site.url("/shop/")]);

    assert!(pages_asked(&site).len() <= 25, "{:?}", pages_asked(&site));
}

#[test]
fn a_soft_404_with_relative_links_ends() {
    let mut world = World::new();
    let site = site_of(&mut world, |path| {
        let links = ["news/", "shop/", "help/", "team/"].map(|href| a(href, href)).concat();
        format!(
            "<p>We are sorry, but we have looked everywhere for {path} and could not find it anywhere.</p>{links}"
        )
    });

    world.crawl(&[site.url("/")]);

    assert!(pages_asked(&site).len() <= 80, "{}", pages_asked(&site).len());
}

#[test]
fn a_calendar_ends_once_it_has_no_more_events() {
    let mut world = World::new();
    let site = site_of(&mut world, |path| {
        let Some((year, month)) =
            path.strip_prefix("/events?month=").and_then(|it| it.split_once('-'))
        else {
            return prose(path);
        };
        let at = year.parse::<u32>().unwrap() * 12 + month.parse::<u32>().unwrap() - 1;
        let link = |at: u32, text| a(format!("?month={}-{:02}", at / 12, at % 12 + 1), text);
        let event =
            if year == "2027" { a(format!("/event/{month}"), "Concert") } else { String::new() };
        format!(
            "<h1>{month}/{year}</h1>{}{}{event}",
            link(at - 1, "Earlier"),
            link(at + 1, "Later")
        )
    });

    world.crawl(&[site.url("/events?month=2027-03")]);

    assert_eq!(asked(&site, "/event/"), 12);
    assert!(asked(&site, "month=") <= 100, "{}", asked(&site, "month="));
}

#[test]
fn tracking_and_sorting_are_dropped_from_links_and_not_from_seeds() {
    let mut world = World::new();
    let site = world.site("a.example");
    let links = [
        "/story?utm_source=a",
        "/story",
        "/story?utm_source=b&utm_medium=c",
        "/story?fbclid=1",
        "/story?gclid=2",
        "/list?sort=price&page=2&dir=asc",
        "/beetles?order=Coleoptera",
    ];
    site.on("/?utm_source=me", linking(&links));

    world.crawl(&urls(&site, &["/?utm_source=me", "/story?action=edit"]));

    assert_eq!(
        pages_asked(&site),
        [
            "/?utm_source=me",
            "/story?action=edit",
            "/story",
            "/list?page=2",
            "/beetles?order=Coleoptera"
        ]
    );
}

#[test]
fn a_wikis_tabs_are_not_followed_so_their_403_costs_no_article() {
    let mut world = World::new();
    let site = world.site("a.example");
    for number in 1..=5 {
        let [history, next] = [
            format!("/index.php?title={number}&action=history"),
            format!("/wiki/{}", number % 5 + 1),
        ];
        site.on(&format!("/wiki/{number}"), linking(&[&history, &next]))
            .on(&history, Reply::status(403));
    }
    world.options.scope = adab_crawl::Scope::Host;

    let run = world.crawl(&[site.url("/wiki/1")]);

    assert_eq!((run.summary.stored(), pages_asked(&site).len()), (5, 5));
    let tab = site.url("/index.php?title=3&action=history");
    assert_eq!(run.verdict(&tab), "skip skip.redundant");
    assert!(run.line(&tab)["detail"].as_str().unwrap().contains("action=history"));
}

#[test]
fn views_of_a_page_are_skipped_where_they_bring_nothing_and_read_where_they_do() {
    let mut world = World::new();
    let site = site_of(&mut world, |path| match path.split('/').collect::<Vec<_>>()[..] {
        ["", ""] => each(1..=30, |number| a(format!("/c{number}"), "Country")),
        ["", page] if !page.contains('?') => {
            let tabs = [
                ("/print", "Print"),
                ("/history", "History"),
                ("?skin=dark", "Dark"),
                ("?tab=food", "Food"),
            ];
            prose(path) + &tabs.map(|(tab, text)| a(format!("{path}{tab}"), text)).concat()
        }
        _ => prose(path.trim_end_matches("/print").trim_end_matches("?skin=dark")),
    });

    world.crawl(&[site.url("/")]);

    assert_eq!([asked(&site, "/history"), asked(&site, "tab=food")], [30, 30]);
    assert!(asked(&site, "/print") <= 6 && asked(&site, "skin=") <= 9, "{:?}", pages_asked(&site));
}

#[test]
fn a_parameter_that_links_carry_from_page_to_page_is_learnt() {
    let mut world = World::new();
    let site = site_of(&mut world, |url| {
        let (path, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        match path {
            "/" => {
                each(1..=30, |number| a(format!("/file{number}{query}"), "File"))
                    + &a("/?branch=old", "Old")
            }
            _ => prose(path),
        }
    });

    world.crawl(&[site.url("/")]);

    assert_eq!(pages_asked(&site).len() - asked(&site, "branch="), 31);
    assert!(asked(&site, "branch=") <= 8, "{:?}", pages_asked(&site));
}

#[test]
fn a_repositorys_files_are_not_fetched_on_every_branch_and_a_branchs_own_file_is() {
    let mut world = World::new();
    let site = site_of(&mut world, |path| match path.split_once(";hb=") {
        None => ["HEAD", "refs/heads/main", "refs/heads/old", "refs/tags/v1"]
            .map(|branch| a(format!("/?a=tree;hb={branch}"), "tree"))
            .concat(),
        Some(("/?a=tree", branch)) => {
            let last = if branch.ends_with("old") { 31 } else { 30 };
            each(1..=last, |number| a(format!("/?a=blob;f={number};hb={branch}"), "File"))
        }
        Some((file, _)) => prose(file),
    });

    world.crawl(&[site.url("/")]);

    assert!((1..=31).all(|number| asked(&site, &format!("f={number};")) > 0));
    assert!(pages_asked(&site).len() <= 45, "{:?}", pages_asked(&site));
}

#[test]
fn a_listed_item_is_fetched_however_many_before_it_were_empty() {
    for pattern in ["/?id=", "/?nid=", "/view.php?f=2&t=", "/item/", "/?year=2020&n="] {
        let mut world = World::new();
        let site = site_of(&mut world, move |path| match number_in(path) {
            0 => each(1..=40, |number| a(format!("{pattern}{number}"), "Read more")),
            1..=30 => "<link rel=canonical href=/><p>Nothing here.".to_owned(),
            _ => format!("<link rel=canonical href=/>{}", prose(path)),
        });

        assert_eq!(world.crawl(&[site.url("/")]).summary.stored(), 41, "{pattern}");
    }
}

#[test]
fn a_chain_of_pages_or_ids_is_followed_through_empty_ones() {
    for name in ["page", "id"] {
        let mut world = World::new();
        let site = site_of(&mut world, move |path| {
            a(format!("/?{name}={}", (number_in(path) + 1).min(30)), "Next")
        });

        assert_eq!(world.crawl(&[site.url("/")]).summary.stored(), 31, "{name}");
    }
}

#[test]
fn posts_whose_whole_text_was_on_the_front_page_are_fetched() {
    let mut world = World::new();
    let site = site_of(&mut world, |path| match number_in(path) {
        0 => each(1..=28, |day| a(format!("/2026/02/{day}/"), "Link") + &prose(&day.to_string())),
        day => format!("<title>On {}</title>{}", "x".repeat(day as usize), prose(&day.to_string())),
    });

    assert_eq!(world.crawl(&[site.url("/")]).summary.stored(), 29);
}

#[test]
fn a_translation_that_is_mostly_untranslated_is_crawled_whole() {
    let mut world = World::new();
    let site = site_of(&mut world, |path| {
        let chapters = each(1..=30, |number| a(format!("{number}.html"), "Chapter"));
        let languages = a("/hr/", "Hrvatski");
        match number_in(path) {
            0 => languages + &chapters,
            30 => prose(path),
            number => prose(&number.to_string()) + &chapters,
        }
    });

    assert_eq!(world.crawl(&[site.url("/")]).summary.stored(), 62);
}

#[test]
fn sitemap_entries_and_content_come_before_menus_and_archives() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.robots("Sitemap: /map.xml").on("/map.xml", sitemap(&urls(&site, &["/listed", "/both"])));
    let menu = [a("/about", "About"), a("/both", "Both"), a("/post", "Post")].concat();
    let main = [a("/2026/05/", "May"), a("/tag/tea", "Tea"), a("/post", "Post")].concat();
    site.page("/", format!("<nav>{menu}</nav><main>{main}</main>"))
        .page("/post", a("/next", "Next"));

    world.crawl(&[site.url("/")]);

    assert_eq!(
        pages_asked(&site)[2..],
        ["/both", "/listed", "/post", "/next", "/tag/tea", "/about", "/2026/05/"]
    );
}

#[test]
fn s8_a_link_whose_text_says_login_is_not_followed() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.page("/", a("/p/17", "تسجيل الدخول") + &a("/p/18", "How to log in to a router"));

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(pages_asked(&site), ["/", "/p/18"]);
    assert_eq!(run.verdict(&site.url("/p/17")), "skip skip.login");
}

#[test]
fn s6_after_a_stop_the_urls_that_waited_come_first_and_its_cause_last() {
    let mut world = World::new();
    let site = world.site("a.example");
    let links = ["/news/1", "/members/1", "/members/2", "/members/open", "/news/2"];
    site.on("*", plain()).on(ROBOTS, Reply::status(404)).on("/", linking(&links));
    site.on("/members/1", Reply::status(403)).on("/members/2", Reply::status(403));

    world.crawl(&[site.url("/")]);
    world.refresh(HOUR, &[site.url("/")]);
    assert_eq!(
        pages_asked(&site),
        ["/", "/news/1", "/members/1", "/news/2", "/", "/news/1", "/members/2"]
    );

    world.refresh(HOUR, &[site.url("/")]);
    assert_eq!(pages_asked(&site)[10..], ["/members/open", "/members/1"]);
}

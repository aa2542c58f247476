//! No host that needs action looks healthy.

use adab_crawl::Crawl;
use adab_folder::Output;
use adab_report::Language;
use adab_testweb::{Reply, Web};
use adab_verify::Status;

use crate::{Scene, block_on, links};

fn status(scene: &Scene) -> Status {
    adab_verify::status(&Output::open([scene.out()]).unwrap()).unwrap()
}

/// The status or rule of each host that needs action, and what happened.
fn actions(scene: &Scene) -> Vec<String> {
    let told = |(_, texts): (&str, [adab_i18n::Text; 3])| {
        assert!(texts[1].is_translated() && texts[2].is_translated(), "{texts:?}");
        format!("{}; {}", texts[0].en, texts[1].en)
    };
    status(scene).actions().map(told).collect()
}

#[test]
fn a_host_that_fails_dies_or_refuses_is_listed_with_its_status_or_rule() {
    for (robots, others, expected) in [
        ("", Reply::status(500), "status 500; 8 of 9 URLs"),
        ("", Reply::raw(""), "no answer; it has stopped answering"),
        ("User-agent: *\nDisallow: /", Reply::html("page"), "robots.disallow; 1 of 1 URLs"),
        ("User-agent: *\nContent-Signal: ai-train=no", Reply::html("page"), "content_signal"),
    ] {
        let scene = Scene::new();
        scene.site.robots(robots).page("/", links("/1 /2 /3 /4 /5 /6 /7 /8"));
        (1..=8).for_each(|page| _ = scene.site.on(&format!("/{page}"), others.clone()));
        let actions = actions(scene.crawl());
        assert!(actions.len() == 1 && actions[0].contains(expected), "{expected}: {actions:?}");
    }
}

#[test]
fn a_host_that_fails_on_a_third_of_its_pages_is_listed() {
    let scene = Scene::new();
    scene.site.page("/", links("/1 /2 /3 /4 /5 /6 /7 /8"));
    for page in 1..=8 {
        let reply = if page <= 3 { Reply::status(500) } else { Reply::html("page") };
        scene.site.on(&format!("/{page}"), reply);
    }
    let actions = actions(scene.crawl());
    assert!(actions.len() == 1 && actions[0].contains("status 500; 3 of 9 URLs"), "{actions:?}");
}

#[test]
fn one_bad_page_is_no_trouble() {
    let scene = Scene::new();
    scene
        .site
        .page("/", links("/a /b /z"))
        .page("/a", "a")
        .page("/b", "b")
        .on("/z", Reply::raw(""));
    assert_eq!(actions(scene.crawl()), [""; 0]);
}

#[test]
fn hosts_that_need_action_are_listed_however_few_requests_they_got() {
    let (mut scene, web) = (Scene::new(), Web::new());
    scene.options.network.allow_network.push("127.0.0.0/8".parse().unwrap());
    let sites: Vec<_> = (1..=60).map(|number| web.site(&format!("127.0.0.{number}"))).collect();
    let mut crawl = Crawl::new(scene.options.clone(), scene.out());
    for site in &sites {
        site.robots("User-agent: *\nDisallow: /");
        crawl = crawl.seed(site.url("/")).unwrap();
    }
    block_on(crawl.run()).unwrap();
    let page = status(&scene).to_page(Language::English).to_html();
    assert!(sites.iter().all(|site| page.contains(&format!(">{}<", site.host()))));
}

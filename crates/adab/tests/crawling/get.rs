//! `adab get`.

use std::process::Stdio;
use std::time::Duration;

use adab_testweb::Reply;
use serde_json::Value;

use crate::Desk;

fn page(head: &str) -> String {
    format!(
        "<title>Tea</title>{head}<nav><a href=/>Home</a></nav><main><p>Tea is best made with water that has only \
         just boiled, and left for a few minutes.<h2>Steps</h2><ol><li>Warm the pot.<li>Add the leaves.</ol>\
         <p>Then pour it slowly into small glasses, and serve it with dates.<p data-nosnippet>Zq7Wx9Kv</main>"
    )
}

#[test]
fn a_page_comes_as_markdown_with_its_title_final_url_date_and_licence() {
    let desk = Desk::new();
    let head = "<link rel=license href=https://creativecommons.org/licenses/by/4.0/>\
                <meta property=article:published_time content=2024-05-31>";
    desk.site.robots("User-agent: *\nContent-Signal: ai-train=no, ai-input=yes\n");
    desk.site.on("/old", Reply::redirect("/tea")).page("/tea", page(head));
    let out =
        desk.run("get SITE/old").ended(0, "## Steps\n\n1. Warm the pot.\n2. Add the leaves.").out;
    for line in [
        "title: \"Tea\"",
        "url: \"SITE/tea\"",
        "published: \"2024-05-31\"",
        "license: \"CC-BY-4.0\"",
    ] {
        assert!(out.contains(&desk.fill(line)), "{line}: {out}");
    }
    assert!(!out.contains("Zq7Wx9Kv") && !out.contains("Home"), "{out}");
    assert!(!desk.run("get SITE/tea --format text").ended(0, "Warm the pot.").out.contains("##"));
    let json: Value = serde_json::from_str(&desk.run("get SITE/tea --format json").out).unwrap();
    assert_eq!((&json["title"], &json["license"]), (&"Tea".into(), &"CC-BY-4.0".into()));

    // The calls share the day's robots.txt, and none asks for Markdown, which would hide the page's tags.
    assert_eq!(desk.site.count("/robots.txt"), 1);
    assert!(
        desk.site
            .requests()
            .iter()
            .all(|it| !it.header("accept").unwrap_or_default().contains("markdown"))
    );
    desk.run_exactly("verify out").ended(0, "");
}

#[test]
fn u1_a_refusal_gives_its_rule_and_its_line_and_nothing_of_the_content() {
    let desk = Desk::new();
    desk.site.robots("User-agent: *\nDisallow: /closed\nContent-Signal: /tea ai-train=no\n");
    desk.site.page("/tea", page("")).page("/noai", page("<meta name=robots content=noai>"));
    for (arguments, rule, line) in [
        ("SITE/closed", "robots.disallow", "Disallow: /closed"),
        ("SITE/noai", "robots_tag.noai", "<meta name=\"robots\" content=\"noai\">"),
        ("SITE/tea --purpose train", "content_signal.ai_train", "Content-Signal: /tea ai-train=no"),
    ] {
        let out = desk.run(&format!("get {arguments}")).ended(1, rule).ended(1, line).out;
        assert!(!out.contains("boiled"), "{out}");
        assert_eq!(desk.log().last().unwrap()["rule"], rule);
    }
    desk.run("get SITE/missing").ended(1, "answered 404");
    assert_eq!(desk.site.count("/closed"), 0);
}

#[test]
fn u8_get_keeps_to_a_snippet_limit() {
    let desk = Desk::new();
    desk.site.page("/", page("<meta name=robots content=max-snippet:16>"));
    let out = desk.run("get SITE/").ended(0, "only 16 characters").out;
    assert!(out.ends_with("\nTea is best made\n"), "{out}");
}

#[test]
fn p1_calls_at_once_share_the_pace_and_a_stop_and_say_why_they_wait() {
    let desk = Desk::new();
    desk.site.page("/", page("")).on("/members", Reply::status(403));
    let start = |_| {
        let mut command = desk.command("get SITE/ --out out --contact team@example.org --delay 1");
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let ended = [1, 2]
        .map(start)
        .map(|child| crate::Outcome::from(child.wait_with_output().unwrap()).ended(0, "boiled"));
    assert!(desk.web.gaps("127.0.0.1").iter().all(|gap| *gap >= Duration::from_secs(1)));
    assert!(ended.iter().any(|it| it.err.contains("waiting")), "{ended:?}");

    desk.run("get SITE/members").ended(1, "stop.forbidden");
    desk.run("get SITE/").ended(1, "stop.forbidden");
    assert_eq!(desk.site.count("/"), 2);
}

#[test]
fn get_leaves_a_crawls_folder_alone() {
    let desk = Desk::new();
    desk.site.page("/", page(""));
    desk.run("fetch SITE/").ended(0, "Kept 1 page");
    desk.run("get SITE/").ended(2, "holds a crawl");
}

#[test]
#[ignore = "needs Chromium"]
fn v2_get_renders_a_page_and_reads_what_its_scripts_refuse() {
    let desk = Desk::new();
    let app = |head: &str| {
        format!(
            "<main></main><script>document.head.innerHTML += '{head}'; document.querySelector('main').innerHTML = '<p>Made by' + ' a script.'</script>"
        )
    };
    desk.site.page("/", app("")).page("/noai", app("<meta name=robots content=noai>"));
    desk.run("get SITE/ --render").ended(0, "Made by a script.");
    desk.run("get SITE/noai --render").ended(1, "robots_tag.noai");
}

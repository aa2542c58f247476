//! What is left, and why so little was kept.

use serde_json::Value;

use crate::Desk;

fn status(desk: &Desk) -> Value {
    serde_json::from_str(&desk.run_exactly("status out --format json").out).unwrap()
}

#[test]
fn status_gives_the_queue_and_explain_says_why_a_url_is_not_in_the_log() {
    let desk = Desk::new();
    let links = "<a href=1>.</a><a href=2>.</a><a href=old>.</a><a href=/shop>.</a>";
    desk.site.page("/docs/", links).page("/docs/1", "One").page("/docs/2", "Two");

    let run = desk.run("crawl SITE/docs/ --exclude old --max-pages 1").ended(0, "Queued: 2,");
    run.ended(0, "Links left out: 1 out of scope, 1 by --include, --exclude or a block list.");
    assert_eq!((&status(&desk)["finished"], &status(&desk)["queued"]), (&false.into(), &2.into()));
    for (path, why) in [
        ("/docs/2", "still in the queue"),
        ("/docs/old", "matches --exclude"),
        ("/shop", "out of scope under --scope prefix"),
        ("/docs/?utm_source=x", "followed as"),
        ("/docs/3", "no link that was followed"),
    ] {
        desk.run_exactly(&format!("explain out SITE{path}")).ended(1, why);
    }

    desk.run("crawl SITE/docs/ --reset max-pages");
    assert_eq!((&status(&desk)["finished"], &status(&desk)["queued"]), (&true.into(), &0.into()));
    desk.run_exactly("status out").ended(0, "Finished");
}

#[test]
fn the_advice_to_widen_the_scope_works_when_it_is_followed() {
    let desk = Desk::new();
    desk.site.page("/en/home", "<a href=/news>News</a>").page("/news", "News");

    desk.run("crawl SITE/en/home").ended(0, "add --scope host --refresh.");
    desk.run("crawl SITE/en/home --scope host --refresh");

    assert!(desk.asked().contains(&"/news".to_owned()));
}

#[test]
fn an_app_shell_and_a_script_redirect_point_to_render() {
    for html in [
        "<div id=root></div><script src=/app.js></script>",
        "<script>location.href='/home/'</script>",
    ] {
        let desk = Desk::new();
        desk.site.page("/", html);

        desk.run("crawl SITE/").ended(0, "add --render --refresh.");
    }
}

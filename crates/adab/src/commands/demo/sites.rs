//! The demo's five sites.

use adab_testweb::{Reply, Site, Web};

/// Starts them on loopback. Their names are reserved for examples, and are never looked up.
pub(super) fn start(web: &Web) -> [Site; 5] {
    let open = web.site("open.example");
    open.robots("User-agent: *\nDisallow: /private/\n");
    open.page(
        "/",
        page("en", "The open almanac", OPEN, &["/tides", "/draft", "/private/accounts", "/login"]),
    );
    open.page("/tides", page("en", "Why there are two tides a day", TIDES, &[]));
    open.on(
        "/draft",
        Reply::html(page("en", "A draft", "Not ready to be read.", &[]))
            .header("X-Robots-Tag", "noindex"),
    );

    // مثال.example
    let arabic = web.site("xn--mgbh0fb.example");
    arabic.robots("User-agent: *\nDisallow: /خاص/\n");
    arabic.page("/", page("ar", "مكتبة الأدب", LIBRARY, &["/آداب-الزيارة", "/خاص/رسائل"]));
    arabic.page("/آداب-الزيارة", page("ar", "آداب الزيارة", VISITING, &[]));

    let no_training = web.site("no-training.example");
    no_training.robots("User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /\n");
    no_training.page(
        "/",
        page(
            "en",
            "Essays, for people and search engines",
            "These essays may be found, but not trained on.",
            &[],
        ),
    );

    let reserved = web.site("reserved.example");
    reserved.on(
        "/.well-known/tdmrep.json",
        Reply::of("application/json", r#"[{"location": "/journal/", "tdm-reservation": 1}]"#),
    );
    reserved.page("/", page("en", "About the journal", JOURNAL, &["/journal/issue-1"]));
    reserved.page(
        "/journal/issue-1",
        page("en", "Issue 1", "The publisher reserves the right to mine this text.", &[]),
    );

    let challenged = web.site("challenged.example");
    challenged.page(
        "/",
        page(
            "en",
            "A shop",
            "Everything past this page is behind a bot challenge.",
            &["/catalogue", "/offers"],
        ),
    );
    challenged.on(
        "/catalogue",
        Reply::html("<title>Just a moment...</title>")
            .with_status(403)
            .header("cf-mitigated", "challenge"),
    );

    [open, arabic, no_training, reserved, challenged]
}

fn page(language: &str, title: &str, text: &str, links: &[&str]) -> String {
    let direction = if language == "ar" { "rtl" } else { "ltr" };
    let links: String =
        links.iter().map(|link| format!("<a href=\"{link}\">{link}</a> ")).collect();
    format!(
        "<!doctype html><html lang={language} dir={direction}><title>{title}</title>\
         <link rel=license href=\"https://creativecommons.org/licenses/by/4.0/\">\
         <nav>{links}</nav><main><h1>{title}</h1><p>{text}</p></main></html>"
    )
}

const OPEN: &str = "Short notes on the sea, the sky and the seasons. Anyone may read them, index them and learn from them.";
const TIDES: &str = "The Moon pulls the near side of the Earth more than its centre, and its centre more than the far side. The oceans \
                     bulge at both ends, and a coast passes through each bulge once a day.";
const LIBRARY: &str = "هذه مكتبة صغيرة تجمع مقالات قصيرة في الأدب وحسن المعاملة، وهي متاحة لكل من أراد أن يقرأ أو يتعلم.";
const VISITING: &str = "من آداب الزيارة أن تستأذن قبل الدخول، وأن تعرّف بنفسك، وألا تثقل على أهل البيت، فإن لم يؤذن لك فارجع راضيًا.";
const JOURNAL: &str = "This page is open to everyone. The issues of the journal are not, and a file on this site says so to machines.";

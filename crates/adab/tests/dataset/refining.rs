//! What makes a release a corpus: no listings or near duplicates, masks, quality rules and declared licences.

use adab_testweb::Reply;
use serde_json::json;

use crate::release::licensed;
use crate::{ARABIC, CRAWLER, Desk, ENGLISH, files, page, paths};

/// A text of 120 words that shares no phrase with that of another seed.
fn essay(seed: u64) -> String {
    let nouns = "tide moon harbour sailor river stone garden window market winter letter bridge lantern orchard";
    let nouns: Vec<&str> = nouns.split(' ').collect();
    let noun =
        |n: u64| nouns[adab_policy::fingerprint(&format!("{seed} {n}")) as usize % nouns.len()];
    let sentence = |n: u64| {
        let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|at| noun(5 * n + at));
        format!("The {a} and {b} with {c} follow {d} behind {e}.")
    };
    (0..12).map(sentence).collect::<Vec<_>>().join(" ")
}

/// The reason and detail of each omitted path.
fn omitted(desk: &Desk) -> Vec<String> {
    let lines = desk.read("out/omitted.tsv").replace(&desk.site.url(""), "");
    let mut lines: Vec<String> =
        lines.lines().skip(1).map(|line| line[33..].replace('\t', " ")).collect();
    lines.sort();
    lines
}

#[test]
fn of_near_duplicates_the_canonical_page_stays_unless_a_filter_took_it() {
    let desk = Desk::new();
    let canonical = format!("<link rel=canonical href='{}'>", desk.urls("/the-essay"));
    desk.site
        .page("/a", page(&canonical, &format!("{} Printed.", essay(1))))
        .page("/the-essay", page(&canonical, &essay(1)))
        .page("/b", page("", &essay(2)));
    desk.fetch("/a /the-essay /b", "--out crawl");
    let printed = desk.run("release crawl --out out --as jsonl");
    assert!(printed.contains("2        1  a near duplicate"), "{printed}");
    assert_eq!(omitted(&desk), ["/a near_duplicate /the-essay"]);
    assert_eq!(desk.rows("out")["/b"]["words"], 120);
    assert!(desk.read("out/report.html").contains("Omitted: a near duplicate"));
    assert_eq!(desk.release("--keep-duplicates").len(), 3);
    assert_eq!(paths(&desk.release("--reset keep-duplicates --exclude essay")), "/a /b");
}

#[test]
fn listings_and_soft_404s_have_no_row() {
    let desk = Desk::new();
    let teasers: String = (1..9)
        .map(|n| {
            format!(
                "<article><h2><a href=/post-{n}>Post {n}</a></h2><p>{}…</p></article>",
                &essay(n)[..150]
            )
        })
        .collect();
    desk.site
        .page("/tag/sea/", format!("<title>Tag: sea</title><body class='archive tag'><main><h1>Tag: sea</h1>{teasers}"))
        .page("/gone", "<title>404 Not Found</title><h1>Page not found</h1><p>Sorry, this page does not exist.")
        .on("/feed", Reply::of("application/rss+xml", "<rss><channel></channel></rss>"))
        .page("/a", page("", ENGLISH));
    desk.fetch("/tag/sea/ /gone /feed /a", "--out crawl");
    assert_eq!(paths(&desk.release("")), "/a");
    assert_eq!(
        omitted(&desk),
        ["/feed listing feed", "/gone not_found not_found", "/tag/sea/ listing tag"]
    );
    assert_eq!(desk.release("--keep-listings")["/tag/sea/"]["page_type"], "tag");
}

#[test]
fn personal_data_is_masked_in_every_file_unless_it_is_to_be_kept() {
    let desk = Desk::new();
    let contact = "huda@example.net ٠٥٠١٢٣٤٥٦٧";
    let html = page(
        &format!("<meta name=description content='{contact}'>"),
        &format!("{contact} {ARABIC}"),
    );
    desk.site
        .page("/a", html.replace("A title", contact))
        .page("/copy", html.replace("A title", contact));
    desk.fetch("/a /copy", "--out crawl");
    assert_eq!(desk.release("")["/a"]["text"], format!("[email] [phone] {ARABIC}"));
    assert_eq!(desk.manifest()["masked"], json!({"email": 3, "phone": 3}));
    let everything = desk.everything_in("out");
    assert!(!everything.contains("huda@") && !everything.contains("٠٥٠"));
    assert_eq!(desk.release("--keep-personal-data")["/a"]["description"], contact);
}

#[test]
fn quality_and_length_are_judged_on_plain_text_in_either_format() {
    let desk = Desk::new();
    desk.site
        .page("/good", page("", &format!("{}</p><h2>More</h2><p>{}", essay(1), essay(2))))
        .page("/spam", page("", &"Buy the best cheap watches and more. ".repeat(30)))
        .page("/short", page("", ENGLISH));
    desk.fetch("/good /spam /short", "--out crawl");
    let rows = desk.release("--filter-quality --min-words 30 --text markdown");
    assert!(rows["/good"]["text"].as_str().unwrap().contains("\n## More\n"), "{rows:?}");
    assert_eq!(omitted(&desk), ["/short too_short 21", "/spam low_quality top_ngram"]);
}

#[test]
fn a_declared_licence_holds_unless_the_page_is_stricter_and_omitted_text_is_not_shown() {
    let desk = Desk::new();
    desk.site
        .page("/blog/plain", page("", &essay(1)))
        .page("/blog/strict", page(&licensed("by-nc-nd/4.0"), &essay(2)))
        .page("/blogger", page("", &format!("UNLICENSED {}", essay(3))))
        .page("/ported", page(&licensed("by-sa/3.0/eg"), &essay(4)));
    desk.fetch("/blog/plain /blog/strict /blogger /ported", "--out crawl");
    let declared = format!("{},CC-BY-4.0,{}", desk.urls("/blog"), desk.urls("/terms"));
    let rows = desk.release(&format!("--license open --site-license {declared}"));
    assert_eq!(paths(&rows), "/blog/plain /ported");
    assert_eq!(
        [&rows["/blog/plain"]["license"], &rows["/blog/plain"]["license_source"]],
        ["CC-BY-4.0", "operator"]
    );
    assert!(desk.read("out/README.md").contains(&desk.urls("/terms")));
    assert!(!desk.everything_in("out").contains("UNLICENSED"));
    assert_eq!(paths(&desk.release("--license CC-BY-SA-3.0")), "/ported");
}

#[test]
fn a_crawled_file_is_copied_only_on_request_and_once() {
    let desk = Desk::new();
    desk.site
        .on("/a.zip", Reply::of("application/zip", "same"))
        .on("/copy.bin", Reply::of("application/zip", "same"));
    desk.fetch("/a.zip /copy.bin", "--out crawl");
    assert!(desk.release("")["/a.zip"]["file"].is_null());
    assert!(desk.release("--copy-files")["/a.zip"]["file"].is_string());
    assert_eq!(files(&desk.path("out/files")).len(), 1);
}

#[test]
fn a_text_that_is_cut_short_is_marked_and_counted() {
    let desk = Desk::new();
    desk.site
        .page("/whole", page("", ENGLISH))
        .page("/cut", format!("<p>{ARABIC}{}", "<p>a".repeat(500_000)));
    desk.fetch("/whole /cut", "--out crawl");
    assert!(desk.run("release crawl --out out --as jsonl").contains("1  marked as truncated"));
    let rows = desk.rows("out");
    assert_eq!([&rows["/whole"]["truncated"], &rows["/cut"]["truncated"]], [false, true]);
}

#[test]
fn annotations_match_a_url_in_any_unicode_form() {
    let desk = Desk::new();
    desk.site.page("*", page("", ARABIC)).robots("");
    desk.fetch("/أدب", "--out crawl");
    desk.write("a.csv", format!("url,topic\n{},manners\n", desk.urls("/ا\u{654}دب")));
    assert_eq!(
        desk.release("--annotations a.csv").into_values().next().unwrap()["topic"],
        "manners"
    );
}

#[test]
fn of_a_header_s_licence_and_the_page_s_own_the_stricter_holds() {
    let desk = Desk::new();
    let reserved = "<footer>© 2024 Amal. All rights reserved.</footer>";
    for (seed, (path, in_header, in_page)) in [
        ("/alone", "by/4.0", String::new()),
        ("/header", "by-nc-nd/4.0", licensed("by/4.0")),
        ("/page", "by/4.0", licensed("by-nc/4.0")),
        ("/reserved", "by/4.0", reserved.to_owned()),
    ]
    .into_iter()
    .enumerate()
    {
        let link = format!("<https://creativecommons.org/licenses/{in_header}/>; rel=license");
        let html = page(&in_page, &essay(seed as u64));
        desk.site.on(path, Reply::of("text/html", html).header("Link", &link));
    }
    desk.fetch("/alone /header /page /reserved", "--out crawl");
    let rows = desk.release("");
    let terms: Vec<_> =
        rows.values().map(|row| json!([row["license"], row["license_source"]])).collect();
    assert_eq!(
        json!(terms),
        json!([
            ["CC-BY-4.0", "header"],
            ["CC-BY-NC-ND-4.0", "header"],
            ["CC-BY-NC-4.0", "metadata"],
            [null, null]
        ])
    );
    assert_eq!(paths(&desk.release("--license open")), "/alone");
}

/// A PDF of one page that draws this content.
fn pdf(content: &str) -> Reply {
    let length = content.len();
    let file = format!(
        "%PDF-1.7
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R
  /Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >> endobj
4 0 obj << /Length {length} >> stream
{content}
endstream endobj
trailer << /Root 1 0 R >>
%%EOF"
    );
    Reply::of("application/pdf", file)
}

#[test]
fn a_crawled_pdf_is_released_and_found_and_a_scan_says_why_it_is_not() {
    let desk = Desk::new();
    desk.site
        .page(
            "/",
            page("", &format!("{ENGLISH} <a href=times.pdf>Times</a> <a href=scan.pdf>Map</a>")),
        )
        .on("/times.pdf", pdf("BT /F 12 Tf 50 700 Td (The ferry leaves at noon) Tj ET"))
        .on("/scan.pdf", pdf("BI /W 1 /H 1 /CS /G /BPC 8 ID x EI"));
    desk.run(&format!("crawl {} {CRAWLER} --out crawl", desk.urls("/")));
    let rows = desk.release("");
    assert_eq!(rows["/times.pdf"]["text"], "The ferry leaves at noon");
    assert!(rows["/scan.pdf"]["text"].is_null());
    assert!(rows["/scan.pdf"]["no_text"].as_str().unwrap().contains("scan"), "{rows:?}");
    desk.run("index crawl");
    let found = desk.run("search crawl ferry");
    assert!(found.contains("/times.pdf") && found.contains("leaves at noon"), "{found}");
}

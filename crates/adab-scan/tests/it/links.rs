use adab_scan::{Limit, LinkKind, MAX_TITLE_CHARS, resolve, scan};
use encoding_rs::{UTF_8, UTF_16LE, WINDOWS_1256};
use url::Url;

use crate::{hrefs, page};

fn resolved(href: &str, encoding: &'static encoding_rs::Encoding) -> String {
    resolve(&Url::parse("https://example.com/a/b.html").unwrap(), href, encoding).unwrap().into()
}

#[test]
fn c21_rel_is_a_set_of_tokens_that_ignore_case() {
    let page = page(
        r#"<a rel="noopener NOFOLLOW" href=/x><a rel=ugc,nofollow href=/y><a rel=nofollowed href=/z>"#,
    );
    assert_eq!(
        page.links.iter().map(|link| link.nofollow).collect::<Vec<_>>(),
        [true, true, false]
    );
}

#[test]
fn c24_the_first_real_base_with_an_href_counts() {
    let page = page(
        r#"<!-- <base href="https://old.example.net/"> --><template><base href=/t/></template>
        <base target=_top><base href="/lib/"><base href="/z/"><a href="p">"#,
    );
    let base = Url::parse(&resolved(&page.base.unwrap(), UTF_8)).unwrap();
    assert_eq!(resolve(&base, "p", UTF_8).unwrap().as_str(), "https://example.com/lib/p");
}

#[test]
fn c28_a_link_resolves_exactly_as_written() {
    for href in ["/i.php?/topic/5/&flag", "/s?z=a+b&a=%26", "/sale-50%25", "/q?a=1&copy=2&region=3"]
    {
        let page = page(format!("<a href='{href}'>"));
        let url = resolved(hrefs(&page, LinkKind::Page)[0], UTF_8);
        assert_eq!(url, format!("https://example.com{href}"));
    }
}

#[test]
fn c12_an_international_host_resolves_to_punycode() {
    assert_eq!(resolved("http://مثال.example:80/a", WINDOWS_1256), "http://xn--mgbh0fb.example/a");
}

#[test]
fn the_query_is_in_the_encoding_of_the_page_and_the_path_in_utf8() {
    assert_eq!(resolved("/ع?q=ع", WINDOWS_1256), "https://example.com/%D8%B9?q=%DA");
    assert_eq!(resolved("/?q=表", WINDOWS_1256), "https://example.com/?q=%26%2334920%3B");
    assert_eq!(resolved("/?q=ع", UTF_16LE), "https://example.com/?q=%D8%B9");
}

#[test]
fn every_kind_of_link_is_found() {
    let page = page(
        r#"<link rel=canonical href=c><link rel=alternate hreflang=ar href=ar><link rel=next href=n>
        <link rel=alternate type=application/rss+xml href=feed><link rel="alternate icon" href=ico>
        <link rel="alternate stylesheet" href=s.css><script src=s.js></script>
        <meta http-equiv=Refresh content="0; URL='r?a=1'"><meta http-equiv=refresh content=30>
        <A HREF = " a&#x2F;b&amp;c " href=second><area href=m><iframe src=i></iframe><frame src=f>
        <noscript><a href=ns></noscript><img src="data:,x" srcset="w,1.png 1x,2.png, 3.png 9w">
        <picture><source srcset=4.webp><img src=5.png></picture><video><source src=v.mp4></video>"#,
    );
    assert_eq!(
        hrefs(&page, LinkKind::Page),
        ["c", "ar", "n", "r?a=1", "a/b&c", "m", "i", "f", "ns"]
    );
    assert_eq!(hrefs(&page, LinkKind::Image), ["w,1.png", "2.png", "3.png", "4.webp", "5.png"]);
    assert_eq!(hrefs(&page, LinkKind::Style), ["s.css"]);
    assert_eq!(hrefs(&page, LinkKind::Script), ["s.js"]);
}

#[test]
fn what_only_looks_like_a_link_is_none() {
    let page = page(
        r#"<!-- <a href=1> --><textarea><a href=2></textarea><script>"<a href=3>"</script>
        <script><!-- <script></script> <a href=4> --></script><p title="<a href=5>">
        <svg><style/><![CDATA[ > <a href=6> ]]></svg><a href=real><a href="cut"#,
    );
    assert_eq!(hrefs(&page, LinkKind::Page), ["real"]);
}

#[test]
fn links_past_the_limit_refuse_the_page() {
    let html = "<a href=x>".repeat(3);
    assert_eq!(scan(html.as_bytes(), None, 3).unwrap().links.len(), 3);
    assert_eq!(scan(html.as_bytes(), None, 2).unwrap_err().name(), "links");
    assert_eq!(scan(b"<img srcset='a, b, c'>", None, 2), Err(Limit::Links));
}

#[test]
fn the_title_is_the_first_of_the_document_and_bounded() {
    let html = "<svg><title>icon</title></svg><title>\n Vec<T> &amp;\t co </title><title>2</title>";
    assert_eq!(page(html).title.unwrap(), "Vec<T> & co");
    let long = page(format!("<title>{}</title>", "ع".repeat(5000))).title.unwrap();
    assert_eq!(long.chars().count(), MAX_TITLE_CHARS);
}

#[test]
fn an_unclosed_title_hides_no_opt_out_and_leaks_no_text() {
    for (body, end) in [("", ""), ("<body>", "</title>"), ("", "<svg><title>icon</title></svg>")] {
        let page = page(format!("<title>News<meta name=robots content=noai>{body}<p>secret{end}"));
        assert_eq!((page.title.as_deref(), page.metas.len()), (Some("News"), 1));
    }
}

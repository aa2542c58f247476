use adab_scan::{
    EntryKind, Limit, MAX_SITEMAP_BYTES, MAX_SITEMAP_ENTRIES, SitemapError, read_sitemap,
    read_sitemap_up_to_limits,
};

use crate::{gzip, utf16};

const URLSET: &str = "<urlset><url><loc>https://example.com/ع</loc></url></urlset>";

fn locs(body: impl AsRef<[u8]>) -> Vec<String> {
    read_sitemap(body.as_ref()).unwrap().entries.into_iter().map(|entry| entry.loc).collect()
}

fn described(xml: &str) -> Vec<String> {
    let entries = read_sitemap(xml.as_bytes()).unwrap().entries;
    let date = |time: Option<jiff::Timestamp>| time.map_or("-".into(), |time| time.to_string());
    entries.iter().map(|it| format!("{:?} {} {}", it.kind, it.loc, date(it.lastmod))).collect()
}

#[test]
fn c32_each_way_of_writing_an_entry_gives_its_page() {
    let xml = "\u{feff}\n\n<?xml version='1.0'?><s:urlset xmlns:s='https://wrong'>
        <s:url><s:loc>\n  /a\n</s:loc></s:url>
        <url><loc><![CDATA[/b?x=1&y=2]]></loc></url>
        <url><image:image><image:loc>/i.png</image:loc></image:image><loc>/c?x=1&amp;y&#61;2</loc></url>
        <url><loc>/d?x=1&copy=2&z</loc></url></s:urlset>";
    assert_eq!(locs(xml), ["/a", "/b?x=1&y=2", "/c?x=1&y=2", "/d?x=1&copy=2&z"]);
}

#[test]
fn c33_an_index_lists_sitemaps_and_a_robots_file_is_none() {
    let index = read_sitemap(b"<sitemapindex><sitemap><loc>/index.xml</loc></sitemap>").unwrap();
    assert_eq!(index.entries[0].kind, EntryKind::Sitemap);
    let deep_page = format!("<html>{}\nhttps://example.com/\n", "<br>".repeat(300));
    for other in ["Sitemap: https://example.com/robots.txt", "", &deep_page] {
        assert_eq!(read_sitemap(other.as_bytes()), Err(SitemapError::NotASitemap));
    }
    assert_eq!(locs("<urlset/>"), [""; 0]);
}

#[test]
fn c33_a_sitemap_has_limits_of_its_own() {
    let padding = " ".repeat(11 << 20);
    assert_eq!(locs(format!("{URLSET}{padding}")).len(), 1);
    let megabyte = gzip(&[b' '; 1 << 20]);
    let bomb = gzip(&megabyte.repeat((MAX_SITEMAP_BYTES >> 20) + 1));
    assert_eq!(read_sitemap(&bomb), Err(Limit::SitemapSize.into()));
    let many = "http://a\n".repeat(MAX_SITEMAP_ENTRIES + 1);
    assert_eq!(read_sitemap(many.as_bytes()), Err(Limit::SitemapEntries.into()));
    let deep = format!("<urlset>{}", "<a>".repeat(1000));
    assert_eq!(read_sitemap(deep.as_bytes()), Err(Limit::XmlDepth.into()));
}

#[test]
fn a_sitemap_past_a_limit_gives_the_whole_entries_before_it() {
    let start = |body: String| {
        let sitemap = read_sitemap_up_to_limits(body.as_bytes()).unwrap();
        (sitemap.entries.len(), sitemap.cut_at)
    };
    let many = "http://a\n".repeat(MAX_SITEMAP_ENTRIES + 1);
    assert_eq!(start(many), (MAX_SITEMAP_ENTRIES, Some(Limit::SitemapEntries)));
    let long = format!("http://a/1\nhttp://a/{}", "2".repeat(MAX_SITEMAP_BYTES));
    assert_eq!(start(long), (1, Some(Limit::SitemapSize)));
    let deep =
        format!("<rss><item><link>/1</link></item><item><link>/2</link>{}", "<a>".repeat(300));
    assert_eq!(start(deep), (1, Some(Limit::XmlDepth)));
}

#[test]
fn an_entry_may_lack_its_loc() {
    assert_eq!(
        described("<sitemapindex><sitemap> http://a/1 </sitemap>"),
        ["Sitemap http://a/1 -"]
    );
}

#[test]
fn any_packing_and_encoding_reads_the_same() {
    let declared = format!("<?xml version='1.0' encoding='windows-1256'?>{URLSET}");
    for body in [
        gzip(URLSET.as_bytes()),
        gzip(&gzip(URLSET.as_bytes())),
        utf16(URLSET),
        encoding_rs::WINDOWS_1256.encode(&declared).0.to_vec(),
        format!("<br /><b>Warning</b>: oops<br>{URLSET}").into(),
        gzip(&utf16("# list\r\n\r\n https://example.com/ع \r\n")),
    ] {
        assert_eq!(locs(body), ["https://example.com/ع"]);
    }
}

#[test]
fn what_precedes_a_break_counts_but_not_half_a_url() {
    assert_eq!(
        locs("<urlset><url><loc>/a</loc></url><url><loc>/b</loc></url><url><loc>/c"),
        ["/a", "/b"]
    );
    let packed = gzip(b"http://a/1\nhttp://a/2");
    assert_eq!(locs(&packed[..packed.len() - 8]), ["http://a/1"]);
}

#[test]
fn dates_are_read_in_every_precision() {
    for (written, meant) in [
        ("2027", "2027-01-01T00:00:00Z"),
        ("2027-03", "2027-03-01T00:00:00Z"),
        ("2027-03-04", "2027-03-04T00:00:00Z"),
        ("2027-03-04T10:00+03:00", "2027-03-04T07:00:00Z"),
        ("2027-03-04 10:00:00", "2027-03-04T10:00:00Z"),
        ("yesterday", "-"),
    ] {
        let xml = format!("<urlset><url><lastmod>{written}</lastmod><loc>/a</loc></url></urlset>");
        assert_eq!(described(&xml), [format!("Page /a {meant}")]);
    }
}

#[test]
fn feeds_give_their_items_and_enclosures() {
    let rss = "<rss><channel><link>/home</link><image><url>http://a/logo</url></image>
        <item><link>/1</link><description>a<br>b</description><enclosure url='/1.mp3?a&amp;b'/>
        <pubDate>Mon, 03 Mar 2027 10:00:00 GMT</pubDate></item>
        <item><guid>http://a/2</guid></item><item><guid isPermaLink='false'>http://a/3</guid></item>";
    let at = "2027-03-03T10:00:00Z";
    let expected =
        [&format!("Page /1 {at}"), &format!("Enclosure /1.mp3?a&b {at}"), "Page http://a/2 -"];
    assert_eq!(described(rss), expected);
    let atom = "<feed><link href='/home'/><entry><link rel='edit' href='/e'/><link href='/1'/>
        <link rel='enclosure' href='/1.mp3'/><source><link href='/s'/></source></entry></feed>";
    assert_eq!(described(atom), ["Page /1 -", "Enclosure /1.mp3 -"]);
    assert_eq!(
        locs("<rdf:RDF><channel><link>/</link></channel><item><link>/1</link></item>"),
        ["/1"]
    );
}

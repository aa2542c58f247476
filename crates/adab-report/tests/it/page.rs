use adab_report::{Cell, Chart, Page, Table};

#[test]
fn markup_stays_text_wherever_it_is_put() {
    let text = "\"><script>alert(1)</script>\u{202E}";
    let mut table = Table::new([text, text]);
    table.row([Cell::from(text).link("javascript:alert(1)"), Cell::from(text).code()]);
    table.row([Cell::from("site").link("https://example.org/\"><script>")]);
    let mut page = Page::new(text);
    page.subtitle(text).figure(text, text).section(text).subsection(text).paragraph(text);
    page.paragraph(format!("`{text}` /{text} http://{}", text.repeat(9)));
    page.list([text]).preformatted(text).diff(text).table(table);
    page.chart(Chart::stacked(text, [text], [(text, [1])]));
    page.chart(Chart::over_time(text, [text], [(text, [1])]));
    let html = page.to_html();
    for forbidden in ["<script", "javascript:", "\u{202E}"] {
        assert!(!html.contains(forbidden), "{forbidden}");
    }
    assert!(html.contains("alert(1)") && html.contains("default-src 'none'"));
}

#[test]
fn bars_are_scaled_to_the_longest_and_columns_to_a_round_number() {
    let html = |chart| Page::new("").chart(chart).to_html();
    let bars = html(Chart::stacked("", ["a", "b"], [("x", [30, 10]), ("y", [0, 20])]));
    assert!(bars.contains(r#"class="c1" x="75.00%" width="25.00%""#), "{bars}");
    assert!(bars.contains(r#"class="c1" x="0.00%" width="50.00%""#));
    let columns = html(Chart::over_time("", ["a"], [("May", [300]), ("June", [0])]));
    assert!(columns.contains(r#"y="25.00%" height="75.00%""#) && columns.contains(">400<"));
}

#[test]
fn a_chart_of_nothing_or_of_huge_counts_still_draws() {
    for periods in [vec![], vec![("a", [0, 0])], vec![("a", [u64::MAX, u64::MAX])]] {
        let html = Page::new("").chart(Chart::over_time("", ["x", "y"], periods)).to_html();
        assert!(html.contains("<svg") && !html.contains("NaN") && !html.contains("inf%"));
    }
}

#[test]
fn an_arabic_page_runs_right_to_left_and_its_paths_keep_their_order() {
    let mut table = Table::new(["أ", "ب"]);
    table.row([
        Cell::url("/%D8%A3%D8%AE%D8%A8%D8%A7%D8%B1/2024/"),
        Cell::host("xn--mgbh0fb.example"),
    ]);
    let mut page = Page::in_language(adab_report::Language::Arabic, "تقرير");
    page.paragraph("اكتب `Disallow: /خاص$`").preformatted("Allow: /عام/1").table(table);
    page.paragraph(format!("https://a.example/{}/end.", "x".repeat(200)));
    let html = page.to_html();
    for part in [
        r#"<html lang="ar" dir="rtl">"#,
        "/<bdi>أخبار</bdi>/2024/",
        "<bdi>مثال</bdi>.example",
        r#"<code dir="ltr">Disallow: /<bdi>خاص</bdi>$</code>"#,
        "Allow: /<bdi>عام</bdi>/1",
        "x…x",
        "/end</span>.",
    ] {
        assert!(html.contains(part), "{part}");
    }
    assert!(
        Page::is_report(html.as_bytes()) && !Page::is_report("<!doctype html><p>Home".as_bytes())
    );
}

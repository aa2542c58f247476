use adab_report::{Cell, Chart, Page, Table};

#[test]
fn markup_stays_text_wherever_it_is_put() {
    let text = "\"><script>alert(1)</script>\u{202E}";
    let mut table = Table::new([text, text]);
    table.row([Cell::from(text).link("javascript:alert(1)"), Cell::from(text).code()]);
    table.row([Cell::from("site").link("https://example.org/\"><script>")]);
    let mut page = Page::new(text);
    page.subtitle(text).figure(text, text).section(text).subsection(text).paragraph(text);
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

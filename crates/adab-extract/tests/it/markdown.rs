//! How the text is written, whichever lines are chosen.

use adab_extract::{Extract, Options, TextFormat, extract_with};

fn whole(html: &str, format: TextFormat) -> Extract {
    extract_with(
        html,
        "https://site.test/a/b",
        &Options { format, whole_body: true, ..Options::default() },
    )
}

/// Each case is the markup, its plain text and its Markdown.
fn check(cases: &[(&str, &str, &str)]) {
    for (html, plain, markdown) in cases {
        assert_eq!(whole(html, TextFormat::Plain).text, *plain, "{html}");
        assert_eq!(whole(html, TextFormat::Markdown).text, *markdown, "{html}");
    }
}

#[test]
fn headings_lists_and_quotations_keep_their_structure() {
    check(&[
        (
            "<h2>Tea <a href=#tea>¶</a></h2><p>One<br>two<p>Three",
            "Tea\nOne\ntwo\nThree",
            "## Tea\n\nOne  \ntwo\n\nThree",
        ),
        (
            "<ol start=9><li>Boil<ul><li>water<li>milk</ul><li><p>Pour<p>Wait</ol><ul><li>Drink</ul>",
            "9. Boil\nwater\nmilk\n10. Pour\nWait\nDrink",
            "9. Boil\n   - water\n   - milk\n10. Pour\n\n    Wait\n\n- Drink",
        ),
        (
            "<blockquote><p>One<blockquote>Two</blockquote></blockquote>Three",
            "One\nTwo\nThree",
            "> One\n>\n> > Two\n\nThree",
        ),
    ]);
}

#[test]
fn emphasis_and_links_are_marked_and_text_is_never_taken_for_markup() {
    check(&[
        (
            "<b>a <i>b</i></b> <a href='c(1)'>d</a> <code>x`y</code>",
            "a b d x`y",
            "**a *b*** [d](https://site.test/a/c%281%29) `` x`y ``",
        ),
        ("<a href=javascript:go()>Go</a>", "Go", "Go"),
        (
            "<p># 2*3 &lt;script> [a](b) snake_case<p>1. Go",
            "# 2*3 <script> [a](b) snake_case\n1. Go",
            "\\# 2\\*3 \\<script> \\[a\\](b) snake_case\n\n1\\. Go",
        ),
        ("Now <del>100</del> 80", "Now 80", "Now ~~100~~ 80"),
    ]);
}

#[test]
fn tables_of_data_have_a_row_to_a_line_and_others_are_paragraphs() {
    check(&[
        (
            "<table><tr><th>Key<th colspan=2>Value<tr><td rowspan=2><p>a|b<td>1<td>2<tr><td>3<td>4</table>",
            "Key\tValue\na|b\t1\t2\n\t3\t4",
            "| Key | Value |  |\n| --- | --- | --- |\n| a\\|b | 1 | 2 |\n|  | 3 | 4 |",
        ),
        (
            "<table><tr><td><h1>Title</h1><p>Text<td>Side<tr><td>Foot</table>",
            "Title\nText\nSide\nFoot",
            "# Title\n\nText\n\nSide\n\nFoot",
        ),
    ]);
}

#[test]
fn code_keeps_its_layout_and_loses_its_line_numbers() {
    check(&[
        (
            "<pre><code class=language-rust>a(1);\n  b();\n</code><button>Copy</button></pre>",
            "a(1);\n  b();",
            "```rust\na(1);\n  b();\n```",
        ),
        (
            "<pre class=line-numbers><span class=ln>1</span>a = <b>1</b>\n<span style='user-select: none'>2</span>```</pre>",
            "a = 1\n```",
            "````\na = 1\n```\n````",
        ),
        (
            "<div class=highlight-c><table><tr><td class=linenos><pre>1\n2</pre><td><pre><div>a</div><div>b</div></pre></table></div>",
            "a\nb",
            "```c\na\nb\n```",
        ),
        ("<ul><li>Run<pre>a<br>b</pre></ul>", "Run\na\nb", "- Run\n\n  ```\n  a\n  b\n  ```"),
    ]);
}

#[test]
fn exponents_and_formulas_keep_their_meaning() {
    let same = |html, text| check(&[(html, text, text)]);
    same(
        "10<sup>-3</sup> H<sub>2</sub>O 2<sup>n</sup> 2<sup>n+1</sup> 1<sup>st</sup>",
        "10⁻³ H₂O 2^n 2^(n+1) 1st",
    );
    same(
        "So <math><mfrac><mi>a</mi><msup><mi>b</mi><mn>2</mn></msup></mfrac></math>.",
        "So $\\frac{a}{b^{2}}$.",
    );
    same(
        "So <span class=katex><span class=katex-mathml><math><semantics><mi>x</mi><annotation>\\chi</annotation></semantics></math></span><span class=katex-html>x</span></span>.",
        "So $\\chi$.",
    );
    same(
        "So <span hidden><math alttext='{\\displaystyle v}'></math></span><img class=mwe-math-fallback-image-inline alt=v>.",
        "So $v$.",
    );
    same("So <img alt='\\alpha'> <script type=math/tex>x_1</script>.", "So $\\alpha$ $x_1$.");
    check(&[(
        "So<math display=block alttext=x></math>it is",
        "So\n$$x$$\nit is",
        "So\n\n$$x$$\n\nit is",
    )]);
}

#[test]
fn footnotes_are_paired_with_their_marks() {
    check(&[(
        "<p>In 1990<sup><a id=r href=#n>1</a></sup>.<ol><li id=n>A note. <a href=#r>↩</a></ol>",
        "In 1990[1].\n1. A note.",
        "In 1990[^1].\n\n[^1]: A note.",
    )]);
}

#[test]
fn sections_have_their_anchors_and_their_bytes() {
    let html = "<p>Intro<section id=one><h1>One</h1><p>أ</section><a name=two></a><h2>Two</h2><dl><dt id=f>f()<dd>Does<dt>plain</dl><h3>Three</h3>";
    for (format, two) in [(TextFormat::Plain, "Two\n"), (TextFormat::Markdown, "## Two\n\n")] {
        let page = whole(html, format);
        let found: Vec<_> =
            page.sections.iter().map(|it| (&*it.heading, it.anchor.as_deref(), it.level)).collect();
        assert_eq!(
            found,
            [
                ("One", Some("one"), 1),
                ("Two", Some("two"), 2),
                ("f()", Some("f"), 7),
                ("Three", None, 3)
            ]
        );
        assert_eq!(&page.text[page.sections[1].range.clone()], two);
        assert_eq!(page.sections[3].range.end, page.text.len());
    }
}

#[test]
fn slotted_text_stands_where_its_slot_is() {
    let shadow =
        "<p>Before <slot></slot>, <slot name=a>unseen</slot>, <slot name=b>own</slot> after</p>";
    let html = format!(
        "<x-a><template shadowrootmode=open>{shadow}</template><i slot=a>named</i>plain</x-a>"
    );
    assert_eq!(whole(&html, TextFormat::Plain).text, "Before plain, named, own after");
}

#[test]
fn images_stand_between_paragraphs_in_markdown_without_icons_or_withheld_ones() {
    check(&[
        (
            "<p>One<figure><img src='data:,' data-src='t(1).png' alt='A [tea]'><noscript><img src=t.png alt='A [tea]'></noscript></figure><p>Two",
            "One\nTwo",
            "One\n\n![A \\[tea\\]](https://site.test/a/t%281%29.png)\n\nTwo",
        ),
        (
            "<ol><li>Boil<img srcset='/b.png 1x, /c.png 2x'></ol><p>Done",
            "1. Boil\nDone",
            "1. Boil\n\n   ![](https://site.test/b.png)\n\nDone",
        ),
        (
            "<p>One <img src=a.png width=16><img class=wp-smiley src=b.png><img src=javascript:c><span data-nosnippet><img src=d.png alt=Secret></span>",
            "One",
            "One",
        ),
        ("Go!<a href=/a>Now</a>", "Go!Now", "Go\\![Now](https://site.test/a)"),
    ]);
}

#[test]
fn callouts_are_quotations_that_name_their_kind() {
    check(&[
        (
            "<div class='admonition warning'><p class=admonition-title>Hot<p>Wait.</div><p>Drink",
            "Hot\nWait.\nDrink",
            "> [!warning] Hot\n>\n> Wait.\n\nDrink",
        ),
        (
            "<div class='alert alert-info'><ul><li>One<li>Two</ul></div>",
            "One\nTwo",
            "> [!info]\n> - One\n> - Two",
        ),
    ]);
}

//! A bilingual library catalogue: its robots.txt, its pages and its sitemap.

const WORDS: [&str; 2] = [
    "the reading room of this library keeps old maps and letters that were given to it by families from the coast",
    "تحفظ قاعة المطالعة في هذه المكتبة خرائط قديمة ورسائل أهدتها إليها أسر من مدن الساحل على مدى قرن كامل",
];

/// A number that looks unrelated to `seed`.
fn scatter(seed: usize) -> usize {
    ((seed as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) as usize
}

/// Every third rule has a wildcard. It refuses training only under `/scans/`.
pub fn robots(rules: usize) -> String {
    let rule = |number: usize| {
        let shelf = scatter(number) % 100_000;
        match number % 6 {
            0 => format!("Disallow: /*&view{shelf}=\n"),
            1 => format!("Disallow: /shelf/{shelf}/*.tiff$\n"),
            2 => format!("Allow: /shelf/{shelf}/cover\n"),
            3 => format!("Disallow: /رف/{shelf}/\n"),
            _ => format!("Disallow: /shelf/{shelf}/\n"),
        }
    };
    let start = "User-agent: *\nContent-Signal: /scans/ ai-train=no\nDisallow: /loans/\n";
    start.to_owned() + &(0..rules).map(rule).collect::<String>()
}

/// URLs that [`robots`] allows.
pub fn urls(site: &str, count: usize) -> Vec<String> {
    let url = |number| match number % 3 {
        0 => format!("{site}/shelf/{}/cover-{number}.html?lang=ar&view=1", 100_000 + number),
        1 => format!("{site}/كتاب/{number}"),
        _ => format!("{site}/book/{number}"),
    };
    (0..count).map(url).collect()
}

/// Each section is about a kilobyte, with two links. Two in three are in Arabic.
pub fn page(sections: usize) -> String {
    let section = |number: usize| {
        let words: Vec<&str> = WORDS[(number % 3).min(1)].split(' ').collect();
        let text = |seed: usize, length: usize| {
            let word = |at: usize| words[scatter(scatter(number * 3 + seed) + at) % words.len()];
            (0..length).map(word).collect::<Vec<_>>().join(" ")
        };
        format!(
            "<section id=s{number}><h2><a href=#s{number}>{}</a></h2><p>{}. <a href=\"/book/{number}\">{}</a> &amp; more.</p></section>\n",
            text(0, 4),
            text(1, 100),
            text(2, 3),
        )
    };
    format!(
        "<!doctype html><html lang=ar><meta charset=utf-8><title>الفهرس</title><meta name=robots content=max-snippet:-1>\
         <nav><a href=/>Home</a></nav><main>{}</main><footer>The library</footer>",
        (0..sections).map(section).collect::<String>()
    )
}

pub fn sitemap(entries: usize) -> String {
    let entry = |url: &String| {
        format!("<url><loc>{}</loc><lastmod>2026-05-01</lastmod></url>", url.replace('&', "&amp;"))
    };
    let entries: String = urls("https://library.example", entries).iter().map(entry).collect();
    format!("<urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">{entries}</urlset>")
}

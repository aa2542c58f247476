//! Prints what is extracted from HTML files in UTF-8, as a line of JSON for each: `extract FILE...`.

use std::io::{self, BufWriter, Write};

fn main() -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for path in std::env::args().skip(1) {
        let page = adab_extract::extract(
            &String::from_utf8_lossy(&std::fs::read(&path)?),
            "https://example.org/",
        );
        let row = serde_json::json!({
            "url": path,
            "title": page.title,
            "language": adab_extract::language(&page.text, page.declared_language.as_deref()),
            "declared_language": page.declared_language,
            "license": page.license.as_ref().map(adab_extract::License::as_str),
            "main_share": page.main_share,
            "text": page.text,
        });
        writeln!(out, "{row}")?;
    }
    out.flush()
}

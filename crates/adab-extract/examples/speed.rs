//! Extracts the text and language of HTML files in UTF-8, to be timed or profiled: `speed ROUNDS FILE...`.

use std::hint::black_box;

use adab_extract::{Options, WantedLinks, detect_language, extract_with};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let rounds: usize = arguments.next().ok_or("usage: speed ROUNDS FILE...")?.parse()?;
    let pages = arguments.map(std::fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
    let options = Options { links: WantedLinks::None, ..Options::default() };
    for html in std::iter::repeat_n(&pages, rounds).flatten() {
        let page = extract_with(html, "https://example.org/a", &options);
        black_box(detect_language(&page.text, page.declared_language.as_deref()));
    }
    Ok(())
}

//! Pages, read through the public interface.

mod cases;
mod corpora;
mod language;
mod license;
mod limits;
mod main_text;
mod markdown;
mod metadata;
mod nosnippet;
mod page_type;
mod source;
mod threads;

use adab_extract::Extract;

const PROSE: &str =
    "The river rose through the night, and by morning the lower fields were under water.";

fn extract(html: &str) -> Extract {
    adab_extract::extract(html, "https://site.test/news/page")
}

//! A web page for trying a robots.txt as one types, and the function that answers it.
//!
//! `adab tester` serves [`ASSETS`] and calls [`answer`] for the page. The static site in `site/` has the same
//! page call the same function, compiled to WebAssembly.

mod answer;

pub use answer::answer;

/// One of the page's files.
#[derive(Clone, Copy, Debug)]
pub struct Asset {
    /// Its name, relative to the page.
    pub name: &'static str,
    /// Its media type.
    pub content_type: &'static str,
    /// Its content.
    pub text: &'static str,
}

macro_rules! asset {
    ($name:literal, $type:literal) => {
        Asset {
            name: $name,
            content_type: concat!($type, "; charset=utf-8"),
            text: include_str!(concat!("../web/", $name)),
        }
    };
}

/// The page's files. `engine.js` asks the server; the static site replaces it.
pub const ASSETS: [Asset; 11] = [
    asset!("index.html", "text/html"),
    asset!("style.css", "text/css"),
    asset!("app.js", "text/javascript"),
    asset!("editor.js", "text/javascript"),
    asset!("engine.js", "text/javascript"),
    asset!("results.js", "text/javascript"),
    asset!("words.js", "text/javascript"),
    asset!("dom.js", "text/javascript"),
    asset!("file.js", "text/javascript"),
    asset!("keyboard.js", "text/javascript"),
    asset!("storage.js", "text/javascript"),
];

/// The file with this name. The empty name is the page itself.
pub fn asset(name: &str) -> Option<Asset> {
    ASSETS.into_iter().find(|asset| asset.name == if name.is_empty() { "index.html" } else { name })
}

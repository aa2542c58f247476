//! A URL or a path as an owner types it.

use std::borrow::Cow;

/// What a first segment ends in where it is a file's name. None is a top-level domain.
const FILE_ENDINGS: [&str; 19] = [
    "html", "htm", "php", "asp", "aspx", "jsp", "pdf", "txt", "xml", "json", "css", "js", "jpg",
    "jpeg", "png", "gif", "svg", "webp", "ico",
];

/// The URL or path that was meant. `cart/` and `about.html` get their slash, as the matcher would take them for hosts.
pub fn as_meant(typed: &str) -> Cow<'_, str> {
    let first = typed.split(['/', '?', '#']).next().unwrap_or_default();
    let is_path = match first.rsplit_once('.') {
        _ if first.is_empty() || first.contains(':') => false,
        Some((_, ending)) => FILE_ENDINGS.iter().any(|it| ending.eq_ignore_ascii_case(it)),
        None => !first.eq_ignore_ascii_case("localhost"),
    };
    if is_path { format!("/{typed}").into() } else { typed.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_gets_its_slash_and_a_url_stays() {
        for path in ["cart", "cart/a.b", "خاص/", "About.HTML", "index.php?a=b.c"] {
            assert_eq!(as_meant(path), format!("/{path}"));
        }
        for url in ["/a", "?a", "example.org/a", "localhost/a", "host:80/a", "https://a/b", ""] {
            assert_eq!(as_meant(url), url);
        }
    }
}

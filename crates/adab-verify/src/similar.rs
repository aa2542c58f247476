//! Finds the logged URLs that a person may mean by another.
//!
//! People copy a URL from a browser or a message, and so add `www`, a tracking parameter or another scheme to it.

use std::collections::BTreeSet;

use adab_folder::{FolderError, Line, Output};
use adab_policy::host_of;
use foldhash::HashMap;
use icu_normalizer::ComposingNormalizerBorrowed;
use percent_encoding::percent_decode_str;
use url::Url;

/// The pages and files with a `wanted` standing line whose URL differs from one of these only in its scheme, port,
/// `www`, letter case, Unicode form, final slash or index file, or by further query parameters. They come sorted.
pub fn similar_urls(
    output: &Output,
    urls: &[Url],
    wanted: impl Fn(&Line) -> bool,
) -> Result<Vec<String>, FolderError> {
    let mut asked = HashMap::<&str, HashMap<String, Vec<Query>>>::default();
    for url in urls {
        let paths = asked.entry(site_of(host_of(url))).or_default();
        paths.entry(path_of(url)).or_default().push(query_of(url));
    }
    let mut similar = Vec::new();
    for entry in (!asked.is_empty()).then(|| output.latest()).transpose()?.into_iter().flatten() {
        let line = entry?.line;
        let Some(paths) = asked.get(site_of(&line.host)).filter(|_| wanted(&line)) else {
            continue;
        };
        let Ok(url) = Url::parse(&line.url) else { continue };
        let query = query_of(&url);
        let is_near = |other: &Query| query.is_subset(other) || other.is_subset(&query);
        if paths.get(&path_of(&url)).is_some_and(|queries| queries.iter().any(is_near)) {
            similar.push(line.url);
        }
    }
    similar.sort_unstable();
    Ok(similar)
}

type Query = BTreeSet<String>;

fn site_of(host: &str) -> &str {
    host.strip_prefix("www.").unwrap_or(host)
}

fn path_of(url: &Url) -> String {
    let path = folded(url.path());
    let index_files = ["/index.html", "/index.htm", "/index.php"];
    let folder = index_files.iter().find_map(|name| path.strip_suffix(name));
    folder.unwrap_or(&path).trim_end_matches('/').to_owned()
}

fn query_of(url: &Url) -> Query {
    url.query().unwrap_or_default().split('&').filter(|it| !it.is_empty()).map(folded).collect()
}

fn folded(text: &str) -> String {
    let decoded = percent_decode_str(text).decode_utf8_lossy();
    ComposingNormalizerBorrowed::new_nfc().normalize(&decoded).to_lowercase()
}

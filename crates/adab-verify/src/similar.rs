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
    let mut asked = HashMap::<&str, HashMap<String, Queries>>::default();
    for url in urls {
        let paths = asked.entry(site_of(host_of(url))).or_default();
        paths.entry(path_of(url)).or_default().add(query_of(url));
    }
    asked.values_mut().flat_map(HashMap::values_mut).for_each(Queries::index);
    let mut similar = Vec::new();
    for entry in (!asked.is_empty()).then(|| output.latest()).transpose()?.into_iter().flatten() {
        let line = entry?.line;
        let Some(paths) = asked.get(site_of(&line.host)).filter(|_| wanted(&line)) else {
            continue;
        };
        let Ok(url) = Url::parse(&line.url) else { continue };
        if paths.get(&path_of(&url)).is_some_and(|queries| queries.are_near(&query_of(&url))) {
            similar.push(line.url);
        }
    }
    similar.sort_unstable();
    Ok(similar)
}

type Query = BTreeSet<String>;

/// The queries that were asked for at one path. A whole site may be `index.php`, so they are found by their parameters.
#[derive(Default)]
struct Queries {
    all: Vec<Query>,
    /// Those that have each parameter.
    having: HashMap<String, Vec<usize>>,
    /// Each under its rarest parameter alone, or under `None` if it has none.
    by_rarest: HashMap<Option<String>, Vec<usize>>,
}

impl Queries {
    fn add(&mut self, query: Query) {
        for parameter in &query {
            self.having.entry(parameter.clone()).or_default().push(self.all.len());
        }
        self.all.push(query);
    }

    fn index(&mut self) {
        for (number, query) in self.all.iter().enumerate() {
            let rarest = query.iter().min_by_key(|&parameter| self.having[parameter].len());
            self.by_rarest.entry(rarest.cloned()).or_default().push(number);
        }
    }

    /// Whether any has all of a query's parameters, or has no others.
    fn are_near(&self, query: &Query) -> bool {
        let having = |parameter| self.having.get(parameter).map_or(&[][..], Vec::as_slice);
        let Some(wider) = query.iter().map(having).min_by_key(|all| all.len()) else { return true };
        let keys = query.iter().cloned().map(Some).chain([None]);
        let mut narrower = keys.filter_map(|key| self.by_rarest.get(&key)).flatten();
        wider.iter().any(|&number| query.is_subset(&self.all[number]))
            || narrower.any(|&number| self.all[number].is_subset(query))
    }
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_is_near_those_with_more_or_fewer_parameters() {
        let query = |text: &str| text.split_terminator('&').map(str::to_owned).collect();
        let mut asked = Queries::default();
        for text in ["view=post&id=1", "view=post&id=2"] {
            asked.add(query(text));
        }
        asked.index();
        let near = ["", "id=2", "id=1&view=post&page=2"].map(|text| asked.are_near(&query(text)));
        let far =
            ["id=3", "view=post&id=3", "id=1&page=2"].map(|text| asked.are_near(&query(text)));
        assert_eq!((near, far), ([true; 3], [false; 3]));
    }
}

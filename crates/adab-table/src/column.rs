//! Picks the column that holds the URLs, from the names and a sample of the values.

use crate::error::Cause;
use crate::value::{looks_like_url, trim};

/// Names of URL columns, as [`fold`] leaves them. An earlier group wins over a later one.
const URL_NAMES: [&[&str]; 5] = [
    &["url"],
    &["urls", "uri", "pageurl", "targeturi", "warctargeturi", "metadataurl", "metaurl", "seedurl"],
    &[
        "link",
        "links",
        "href",
        "loc",
        "رابط",
        "الرابط",
        "روابط",
        "الروابط",
        "لینک",
        "پیوند",
        "lien",
        "enlace",
        "ссылка",
        "链接",
        "网址",
    ],
    &[
        "address",
        "webaddress",
        "website",
        "websites",
        "websiteurl",
        "site",
        "sites",
        "siteurl",
        "homepage",
        "seed",
        "seeds",
        "موقع",
        "الموقع",
        "المواقع",
    ],
    &["domain", "domains", "domainname", "host", "hosts", "hostname", "نطاق", "النطاق"],
];
const ID_NAMES: [&str; 5] = ["id", "ids", "recordid", "معرف", "المعرف"];

/// What the caller is after.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    /// URLs, in the column of this name if one is given.
    Urls(Option<&'a str>),
    /// URLs, or ids for the rows that have none.
    UrlsOrIds,
}

impl Wanted<'_> {
    /// How well a header cell names what is wanted: lower is better.
    pub fn rank(self, name: &str) -> Option<usize> {
        match self {
            Wanted::Urls(Some(wanted)) if same_name(name, wanted) => Some(0),
            Wanted::UrlsOrIds if is_id(name) => Some(URL_NAMES.len() + 1),
            _ => url_rank(name).map(|rank| rank + 1),
        }
    }
}

/// A column, with its first values that are not empty.
pub(crate) struct Column {
    /// The name, in several parts where the column is nested.
    pub path: Vec<String>,
    pub sample: Vec<String>,
}

impl Column {
    pub fn name(&self) -> String {
        self.path.join(".")
    }

    pub fn urls(&self) -> usize {
        self.sample.iter().filter(|value| looks_like_url(trim(value))).count()
    }
}

/// The positions of the columns that identify a row. At least one is there.
#[derive(Clone, Copy)]
pub(crate) struct Keys {
    pub url: Option<usize>,
    pub id: Option<usize>,
}

impl Keys {
    pub const FIRST: Keys = Keys { url: Some(0), id: None };

    pub fn choose(columns: &[Column], wanted: Wanted<'_>) -> Result<Keys, Cause> {
        let found = || list(columns.iter());
        let (url, id, wanted) = match wanted {
            Wanted::Urls(Some(name)) => {
                let exact = columns.iter().position(|column| column.name() == name);
                let url = exact.or_else(|| columns.iter().position(|c| same_name(&c.name(), name)));
                let missing = || Cause::NoSuchColumn { name: name.into(), found: found() };
                (Some(url.ok_or_else(missing)?), None, "URLs")
            }
            Wanted::Urls(None) => (url_column(columns, true)?, None, "URLs"),
            Wanted::UrlsOrIds => {
                // Beside ids, an unnamed column of URLs is more likely a note than the key.
                let id = columns.iter().position(|column| is_id(&column.name()));
                (url_column(columns, id.is_none())?, id, "URLs or ids")
            }
        };
        if url.is_none() && id.is_none() {
            return Err(Cause::NoColumn { wanted, found: found() });
        }
        Ok(Keys { url, id })
    }

    /// The cause for a row that has no key.
    pub fn missing(self, columns: &[Column]) -> Cause {
        let column = self.url.or(self.id).and_then(|at| columns.get(at));
        Cause::Missing(column.map_or_else(|| "url".into(), Column::name))
    }
}

fn url_column(columns: &[Column], by_values: bool) -> Result<Option<usize>, Cause> {
    // An "address" may be a street and a "host" a person, so only "url" is believed outright.
    let rank = |column: &Column| match url_rank(&column.name()) {
        Some(0) => Some(0),
        Some(rank) if column.urls() > 0 => Some(rank),
        _ if by_values && column.urls() * 2 > column.sample.len() => Some(URL_NAMES.len()),
        Some(rank) if column.sample.is_empty() => Some(URL_NAMES.len() + 1 + rank),
        _ => None,
    };
    let ranks: Vec<Option<usize>> = columns.iter().map(rank).collect();
    let Some(best) = ranks.iter().flatten().min() else { return Ok(None) };
    let fitting: Vec<usize> = (0..columns.len()).filter(|&at| ranks[at] == Some(*best)).collect();
    match fitting[..] {
        [only] => Ok(Some(only)),
        _ => Err(Cause::Ambiguous(list(fitting.iter().map(|&at| &columns[at])))),
    }
}

fn list<'a>(columns: impl Iterator<Item = &'a Column>) -> String {
    const SHOWN: usize = 40;
    let mut names: Vec<String> =
        columns.take(SHOWN + 1).map(|column| format!("\"{:.60}\"", column.name())).collect();
    if let Some(last) = names.get_mut(SHOWN) {
        *last = "…".into();
    }
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

fn url_rank(name: &str) -> Option<usize> {
    let name = fold(name);
    URL_NAMES.iter().position(|names| names.contains(&name.as_str()))
}

fn is_id(name: &str) -> bool {
    ID_NAMES.contains(&fold(name).as_str())
}

/// Whether two column names differ only in case, spacing and punctuation.
pub(crate) fn same_name(one: &str, other: &str) -> bool {
    one == other || (fold(one) == fold(other) && !fold(one).is_empty())
}

fn fold(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

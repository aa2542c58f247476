//! Query parameters that track a visitor, sort a list, turn its pages or act on a page.

use url::Url;

#[rustfmt::skip]
const TRACKING: &[&str] = &[
    "fbclid", "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "gad_source", "srsltid", "msclkid", "yclid", "ysclid",
    "twclid", "ttclid", "igshid", "li_fat_id", "mc_cid", "mc_eid", "mkt_tok", "_ga", "_gl", "_hsenc", "_hsmi",
    "__hstc", "__hssc", "__hsfp", "hsctatracking", "_openstat", "oly_anon_id", "oly_enc_id", "vero_id", "ref_src",
    "pk_campaign", "pk_kwd", "pk_source", "pk_medium", "at_medium", "at_campaign", "wt.mc_id",
];
const TRACKING_PREFIXES: &[&str] = &["utm_", "mtm_", "itm_"];

// The names and values below are in the form that `plain` gives.
#[rustfmt::skip]
const SORTING: &[&str] = &[
    "sort", "sortby", "sorting", "sortorder", "sortdir", "sortfield", "orderby", "ordering", "productlistorder",
];
/// These sort only with a direction as their value.
const DIRECTIONS: &[&str] = &["order", "o", "s", "dir", "direction", "orderway", "productlistdir"];
/// `order` and `o` also sort with one of these, while `order=Coleoptera` names beetles.
#[rustfmt::skip]
const COLUMNS: &[&str] = &[
    "name", "title", "date", "age", "size", "author", "owner", "price", "id", "type", "status",
    "priority", "newest", "oldest", "latest", "popular", "rating", "votes", "views",
    "summary", "description", "descr", "subject", "project", "component", "milestone", "version", "resolution",
    "severity", "reporter", "time", "created", "modified", "updated",
];

#[rustfmt::skip]
const PAGING: &[&str] = &[
    "page", "paged", "p", "pg", "pagenum", "pageno", "pagenumber", "pageindex", "start", "limitstart", "offset", "ofs",
    "from", "pagefrom", "skip", "after", "cursor", "cpage",
];

/// Parameters through which one script does many things.
#[rustfmt::skip]
const DISPATCHERS: &[&str] = &["action", "act", "a", "do", "op", "cmd", "task", "mode", "view", "veaction", "format", "output"];
#[rustfmt::skip]
const ACTIONS: &[&str] = &[
    "edit", "editsource", "delete", "diff", "blobdiff", "commitdiff", "blame", "revisions", "print", "printable",
    "printpage", "reply", "addtocart", "purge", "backlink", "blobplain",
];
/// Alone in a query these may name a site's own page, such as its history. Beside a page's name they are actions.
#[rustfmt::skip]
const ACTIONS_ON_A_PAGE: &[&str] = &[
    "history", "raw", "share", "email", "vote", "compare", "subscribe", "patch", "snapshot", "rss", "atom",
];
/// Parameters that are an action whatever their value.
#[rustfmt::skip]
const ACTION_NAMES: &[&str] = &[
    "oldid", "replytocom", "replyto", "addtocart", "addtowishlist", "addtocompare", "removeitem", "likecomment",
    "annotate",
];
/// The scripts through which forums take or print posts.
const ACTION_SCRIPTS: &[&str] =
    &["posting.php", "newreply.php", "newthread.php", "editpost.php", "printthread.php"];
/// Parameters that are an action when they are switched on. With another value they may name an item.
const SWITCHES: &[&str] = &["print", "printable", "edit", "export", "share", "ical"];
const SHARED_BY: &[&str] = &[
    "email",
    "facebook",
    "twitter",
    "x",
    "linkedin",
    "whatsapp",
    "telegram",
    "reddit",
    "pinterest",
];

/// The URL without the parameters that only tell analytics where a visitor came from.
pub fn without_tracking(url: Url) -> Url {
    without(url, |name, _| is_tracking(name))
}

pub(crate) fn is_tracking(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    TRACKING.contains(&&*name) || TRACKING_PREFIXES.iter().any(|start| name.starts_with(start))
}

/// The URL of the same list in its default order, and without an empty search. A link that sorts may be the only one to a page of the list, so
/// it is changed and not dropped.
pub fn without_sorting(mut url: Url) -> Url {
    // The column headings of Apache's and nginx's folder listings.
    if let Some([b'C', b'=', _, b';' | b'&', b'O', b'=', b'A' | b'D']) =
        url.query().map(str::as_bytes)
    {
        url.set_query(None);
    }
    without(url, |name, value| {
        let name = plain(name);
        let is_id = value.len() > 1 && value.bytes().all(|byte| byte.is_ascii_digit());
        (SORTING.contains(&&*name) && !is_id)
            // Mercurial's "more" link doubles this without end.
            || name == "revcount"
            || (value.is_empty() && ["q", "search", "query"].contains(&&*name))
            || (DIRECTIONS.contains(&&*name) && ["asc", "desc"].contains(&&*plain(value)))
            || (["order", "o"].contains(&&*name) && COLUMNS.contains(&&*plain(value)))
            || (["asc", "desc"].contains(&&*name) && ["0", "1"].contains(&value))
    })
}

/// Leaves the other parameters exactly as they were written.
fn without(mut url: Url, is_unwanted: impl Fn(&str, &str) -> bool) -> Url {
    let Some(query) = url.query() else { return url };
    let is_wanted = |pair: &&str| {
        pair.contains(';')
            || pair.split_once('=').is_none_or(|(name, value)| !is_unwanted(name, value))
    };
    if !query.split('&').all(|pair| is_wanted(&pair)) {
        let kept = query.split('&').filter(is_wanted).collect::<Vec<_>>().join("&");
        url.set_query(if kept.is_empty() { None } else { Some(&kept) });
    }
    url
}

/// Each parameter's name and value, as they are written.
pub(super) fn parameters(url: &Url) -> impl Iterator<Item = (&str, &str)> {
    let pairs = url.query().unwrap_or_default().split(['&', ';']).filter(|pair| !pair.is_empty());
    pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")))
}

pub(super) fn is_paging(name: &str) -> bool {
    PAGING.contains(&&*plain(name))
}

/// Whether the parameter commonly says which item to show.
pub(super) fn names_an_item(name: &str) -> bool {
    let name = plain(name);
    name.ends_with("id") || ["t", "title", "article", "item", "topic", "product"].contains(&&*name)
}

/// The part of a URL that makes it an action on a page, or an old version of one.
pub(super) fn action_in(url: &Url) -> Option<String> {
    let script = url.path().rsplit('/').next().unwrap_or_default();
    if ACTION_SCRIPTS.contains(&script) {
        return Some(script.to_owned());
    }
    let has_subject = parameters(url).nth(1).is_some();
    let action = parameters(url).find(|&(name, value)| {
        let (name, value) = (plain(name), plain(value));
        if DISPATCHERS.contains(&&*name) {
            let is_on_page = ACTIONS_ON_A_PAGE.contains(&&*value) || value.starts_with("export");
            // `view=history` and `mode=compare` choose among a site's sections as often as not.
            let is_verb = !["view", "mode"].contains(&&*name);
            ACTIONS.contains(&&*value) || (has_subject && is_verb && is_on_page)
        } else if SWITCHES.contains(&&*name) {
            ["", "yes", "true", "on", "pdf"].contains(&&*value)
                || value == "1"
                || SHARED_BY.contains(&&*value)
        } else {
            ACTION_NAMES.contains(&&*name)
        }
    });
    action.map(|(name, value)| format!("{name}={value}")).or_else(|| commit_in(url))
}

pub(super) fn is_commit_hash(text: &str) -> bool {
    text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A repository browser's page for one commit.
fn commit_in(url: &Url) -> Option<String> {
    let mut words = url.path().split('/').chain(parameters(url).map(|(_, value)| value));
    let view = words.find(|word| ["commit", "changeset", "diff", "patch"].contains(word))?;
    words.any(is_commit_hash).then(|| format!("{view} of one revision"))
}

/// In lower case, and without the separators that spellings differ by.
pub(super) fn plain(word: &str) -> String {
    word.chars().filter(|c| !matches!(c, '-' | '_')).map(|c| c.to_ascii_lowercase()).collect()
}

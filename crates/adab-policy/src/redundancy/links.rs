//! What a link promises, judged by its form, its text and the links that the host has shown before.

use adab_scan::Passage;
use url::Url;

use super::parameters::{action_in, is_paging, names_an_item, parameters, plain};
use super::parts::{Parts, date_pattern, first_folder, hash};
use super::seen::Seen;
use super::{Doubt, DoubtKind};

/// Path segments that show a page in another way, where they do not head content of their own.
#[rustfmt::skip]
pub(super) const VIEWS: &[&str] = &[
    "edit", "revisions", "commit", "commits", "diff", "patch", "blame", "print", "plain", "raw", "reply", "trackback",
];
/// The same, but these head content often enough that they need more evidence.
const AMBIGUOUS_VIEWS: &[&str] =
    &["history", "log", "stats", "export", "share", "embed", "amp", "feed"];
/// The segment that one of those replaces, in software that gives the ordinary view a name too.
const ORDINARY_VIEWS: &[&str] = &["tree", "blob", "src", "browser", "view", "wiki"];
const ARCHIVES: &[&str] =
    &["tag", "tags", "category", "categories", "author", "archive", "archives"];

/// How likely a link is to bring new text. A lesser one is followed sooner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    /// A sitemap or a feed lists it.
    Listed,
    /// It stands in the main content.
    Content,
    /// It stands in a menu, or leads to a list by tag, category or author.
    Menu,
    /// It is a known page with another parameter, or an archive by date.
    Variant,
    /// It combines filters, or shows a known page in another way.
    View,
    /// It acts on a page, and is not followed.
    Action,
}

/// What is expected of a link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Appraisal {
    /// Its place in the queue.
    pub promise: Promise,
    /// Why it may be skipped later, if it may.
    pub doubt: Option<Doubt>,
}

impl Appraisal {
    /// Judges a link by its URL alone, as one to another host must be.
    pub fn of(url: &Url, in_menu: bool) -> Self {
        if let Some(action) = action_in(url) {
            return Self::doubted(Promise::Action, Doubt::new(DoubtKind::Action, &action));
        }
        if let Some(pattern) = date_pattern(url) {
            return Self::doubted(Promise::Variant, Doubt::new(DoubtKind::Date, &pattern));
        }
        let is_archive = ARCHIVES.contains(&first_folder(url).trim_start_matches('/'));
        let promise = if in_menu || is_archive { Promise::Menu } else { Promise::Content };
        Self { promise, doubt: None }
    }

    pub(super) fn doubted(promise: Promise, doubt: Doubt) -> Self {
        Self { promise, doubt: Some(doubt) }
    }
}

/// The page that links are found on.
pub(super) struct Referrer<'a> {
    pub(super) url: &'a Url,
    pub(super) parts: Parts<'a>,
    pub(super) doubt: Option<&'a Doubt>,
    pub(super) has_new_text: bool,
}

/// The host's links and their texts so far.
#[derive(Debug, Default)]
pub(super) struct KnownLinks(pub(super) Seen);

impl KnownLinks {
    /// Returns the link's appraisal, and whether finding it made its page worth the request.
    pub(super) fn appraise(
        &mut self,
        from: &Referrer<'_>,
        url: &Url,
        text: &str,
        in_menu: bool,
    ) -> (Appraisal, bool) {
        let parts = Parts::of(url);
        self.note_commit(&parts);
        let mut appraisal = Appraisal::of(url, in_menu);
        if appraisal.doubt.is_some() {
            return (appraisal, false);
        }
        let words = Passage::of(text.as_bytes());
        // A link with words of its own names an item. Filters and tabs say the same on every page.
        let has_own_text = words.word_bytes > 0 && self.0.insert(words.words);
        let is_new = self.0.insert(parts.key);
        let added = || parts.all.iter().filter(|part| !from.parts.has(part));
        let turns_page =
            added().count() == 1 && added().all(|part| part.name.is_some_and(is_paging));

        if let Some(appraisal) = self.other_revision(url, &parts) {
            return (appraisal, false);
        }
        if let Some(doubt) = self.view(&parts, text) {
            return (Appraisal::doubted(Promise::View, doubt), false);
        }
        let is_vouched_for = has_own_text || (turns_page && from.has_new_text);
        if !is_vouched_for && let Some(doubt) = self.combination(from, url, &parts) {
            return (Appraisal::doubted(Promise::View, doubt), false);
        }
        let mut is_plain = !turns_page;
        if let Some(Variation { doubt, is_filter }) =
            self.variation(from, url, &parts, has_own_text)
        {
            if self.is_on_a_second_page(&doubt) {
                appraisal.doubt = Some(doubt);
            }
            if is_filter || appraisal.doubt.is_some() {
                appraisal.promise = Promise::Variant;
                is_plain = false;
            }
        }
        let is_useful = is_new && appraisal.doubt.is_none() && (is_plain || has_own_text);
        (appraisal, is_useful)
    }

    fn view(&self, parts: &Parts<'_>, text: &str) -> Option<Doubt> {
        let mut words = parts.all.iter().filter(|part| part.name.is_none());
        let word = words
            .find(|part| VIEWS.contains(&part.text) || AMBIGUOUS_VIEWS.contains(&part.text))?;
        // In `/history?id=7` the query says which page it is. In `/log?verbose=1` it only says how to show it.
        let has_subject = parts.all.iter().any(|part| {
            part.name.is_some_and(|name| {
                names_an_item(name) || (part.text != "1" && part.text.parse::<u64>().is_ok())
            })
        });
        let key = if has_subject { parts.key } else { parts.path_key };
        let latest = parts.all.iter().find(|part| part.name.is_none() && part.text == "HEAD");
        let page = key.wrapping_sub(word.hash).wrapping_sub(latest.map_or(0, |part| part.hash));
        let is_view = plain(text) == word.text
            || self.0.contains(page)
            || ORDINARY_VIEWS.iter().any(|view| self.0.contains(page.wrapping_add(hash(view))));
        is_view.then(|| Doubt::new(DoubtKind::View, word.text))
    }

    /// Filters commute: a page with filter A offers A and B, where B was offered by itself too. An item in a folder
    /// or a category was not.
    fn combination(&self, from: &Referrer<'_>, url: &Url, parts: &Parts<'_>) -> Option<Doubt> {
        let folder = first_folder(url);
        let goes_on =
            |kind| !from.has_new_text && from.doubt.is_some_and(|doubt| doubt.kind == kind);
        if url.path() == from.url.path() {
            let filters = || parts.all.iter().filter(|part| part.name.is_some());
            let commutes = filters()
                .any(|part| from.parts.has(part) && self.0.contains(parts.key_without(part)));
            let is_combined = filters().count() > 1 && (commutes || goes_on(DoubtKind::Filters));
            return is_combined.then(|| Doubt::new(DoubtKind::Filters, folder));
        }
        if from.has_new_text || url.query().is_some() || folder != first_folder(from.url) {
            return None;
        }
        let grows = parts.all.len() > from.parts.all.len()
            && from.parts.all.iter().all(|part| parts.has(part));
        // A filter takes one segment or two: `/red/` or `/colour/red/`.
        let mut key = parts.key;
        let commutes = from.parts.all.iter().rev().take(2).any(|part| {
            key = key.wrapping_sub(part.hash);
            self.0.contains(key)
        });
        let is_combined = (grows && commutes)
            || (goes_on(DoubtKind::Folders) && parts.all.len() >= from.parts.all.len());
        is_combined.then(|| Doubt::new(DoubtKind::Folders, folder))
    }

    /// How the link differs from a known page, where that is by one segment or one parameter, or by its whole query.
    fn variation(
        &mut self,
        from: &Referrer<'_>,
        url: &Url,
        parts: &Parts<'_>,
        has_own_text: bool,
    ) -> Option<Variation> {
        let by = |name: &str, value: &str, base, is_filter| {
            let varies = value.contains(|c: char| c.is_ascii_digit());
            let pattern = format!("{name}={}", if varies { "*" } else { value });
            Variation { doubt: Doubt { kind: DoubtKind::Parameter, pattern, base }, is_filter }
        };
        let (mut added, mut changed) = (None, None);
        for (name, value) in
            parameters(url).take(parts.all.len()).filter(|(name, _)| !is_paging(name))
        {
            let base = parts.key_without_all(|part| part.name == Some(name));
            if base == parts.key {
                continue;
            }
            if self.0.contains(base) {
                added = Some(by(name, value, base, !names_an_item(name)));
            } else if !names_an_item(name) && !self.0.insert(hash((name, base))) && !has_own_text {
                changed = Some(by(name, value, base, false));
            }
        }
        // A page's own links often carry a parameter that it was given, and it is that which they have in common.
        if added.as_ref().is_some_and(|added| added.is_filter) {
            return added;
        }
        let segment = parts.all.iter().find(|part| {
            !part.is_whole_value
                && parts.key_without(part) == from.parts.key
                && !part.text.bytes().all(|byte| byte.is_ascii_digit())
        });
        if let Some(segment) = segment {
            let doubt = Doubt {
                kind: DoubtKind::Subpage,
                pattern: segment.text.to_owned(),
                base: from.parts.key,
            };
            return Some(Variation { doubt, is_filter: false });
        }
        added.or(changed).or_else(|| {
            let names_a_page =
                parameters(url).any(|(name, _)| is_paging(name) || names_an_item(name));
            let (name, value) = parameters(url).next()?;
            (!names_a_page && self.0.contains(parts.path_key))
                .then(|| by(name, value, parts.path_key, false))
        })
    }

    /// `?id=1` to `?id=999` are all added to one page, and name items. What is added to many pages is a way to show
    /// them, so the doubt begins with the second page.
    fn is_on_a_second_page(&mut self, Doubt { pattern, base, .. }: &Doubt) -> bool {
        let on_first_page = hash((pattern, base));
        if self.0.insert(hash(("pattern", pattern))) {
            self.0.insert(on_first_page);
        }
        !self.0.contains(on_first_page)
    }
}

struct Variation {
    doubt: Doubt,
    /// Whether it adds a parameter that does not name an item.
    is_filter: bool,
}

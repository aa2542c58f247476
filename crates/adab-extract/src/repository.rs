//! Repository browsers, which show each file once, and around it logs, trees, diffs and statistics without end.

use std::ops::Range;

use crate::html::Attr;
use crate::metadata::Metadata;
use crate::outline::Outline;

/// The lines of the file that a page of cgit or gitweb shows.
pub(crate) fn file(outline: &Outline<'_>, page: &Metadata<'_>) -> Option<Range<usize>> {
    let is_blob_view = || {
        let query = page.url.as_ref().and_then(|url| url.query()).unwrap_or_default();
        query.split([';', '&']).any(|pair| pair == "a=blob")
            || page.url.as_ref().is_some_and(|url| url.path().contains("/blob/"))
    };
    let class = match () {
        _ if page.generator.starts_with("cgit") => "blob",
        _ if page.generator.starts_with("gitweb") && is_blob_view() => "page_body",
        _ => return None,
    };
    let is_file = |&at: &usize| outline.lists(&outline.elements[at], Attr::Class, class);
    (0..outline.elements.len()).find(is_file).map(|at| outline.lines_of(at))
}

/// Whether it is any other page of theirs, apart from the one about the project.
pub(crate) fn is_index(outline: &Outline<'_>, page: &Metadata<'_>) -> bool {
    let has_readme = || {
        outline.elements.iter().any(|it| {
            outline.raw(it, Attr::Id) == Some("summary") || outline.lists(it, Attr::Class, "readme")
        })
    };
    ["cgit", "gitweb"].iter().any(|name| page.generator.starts_with(name))
        && file(outline, page).is_none()
        && !has_readme()
}

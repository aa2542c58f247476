//! A repository browser shows each of its pages at each commit, branch and tag. The first that is found is followed,
//! and the others are doubted.

use url::Url;

use super::links::{Appraisal, KnownLinks, Promise};
use super::parameters::{is_commit_hash, parameters};
use super::parts::{Part, Parts, hash};
use super::{Doubt, DoubtKind};

const VIEWS: &[&str] = &["tree", "blob", "log", "shortlog", "refs", "browser"];
/// Path segments that come before a commit's id in the URL of that commit.
const COMMIT_VIEWS: &[&str] = &["commit", "changeset", "rev"];
/// The views that show a file itself.
const FILE_VIEWS: &[&str] = &["file", "blob", "tree", "src"];
/// The mark of a host that has linked to a commit.
const HAS_COMMITS: &str = "has commits";
/// What stands in a path for the latest commit.
const LATEST: &[&str] = &["HEAD", "tip"];

impl KnownLinks {
    /// Articles have hashes for ids too, so one in a path counts as a revision only once it has named a commit.
    pub(super) fn note_commit(&mut self, parts: &Parts<'_>) {
        if let Some(id) = commit_named_by(parts) {
            self.0.insert(hash(("commit", id.text)));
            self.0.insert(hash(HAS_COMMITS));
        }
    }

    /// The appraisal of a link to a known page at another revision, or to a known file in another view.
    pub(super) fn other_revision(&mut self, url: &Url, parts: &Parts<'_>) -> Option<Appraisal> {
        if let Some(doubt) = self.repeats_by_path(parts) {
            return Some(Appraisal::doubted(Promise::View, doubt));
        }
        let names: Vec<&str> = parameters(url)
            .take(parts.all.len())
            .filter(|(_, value)| is_commit_hash(value) || is_git_reference(value))
            .map(|(name, _)| name)
            .collect();
        if names.is_empty() {
            return None;
        }
        let is_commit = parameters(url).any(|(_, value)| is_commit_hash(value));
        let view = parts.all.iter().find(|part| VIEWS.contains(&part.text));
        // Elsewhere a hash may name a file.
        if is_commit && view.is_none() {
            return None;
        }
        let page = parts.key_without_all(|part| part.name.is_some_and(|it| names.contains(&it)));
        let is_path_known =
            view.is_some_and(|view| view.name.is_none()) && self.0.contains(parts.path_key);
        if !is_path_known && self.0.insert(page) {
            return None;
        }
        // A branch may have files of its own, so skipping its pages needs evidence.
        Some(if is_commit {
            let doubt = Doubt::new(DoubtKind::Action, "a known page at one revision");
            Appraisal::doubted(Promise::Action, doubt)
        } else {
            Appraisal::doubted(Promise::View, Doubt::new(DoubtKind::Revision, url.path()))
        })
    }

    /// Many browsers have paths of the form `/VIEW/REVISION/FILE`. A view is known by having come before a commit's id.
    fn repeats_by_path(&mut self, parts: &Parts<'_>) -> Option<Doubt> {
        if !self.0.contains(hash(HAS_COMMITS)) {
            return None;
        }
        let path = &parts.all[..parts.all.partition_point(|part| part.name.is_none())];
        let at = path.windows(2).position(|pair| {
            let (view, revision) = (hash(("view", pair[0].text)), pair[1].text);
            if is_commit_id(revision) && self.0.contains(hash(("commit", revision))) {
                self.0.insert(view);
            }
            LATEST.contains(&revision) || self.0.contains(view)
        })?;
        let (view, revision, has_file) = (&path[at], &path[at + 1], at + 2 < path.len());
        let page = parts.key_without(revision);
        let is_new_page = self.0.insert(hash(("any revision", page)));
        let is_new_file = self.0.insert(hash(("any view", page.wrapping_sub(view.hash))));
        if !is_new_page && !LATEST.contains(&revision.text) {
            Some(Doubt::new(DoubtKind::Revision, "/"))
        } else if has_file && !is_new_file && !FILE_VIEWS.contains(&view.text) {
            Some(Doubt::new(DoubtKind::View, view.text))
        } else {
            None
        }
    }
}

fn commit_named_by<'a>(parts: &Parts<'a>) -> Option<Part<'a>> {
    let mut pairs = parts.all.windows(2);
    let pair =
        pairs.find(|pair| COMMIT_VIEWS.contains(&pair[0].text) && is_commit_id(pair[1].text));
    pair.map(|pair| pair[1])
}

/// Git's whole hash, or Mercurial's short one.
fn is_commit_id(text: &str) -> bool {
    [12, 40].contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_git_reference(text: &str) -> bool {
    let kinds = ["refs/heads/", "refs/tags/", "refs/remotes/"];
    text == "HEAD" || kinds.iter().any(|kind| text.starts_with(kind))
}

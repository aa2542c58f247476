//! A site's refused pages whose text is not known, so that it cannot be cut out of the others (U17).

use adab_policy::Rule;
use foldhash::HashMap;
use url::Url;

use super::Withheld;
use crate::{Fingerprints, Kind, Line, PageText, Role, Settings};

#[derive(Default)]
pub(super) struct Unread {
    pages: HashMap<Url, Cause>,
    /// The gravest of their causes, once all are noted.
    gravest: Option<Cause>,
}

/// Why a page has no fingerprints.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    /// It was taken down first, so it cannot be asked for again.
    TakenDown,
    /// Release 0.1.0 took none. A resume asks for the page again.
    FirstRelease,
    /// Its site seemed to refuse everything. The crawl asks for the page again.
    Omitted,
}

impl Unread {
    /// Takes in the next line of a URL that is refused or taken down.
    pub(super) fn note(
        &mut self,
        line: &Line,
        url: &Url,
        settings: &Settings,
        is_taken_down: bool,
    ) {
        let was_served = matches!(line.status, Some(200..=299)) || line.source_file.is_some();
        let was_dropped = was_served && line.kind == Kind::Page && line.rule.is_usage_signal();
        // A page that we may no longer ask for is like one that was never fetched.
        let is_closed = matches!(line.rule, Rule::RobotsDisallow | Rule::Excluded)
            || matches!(line.status, Some(401..=403));
        let cause = match &line.fingerprints {
            Some(fingerprints) if fingerprints.is_lost() => Some(Cause::TakenDown),
            Some(fingerprints) => fingerprints.is_omitted().then_some(Cause::Omitted),
            None if was_dropped && settings.policy.revision == 1 && may_own_text(line, url) => {
                Some(Cause::FirstRelease)
            }
            None if was_served || is_closed => None,
            None => return,
        };
        match cause {
            Some(_) if is_taken_down => self.pages.insert(url.clone(), Cause::TakenDown),
            Some(cause) => self.pages.insert(url.clone(), cause),
            None => self.pages.remove(url),
        };
    }

    /// Takes in a line whose content was erased unread.
    pub(super) fn note_erased(&mut self, line: &Line, url: &Url) {
        if may_own_text(line, url) {
            self.pages.insert(url.clone(), Cause::TakenDown);
        }
    }

    pub(super) fn finish(&mut self) {
        self.gravest = self.pages.values().copied().max();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    /// How many of the pages a resume would ask for.
    pub(super) fn awaited(&self) -> usize {
        self.pages.values().filter(|&&cause| cause != Cause::TakenDown).count()
    }

    /// Whether a page of the site with this role may be used. Any page may hold a quotation. But an older crawl must
    /// open whole, and a takedown must not cost a site for ever, so those cost only the pages without text of their own.
    pub(super) fn permit(&self, role: Role) -> Result<(), Withheld> {
        match (self.gravest, role) {
            (Some(Cause::Omitted), _) => Err(Withheld::AwaitsFingerprints),
            (None, _) | (_, Role::Original) => Ok(()),
            (Some(Cause::FirstRelease), _) => Err(Withheld::AwaitsFingerprints),
            (Some(Cause::TakenDown), _) => Err(Withheld::CopyOfTakenDown),
        }
    }

    /// Each page with the mark that has the same effect in another folder.
    pub(super) fn marks(&self) -> impl Iterator<Item = PageText> {
        self.pages.iter().map(|(url, cause)| {
            let mark = match cause {
                Cause::Omitted => Fingerprints::omitted(),
                Cause::FirstRelease | Cause::TakenDown => Fingerprints::lost(),
            };
            PageText::new(url.clone(), mark)
        })
    }
}

fn may_own_text(line: &Line, url: &Url) -> bool {
    let is_media = |label: &str| {
        ["image/", "audio/", "video/", "font/"].iter().any(|it| label.starts_with(it))
    };
    Role::of_url(url) == Role::Original && !line.content_type.as_deref().is_some_and(is_media)
}

//! Gathers, for each site that has allowed pages, the text that its refused pages keep out of them (U17).

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::OnceLock;

use adab_extract::Extract;
use adab_policy::{Decision, Purpose, Rule, fingerprint};
use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use url::Url;

use super::unread::Unread;
use super::{Original, Reading, Withheld};
use crate::passages::{
    RefusedText, Role, Windows, all_text, loose_text, may_hold_passage, site_of,
};
use crate::{Archive, Entry, FolderError, Line, Output, PageText, StoredPage, Takedowns, page_key};

/// How many of a site's pages are read to tell what it repeats on most of them.
const SAMPLE_PAGES: usize = 24;
/// How much of each is held.
const SAMPLE_BYTES: usize = 1 << 20;
/// A page with a whole refused text and fewer words of its own is a copy, and says nothing about what the site repeats.
const FEWEST_OWN_WORDS: usize = 13;

/// What the first pass over the standing lines learns.
#[derive(Default)]
pub(super) struct Refusals {
    /// The hashes of the URLs that refuse the purpose.
    urls: HashSet<u64>,
    /// The hashes of the sites that have an allowed page.
    open_sites: HashSet<u64>,
    /// Those of the sites that have a refusing one.
    refusing_sites: HashSet<u64>,
    /// Those of the URLs that the operator's own bounds kept from being asked for. An earlier refusal still holds.
    unasked: HashSet<u64>,
}

/// The sites in whose pages refused text must be looked for.
#[derive(Default)]
pub(super) struct Sites(HashMap<String, Site>);

#[derive(Default)]
struct Site {
    /// Each with whether its page was taken down.
    fingerprints: HashSet<(PageText, bool)>,
    /// Refused pages that the archive holds, from before they refused or from a crawl for another purpose.
    stored: Vec<(StoredPage, bool)>,
    unread: Unread,
    /// The keys of its allowed pages.
    allowed: HashSet<i64>,
    sample: Sample,
    /// A hash of its refusals.
    version: u64,
    text: OnceLock<RefusedText>,
    /// The same with what the site repeats on most pages, which takes no sample of them to find.
    unspared_text: OnceLock<RefusedText>,
}

/// Some of a site's pages. Which ones does not depend on the order of the crawl.
#[derive(Default)]
pub struct Sample(BTreeMap<i64, StoredPage>);

fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl Refusals {
    pub(super) fn add_allowed(&mut self, line: &Line) {
        self.open_sites.insert(hash(site_of(&line.host)));
    }

    pub(super) fn add_refused(&mut self, line: &Line) {
        self.urls.insert(hash(&line.url));
        self.refusing_sites.insert(hash(site_of(&line.host)));
    }

    /// Notes a standing line that is no record, if it is the site's own refusal.
    pub(super) fn add_absent(&mut self, line: &Line, purpose: Purpose) {
        // A recheck passes on the fingerprints of what its crawl refused or erased.
        let is_passed_on = line.fingerprints.is_some() && line.rule == Rule::Excluded;
        let is_refusal = is_passed_on
            || line.rule == Rule::RobotsDisallow
            || matches!(line.status, Some(401..=403))
            || (line.rule.is_usage_signal() && line.uses.get(purpose) != Decision::Fetch);
        if is_refusal {
            self.add_refused(line);
        } else if matches!(line.rule, Rule::Limit | Rule::Excluded) {
            self.unasked.insert(hash(&line.url));
        }
    }

    /// Reads the log again for the text of what is refused, unless nothing is.
    pub(super) fn gather(self, output: &Output) -> Result<Sites, FolderError> {
        let takedowns = output.takedowns();
        let mut sites = Sites::default();
        let may_have_refused = output.settings().len() > 1 && !self.unasked.is_empty();
        let none_refuses = self.open_sites.is_disjoint(&self.refusing_sites) && !may_have_refused;
        if self.open_sites.is_empty() || (takedowns.is_empty() && none_refuses) {
            return Ok(sites);
        }
        let is_open = |host: &str| self.open_sites.contains(&hash(site_of(host)));
        let erased_unread = erased_by_first_release(output)?;
        let mut seen = HashSet::default();
        for entry in output.lines()? {
            let mut entry = entry?;
            let line = &entry.line;
            if !line.kind.is_content() || !is_open(&line.host) {
                continue;
            }
            let is_taken_down = !takedowns.is_empty() && takedowns.covers(&output.url_of(&entry)?);
            let is_refused = is_taken_down || self.urls.contains(&hash(&line.url));
            let was_refused = may_have_refused && self.unasked.contains(&hash(&line.url));
            if !is_refused && !was_refused {
                continue;
            }
            let site = sites.0.entry(site_of(&line.host).to_owned()).or_default();
            let url = output.url_of(&entry)?;
            if line.is_kept() && erased_unread.covers(&url) {
                site.unread.note_erased(line, &url);
            } else {
                site.unread.note(line, &url, output.settings_of(line)?, is_taken_down);
            }
            let has_text = match &line.fingerprints {
                Some(fingerprints) => !fingerprints.is_omitted(),
                None => is_refused && line.is_kept(),
            };
            let version = hash((&line.url, &line.sha256, &line.rendered, &line.fingerprints));
            if !has_text || !seen.insert(version) {
                continue;
            }
            site.version ^= version;
            match entry.line.fingerprints.take() {
                Some(fingerprints) => {
                    site.fingerprints.insert((PageText::new(url, fingerprints), is_taken_down));
                }
                None => site.stored.push((output.stored_page(&entry)?, is_taken_down)),
            }
        }
        for text in takedowns.texts() {
            let host = adab_policy::host_of(&text.url);
            if is_open(host) {
                let site = sites.0.entry(site_of(host).to_owned()).or_default();
                site.version ^= hash(text);
                site.fingerprints.insert((text.clone(), true));
            }
        }
        for site in sites.0.values_mut() {
            site.unread.finish();
            site.version = site.unread.marks().fold(site.version, |all, mark| all ^ hash(mark));
        }
        sites.0.retain(|_, site| site.version != 0);
        Ok(sites)
    }
}

/// What release 0.1.0 took down. It took no fingerprints before it erased a page.
fn erased_by_first_release(output: &Output) -> Result<Takedowns, FolderError> {
    let mut erased = Takedowns::default();
    for folder in output.folders() {
        for takedown in folder.takedowns()?.iter().filter(|takedown| takedown.format == 1) {
            erased.add(&takedown.target);
        }
    }
    Ok(erased)
}

impl Sample {
    /// Considers a page that may be used.
    pub fn offer(&mut self, output: &Output, entry: &Entry, url: &Url) -> Result<(), FolderError> {
        let rank = fingerprint(url.as_str());
        let is_beaten = self.0.len() == SAMPLE_PAGES && self.0.keys().next_back() < Some(&rank);
        let is_page = entry.line.content_type.as_deref().is_none_or(|label| label.contains("html"));
        // A front page often lists the latest posts.
        if is_beaten
            || !is_page
            || &url[url::Position::BeforePath..] == "/"
            || Role::of_url(url) != Role::Original
        {
            return Ok(());
        }
        self.0.insert(rank, output.stored_page(entry)?);
        if self.0.len() > SAMPLE_PAGES {
            self.0.pop_last();
        }
        Ok(())
    }

    /// Stops looking for the text that the site repeats on most of its pages.
    pub fn spare_boilerplate(&self, refused: &mut RefusedText, archive: &mut Archive) {
        if refused.is_empty() {
            return;
        }
        let mut texts = Vec::new();
        // A page that cannot be read is reported when its own turn comes.
        for body in self.0.values().filter_map(|page| page.load(archive).ok().flatten()) {
            let Some(page) = body.source().read() else { continue };
            let passages = refused.find(&page.text);
            let is_copy = passages.has_whole_text && passages.other_words < FEWEST_OWN_WORDS;
            if !is_copy && Role::of(&page, body.url()) == Role::Original && !body.is_alias(&page) {
                let text = all_text(&body.source()).unwrap_or_default();
                texts.push(text[..text.floor_char_boundary(SAMPLE_BYTES)].to_owned());
            }
        }
        refused.spare_boilerplate(&texts);
    }
}

impl Sites {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn add_allowed(
        &mut self,
        output: &Output,
        entry: &Entry,
        url: &Url,
    ) -> Result<(), FolderError> {
        let Some(site) = self.0.get_mut(site_of(&entry.line.host)) else { return Ok(()) };
        site.allowed.insert(fingerprint(&page_key(url)));
        site.sample.offer(output, entry, url)
    }

    /// A number that changes when the text that is kept out of this host's pages does. It is 0 where there is none.
    pub(super) fn version(&self, host: &str) -> u64 {
        self.0.get(site_of(host)).map_or(0, |site| site.version)
    }

    /// How many refused pages must be asked for again before their text can be cut.
    pub(super) fn awaited(&self) -> usize {
        self.0.values().map(|site| site.unread.awaited()).sum()
    }

    /// The text that this host's pages may not show.
    pub(super) fn text(&self, host: &str, archive: &mut Archive) -> Option<&RefusedText> {
        Some(self.0.get(site_of(host))?.text(archive))
    }

    pub(super) fn pages(&self, archive: &mut Archive) -> Vec<PageText> {
        let mut pages = Vec::new();
        for site in self.0.values() {
            pages.extend(site.texts(archive).map(|(text, _)| text));
            pages.extend(site.unread.marks());
        }
        pages
    }

    pub(super) fn leaves_whole<'t>(
        &self,
        host: &str,
        mut texts: impl Iterator<Item = &'t str>,
        archive: &mut Archive,
    ) -> bool {
        let Some(site) = self.0.get(site_of(host)) else { return true };
        let refused = site.unspared_text.get_or_init(|| site.read_unspared_text(archive));
        site.unread.is_empty() && texts.all(|text| !refused.is_in(&Windows::of(text)))
    }

    /// Cuts the refused text out of an allowed record, or says why nothing of it is left.
    pub(super) fn cut(
        &self,
        reading: &mut Reading,
        line: &Line,
        url: &Url,
        archive: &mut Archive,
    ) -> Result<(), Withheld> {
        let Some(site) = self.0.get(site_of(&line.host)) else { return Ok(()) };
        if let Some(page) = &mut reading.extract
            && site.cut_page(page, url, archive)?
        {
            reading.original = None;
        }
        // A file cannot be cut, so it goes whole.
        let label = line.content_type.as_deref();
        let text = reading.original.as_ref().and_then(|original| text_of_file(original, label));
        let Some(text) = text.filter(|text| may_hold_passage(text)) else { return Ok(()) };
        if reading.extract.is_none() {
            // The answer of an API shows the text of pages, as a listing does.
            site.unread.permit(Role::Listing)?;
        }
        if site.text(archive).is_in(&Windows::of(&text)) {
            reading.original = None;
        }
        Ok(())
    }

    /// Cuts the refused text out of a page that has been read. Returns `None` if it has none.
    pub(super) fn cut_copy(
        &self,
        page: &Extract,
        url: &Url,
        archive: &mut Archive,
    ) -> Result<Option<Extract>, Withheld> {
        let Some(site) = self.0.get(site_of(adab_policy::host_of(url))) else { return Ok(None) };
        let mut rest = page.clone();
        site.cut_page(&mut rest, url, archive)?;
        Ok(Some(rest).filter(|rest| rest != page))
    }
}

impl Site {
    fn text(&self, archive: &mut Archive) -> &RefusedText {
        self.text.get_or_init(|| self.read_text(archive))
    }

    /// Returns whether any of the page's main text was cut.
    fn cut_page(
        &self,
        page: &mut Extract,
        url: &Url,
        archive: &mut Archive,
    ) -> Result<bool, Withheld> {
        if !self.unread.is_empty()
            && page.description.iter().chain([&page.text]).any(|text| may_hold_passage(text))
        {
            self.unread.permit(Role::of(page, url))?;
        }
        let refused = self.text(archive);
        if refused.is_empty() {
            return Ok(false);
        }
        let passages = refused.cut_page(page, url);
        if !passages.are_most() {
            Ok(passages.words > 0)
        } else if passages.is_taken_down {
            Err(Withheld::CopyOfTakenDown)
        } else {
            Err(Withheld::CopyOfRefused)
        }
    }

    /// The text of each refused page, and whether that was taken down.
    fn texts(&self, archive: &mut Archive) -> impl Iterator<Item = (PageText, bool)> {
        let stored = self.stored.iter().filter_map(|(page, is_taken_down)| {
            // A takedown saves a page's fingerprints before it erases or tears its record.
            let fingerprints = page.fingerprints(archive)?;
            Some((PageText::new(page.url.clone(), fingerprints), *is_taken_down))
        });
        self.fingerprints.iter().cloned().chain(stored)
    }

    fn read_text(&self, archive: &mut Archive) -> RefusedText {
        let mut text = self.read_unspared_text(archive);
        self.sample.spare_boilerplate(&mut text, archive);
        text
    }

    fn read_unspared_text(&self, archive: &mut Archive) -> RefusedText {
        let mut text = RefusedText::default();
        for (PageText { fingerprints, .. }, is_taken_down) in self.texts(archive) {
            if !fingerprints.original().is_some_and(|original| self.allowed.contains(&original)) {
                text.add(&fingerprints, is_taken_down);
            }
        }
        text
    }
}

fn text_of_file(original: &Original, label: Option<&str>) -> Option<String> {
    match original {
        Original::Media(body) => loose_text(label, body),
        Original::Download(path) => loose_text(label, &crate::stored::read_download(path).ok()??),
    }
}

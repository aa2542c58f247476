//! Reads what may be used of a record: its text, or a file to copy.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use adab_extract::{Extract, License, LicenseSource, Options, Source, WantedLinks};
use adab_policy::sha256_hex;
use bytes::Bytes;
use http::HeaderMap;

use super::{Record, Usable, Withheld};
use crate::stored::LARGEST_READ_DOWNLOAD;
use crate::{Archive, FolderError, Line, Place, is_feed};

/// How much of a download is enough to tell its format.
const SNIFFED_BYTES: u64 = 4096;

/// What may be used of a record's content.
#[derive(Debug, Default)]
pub struct Reading {
    /// What it says, if it is in a format that has text.
    pub extract: Option<Extract>,
    /// The licence that it states or that its `Link` header does, whichever is stricter.
    pub license: Option<License>,
    /// The response's headers. A download has none.
    pub headers: HeaderMap,
    /// The size of the HTML that was read, if it is a web page.
    pub html_bytes: Option<usize>,
    /// Whether it is a feed, of which nothing is read or copied.
    pub is_feed: bool,
    /// Its bytes, if it is a file that may be copied as it is.
    pub original: Option<Original>,
}

/// A file that may be copied.
#[derive(Debug)]
pub enum Original {
    /// A download. Whoever copies it must check it with [`Line::check_hash`].
    Download(PathBuf),
    /// Media from the archive.
    Media(Bytes),
}

impl Usable<'_> {
    /// Reads a record. The content of one that is not [allowed](Record::is_allowed) is never opened, so its
    /// reading is empty. The text of its site's refused pages is cut out (U17).
    pub fn read(
        &self,
        record: &Record,
        archive: &mut Archive,
    ) -> Result<Result<Reading, Withheld>, FolderError> {
        self.read_with(record, archive, &Options::default())
    }

    /// As [`Usable::read`], with options for the text.
    pub fn read_with(
        &self,
        record: &Record,
        archive: &mut Archive,
        options: &Options<'_>,
    ) -> Result<Result<Reading, Withheld>, FolderError> {
        // On a site that refuses some text, a page's links help to tell whether it is a listing.
        let links = match options.links {
            WantedLinks::None if self.sites.version(&record.entry.line.host) > 0 => {
                WantedLinks::OfHeadings
            }
            links => links,
        };
        let options = &Options { links, ..*options };
        if !record.is_allowed() {
            return Ok(record.verdict.map(|_| Reading::default()));
        }
        let line = &record.entry.line;
        let mut reading = match (self.output.download_of(&record.entry)?, &line.warc) {
            (Some(path), _) => Reading::of_download(path, line, options)?,
            (None, Some(place)) => match Reading::of_response(place, line, archive, options)? {
                Some(reading) => reading,
                None => return Ok(Err(Withheld::TakenDown)),
            },
            (None, None) => {
                let cause = "it names no record for a page that was kept";
                return Err(self.output.damaged_line(&record.entry, cause));
            }
        };
        Ok(self.sites.cut(&mut reading, line, &record.url, archive).map(|()| reading))
    }
}

impl Reading {
    /// `None` where a takedown erased the record.
    fn of_response(
        place: &Place,
        line: &Line,
        archive: &mut Archive,
        options: &Options<'_>,
    ) -> Result<Option<Self>, FolderError> {
        let Some(served) = archive.content(place)? else { return Ok(None) };
        // The archive has checked a record that has a hash of its own.
        if place.blake3.is_none() {
            line.check_hash(&sha256_hex(&served.body), &archive.path_of(place))?;
        }
        let mut rendered = None;
        if let Some(place) = &line.rendered {
            let Some(content) = archive.content(place)? else { return Ok(None) };
            rendered = Some(content.body);
        }
        let source = Source {
            url: &line.url,
            content_type: served.content_type(),
            body: &served.body,
            rendered: rendered.as_deref(),
        };
        // A feed repeats its site's posts, those that refuse included.
        if is_feed(source.content_type, source.body) {
            return Ok(Some(Self { headers: served.headers, is_feed: true, ..Self::default() }));
        }
        let mut reading = Self::of_message(&source, &served.headers, options);
        if reading.extract.is_none() || source.is_document() {
            reading.original = Some(Original::Media(served.body));
        }
        Ok(Some(Self { headers: served.headers, ..reading }))
    }

    /// The text and the licence of a response that is in hand, and that may be used.
    pub fn of_message(source: &Source<'_>, headers: &HeaderMap, options: &Options<'_>) -> Self {
        let mut reading = Self::of(source, options);
        let links = headers.get_all("link").iter().filter_map(|link| link.to_str().ok());
        if let Some(license) = adab_extract::license_in_link_header(links, source.url) {
            reading.add_header_license(license);
        }
        reading
    }

    /// The header's licence holds unless the page itself says something stricter.
    fn add_header_license(&mut self, license: License) {
        let is_reserved = self.extract.as_ref().is_some_and(|extract| extract.reserves_rights);
        let is_stricter =
            |own: &License| license.family().is_some() && license.strictness() > own.strictness();
        if is_reserved || !self.license.as_ref().is_none_or(is_stricter) {
            return;
        }
        if let Some(extract) = &mut self.extract {
            extract.license = Some(license.clone());
            extract.license_source = Some(LicenseSource::Header);
        }
        self.license = Some(license);
    }

    fn of_download(path: PathBuf, line: &Line, options: &Options<'_>) -> Result<Self, FolderError> {
        let failed = FolderError::io(&path);
        let mut file = File::open(&path).map_err(failed)?;
        let mut head = Vec::new();
        file.by_ref().take(SNIFFED_BYTES).read_to_end(&mut head).map_err(failed)?;
        let content_type = line.content_type.as_deref();
        if is_feed(content_type, &head) {
            return Ok(Self::default());
        }
        let source = Source { url: &line.url, content_type, body: &head, rendered: None };
        if !source.may_have_text() || file.metadata().map_err(failed)?.len() > LARGEST_READ_DOWNLOAD
        {
            // A page that was not read may mark text with `data-nosnippet`.
            let original = (!source.is_html()).then_some(Original::Download(path));
            return Ok(Self { original, ..Self::default() });
        }
        let mut body = head.clone();
        file.read_to_end(&mut body).map_err(failed)?;
        line.check_hash(&sha256_hex(&body), &path)?;
        let source = Source { body: &body, ..source };
        let original = (!source.withholds_text()).then_some(Original::Download(path));
        Ok(Self { original, ..Self::of(&source, options) })
    }

    fn of(source: &Source<'_>, options: &Options<'_>) -> Self {
        let html_bytes = source.is_html().then(|| source.rendered.unwrap_or(source.body).len());
        let extract = source.read_with(options);
        let license = extract.as_ref().and_then(|extract| extract.license.clone());
        Self { extract, license, html_bytes, ..Self::default() }
    }
}

impl Line {
    /// Fails unless the content at this path has the hash that was logged. A verdict is about those bytes alone.
    pub fn check_hash(&self, found: &str, path: &Path) -> Result<(), FolderError> {
        if self.sha256.as_deref() == Some(found) {
            return Ok(());
        }
        let cause = format!("the content of {} does not have the hash that was logged", self.url);
        Err(FolderError::damaged(path, cause))
    }
}

//! A kept page that is read only to find out which text it holds. Text for use comes from [`Usable`](crate::Usable).

use std::io;
use std::path::{Path, PathBuf};

use adab_extract::{Extract, Source};
use adab_policy::normalise;
use bytes::Bytes;
use url::Url;

use crate::{Archive, Entry, Fingerprints, FolderError, Output, Place, page_key};

/// A larger download is only a file, even if it has text.
pub(crate) const LARGEST_READ_DOWNLOAD: u64 = 64 << 20;

/// Where one version of a page or file lies.
#[derive(Clone, Debug)]
pub struct StoredPage {
    /// Its URL.
    pub url: Url,
    /// The record of the response.
    pub warc: Option<Place>,
    /// The record of the rendered page.
    pub rendered: Option<Place>,
    download: Option<PathBuf>,
    content_type: Option<String>,
}

/// That version's bytes.
pub struct StoredBody<'a> {
    page: &'a StoredPage,
    body: Bytes,
    rendered: Option<Bytes>,
}

impl Output {
    /// Where the content of a line that [kept some](crate::Line::is_kept) lies.
    pub fn stored_page(&self, entry: &Entry) -> Result<StoredPage, FolderError> {
        Ok(StoredPage {
            url: self.url_of(entry)?,
            warc: entry.line.warc.clone(),
            rendered: entry.line.rendered.clone(),
            download: self.download_of(entry)?,
            content_type: entry.line.content_type.clone(),
        })
    }
}

impl StoredPage {
    /// The fingerprints of its text, if it owns any and can be read.
    pub fn fingerprints(&self, archive: &mut Archive) -> Option<Fingerprints> {
        Fingerprints::of_source(&self.load(archive).ok()??.source(), &self.url)
    }

    /// Its bytes, or `None` if they are erased or too many.
    pub fn load(&self, archive: &mut Archive) -> Result<Option<StoredBody<'_>>, FolderError> {
        let mut body_at = |place: &Option<Place>| match place {
            Some(place) => archive.content(place).map(|content| content.map(|it| it.body)),
            None => Ok(None),
        };
        let body = match &self.download {
            Some(path) => read_download(path).map_err(FolderError::io(path))?.map(Bytes::from),
            None => body_at(&self.warc)?,
        };
        let rendered = body_at(&self.rendered)?;
        Ok(body.map(|body| StoredBody { page: self, body, rendered }))
    }
}

impl StoredBody<'_> {
    /// Its URL.
    pub fn url(&self) -> &Url {
        &self.page.url
    }

    /// It as a response to be read.
    pub fn source(&self) -> Source<'_> {
        Source {
            url: self.page.url.as_str(),
            content_type: self.page.content_type.as_deref(),
            body: &self.body,
            rendered: self.rendered.as_deref(),
        }
    }

    /// The canonical URL in its extract, if that is another page's.
    pub fn canonical(&self, extract: &Extract) -> Option<Url> {
        let canonical = normalise(Url::parse(extract.canonical_url.as_deref()?).ok()?)?;
        (page_key(&canonical) != page_key(self.url())).then_some(canonical)
    }

    /// Whether it names another page as its canonical URL. Many sites wrongly name their front page everywhere.
    pub(crate) fn is_alias(&self, extract: &Extract) -> bool {
        self.canonical(extract).is_some_and(|url| url.path() != "/" || url.query().is_some())
    }
}

/// A download's bytes, unless it is too large to be read.
pub(crate) fn read_download(path: &Path) -> io::Result<Option<Vec<u8>>> {
    (path.metadata()?.len() <= LARGEST_READ_DOWNLOAD).then(|| std::fs::read(path)).transpose()
}

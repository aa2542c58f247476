//! Reads what a record holds: a page's text, or a file to copy.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use adab_extract::License;
use adab_folder::{Archive, Entry, FolderError, Output};
use adab_policy::sha256_hex;
use url::Url;

use super::checksummed::Checksummed;
use crate::Error;
use crate::error::At;
use crate::location::{damaged_line, download_of};

pub(super) const FILES: &str = "files";

/// A larger download is only a file, even if it is text.
const LARGEST_TEXT: u64 = 16 << 20;

/// What a record says, and what may be copied of it.
#[derive(Default)]
pub(super) struct Reading {
    pub(super) title: Option<String>,
    pub(super) text: Option<String>,
    pub(super) description: Option<String>,
    pub(super) language: Option<&'static str>,
    pub(super) license: Option<License>,
    pub(super) original: Option<Original>,
}

/// A download, or media from the archive.
pub(super) enum Original {
    Download(PathBuf),
    Media(adab_folder::Content),
}

impl Reading {
    /// `None` where a takedown erased the record.
    pub(super) fn of(
        output: &Output,
        archive: &mut Archive,
        entry: &Entry,
    ) -> Result<Option<Self>, Error> {
        let line = &entry.line;
        if let Some(path) = download_of(output, entry)? {
            return Self::of_download(path, entry).map(Some);
        }
        let Some(place) = &line.warc else {
            return Err(damaged_line(output, entry, "it names no record for a page that was kept"));
        };
        let Some(served) = archive.content(place)? else { return Ok(None) };
        check_hash(&sha256_hex(&served.body), entry, &archive.path_of(place))?;
        let Some(rendered) = line.rendered.as_ref().map_or(Ok(Some(None)), |place| {
            archive.content(place).map(|content| content.map(Some))
        })?
        else {
            return Ok(None);
        };
        let reading = match &rendered {
            // Whatever its tags claim, a rendered page is in UTF-8.
            Some(page) => Some(Self::of_page(adab_extract::extract_rendered(
                &String::from_utf8_lossy(&page.body),
                &adab_scan::decode(&served.body, served.content_type()).text,
                &line.url,
            ))),
            None => Self::of_text(&served.body, served.content_type(), &line.url),
        };
        let links = served.headers.get_all("link").iter().filter_map(|link| link.to_str().ok());
        let in_header = adab_extract::license_in_link_header(links, &line.url);
        let mut reading = reading
            .unwrap_or_else(|| Self { original: Some(Original::Media(served)), ..Self::default() });
        reading.license = reading.license.or(in_header);
        Ok(Some(reading))
    }

    fn of_download(path: PathBuf, entry: &Entry) -> Result<Self, Error> {
        let label = entry.line.content_type.as_deref();
        let mut file = File::open(&path).at(&path)?;
        let mut body = Vec::new();
        file.by_ref().take(4096).read_to_end(&mut body).at(&path)?;
        let is_html = adab_scan::is_html(label, &body);
        let is_text = is_plain(label) && file.metadata().at(&path)?.len() <= LARGEST_TEXT;
        let mut reading = Self::default();
        if is_html || is_text {
            file.read_to_end(&mut body).at(&path)?;
            check_hash(&sha256_hex(&body), entry, &path)?;
            reading = Self::of_text(&body, label, &entry.line.url).unwrap_or_default();
        }
        // A copy of the page would hold what its text leaves out (U8).
        let withholds =
            is_html && adab_extract::has_nosnippet(&adab_scan::decode(&body, label).text);
        reading.original = (!withholds).then_some(Original::Download(path));
        Ok(reading)
    }

    /// `None` where the body is neither HTML nor plain text.
    fn of_text(body: &[u8], label: Option<&str>, url: &str) -> Option<Self> {
        if adab_scan::is_html(label, body) {
            return Some(Self::of_page(adab_extract::extract(
                &adab_scan::decode(body, label).text,
                url,
            )));
        }
        let text = is_plain(label).then(|| adab_scan::decode(body, label).text)?;
        // Servers label all kinds of files as plain text.
        (!text.contains('\0')).then(|| Self {
            language: adab_extract::language(&text, None),
            text: Some(text.into_owned()),
            ..Self::default()
        })
    }

    fn of_page(page: adab_extract::Extract) -> Self {
        Self {
            language: adab_extract::language(&page.text, page.declared_language.as_deref()),
            title: page.title,
            text: Some(page.text),
            description: page.description,
            license: page.license,
            original: None,
        }
    }
}

fn is_plain(label: Option<&str>) -> bool {
    let essence = label.unwrap_or_default().split(';').next().unwrap_or_default().trim();
    ["text/plain", "text/markdown"].iter().any(|plain| essence.eq_ignore_ascii_case(plain))
}

/// The verdict is about the bytes that the log names, and no others.
fn check_hash(found: &str, entry: &Entry, path: &Path) -> Result<(), Error> {
    if entry.line.sha256.as_deref() == Some(found) {
        return Ok(());
    }
    let cause = format!("the content of {} does not have the hash that was logged", entry.line.url);
    Err(FolderError::damaged(path, cause).into())
}

impl Original {
    /// Copies it into the release under the name of its hash, and returns that path.
    pub(super) fn copy(&self, entry: &Entry, url: &Url, release: &Path) -> Result<String, Error> {
        // Threads may copy the same bytes at once, so each writes under a name of its own first.
        let aside = format!("{FILES}/{}-{}", entry.folder, entry.number);
        let mut copy = Checksummed::create(release, &aside)?;
        let (mut source, origin): (Box<dyn Read>, _) = match self {
            Self::Download(path) => (Box::new(File::open(path).at(path)?), path.clone()),
            Self::Media(content) => (Box::new(&content.body[..]), release.join(&aside)),
        };
        io::copy(&mut source, &mut copy).at(&release.join(&aside))?;
        let sha256 = copy.finish()?.sha256;
        check_hash(&sha256, entry, &origin)?;

        let folder = format!("{FILES}/{}", &sha256[..2]);
        let name = format!("{folder}/{sha256}{}", extension(url));
        fs::create_dir_all(release.join(folder))
            .and_then(|()| fs::rename(release.join(aside), release.join(&name)))
            .at(&release.join(&name))?;
        Ok(name)
    }
}

fn extension(url: &Url) -> String {
    let is_plain = |ending: &&str| {
        (1..=8).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    let path = url.path().to_ascii_lowercase();
    match path.rsplit_once('.').filter(|(_, ending)| is_plain(ending)) {
        Some((stem, ending)) if stem.ends_with(".tar") => format!(".tar.{ending}"),
        Some((_, ending)) => format!(".{ending}"),
        None => String::new(),
    }
}

//! Turns one record into the draft of a row, or says why it gets none. The cheapest checks come first.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use adab_extract::{Extract, License, LicenseSource, PageType};
use adab_folder::{Archive, Reading, Record, Usable, page_key};
use adab_refine::{Language, LanguageModel, Signature, Words, find_flaw};
use url::Url;

use super::annotations::Annotations;
use super::drafts::{Draft, Fate};
use super::duplicates::{Candidate, Preference};
use super::filter::Filter;
use super::licenses::Declared;
use super::omitted::{Omission, name_of};
use super::row::{Content, Row};
use super::{LeftOut, ReleaseOptions, TextFormat, files};
use crate::Error;

/// Makes drafts, on any thread.
pub(super) struct Refiner<'a> {
    options: &'a ReleaseOptions,
    annotations: &'a Annotations,
    /// Where the release is being written.
    folder: &'a Path,
    filter: Filter,
    declared: Vec<Declared>,
    model: Option<LanguageModel>,
}

impl<'a> Refiner<'a> {
    pub(super) fn new(
        options: &'a ReleaseOptions,
        annotations: &'a Annotations,
        folder: &'a Path,
    ) -> Result<Self, Error> {
        let read_model = |path: &Path| {
            let file = File::open(path).map_err(|error| error.to_string());
            file.and_then(|file| LanguageModel::read(BufReader::new(file)))
                .map_err(|cause| Error::Input(format!("{}: {cause}", path.display())))
        };
        Ok(Self {
            options,
            annotations,
            folder,
            filter: Filter::new(options)?,
            declared: Declared::all(&options.site_license)?,
            model: options.language_model.as_deref().map(read_model).transpose()?,
        })
    }

    pub(super) fn draft(
        &self,
        usable: &Usable<'_>,
        archive: &mut Archive,
        record: Record,
    ) -> Result<Draft, Error> {
        let omit = |reason: LeftOut| Ok(Omission::new(&record.url, reason).into());
        let verdict = match record.verdict {
            Err(withheld) => return omit(withheld.into()),
            Ok(_) if self.filter.excludes(&record.url) => return omit(LeftOut::Excluded),
            Ok(verdict) => verdict,
        };
        let plain = adab_extract::Options { skip_links: true, ..Default::default() };
        let mut reading = match usable.read_with(&record, archive, &plain)? {
            Ok(reading) => reading,
            Err(withheld) => return omit(withheld.into()),
        };
        let (mut content, signature) = match self.judge(&record, &mut reading) {
            Ok(judged) => judged,
            Err(omission) => return Ok((*omission).into()),
        };
        // Every rule judges the plain text, so that both formats have the same rows.
        if self.options.text == TextFormat::Markdown && content.text.is_some() {
            let markdown =
                adab_extract::Options { format: adab_extract::TextFormat::Markdown, ..plain };
            match usable.read_with(&record, archive, &markdown)? {
                Ok(reading) => content.text = reading.extract.map(|page| page.text),
                Err(withheld) => return omit(withheld.into()),
            }
        }
        if !self.options.keep_personal_data {
            content.mask();
        }
        if let Some(original) = &reading.original
            && files::is_copied(&record.entry.line, self.options)
        {
            content.file = Some(files::copy(original, &record, self.folder)?);
        }
        let candidate = self.candidate(&record, &content, signature);
        Ok(Draft::new(&Fate::Row(Box::new(Row::new(record, verdict, content))), candidate))
    }

    /// The row's content and its text's signature, unless a filter objects.
    fn judge(
        &self,
        record: &Record,
        reading: &mut Reading,
    ) -> Result<(Content, Option<Signature>), Box<Omission>> {
        let (url, line) = (&record.url, &record.entry.line);
        let (license, license_source) = self.license(record, reading).unzip();
        if !self.filter.takes_license(license.as_ref()) {
            let stated = license.as_ref().map(License::as_str).unwrap_or_default();
            return Err(Omission::new(url, LeftOut::License).because(stated).into());
        }
        let page = reading.extract.take();
        let (language, score) = page.as_ref().and_then(|page| self.language(page)).unzip();
        if !self.filter.takes_language(language) {
            let found = language.map(Language::tag).unwrap_or_default();
            return Err(Omission::new(url, LeftOut::Language).because(found).into());
        }
        let mut content = Content {
            language: language.map(|language| language.tag().to_owned()),
            language_score: score.map(|score| (f64::from(score) * 1000.0).round() / 1000.0),
            license: license.as_ref().and_then(|license| license.spdx.clone()),
            license_url: license.and_then(|license| license.url),
            license_source: license_source.map(str::to_owned),
            ..Content::default()
        };
        let Some(page) = page else {
            if reading.is_feed && !self.options.keep_listings {
                return Err(Omission::new(url, LeftOut::Listing).because("feed").into());
            }
            if self.options.min_words > 0 {
                return Err(Omission::new(url, LeftOut::TooShort).because("0").into());
            }
            return Ok((
                Content {
                    title: line.title.clone(),
                    truncated: line.truncated.then_some(true),
                    ..content
                },
                None,
            ));
        };

        let words = Words::of(&page.text);
        // The operator asked for a download by name, so it is never taken for a listing or a near duplicate.
        let is_download = line.file.is_some();
        if let Some((reason, detail)) = self.objection(&page, &words, language, is_download) {
            return Err(Omission::new(url, reason).because(&detail).showing(&page.text).into());
        }
        let is_compared = !self.options.keep_duplicates && !is_download;
        let signature = if is_compared { words.signature() } else { None };
        content = Content {
            title: page.title,
            text: page.no_text.is_none().then_some(page.text),
            no_text: page.no_text.map(str::to_owned),
            description: page.description,
            author: page.author,
            published: page.published,
            canonical_url: page.canonical_url,
            page_type: reading.html_bytes.map(|_| page.page_type.name().to_owned()),
            words: Some(words.count()),
            truncated: Some(page.truncated || line.truncated),
            ..content
        };
        Ok((content, signature))
    }

    /// Why a page's text is not wanted, with a detail for `omitted.tsv`.
    fn objection(
        &self,
        page: &Extract,
        words: &Words,
        language: Option<&Language>,
        is_download: bool,
    ) -> Option<(LeftOut, String)> {
        let by_type = match page.page_type {
            _ if self.options.keep_listings || is_download => None,
            PageType::NotFound => Some(LeftOut::NotFound),
            PageType::Password => Some(LeftOut::Password),
            page_type => page_type.is_listing().then_some(LeftOut::Listing),
        };
        if let Some(reason) = by_type {
            Some((reason, page.page_type.name().to_owned()))
        } else if words.count() < self.options.min_words {
            Some((LeftOut::TooShort, words.count().to_string()))
        } else if self.options.filter_quality {
            find_flaw(&page.text, language).map(|flaw| (LeftOut::LowQuality, name_of(flaw)))
        } else {
            None
        }
    }

    /// The stricter of what the page states and what the operator declares, with the name of its source.
    fn license(&self, record: &Record, reading: &Reading) -> Option<(License, &'static str)> {
        let page = reading.extract.as_ref();
        if !record.is_allowed() || page.is_some_and(|page| page.reserves_rights) {
            return None;
        }
        if let Some(declared) = Declared::of(&self.declared, &record.url, reading.license.as_ref())
        {
            return Some((declared.license.clone(), "operator"));
        }
        let in_page = page
            .filter(|page| page.license == reading.license)
            .and_then(|page| page.license_source);
        Some((reading.license.clone()?, in_page.unwrap_or(LicenseSource::Header).name()))
    }

    fn language(&self, page: &Extract) -> Option<(&'static Language, f32)> {
        if let Some(model) = &self.model {
            return model.detect(&page.text);
        }
        let found = adab_extract::detect_language(&page.text, page.declared_language.as_deref())?;
        let language =
            Language::of(found.tag, &page.text).or_else(|| Language::named(found.tag))?;
        Some((language, found.score))
    }

    /// How the row is compared with others, unless it stays in any case.
    fn candidate(
        &self,
        record: &Record,
        content: &Content,
        signature: Option<Signature>,
    ) -> Option<Candidate> {
        if self.options.keep_duplicates || !record.is_allowed() {
            return None;
        }
        let canonical = content.canonical_url.as_deref().and_then(|url| Url::parse(url).ok());
        let preference = Preference {
            lacks_annotations: !self.annotations.describe(&record.url),
            defers_to_another: canonical
                .as_ref()
                .is_some_and(|url| page_key(url) != page_key(&record.url)),
            is_not_canonical: canonical.is_none_or(|url| url != record.url),
        };
        Some(Candidate {
            preference,
            url: record.url.as_str().into(),
            content: record.content_key,
            signature,
        })
    }
}

//! Turns one record into the draft of a row, or says why it gets none. The cheapest checks come first.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use adab_extract::License;
use adab_folder::{Archive, Record, Usable, page_key};
use adab_refine::{Language, LanguageModel, Signature};
use url::Url;

use super::annotations::Annotations;
use super::drafts::{Draft, Fate};
use super::duplicates::{Candidate, Preference};
use super::filter::Filter;
use super::licenses::Declared;
use super::omitted::{Omission, name_of};
use super::refined::{Findings, Refined, Wanted, limit_text, plain_text};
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
        let (refined, original) = match self.stored(usable, archive, &record) {
            Some(refined) => (refined, None),
            None => match usable.read_with(&record, archive, &plain_text())? {
                Ok(mut reading) => (Refined::of(&mut reading), reading.original),
                Err(withheld) => return omit(withheld.into()),
            },
        };
        let (mut content, findings) = match self.judge(&record, refined) {
            Ok(judged) => judged,
            Err(omission) => return Ok((*omission).into()),
        };
        let mut is_impersonal = findings.as_ref().is_some_and(|it| it.is_impersonal);
        // Every rule judges the plain text, so that both formats have the same rows.
        if self.options.text == TextFormat::Markdown && content.text.is_some() {
            let format = adab_extract::TextFormat::Markdown;
            let markdown = adab_extract::Options { format, ..plain_text() };
            match usable.read_with(&record, archive, &markdown)? {
                Ok(reading) => {
                    let mut page = reading.extract.unwrap_or_default();
                    limit_text(&mut page);
                    content.truncated = content.truncated.map(|was_cut| was_cut || page.truncated);
                    content.text = Some(page.text);
                }
                Err(withheld) => return omit(withheld.into()),
            }
            is_impersonal = false;
        }
        if !self.options.keep_personal_data && !is_impersonal {
            content.mask();
        }
        if let Some(original) = &original
            && files::is_copied(&record.entry.line, self.options)
        {
            content.file = Some(files::copy(original, &record, self.folder)?);
        }
        let candidate = self.candidate(&record, &content, findings.and_then(|it| it.signature));
        Ok(Draft::new(Fate::Row(Box::new(Row::new(record, verdict, content))), candidate))
    }

    /// What a recheck made of the page, unless refused text may have to be cut from it, or its bytes be copied.
    fn stored(
        &self,
        usable: &Usable<'_>,
        archive: &mut Archive,
        record: &Record,
    ) -> Option<Refined> {
        let line = &record.entry.line;
        if !record.is_allowed() {
            return None;
        }
        let refined = Refined::stored(line, archive)?;
        let is_copied = refined.content.page_type.is_none() && files::is_copied(line, self.options);
        let is_whole = usable.leaves_whole(record, refined.content.prose(), archive);
        (is_whole && !is_copied).then_some(refined)
    }

    /// The row's content and the findings about its text, unless a filter objects.
    fn judge(
        &self,
        record: &Record,
        mut refined: Refined,
    ) -> Result<(Content, Option<Findings>), Box<Omission>> {
        let (url, line) = (&record.url, &record.entry.line);
        self.declare_license(record, &mut refined);
        let license = refined.license();
        if !self.filter.takes_license(license.as_ref()) {
            let stated = license.as_ref().map(License::as_str).unwrap_or_default();
            return Err(Omission::new(url, LeftOut::License).because(stated).into());
        }
        // The operator asked for a download by name, so it is never taken for a listing or a near duplicate.
        let is_download = line.file.is_some();
        if !self.options.keep_listings {
            if refined.is_feed {
                return Err(Omission::new(url, LeftOut::Listing).because("feed").into());
            }
            if let Some(reason) = refined.unwanted.filter(|_| !is_download) {
                let page_type = refined.content.page_type.as_deref().unwrap_or_default();
                let omission = Omission::new(url, reason).because(page_type);
                return Err(omission.showing(refined.text()).into());
            }
        }
        let wanted = Wanted {
            signature: !self.options.keep_duplicates && !is_download,
            flaw: self.options.filter_quality,
        };
        let findings = match refined.findings.take() {
            Some(findings) if self.model.is_none() => Some(findings),
            _ => refined.is_read.then(|| refined.examine(self.model.as_ref(), wanted)),
        };
        let (language, score) = findings.as_ref().and_then(|it| it.language).unzip();
        if !self.filter.takes_language(language) {
            let found = language.map(Language::tag).unwrap_or_default();
            return Err(Omission::new(url, LeftOut::Language).because(found).into());
        }
        let Some(findings) = findings else {
            if self.options.min_words > 0 {
                return Err(Omission::new(url, LeftOut::TooShort).because("0").into());
            }
            let (title, truncated) = (line.title.clone(), line.truncated.then_some(true));
            return Ok((Content { title, truncated, ..refined.content }, None));
        };
        if let Some((reason, detail)) = self.objection(&findings) {
            return Err(Omission::new(url, reason).because(&detail).showing(refined.text()).into());
        }
        let content = Content {
            language: language.map(|language| language.tag().to_owned()),
            language_score: score.map(|score| (f64::from(score) * 1000.0).round() / 1000.0),
            words: Some(findings.words),
            truncated: Some(refined.content.truncated == Some(true) || line.truncated),
            ..refined.content
        };
        Ok((content, Some(findings)))
    }

    /// Why a page's text is not wanted, with a detail for `omitted.tsv`.
    fn objection(&self, findings: &Findings) -> Option<(LeftOut, String)> {
        if findings.words < self.options.min_words {
            Some((LeftOut::TooShort, findings.words.to_string()))
        } else if self.options.filter_quality {
            findings.flaw.map(|flaw| (LeftOut::LowQuality, name_of(flaw)))
        } else {
            None
        }
    }

    /// Gives it the licence that the operator declares for its site, unless it states stricter terms.
    fn declare_license(&self, record: &Record, refined: &mut Refined) {
        if record.is_allowed()
            && !refined.reserves_rights
            && let Some(declared) =
                Declared::of(&self.declared, &record.url, refined.license().as_ref())
        {
            refined.content.set_license(&declared.license, "operator");
        }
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
        Some(Candidate::new(preference, record.url.as_str(), record.content_key, signature))
    }
}

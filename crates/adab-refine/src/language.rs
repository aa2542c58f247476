//! Languages by their BCP 47 tags and by FineWeb-2's names, such as `arb_Arab`.

use std::sync::LazyLock;

use crate::quality::Thresholds;

/// A line for each language and script, with a language's usual script first. `bench/refine/thresholds.py` writes it.
const TABLE: &str = include_str!("fineweb2.tsv");

/// Other codes that people give for a language: ISO 639-2 and 639-3 macrolanguages, and tags that were replaced.
const ALIASES: &str = "ara:ar zho:zh chi:zh fre:fr ger:de dut:nl per:fa pes:fa gre:el cze:cs rum:ro msa:ms may:ms \
    swa:sw sqi:sq alb:sq aze:az uzb:uz est:et lav:lv nep:ne ori:or pus:ps kur:ku mon:mn mlg:mg orm:om yid:yi \
    nor:nb no:nb fil:tl tgl:tl iw:he in:id";

static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| {
    TABLE.lines().filter(|line| !line.starts_with('#')).filter_map(Language::parse).collect()
});

/// The indexes of the languages, in the order of their tags.
static BY_TAG: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let mut indexes: Vec<usize> = (0..LANGUAGES.len()).collect();
    indexes.sort_by_key(|&index| LANGUAGES[index].tag);
    indexes
});

/// A language in one script.
#[derive(Debug, PartialEq)]
pub struct Language {
    name: &'static str,
    tag: &'static str,
    /// The tag of its macrolanguage, such as `ar` for Egyptian Arabic, or else its own.
    family: &'static str,
    thresholds: &'static str,
}

impl Language {
    fn parse(line: &'static str) -> Option<Self> {
        let mut fields = line.splitn(4, '\t');
        let (name, tag, family) = (fields.next()?, fields.next()?, fields.next()?);
        Some(Self { name, tag, family, thresholds: fields.next()? })
    }

    /// The language with this name, such as `ary_Arab`, or with this tag or ISO 639 code, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.trim().to_ascii_lowercase();
        let mut parts = name.split(['-', '_']);
        let (code, script) = (parts.next()?, parts.find(|part| part.len() == 4));
        let mut aliases = ALIASES.split_whitespace().filter_map(|pair| pair.split_once(':'));
        let code = aliases.find(|(alias, _)| *alias == code).map_or(code, |(_, tag)| tag);
        let mut scripts = LANGUAGES.iter().filter(|it| it.tag == code || it.code() == code);
        match script {
            None | Some("hans" | "hant") => scripts.next(),
            Some(script) => scripts.find(|it| it.script().eq_ignore_ascii_case(script)),
        }
    }

    /// The language with this tag, in the script of this text where it has several.
    pub fn of(tag: &str, text: &str) -> Option<&'static Self> {
        let first = BY_TAG.partition_point(|&index| LANGUAGES[index].tag < tag);
        let from_first = BY_TAG[first..].iter().map(|&index| &LANGUAGES[index]);
        let scripts: Vec<&Self> = from_first.take_while(|it| it.tag == tag).collect();
        if scripts.len() < 2 {
            return scripts.first().copied();
        }
        // Text in other scripts is strewn with Latin names and commands.
        let sample = &text.as_bytes()[..text.len().min(8192)];
        let is_latin = sample.iter().filter(|&&byte| byte >= 0xCE && byte != 0xE2).count() * 10
            < sample.iter().filter(|byte| byte.is_ascii_alphabetic()).count();
        scripts.iter().find(|it| (it.script() == "Latn") == is_latin).or(scripts.first()).copied()
    }

    /// Its name in FineWeb-2, such as `arb_Arab`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its shortest BCP 47 tag, such as `ar`, or `arz` for Egyptian Arabic.
    pub fn tag(&self) -> &'static str {
        self.tag
    }

    fn code(&self) -> &'static str {
        &self.name[..3]
    }

    pub(crate) fn script(&self) -> &'static str {
        &self.name[4..]
    }

    pub(crate) fn thresholds(&self) -> Option<Thresholds> {
        Thresholds::parse(self.thresholds)
    }
}

/// The languages that one value of `--language` stands for.
#[derive(Clone, Copy, Debug)]
pub enum LanguageFilter {
    /// A name such as `arb_Arab` is that language in that script, and no other.
    Exactly(&'static Language),
    /// A tag such as `ar` is that language in any script, and its dialects.
    Tag(&'static str),
}

impl LanguageFilter {
    /// `None` where it names no language. A region is ignored, since text does not tell one.
    pub fn parse(typed: &str) -> Option<Self> {
        let language = Language::named(typed)?;
        let mut parts = typed.trim().split(['-', '_']);
        Some(match parts.any(|part| part.eq_ignore_ascii_case(language.script())) {
            true => Self::Exactly(language),
            false => Self::Tag(language.tag),
        })
    }

    /// Whether it takes a text in this language.
    pub fn matches(self, language: &Language) -> bool {
        match self {
            Self::Exactly(wanted) => wanted.name == language.name,
            Self::Tag(tag) => tag == language.tag || tag == language.family,
        }
    }
}

//! One message in each language.

use std::borrow::Cow;
use std::fmt::Display;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

/// A language that reports are written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    /// English.
    #[default]
    #[serde(rename = "en")]
    English,
    /// Arabic.
    #[serde(rename = "ar")]
    Arabic,
}

impl Language {
    /// Whichever of the two is in this language.
    pub fn pick<T>(self, english: T, arabic: T) -> T {
        match self {
            Self::English => english,
            Self::Arabic => arabic,
        }
    }

    /// Its tag, for HTML's `lang`.
    pub fn tag(self) -> &'static str {
        self.pick("en", "ar")
    }

    /// Its direction, for HTML's `dir`.
    pub fn direction(self) -> &'static str {
        self.pick("ltr", "rtl")
    }
}

impl FromStr for Language {
    type Err = &'static str;

    /// Also reads a tag or a locale with a region, such as `ar-EG`.
    fn from_str(tag: &str) -> Result<Self, Self::Err> {
        match tag.to_ascii_lowercase().split(['-', '_']).next() {
            Some("en" | "english") => Ok(Self::English),
            Some("ar" | "arabic") => Ok(Self::Arabic),
            _ => Err("the languages are en and ar"),
        }
    }
}

/// A message in every language. It serialises as its English, which is what programs read.
///
/// It has no `Display`, so that English cannot slip into an Arabic sentence.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text {
    /// In English.
    pub en: Cow<'static, str>,
    /// In Arabic.
    pub ar: Cow<'static, str>,
}

impl Text {
    /// A message with no values in it.
    pub const fn new(en: &'static str, ar: &'static str) -> Self {
        Self { en: Cow::Borrowed(en), ar: Cow::Borrowed(ar) }
    }

    /// What is not translated, such as a URL or a library's error. Arabic sets it apart as code.
    pub fn verbatim(text: impl Display) -> Self {
        crate::text!("{text}", "`{text}`")
    }

    /// A message that is made the same way in each language.
    pub fn each(make: impl Fn(Language) -> String) -> Self {
        Self { en: make(Language::English).into(), ar: make(Language::Arabic).into() }
    }

    /// Whether its Arabic has Arabic in it, and no English phrase outside backticks. Tests ask this of every finding.
    pub fn is_translated(&self) -> bool {
        let is_english =
            |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase());
        let has_phrase = |prose: &str| {
            prose
                .split(' ')
                .zip(prose.split(' ').skip(1))
                .any(|(a, b)| is_english(a) && is_english(b))
        };
        self.ar.contains(crate::is_right_to_left) && !self.ar.split('`').step_by(2).any(has_phrase)
    }

    /// The message in one language.
    pub fn get(&self, language: Language) -> &str {
        language.pick(&self.en, &self.ar)
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.en)
    }
}

/// What can be passed to [`text!`](crate::text): a [`Text`], or a string or a number that is the same in every language.
pub trait Localise {
    /// Its form in a language.
    fn localise(&self, language: Language) -> impl Display;
}

impl Localise for Text {
    fn localise(&self, language: Language) -> impl Display {
        self.get(language)
    }
}

impl<T: Localise + ?Sized> Localise for &T {
    fn localise(&self, language: Language) -> impl Display {
        T::localise(self, language)
    }
}

macro_rules! same_in_every_language {
    ($($type:ty),*) => {$(
        impl Localise for $type {
            fn localise(&self, _: Language) -> impl Display {
                self
            }
        }
    )*};
}

same_in_every_language!(str, String, Cow<'_, str>, u16, u32, u64, usize);

/// Makes a [`Text`] from an English and an Arabic format string.
///
/// Both capture variables as `format!` does. A value that is itself a `Text` is passed by name after them.
#[macro_export]
macro_rules! text {
    ($en:literal, $ar:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        $($(let $name = &$value;)?)*
        $crate::Text {
            en: format!($en $(, $name = $crate::Localise::localise(&$name, $crate::Language::English))*).into(),
            ar: format!($ar $(, $name = $crate::Localise::localise(&$name, $crate::Language::Arabic))*).into(),
        }
    }};
}

/// `a, b, c`. Arabic puts "and" before each, which also keeps Latin names in its own direction.
pub fn joined(items: &[impl Localise]) -> Text {
    Text::each(|language| {
        let items: Vec<String> =
            items.iter().map(|item| item.localise(language).to_string()).collect();
        items.join(language.pick(", ", " و"))
    })
}

/// `a, b and c`, or `a, b, c, d, e, f, g, h and 7 more`.
pub fn listed(names: &[impl Localise]) -> Text {
    const MOST: usize = 8;
    match names {
        [] | [_] => joined(names),
        _ if names.len() > MOST + 1 => {
            let more = names.len() - MOST;
            text!(
                "{first} and {more} more",
                "{first} و{more} غيرها",
                first = joined(&names[..MOST])
            )
        }
        [first @ .., last] => {
            text!("{first} and {last}", "{first} و{last}", first = joined(first), last)
        }
    }
}

//! What a request asks for: its query string, and its reader's language.

use std::fmt::Display;
use std::str::FromStr;

use adab_i18n::{Language, Text};
use adab_policy::Purpose;
use adab_report::serve::{Request, StatusCode, header};
use url::form_urlencoded;

use super::Refusal;
use crate::Query;

const MOST_HITS: usize = 1000;

pub(super) struct Parameters {
    pairs: Vec<(String, String)>,
    accept_language: String,
}

impl Parameters {
    pub fn of(request: &Request) -> Self {
        let pairs = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        let accepted =
            request.headers().get(header::ACCEPT_LANGUAGE).and_then(|it| it.to_str().ok());
        Self {
            pairs: pairs.into_owned().collect(),
            accept_language: accepted.unwrap_or_default().to_owned(),
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let mut values =
            self.pairs.iter().filter(|(key, _)| key == name).map(|(_, value)| value.trim());
        values.find(|value| !value.is_empty())
    }

    fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>, Refusal> {
        self.get(name).map(str::parse).transpose().map_err(|cause| refusal(name, cause))
    }

    pub fn query(&self) -> Result<Query<'_>, Refusal> {
        let usual = Query::new(self.get("q").ok_or_else(|| refusal("q", "there is no query"))?);
        let limit = self.parsed("limit")?.unwrap_or(usual.limit);
        if limit > MOST_HITS {
            return Err(refusal("limit", format_args!("the most is {MOST_HITS}")));
        }
        let purpose = match self.get("for").map(str::parse) {
            None => usual.purpose,
            Some(Ok(Purpose::Train) | Err(_)) => {
                return Err(refusal("for", "results are for search or for ai-input"));
            }
            Some(Ok(purpose)) => purpose,
        };
        Ok(Query {
            purpose,
            limit,
            offset: self.parsed("offset")?.unwrap_or_default(),
            language: self.parsed("language")?,
            region: self.parsed("region")?,
            explain: self.get("explain").is_some_and(|value| !matches!(value, "0" | "false")),
            ..usual
        })
    }

    /// The page's language: the one that was chosen, or else Arabic for an Arabic query or browser.
    pub fn page_language(&self) -> Language {
        let is_arabic = |tags: &str| tags.split([',', ';', '-']).next() == Some("ar");
        let first_letter = self.get("q").and_then(|text| text.chars().find(|c| c.is_alphabetic()));
        let is_arabic = match self.get("language") {
            Some(chosen) => is_arabic(chosen),
            None => {
                is_arabic(&self.accept_language)
                    || first_letter.is_some_and(|c| matches!(c, '\u{600}'..='\u{6FF}'))
            }
        };
        if is_arabic { Language::Arabic } else { Language::English }
    }

    pub fn except(&self, names: &[&str]) -> Vec<(&str, &str)> {
        let others = self.pairs.iter().filter(|(key, _)| !names.contains(&key.as_str()));
        others.map(|(key, value)| (key.as_str(), value.as_str())).collect()
    }

    pub fn link_to(&self, offset: usize) -> String {
        let mut link = form_urlencoded::Serializer::for_suffix("/?".to_owned(), 2);
        link.extend_pairs(self.except(&["offset"]))
            .append_pair("offset", &offset.to_string())
            .finish()
    }
}

fn refusal(name: &str, cause: impl Display) -> Refusal {
    let reason = Text {
        en: format!("{name}: {cause}").into(),
        ar: format!("قيمة المعامل {name} في العنوان غير صالحة.").into(),
    };
    Refusal { status: StatusCode::BAD_REQUEST, reason }
}

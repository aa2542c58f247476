//! The search page, in English or Arabic. It works without scripts, which only add suggestions.

use adab_i18n::{Language, Text, is_right_to_left, text};
use adab_report::{readable_host, thousands, url_as_html};
use askama::Template;

use super::Parameters;
use crate::{Contents, Hit, Results};

const HOSTS_NAMED: usize = 5;
const LONGEST_TITLE_CHARS: usize = 120;

#[derive(Template)]
#[template(path = "search.html", whitespace = "minimize")]
pub(super) struct Page<'a> {
    parameters: &'a Parameters,
    language: Language,
    pub contents: Contents,
    pub problem: Option<Text>,
    results: Option<Results>,
    offset: usize,
    previous: Option<String>,
    next: Option<String>,
}

impl<'a> Page<'a> {
    pub fn new(parameters: &'a Parameters) -> Self {
        let (contents, problem, results, offset, previous, next) = Default::default();
        Self {
            parameters,
            language: parameters.page_language(),
            contents,
            problem,
            results,
            offset,
            previous,
            next,
        }
    }

    pub fn show(&mut self, results: Results, offset: usize, limit: usize) {
        let end = offset.saturating_add(limit);
        self.previous = (offset > 0 && results.total > 0)
            .then(|| self.parameters.link_to(offset.saturating_sub(limit)));
        self.next = (end < results.total).then(|| self.parameters.link_to(end));
        self.offset = offset;
        self.results = Some(results);
    }

    fn query(&self) -> &str {
        self.parameters.get("q").unwrap_or_default()
    }

    fn say<'s>(&self, english: &'s str, arabic: &'s str) -> &'s str {
        self.language.pick(english, arabic)
    }

    /// The languages to choose from, each with its code, its name and whether it is chosen.
    fn languages(&self) -> Vec<(&str, &str, bool)> {
        let chosen = self.parameters.get("language").unwrap_or_default();
        let mut codes = vec!["", "ar", "en"];
        for code in self.contents.languages.iter().map(String::as_str).chain([chosen]) {
            if !codes.contains(&code) {
                codes.push(code);
            }
        }
        let name = |code| match code {
            "" => self.say("Any language", "أي لغة"),
            code => NAMES.iter().find(|(known, _)| *known == code).map_or(code, |(_, name)| name),
        };
        codes.into_iter().map(|code| (code, name(code), code == chosen)).collect()
    }

    fn about(&self) -> String {
        let Contents { pages, hosts, .. } = &self.contents;
        let mut named: Vec<String> =
            hosts.iter().take(HOSTS_NAMED).map(|host| readable_host(host)).collect();
        if hosts.len() > HOSTS_NAMED {
            named.push(format!("… ({})", thousands(hosts.len() as u64)));
        }
        let (pages, sites) = (thousands(*pages as u64), named.join(self.say(", ", "، ")));
        let about = text!(
            "This searches {sites}. Pages: {pages}.",
            "يشمل البحث {sites}. عدد الصفحات: {pages}."
        );
        about.get(self.language).to_owned()
    }

    fn position(&self, results: &Results) -> String {
        let [first, last, total] =
            [self.offset + 1, self.offset + results.hits.len(), results.total]
                .map(|it| thousands(it as u64));
        text!("Results {first}–{last} of {total}", "النتائج من {first} إلى {last} من أصل {total}")
            .get(self.language)
            .to_owned()
    }
}

/// Each language in its own words.
const NAMES: [(&str, &str); 16] = [
    ("ar", "العربية"),
    ("de", "Deutsch"),
    ("en", "English"),
    ("es", "Español"),
    ("fa", "فارسی"),
    ("fr", "Français"),
    ("id", "Indonesia"),
    ("it", "Italiano"),
    ("ja", "日本語"),
    ("ko", "한국어"),
    ("nl", "Nederlands"),
    ("pt", "Português"),
    ("ru", "Русский"),
    ("tr", "Türkçe"),
    ("ur", "اردو"),
    ("zh", "中文"),
];

impl Hit {
    fn url_as_html(&self) -> String {
        url_as_html(&self.url)
    }

    /// The title without the controls that would turn it around, and cut where it is long. One that would show
    /// nothing is no title.
    fn shown_title(&self) -> Option<String> {
        let title = without_direction_controls(self.title.as_deref()?);
        let cut = title
            .char_indices()
            .nth(LONGEST_TITLE_CHARS)
            .map(|(end, _)| format!("{}…", &title[..end]));
        title.contains(char::is_alphanumeric).then(|| cut.unwrap_or(title))
    }

    fn shown_section(&self) -> Option<String> {
        self.section.as_deref().map(without_direction_controls)
    }

    /// The snippet in pieces, each with whether it is one of the query's words.
    fn pieces(&self) -> Vec<(String, bool)> {
        let (snippet, mut end) = (self.snippet.as_deref().unwrap_or_default(), 0);
        let mut pieces = Vec::new();
        for range in &self.matches {
            pieces.extend([(&snippet[end..range.start], false), (&snippet[range.clone()], true)]);
            end = range.end;
        }
        pieces.push((&snippet[end..], false));
        pieces
            .into_iter()
            .map(|(piece, is_match)| (without_direction_controls(piece), is_match))
            .collect()
    }

    /// By the weight of its letters, since Arabic text often begins with a Latin name or quotes a long one.
    fn direction(&self) -> &'static str {
        let text = self.title.iter().chain(&self.snippet).flat_map(|text| text.chars());
        let letters = text.filter(|c| c.is_alphabetic());
        let lean: i64 = letters.map(|c| if is_right_to_left(c) { 2 } else { -1 }).sum();
        if lean > 0 { "rtl" } else { "ltr" }
    }

    /// A title may be in another script than its snippet.
    fn title_direction(&self) -> &'static str {
        let is_mixed_in = self.title.as_ref().is_some_and(|title| title.contains(is_right_to_left));
        if is_mixed_in && self.direction() == "rtl" { "rtl" } else { "auto" }
    }
}

fn without_direction_controls(text: &str) -> String {
    text.replace(|c| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}'), "")
}

//! The search page and the JSON API, as functions of a request.

use adab_report::serve::{HeaderValue, Method, Request, Response, StatusCode, header, respond};
use askama::Template;
use url::form_urlencoded;

use crate::{Clicks, Hit, Query, Results, SearchError};

const STYLE: &str = include_str!("../templates/search.css");
const POLICY: &str = "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'none'";
const MOST_HITS: usize = 1000;

/// The page's own words, in one language.
struct Wording {
    code: &'static str,
    direction: &'static str,
    search: &'static str,
    found: &'static str,
    nothing: &'static str,
    previous: &'static str,
    next: &'static str,
}

const ENGLISH: Wording = Wording {
    code: "en",
    direction: "ltr",
    search: "Search",
    found: "Pages found:",
    nothing: "No page has any of these words.",
    previous: "Previous",
    next: "Next",
};
const ARABIC: Wording = Wording {
    code: "ar",
    direction: "rtl",
    search: "بحث",
    found: "عدد الصفحات:",
    nothing: "لا توجد صفحة فيها أي من هذه الكلمات.",
    previous: "السابق",
    next: "التالي",
};

#[derive(Template)]
#[template(path = "search.html", whitespace = "minimize")]
struct Page<'a> {
    words: &'a Wording,
    text: &'a str,
    /// The parameters that the next search keeps.
    kept: Vec<(&'a str, &'a str)>,
    results: Option<Results>,
    problem: Option<String>,
    previous: Option<String>,
    next: Option<String>,
}

struct Parameters(Vec<(String, String)>);

type Refusal = (StatusCode, String);

/// Answers a request for `/`, `/search.css` or `/api/search`, calling `search` where it holds a query.
pub fn answer(
    request: &Request,
    clicks: Option<&Clicks>,
    search: impl Fn(&Query<'_>) -> Result<Results, SearchError>,
) -> Response {
    let pairs = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
    let parameters = Parameters(pairs.into_owned().collect());
    let run = || -> Result<_, Refusal> {
        let query = Query { clicks, ..parameters.query()? };
        let results = search(&query).map_err(|error| match error.is_bad_input() {
            true => (StatusCode::BAD_REQUEST, error.to_string()),
            false => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
        })?;
        Ok((query, results))
    };
    match (request.method(), request.uri().path()) {
        (&Method::GET | &Method::HEAD, "/") => {
            page(&parameters, wording(request, &parameters), parameters.get("q").map(|_| run()))
        }
        (&Method::GET | &Method::HEAD, "/search.css") => respond(StatusCode::OK, "text/css", STYLE),
        (&Method::GET | &Method::HEAD, "/api/search") => match run() {
            Ok((_, results)) => json(StatusCode::OK, &results),
            Err((status, error)) => json_error(status, &error),
        },
        (&Method::GET | &Method::HEAD, _) => {
            json_error(StatusCode::NOT_FOUND, "the search page is /, and the API is /api/search?q=")
        }
        _ => json_error(StatusCode::METHOD_NOT_ALLOWED, "only GET and HEAD are answered"),
    }
}

fn json(status: StatusCode, value: &impl serde::Serialize) -> Response {
    respond(status, "application/json", serde_json::to_vec(value).expect("answers are plain data"))
}

fn json_error(status: StatusCode, error: &str) -> Response {
    json(status, &serde_json::json!({ "error": error }))
}

impl Parameters {
    fn get(&self, name: &str) -> Option<&str> {
        let mut values =
            self.0.iter().filter(|(key, _)| key == name).map(|(_, value)| value.trim());
        values.find(|value| !value.is_empty())
    }

    fn parsed<T: std::str::FromStr<Err: std::fmt::Display>>(
        &self,
        name: &str,
    ) -> Result<Option<T>, Refusal> {
        let value = self.get(name).map(str::parse).transpose();
        value.map_err(|cause| (StatusCode::BAD_REQUEST, format!("{name}: {cause}")))
    }

    fn query(&self) -> Result<Query<'_>, Refusal> {
        let refusal = |cause: String| (StatusCode::BAD_REQUEST, cause);
        let usual =
            Query::new(self.get("q").ok_or_else(|| refusal("q: there is no query".into()))?);
        let limit = self.parsed("limit")?.unwrap_or(usual.limit);
        if limit > MOST_HITS {
            return Err(refusal(format!("limit: the most is {MOST_HITS}")));
        }
        Ok(Query {
            purpose: self.parsed("for")?.unwrap_or_default(),
            limit,
            offset: self.parsed("offset")?.unwrap_or_default(),
            language: self.parsed("language")?,
            region: self.parsed("region")?,
            explain: self.get("explain").is_some_and(|value| !matches!(value, "0" | "false")),
            ..usual
        })
    }

    fn except(&self, names: &[&str]) -> Vec<(&str, &str)> {
        let others = self.0.iter().filter(|(key, _)| !names.contains(&key.as_str()));
        others.map(|(key, value)| (key.as_str(), value.as_str())).collect()
    }

    fn link_to(&self, offset: usize) -> String {
        let mut link = form_urlencoded::Serializer::for_suffix("/?".to_owned(), 2);
        link.extend_pairs(self.except(&["offset"]))
            .append_pair("offset", &offset.to_string())
            .finish()
    }
}

/// Arabic for a query in Arabic letters, and for a searcher or a browser whose language it is.
fn wording(request: &Request, parameters: &Parameters) -> &'static Wording {
    let browser = request.headers().get(header::ACCEPT_LANGUAGE).and_then(|it| it.to_str().ok());
    let language = parameters.get("language").or(browser).unwrap_or_default();
    let first_letter =
        parameters.get("q").and_then(|text| text.chars().find(|c| c.is_alphabetic()));
    let is_arabic = language.split([',', ';', '-']).next() == Some("ar")
        || first_letter.is_some_and(|c| matches!(c, '\u{600}'..='\u{6FF}'));
    if is_arabic { &ARABIC } else { &ENGLISH }
}

fn page(
    parameters: &Parameters,
    words: &Wording,
    outcome: Option<Result<(Query<'_>, Results), Refusal>>,
) -> Response {
    let (text, kept) =
        (parameters.get("q").unwrap_or_default(), parameters.except(&["q", "offset"]));
    let (results, problem, previous, next) = Default::default();
    let mut page = Page { words, text, kept, results, problem, previous, next };
    let mut status = StatusCode::OK;
    match outcome {
        Some(Ok((Query { offset, limit, .. }, results))) => {
            let end = offset.saturating_add(limit);
            page.previous = (offset > 0).then(|| parameters.link_to(offset.saturating_sub(limit)));
            page.next = (end < results.total).then(|| parameters.link_to(end));
            page.results = Some(results);
        }
        Some(Err((refused, cause))) => (status, page.problem) = (refused, Some(cause)),
        None => {}
    }
    let mut response = respond(status, "text/html; charset=utf-8", page.to_string());
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    response
}

impl Hit {
    /// The URL as people read it. Escapes stay wherever undoing them would show a character that can mislead.
    pub fn readable_url(&self) -> String {
        adab_report::readable_url(&self.url).into_owned()
    }

    /// The snippet in pieces, each with whether it is one of the query's words.
    fn pieces(&self) -> Vec<(&str, bool)> {
        let (snippet, mut end) = (self.snippet.as_deref().unwrap_or_default(), 0);
        let mut pieces = Vec::new();
        for range in &self.matches {
            pieces.extend([(&snippet[end..range.start], false), (&snippet[range.clone()], true)]);
            end = range.end;
        }
        pieces.push((&snippet[end..], false));
        pieces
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

fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8FF}' | '\u{FB1D}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}')
}

//! The search page and the JSON API, as functions of a request.

mod page;
mod parameters;

use adab_folder::{FolderError, Output};
use adab_i18n::{Language, Text};
use adab_report::serve::{HeaderValue, Method, Request, Response, StatusCode, header, respond};
use jiff::Timestamp;

use self::page::Page;
use self::parameters::Parameters;
use crate::{Clicks, Index, Query, Results, SearchError};

const STYLE: &str = include_str!("../../templates/search.css");
const SCRIPT: &str = include_str!("../../templates/search.js");
const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; \
                      form-action 'self'; base-uri 'none'";

/// Why a request is not answered.
struct Refusal {
    status: StatusCode,
    reason: Text,
}

impl From<SearchError> for Refusal {
    fn from(error: SearchError) -> Self {
        let status = if error.is_bad_input() {
            StatusCode::BAD_REQUEST
        } else {
            StatusCode::INTERNAL_SERVER_ERROR
        };
        let arabic = match error {
            SearchError::LongQuery(_) => "الاستعلام طويل جدًا. اختصره ثم أعد البحث.",
            _ => "تعذّر البحث في الفهرس. يذكر الأمر adab index السبب.",
        };
        Self { status, reason: Text { en: error.to_string().into(), ar: arabic.into() } }
    }
}

/// What is searched, and with which clicks.
struct Searcher<'a> {
    index: &'a Index,
    clicks: Option<&'a Clicks>,
    crawl: &'a dyn Fn() -> Result<Output, FolderError>,
    now: Timestamp,
}

/// Answers a request for the page, its files or the API. `crawl` opens the crawl as it now stands.
pub fn answer(
    request: &Request,
    index: &Index,
    clicks: Option<&Clicks>,
    crawl: &dyn Fn() -> Result<Output, FolderError>,
    now: Timestamp,
) -> Response {
    if ![Method::GET, Method::HEAD].contains(request.method()) {
        return json_error(StatusCode::METHOD_NOT_ALLOWED, "only GET and HEAD are answered");
    }
    let (searcher, parameters) = (Searcher { index, clicks, crawl, now }, Parameters::of(request));
    match request.uri().path() {
        "/" => searcher.page(&parameters),
        "/search.css" => respond(StatusCode::OK, "text/css", STYLE),
        "/search.js" => respond(StatusCode::OK, "text/javascript", SCRIPT),
        "/api/search" => api(parameters.query().and_then(|query| searcher.search(&query))),
        "/api/suggest" => api(searcher.suggest(parameters.get("q").unwrap_or_default())),
        _ => {
            json_error(StatusCode::NOT_FOUND, "the search page is /, and the API is /api/search?q=")
        }
    }
}

impl Searcher<'_> {
    fn crawl(&self) -> Result<Output, SearchError> {
        Ok((self.crawl)()?)
    }

    fn search(&self, query: &Query<'_>) -> Result<Results, Refusal> {
        Ok(self.index.search(
            &self.crawl()?,
            &Query { clicks: self.clicks, ..query.clone() },
            self.now,
        )?)
    }

    fn suggest(&self, typed: &str) -> Result<serde_json::Value, Refusal> {
        Ok(
            serde_json::json!({ "suggestions": self.index.suggest(&self.crawl()?, typed, self.now)? }),
        )
    }

    fn page(&self, parameters: &Parameters) -> Response {
        let (mut page, mut status) = (Page::new(parameters), StatusCode::OK);
        if let Err(refusal) = self.fill(&mut page, parameters) {
            status = refusal.status;
            page.problem = Some(refusal.reason);
        }
        let mut response = respond(status, "text/html; charset=utf-8", page.to_string());
        response
            .headers_mut()
            .insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
        response
    }

    fn fill(&self, page: &mut Page<'_>, parameters: &Parameters) -> Result<(), Refusal> {
        page.contents = self.index.contents(&self.crawl()?, self.now)?;
        if parameters.get("q").is_none() {
            return Ok(());
        }
        let mut query = parameters.query()?;
        query.limit = query.limit.max(1);
        let mut results = self.search(&query)?;
        // A link to a later page of results can outlive them, and then leads to the last page.
        if results.hits.is_empty() && results.total > 0 {
            query.offset = (results.total - 1) / query.limit * query.limit;
            results = self.search(&query)?;
        }
        page.show(results, query.offset, query.limit);
        Ok(())
    }
}

fn api(answer: Result<impl serde::Serialize, Refusal>) -> Response {
    match answer {
        Ok(value) => json(StatusCode::OK, &value),
        Err(Refusal { status, reason }) => json_error(status, reason.get(Language::English)),
    }
}

fn json(status: StatusCode, value: &impl serde::Serialize) -> Response {
    respond(status, "application/json", serde_json::to_vec(value).expect("answers are plain data"))
}

fn json_error(status: StatusCode, error: &str) -> Response {
    json(status, &serde_json::json!({ "error": error }))
}

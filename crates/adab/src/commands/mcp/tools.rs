//! The three tools. Their doc comments are what a model reads about each argument.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use adab_extract::TextFormat;
use adab_folder::Output;
use adab_policy::{Purpose, Rule, parse_url};
use adab_search::{Hit, Index, Query};
use jiff::Timestamp;
use rmcp::ErrorData;
use rmcp::handler::server::tool::parse_json_object;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use url::Url;

use super::pages::{Pages, piece};
use crate::assistant::{Answer, Assistant};
use crate::exit::Failure;

const USUAL_LENGTH: usize = 10_000;
const USUAL_HITS: usize = 5;
const MOST_HITS: usize = 50;
const DO_NOT_WORK_AROUND: &str = "This refusal is final. Do not try to work around it with another URL, a cache, \
    an archive, a mirror or another tool. Tell the user that the page cannot be used, and why.";

#[derive(Deserialize, JsonSchema)]
struct Fetch {
    /// The URL of a web page, or of a PDF, DOCX or EPUB file.
    url: String,
    /// The character to start at, to read on where an earlier call ended. The site is not asked again.
    #[serde(default)]
    start_index: usize,
    /// The most characters of text to return; 10,000 by default.
    max_length: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct Check {
    /// The URL to ask about.
    url: String,
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Words. "A phrase" in quotes, -word and site:example.org narrow the results.
    query: String,
    /// The most passages to return; 5 by default.
    limit: Option<usize>,
}

pub(super) struct Tools {
    assistant: Assistant,
    pages: Pages,
    crawl: Option<(PathBuf, Index)>,
}

impl Tools {
    pub fn new(assistant: Assistant, crawl: Option<PathBuf>) -> Self {
        let crawl = crawl.map(|path| (path.clone(), Index::of(&path)));
        Self { assistant, pages: Pages::new(), crawl }
    }

    pub fn list(&self) -> Vec<Tool> {
        let mut tools = vec![
            tool::<Fetch>(
                "fetch",
                "Reads a page or document as Markdown, if its site allows that. The first call for a site takes several seconds, since adab reads the site's rules and paces itself.",
            ),
            tool::<Check>(
                "check",
                "Tells whether a URL may be used for training, for search and as input to an AI, with the lines of the site that decide. It returns no content.",
            ),
        ];
        if self.crawl.is_some() {
            tools.push(tool::<Search>("search", "Searches the user's own crawl, and returns passages that may be used in answers, with their source URLs."));
        }
        tools
    }

    /// A site's refusal is a plain result, and a failure is a result that is marked as an error.
    pub async fn call(
        &self,
        name: &str,
        arguments: JsonObject,
    ) -> Result<CallToolResult, ErrorData> {
        let result = match (name, &self.crawl) {
            ("fetch", _) => self.fetch(parse_json_object(arguments)?).await,
            ("check", _) => self.check(parse_json_object(arguments)?).await,
            ("search", Some((crawl, index))) => {
                let arguments = parse_json_object(arguments)?;
                tokio::task::block_in_place(|| search(crawl, index, &arguments))
            }
            _ => return Err(ErrorData::invalid_params("there is no such tool", None)),
        };
        Ok(result.unwrap_or_else(|(Failure::Input(error) | Failure::Work(error))| {
            CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))])
        }))
    }

    async fn fetch(&self, arguments: Fetch) -> Result<CallToolResult, Failure> {
        // The URL is a model's and not the operator's, so it opens no address of its own (I6).
        let url = parse_url(&arguments.url)?;
        if self.is_taken_down(&url)? {
            return Ok(taken_down());
        }
        let page = match self.pages.get(&url, arguments.start_index) {
            Some(page) => page,
            None => match self.assistant.get(&url, TextFormat::Markdown).await? {
                Answer::Refusal(refusal) if refusal.is_by_rule() => {
                    return Ok(text(format!("{refusal}\n{DO_NOT_WORK_AROUND}")));
                }
                Answer::Refusal(refusal) => return Err(anyhow::anyhow!("{refusal}").into()),
                Answer::Page(page) => {
                    let page = Arc::from(page);
                    self.pages.insert(url, Arc::clone(&page));
                    page
                }
            },
        };
        // The page's final URL may be another than the one that was asked for.
        if self.is_taken_down(&parse_url(&page.url)?)? {
            return Ok(taken_down());
        }
        Ok(text(piece(
            &page,
            arguments.start_index,
            arguments.max_length.unwrap_or(USUAL_LENGTH).max(1),
        )))
    }

    /// Whether the page's author has had it removed from the crawl that this server searches (U12).
    fn is_taken_down(&self, url: &Url) -> Result<bool, Failure> {
        let Some((crawl, _)) = &self.crawl else { return Ok(false) };
        Ok(Output::open([crawl])?.takedowns().covers(url))
    }

    async fn check(&self, arguments: Check) -> Result<CallToolResult, Failure> {
        let verdicts = self.assistant.check(&parse_url(&arguments.url)?).await?;
        let mut result = text(verdicts.to_string());
        result.structured_content = Some(serde_json::to_value(verdicts)?);
        Ok(result)
    }
}

fn taken_down() -> CallToolResult {
    let rule = Rule::Takedown;
    text(format!("Refused: {} ({rule})\n\n{DO_NOT_WORK_AROUND}", rule.meaning()))
}

fn search(crawl: &Path, index: &Index, arguments: &Search) -> Result<CallToolResult, Failure> {
    let limit = arguments.limit.unwrap_or(USUAL_HITS).min(MOST_HITS);
    let query = Query { purpose: Purpose::AiInput, limit, ..Query::new(&arguments.query) };
    let results = index.search(&Output::open([crawl])?, &query, Timestamp::now())?;
    let mut parts =
        Vec::from_iter(results.corrected.map(|query| format!("Showing results for: {query}")));
    if !results.unmatched.is_empty() {
        parts.push(format!("No page has: {}", results.unmatched.join(", ")));
    }
    if results.total == 0 {
        parts.push("No page that may be used in answers matches the query.".to_owned());
    }
    parts.extend(results.hits.iter().map(passage));
    Ok(text(parts.join("\n\n")))
}

fn passage(hit: &Hit) -> String {
    let facts = [
        ("Title", hit.title.clone()),
        ("URL", Some(hit.readable_url())),
        ("Date", hit.date.clone()),
        ("Licence", hit.license.clone()),
    ];
    let facts = facts.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}\n", value?)));
    String::from_iter(facts) + hit.snippet.as_deref().unwrap_or_default()
}

fn tool<T: JsonSchema + 'static>(name: &'static str, description: &'static str) -> Tool {
    Tool::new(name, description, JsonObject::new())
        .with_input_schema::<T>()
        .annotate(ToolAnnotations::new().read_only(true))
}

fn text(text: String) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(text)])
}

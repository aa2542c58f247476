//! The text and metadata of a page or a document.

use adab_extract::{Options, Source, TextFormat, WantedLinks, detect_language};
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// Returns the fields of `adab.Extract`, or `None` for a format that has no text.
#[pyfunction]
pub fn extract<'py>(
    py: Python<'py>,
    body: &[u8],
    url: &str,
    content_type: Option<&str>,
    markdown: bool,
) -> PyResult<Option<Bound<'py, PyDict>>> {
    let format = if markdown { TextFormat::Markdown } else { TextFormat::Plain };
    let read = py.detach(|| {
        let source = Source { url, content_type, body, rendered: None };
        let page = source.read_with(&Options {
            format,
            links: WantedLinks::None,
            ..Options::default()
        })?;
        let language = detect_language(&page.text, page.declared_language.as_deref());
        Some((page, language))
    });
    let Some((page, language)) = read else { return Ok(None) };
    let fields = PyDict::new(py);
    fields.set_item("text", &page.text)?;
    fields.set_item("title", page.title)?;
    fields.set_item("author", page.author)?;
    fields.set_item("published", page.published)?;
    fields.set_item("description", page.description)?;
    fields.set_item("canonical_url", page.canonical_url)?;
    fields.set_item("page_type", page.page_type.name())?;
    fields.set_item("language", language.map(|language| language.tag))?;
    fields.set_item("language_score", language.map(|language| language.score))?;
    fields.set_item("license", page.license.as_ref().map(|license| license.as_str()))?;
    fields.set_item("license_source", page.license_source.map(|source| source.name()))?;
    fields.set_item("no_text", page.no_text)?;
    fields.set_item("truncated", page.truncated)?;
    let sections = page.sections.into_iter();
    let sections = sections.map(|it| (it.heading, it.anchor, it.level, &page.text[it.range]));
    fields.set_item("sections", sections.collect::<Vec<_>>())?;
    Ok(Some(fields))
}

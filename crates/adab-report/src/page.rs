//! One HTML file that needs nothing else and runs nothing.

use std::io::Read;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use crate::{Cell, Chart, Language, Table, Tone, markup, printable};

const STYLE: &str = include_str!("../templates/report.css");

/// A report: a title, headline figures, and then blocks in the order that they are added.
#[derive(Clone, Debug, Template)]
#[template(path = "page.html", whitespace = "minimize")]
pub struct Page {
    language: Language,
    title: String,
    subtitle: String,
    figures: Vec<Figure>,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
struct Figure {
    label: String,
    value: String,
    tone: Tone,
}

#[derive(Clone, Debug)]
enum Block {
    Section(String),
    Subsection(String),
    Paragraph(String, Tone),
    List(Vec<String>),
    Preformatted(Vec<(String, Tone)>),
    Table(Table),
    Chart(Chart),
}

fn line(text: impl AsRef<str>) -> String {
    printable(text.as_ref()).into_owned()
}

impl Page {
    /// A page with only a title.
    pub fn new(title: impl AsRef<str>) -> Self {
        Self::in_language(Language::English, title)
    }

    /// A page with only a title, which runs in the direction of its language.
    pub fn in_language(language: Language, title: impl AsRef<str>) -> Self {
        let (subtitle, figures, blocks) = Default::default();
        Self { language, title: line(title), subtitle, figures, blocks }
    }

    /// Whether a file is a report of any release of adab, and so may be replaced by another.
    pub fn is_report(file: impl Read) -> bool {
        let mut start = Vec::new();
        let is_read = file.take(16 << 10).read_to_end(&mut start).is_ok();
        let start = String::from_utf8_lossy(&start);
        is_read
            && start.starts_with("<!doctype html>")
            && start.contains("default-src 'none'; style-src 'sha256-")
    }

    /// Sets the line under the title: what was looked at, and when.
    pub fn subtitle(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.subtitle = line(text);
        self
    }

    /// Adds a headline figure to the row under the title.
    pub fn figure(&mut self, label: &str, value: impl ToString) -> &mut Self {
        self.toned_figure(label, value, Tone::Plain)
    }

    /// Adds a headline figure in a colour.
    pub fn toned_figure(&mut self, label: &str, value: impl ToString, tone: Tone) -> &mut Self {
        self.figures.push(Figure { label: line(label), value: line(value.to_string()), tone });
        self
    }

    /// Starts a section.
    pub fn section(&mut self, heading: impl AsRef<str>) -> &mut Self {
        self.add(Block::Section(line(heading)))
    }

    /// Starts a part of a section.
    pub fn subsection(&mut self, heading: impl AsRef<str>) -> &mut Self {
        self.add(Block::Subsection(line(heading)))
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.notice(text, Tone::Plain)
    }

    /// Adds a paragraph that stands out, or with [`Tone::Muted`] one that stands back.
    pub fn notice(&mut self, text: impl AsRef<str>, tone: Tone) -> &mut Self {
        self.add(Block::Paragraph(line(text), tone))
    }

    /// Adds a bulleted list.
    pub fn list(&mut self, items: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        self.add(Block::List(items.into_iter().map(line).collect()))
    }

    /// Adds text in a fixed-width font, with its lines and tabs kept.
    pub fn preformatted(&mut self, text: &str) -> &mut Self {
        self.lines(text, |_| Tone::Plain)
    }

    /// Adds a unified diff, with its added and removed lines coloured.
    pub fn diff(&mut self, text: &str) -> &mut Self {
        self.lines(text, |line| match line.as_bytes() {
            [b'@', ..] | [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', ..] => Tone::Muted,
            [b'+', ..] => Tone::Good,
            [b'-', ..] => Tone::Bad,
            _ => Tone::Plain,
        })
    }

    /// Adds a table.
    pub fn table(&mut self, table: Table) -> &mut Self {
        self.add(Block::Table(table))
    }

    /// Adds a chart.
    pub fn chart(&mut self, chart: Chart) -> &mut Self {
        self.add(Block::Chart(chart))
    }

    /// The whole file.
    pub fn to_html(&self) -> String {
        self.to_string()
    }

    fn lines(&mut self, text: &str, tone: impl Fn(&str) -> Tone) -> &mut Self {
        let shown = |text: &str| text.split('\t').map(printable).collect::<Vec<_>>().join("\t");
        self.add(Block::Preformatted(text.lines().map(|it| (shown(it), tone(it))).collect()))
    }

    fn add(&mut self, block: Block) -> &mut Self {
        self.blocks.push(block);
        self
    }

    fn cell(&self, cell: &Cell) -> String {
        cell.to_html(self.language)
    }

    fn isolated(&self, text: &str) -> String {
        markup::isolated(text, self.language)
    }

    /// Browsers hash the style with its line ends made LF, whatever the checkout has.
    fn style(&self) -> String {
        STYLE.replace('\r', "")
    }

    /// The Content-Security-Policy admits this one style sheet and nothing else.
    fn style_hash(&self) -> String {
        BASE64_STANDARD.encode(Sha256::digest(self.style()))
    }
}

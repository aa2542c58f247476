//! What `bench/text/train.py` needs, through the `features` example. It is no part of the stable interface.

pub use super::model::Model;

use super::features::Features;
use super::table::LANES;
use crate::html::{self, paid::PaidParts};
use crate::metadata::{self, Metadata};
use crate::outline::Outline;

/// A page's lines as the model sees them.
#[derive(Default)]
pub struct Lines {
    /// The names of the features.
    pub columns: Vec<String>,
    /// The text of each line.
    pub texts: Vec<String>,
    /// The lines that the model judges.
    pub rows: Vec<usize>,
    /// For each way to group the rows, the first row of each row's group.
    pub groupings: Vec<Vec<u32>>,
    /// The features, row by row.
    pub values: Vec<u8>,
}

/// Describes a page's lines.
pub fn lines(html: &str, url: &str) -> Lines {
    let outline = Outline::new(html::parse(html, &PaidParts::of([html])));
    if outline.lines.is_empty() {
        return Lines::default();
    }
    let page = Metadata::read(&outline, url);
    let features = Features::new(&outline, &page, metadata::headline(&outline, &page));
    let table = &features.table;
    let row = |row: usize| {
        table.blocks[row / LANES][..table.names.len()].iter().map(move |column| column[row % LANES])
    };
    Lines {
        columns: table
            .names
            .iter()
            .map(|(group, name)| format!("{group}.{}", name.to_lowercase()))
            .collect(),
        texts: outline.lines.iter().map(|line| outline.text_of(line, 1 << 20)).collect(),
        rows: table.rows.clone(),
        groupings: features.groupings().into(),
        values: (0..table.rows.len()).flat_map(row).collect(),
    }
}

/// Reads a page with another model than the built-in one.
pub fn extract(
    html: &str,
    url: &str,
    options: &crate::Options<'_>,
    model: &Model,
) -> crate::Extract {
    crate::read(html, url, options, |outline, page, headline| {
        super::choose(outline, page, headline, model)
    })
}

/// The names of the features that the built-in model was trained on.
pub fn trained_columns() -> &'static [String] {
    &Model::built_in().features
}

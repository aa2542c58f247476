//! Text that `data-nosnippet` marks in a served page, and that a script has written again without the mark (V2).

use std::collections::{BTreeSet, HashSet};

use super::Attr;
use super::tree::Tree;

/// Text is known by any of its consecutive parts of this many bytes, since a script may split or join it.
const PART: usize = 32;
/// Anything shorter is in most text.
const SHORTEST: usize = 4;

/// Empties each text of the rendered page that repeats such text.
pub(crate) fn withhold(rendered: &mut Tree<'_>, served: &Tree<'_>) {
    // An image that has lost its mark cannot be told from the others.
    for element in &mut rendered.elements {
        element.forget(&Attr::OF_IMAGES);
    }
    let still_marked: HashSet<_> = rendered.withheld.iter().map(|text| squeezed(text)).collect();
    let pieces = served.withheld.iter().map(|text| squeezed(text));
    let lost: Vec<_> =
        pieces.filter(|piece| piece.len() >= SHORTEST && !still_marked.contains(piece)).collect();
    let parts: HashSet<&[u8]> = (lost.iter())
        .flat_map(|piece| {
            piece.chunks_exact(PART).chain([&piece[piece.len().saturating_sub(PART)..]])
        })
        .collect();
    let lengths: BTreeSet<usize> = parts.iter().map(|part| part.len()).collect();
    for run in &mut rendered.runs {
        let text = squeezed(&run.text);
        if lengths.iter().flat_map(|&length| text.windows(length)).any(|part| parts.contains(part))
        {
            run.take_text();
        }
    }
}

fn squeezed(text: &str) -> Vec<u8> {
    text.split_whitespace().flat_map(str::bytes).collect()
}

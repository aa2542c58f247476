//! The features of a page's lines, a byte each, laid out so that the model reads many lines at once.

use std::ops::Range;

pub(super) const LANES: usize = 16;
const MAX_COLUMNS: usize = 176;

/// Each feature's values for [`LANES`] consecutive rows.
pub(super) type Block = [[u8; LANES]; MAX_COLUMNS];

pub(super) struct Table {
    /// The line that each row describes.
    pub rows: Vec<usize>,
    /// Each column's group and name.
    pub names: Vec<(&'static str, &'static str)>,
    pub blocks: Vec<Block>,
}

impl Table {
    pub fn new(rows: Vec<usize>) -> Self {
        let blocks = vec![[[0; LANES]; MAX_COLUMNS]; rows.len().div_ceil(LANES)];
        Table { rows, names: Vec::with_capacity(MAX_COLUMNS), blocks }
    }

    /// Adds columns that depend only on a key, such as an element, which consecutive lines often share.
    #[inline(always)]
    pub fn add_by<const N: usize>(
        &mut self,
        group: &'static str,
        key_of: impl Fn(usize) -> usize,
        named_values: impl Fn(usize) -> [(&'static str, u8); N],
    ) {
        let first = self.names.len();
        self.names.extend(named_values(key_of(0)).map(|(name, _)| (group, name)));
        let (mut last_key, mut values) = (usize::MAX, [0; N]);
        for (row, &line) in self.rows.iter().enumerate() {
            let key = key_of(line);
            if key != last_key {
                values = named_values(key).map(|(_, value)| value);
                last_key = key;
            }
            for (column, value) in self.blocks[row / LANES][first..first + N].iter_mut().zip(values)
            {
                column[row % LANES] = value;
            }
        }
    }

    #[inline(always)]
    pub fn add<const N: usize>(
        &mut self,
        group: &'static str,
        named_values: impl Fn(usize) -> [(&'static str, u8); N],
    ) {
        self.add_by(group, |line| line, named_values);
    }

    /// Adds a column of zeros, and gives its number.
    pub fn add_empty(&mut self, group: &'static str, name: &'static str) -> usize {
        self.names.push((group, name));
        self.names.len() - 1
    }

    pub fn fill(&mut self, rows: Range<usize>, column: usize, value: u8) {
        for row in rows {
            self.blocks[row / LANES][column][row % LANES] = value;
        }
    }
}

/// A count on a logarithmic scale, with eight steps to each doubling.
pub(super) fn scale(count: u32) -> u8 {
    let exponent_and_three_bits = (count as f32 + 1.0).to_bits() >> 20;
    (exponent_and_three_bits - (127 << 3)).min(255) as u8
}

/// A share, from 0 to 255.
pub(super) fn share(part: u32, whole: u32) -> u8 {
    (part as f32 * 255.0 / whole.max(1) as f32) as u8
}

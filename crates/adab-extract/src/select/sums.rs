//! Running totals, from which the total of any range is one subtraction.

use std::ops::Range;

pub(crate) struct Sums(Vec<u32>);

impl Sums {
    pub fn new(values: impl ExactSizeIterator<Item = u32>) -> Self {
        let mut sums = Vec::with_capacity(values.len() + 1);
        let mut total = 0u32;
        sums.push(total);
        sums.extend(values.map(|value| {
            total = total.saturating_add(value);
            total
        }));
        Sums(sums)
    }

    pub fn of(&self, range: Range<usize>) -> u32 {
        self.0[range.end] - self.0[range.start]
    }

    pub fn total(&self) -> u32 {
        self.0[self.0.len() - 1]
    }
}

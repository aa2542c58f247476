//! The last bound on the values in a line that sites make. URLs and signals have [limits](adab_policy::Limit) of their own.

use std::borrow::Cow;

use crate::Line;

const LONGEST_VALUE: usize = 2048;
const MOST_MISSING: usize = 200;

impl Line {
    /// The line as it is logged.
    pub(crate) fn bounded(&self) -> Cow<'_, Self> {
        let missing = self.missing.iter().flat_map(|missing| [&missing.url, &missing.reason]);
        let mut values = self.content_type.iter().chain(&self.detail).chain(missing);
        if self.missing.len() <= MOST_MISSING && values.all(|value| value.len() <= LONGEST_VALUE) {
            return Cow::Borrowed(self);
        }
        let mut line = self.clone();
        line.missing.truncate(MOST_MISSING);
        let missing =
            line.missing.iter_mut().flat_map(|missing| [&mut missing.url, &mut missing.reason]);
        for value in line.content_type.iter_mut().chain(&mut line.detail).chain(missing) {
            value.truncate(value.floor_char_boundary(LONGEST_VALUE));
        }
        Cow::Owned(line)
    }
}

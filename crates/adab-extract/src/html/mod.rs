//! Turns HTML into a flat tree of elements and runs of text, which borrow from the input.

mod math;
mod names;
pub(crate) mod nosnippet;
pub(crate) mod paid;
mod parse;
pub(crate) mod slots;
mod stack;
pub(crate) mod tree;
pub(crate) mod unmarked;

pub(crate) use names::{Attr, Tag};
pub(crate) use parse::parse;

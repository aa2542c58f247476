//! Tells a page's menus from its content, by the elements that HTML has for them.

use crate::tokenizer::{Name, tag};

const MAIN: Name = Name::new(b"main");
const ARTICLE: Name = Name::new(b"article");
const HEADER: Name = Name::new(b"header");

/// How many elements of each kind are open.
#[derive(Default)]
pub(crate) struct Landmarks {
    menus: u32,
    margins: u32,
    content: u32,
}

impl Landmarks {
    #[inline]
    pub(crate) fn open(&mut self, name: Name) {
        if let Some(count) = self.count_of(name) {
            *count += 1;
        }
    }

    #[inline]
    pub(crate) fn close(&mut self, name: Name) {
        if let Some(count) = self.count_of(name) {
            *count = count.saturating_sub(1);
        }
    }

    /// An article's own header and footer belong to the content.
    #[inline]
    pub(crate) fn in_menu(&self) -> bool {
        self.menus > 0 || (self.margins > 0 && self.content == 0)
    }

    #[inline]
    fn count_of(&mut self, name: Name) -> Option<&mut u32> {
        match name {
            tag::NAV | tag::ASIDE => Some(&mut self.menus),
            HEADER | tag::FOOTER => Some(&mut self.margins),
            MAIN | ARTICLE => Some(&mut self.content),
            _ => None,
        }
    }
}

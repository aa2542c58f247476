//! The open elements, and which of them a tag closes.
//!
//! This is the part of the HTML Standard's tree construction (13.2.6) that decides where elements end. Nothing is
//! moved or copied, so stray text in a table stays where it is written, and misnested formatting is not reopened.

use adab_scan::tokenizer::Name;

use super::Tag;

pub(super) struct Open {
    pub element: usize,
    tag: Tag,
    name: Name,
    /// Whether its end tag came while a block in it was open. It ends as soon as that block does.
    has_ended: bool,
}

pub(super) struct Stack {
    open: Vec<Open>,
    /// How many elements of each tag are open, which spares most searches.
    counts: [u16; 256],
}

/// Whether end tags cannot reach past it.
fn is_scope(tag: Tag) -> bool {
    matches!(tag, Tag::Table | Tag::Td | Tag::Th | Tag::Caption | Tag::Template | Tag::Object)
}

fn is_table_scope(tag: Tag) -> bool {
    matches!(tag, Tag::Table | Tag::Template)
}

impl Stack {
    pub fn new() -> Self {
        Stack { open: Vec::with_capacity(64), counts: [0; 256] }
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn current(&self) -> usize {
        self.open.last().map_or(0, |open| open.element)
    }

    pub fn has(&self, tag: Tag) -> bool {
        self.counts[tag as usize] > 0
    }

    pub fn push(&mut self, element: usize, tag: Tag, name: Name) {
        self.counts[tag as usize] += 1;
        self.open.push(Open { element, tag, name, has_ended: false });
    }

    /// Takes off the innermost element if it is deeper than `depth`, or has ended.
    pub fn pop_beyond(&mut self, depth: usize) -> Option<usize> {
        let is_deeper = self.open.len() > depth;
        let open = self.open.pop_if(|open| is_deeper || open.has_ended)?;
        self.counts[open.tag as usize] -= 1;
        Some(open.element)
    }

    /// The depth of the innermost element with one of these tags, unless a barrier comes first.
    fn find(&self, tags: &[Tag], is_barrier: impl Fn(Tag) -> bool) -> Option<usize> {
        if !tags.iter().any(|&tag| self.has(tag)) {
            return None;
        }
        let depth =
            self.open.iter().rposition(|open| tags.contains(&open.tag) || is_barrier(open.tag))?;
        tags.contains(&self.open[depth].tag).then_some(depth)
    }

    /// The depth of the outermost element that a start tag closes.
    pub fn closed_by_start(&self, tag: Tag) -> Option<usize> {
        use Tag::*;
        let holds_items =
            |tag: Tag| (tag.is_block() && !matches!(tag, Div | P | Address)) || is_scope(tag);
        let current = self.open.last()?.tag;
        let sibling = match tag {
            Li => self.find(&[Li], holds_items),
            Dt | Dd => self.find(&[Dt, Dd], holds_items),
            Td | Th => self.find(&[Td, Th, Caption], is_table_scope),
            Tr => self
                .find(&[Tr, Caption], is_table_scope)
                .or_else(|| self.find(&[Td, Th], is_table_scope)),
            Tbody | Thead | Tfoot => self.find(&[Table], is_table_scope).map(|table| table + 1),
            Table => self.find(&[Table], is_scope),
            A => self.find(&[A], |tag| tag.is_block() || is_scope(tag)),
            Button => self.find(&[Button], is_scope),
            Option => self.find(&[Option], |_| true),
            Rt | Rp => self.find(&[Rt, Rp], |_| true),
            Select | Input | Textarea => self.find(&[Select], is_scope),
            _ if tag.heading_level().is_some() && current.heading_level().is_some() => {
                Some(self.depth() - 1)
            }
            _ => None,
        };
        // Old pages put tables in paragraphs, and browsers let them.
        if sibling.is_none() && tag.is_block() && !matches!(tag, Tr | Caption | Table) {
            return self.find(&[P], |tag| is_scope(tag) || tag == Button);
        }
        sibling
    }

    /// The depth of the drawing that an HTML tag breaks out of.
    pub fn drawing(&self) -> Option<usize> {
        self.find(&[Tag::Svg], |tag| tag == Tag::ForeignObject)
    }

    /// The depth of the element that an end tag closes, along with all that is open in it.
    pub fn closed_by_end(&mut self, tag: Tag, name: Name) -> Option<usize> {
        use Tag::*;
        match tag {
            Html | Body => None,
            _ if self.open.last()?.name == name => Some(self.depth() - 1),
            H1 | H2 | H3 | H4 | H5 | H6 => self.find(&[H1, H2, H3, H4, H5, H6], is_scope),
            _ if !self.has(tag) => None,
            Template => self.find(&[tag], |_| false),
            _ if tag == Table || tag.is_table_part() => self.find(&[tag], is_table_scope),
            Li => self.find(&[tag], |tag| is_scope(tag) || matches!(tag, Ul | Ol)),
            _ if tag == Form || tag.is_formatting() => {
                let depth = self.find(&[tag], |tag| is_scope(tag) || tag == Svg)?;
                self.open[depth].has_ended = true;
                let holds_a_block = self.open[depth + 1..].iter().any(|open| open.tag.is_block());
                (!holds_a_block).then_some(depth)
            }
            _ if tag.is_block() || tag.is_unseen() || matches!(tag, Button | Noscript) => {
                self.find(&[tag], is_scope)
            }
            _ => {
                let stops =
                    |open: &Open| open.name == name || open.tag.is_block() || is_scope(open.tag);
                self.open.iter().rposition(stops).filter(|&depth| self.open[depth].name == name)
            }
        }
    }
}

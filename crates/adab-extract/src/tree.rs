//! The document tree, in one vector, so that neither walking nor dropping it needs recursion.

use std::borrow::Cow;
use std::cell::{Ref, RefCell};

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{Attribute, LocalName, QualName, local_name, ns};

pub(crate) const DOCUMENT: usize = 0;

/// An element, or a text, which has an empty name.
pub(crate) struct Node {
    name: QualName,
    attributes: Vec<Attribute>,
    pub text: StrTendril,
    pub parent: Option<usize>,
    pub first_child: Option<usize>,
    pub next: Option<usize>,
    last_child: Option<usize>,
    previous: Option<usize>,
}

impl Node {
    fn new(name: QualName, attributes: Vec<Attribute>, text: StrTendril) -> Self {
        Node {
            name,
            attributes,
            text,
            parent: None,
            first_child: None,
            next: None,
            last_child: None,
            previous: None,
        }
    }

    fn text(text: StrTendril) -> Self {
        Node::new(QualName::new(None, ns!(), local_name!("")), Vec::new(), text)
    }

    pub fn tag(&self) -> &LocalName {
        &self.name.local
    }

    pub fn is_html(&self) -> bool {
        self.name.ns == ns!(html)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|attribute| &*attribute.name.local == name)
            .map(|attribute| &*attribute.value)
    }

    /// Whether an attribute such as `rel` has this word in its list.
    pub fn lists(&self, name: &str, word: &str) -> bool {
        self.attribute(name).is_some_and(|list| lists(list, word))
    }
}

pub(crate) fn lists(list: &str, word: &str) -> bool {
    list.split(|c: char| c == ',' || c.is_ascii_whitespace())
        .any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Builds the tree for `html5ever`.
pub(crate) struct Sink(RefCell<Vec<Node>>);

impl Sink {
    pub fn new() -> Self {
        Sink(RefCell::new(vec![Node::text(StrTendril::new())]))
    }

    pub fn len(&self) -> usize {
        self.0.borrow().len()
    }

    fn add(&self, node: Node) -> usize {
        self.0.borrow_mut().push(node);
        self.len() - 1
    }

    fn insert(&self, parent: usize, next: Option<usize>, child: NodeOrText<usize>) {
        let child = match child {
            NodeOrText::AppendNode(node) => node,
            NodeOrText::AppendText(text) => self.add(Node::text(text)),
        };
        self.remove_from_parent(&child);
        let mut nodes = self.0.borrow_mut();
        let previous = match next {
            Some(next) => nodes[next].previous.replace(child),
            None => nodes[parent].last_child.replace(child),
        };
        match previous {
            Some(previous) => nodes[previous].next = Some(child),
            None => nodes[parent].first_child = Some(child),
        }
        let node = &mut nodes[child];
        (node.parent, node.previous, node.next) = (Some(parent), previous, next);
    }
}

impl TreeSink for Sink {
    type Handle = usize;
    type Output = Vec<Node>;
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) -> Vec<Node> {
        self.0.into_inner()
    }

    fn get_document(&self) -> usize {
        DOCUMENT
    }

    fn elem_name<'a>(&'a self, target: &'a usize) -> Ref<'a, QualName> {
        Ref::map(self.0.borrow(), |nodes| &nodes[*target].name)
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> usize {
        self.add(Node::new(name, attributes, StrTendril::new()))
    }

    fn create_comment(&self, _: StrTendril) -> usize {
        self.add(Node::text(StrTendril::new()))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> usize {
        self.create_comment(data)
    }

    fn append(&self, parent: &usize, child: NodeOrText<usize>) {
        self.insert(*parent, None, child);
    }

    fn append_before_sibling(&self, sibling: &usize, child: NodeOrText<usize>) {
        self.append_based_on_parent_node(sibling, &DOCUMENT, child);
    }

    fn append_based_on_parent_node(
        &self,
        sibling: &usize,
        fallback: &usize,
        child: NodeOrText<usize>,
    ) {
        let parent = self.0.borrow()[*sibling].parent;
        self.insert(parent.unwrap_or(*fallback), parent.map(|_| *sibling), child);
    }

    fn get_template_contents(&self, target: &usize) -> usize {
        *target
    }

    /// A shadow root stays in the tree as its template.
    fn allow_declarative_shadow_roots(&self, _: &usize) -> bool {
        false
    }

    fn same_node(&self, one: &usize, other: &usize) -> bool {
        one == other
    }

    fn add_attrs_if_missing(&self, target: &usize, mut attributes: Vec<Attribute>) {
        let node = &mut self.0.borrow_mut()[*target];
        attributes.retain(|attribute| node.attribute(&attribute.name.local).is_none());
        node.attributes.append(&mut attributes);
    }

    fn remove_from_parent(&self, target: &usize) {
        let mut nodes = self.0.borrow_mut();
        let Some(parent) = nodes[*target].parent.take() else { return };
        let (previous, next) = (nodes[*target].previous.take(), nodes[*target].next.take());
        match previous {
            Some(previous) => nodes[previous].next = next,
            None => nodes[parent].first_child = next,
        }
        match next {
            Some(next) => nodes[next].previous = previous,
            None => nodes[parent].last_child = previous,
        }
    }

    fn reparent_children(&self, node: &usize, new_parent: &usize) {
        let first_child = || self.0.borrow()[*node].first_child;
        while let Some(child) = first_child() {
            self.insert(*new_parent, None, NodeOrText::AppendNode(child));
        }
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}
}

//! Parses HTML as a browser without scripts does, within limits.
//!
//! Tokens come from `html5gum`, which unlike `html5ever`'s tokenizer takes linear time over a tag's
//! attributes. On their way to `html5ever`'s tree builder they lose what is not needed or not allowed.

use std::cell::Cell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use html5ever::interface::{Tracer, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5ever::{Attribute, LocalName, QualName, local_name, ns};
use html5gum::emitters::callback::{Callback, CallbackEmitter, CallbackEvent};
use html5gum::{Emitter, ForwardingEmitter, Span, State, Tokenizer};

use crate::nosnippet::{self, Regions, is_void};
use crate::outline::is_block;
use crate::tree::{Node, Sink};

/// The tree builder searches its open elements at most tags, so their number must be bounded.
const MAX_DEPTH: usize = 512;
const MAX_NODES: usize = 1_000_000;
/// Longer attributes are cut, since misnested elements are copied with theirs.
pub(crate) const MAX_ATTRIBUTE_BYTES: usize = 8 << 10;
const MAX_NAMING_BYTES: usize = 512;

pub(crate) struct Parsed {
    pub nodes: Vec<Node>,
    /// Whether the limit on their number cut the document short.
    pub truncated: bool,
    /// The pieces of text that `data-nosnippet` kept out of the nodes.
    pub withheld: Vec<StrTendril>,
}

pub(crate) fn parse(html: &str) -> Parsed {
    let html = html.trim_start_matches('\u{FEFF}');
    let closed = adab_scan::close_title(html.as_bytes());
    let html = closed.as_deref().map_or(html, text);
    let options = TreeBuilderOpts { scripting_enabled: false, ..Default::default() };
    let mut builder = Builder {
        tree: TreeBuilder::new(Sink::new(), options),
        regions: Regions::default(),
        withheld: Vec::new(),
        is_xml: html.starts_with("<?xml"),
        depth_at_most: 0,
    };
    let mut tokens =
        Tokenizer::new_with_emitter(html, Quiet(CallbackEmitter::new(Tokens::default())));
    // No markup makes more nodes than this, unless it has the parser copy misnested elements over and over.
    let max_nodes = MAX_NODES.min(html.len() / 2 + 10_000);
    while builder.tree.sink.len() < max_nodes
        && let Some(Ok(token)) = tokens.next()
    {
        if let Some(state) = builder.take(token) {
            tokens.set_state(state);
        }
    }
    let _ = builder.tree.process_token(Token::EOFToken, 1);
    let nodes = builder.tree.sink.finish();
    let truncated = nodes.len() >= max_nodes;
    Parsed { nodes, truncated, withheld: builder.withheld }
}

struct Builder {
    tree: TreeBuilder<usize, Sink>,
    regions: Regions,
    withheld: Vec<StrTendril>,
    is_xml: bool,
    depth_at_most: usize,
}

impl Builder {
    /// Passes a token on, and gives the state in which the tokenizer must continue.
    fn take(&mut self, token: Token) -> Option<State> {
        let token = match token {
            Token::TagToken(tag) if tag.kind == TagKind::StartTag => self.start(tag)?,
            Token::TagToken(tag) => {
                self.regions.end(&tag.name);
                Token::TagToken(tag)
            }
            Token::CharacterTokens(text) if self.regions.is_inside() => {
                self.withheld.push(text);
                Token::CharacterTokens(" ".into())
            }
            other => other,
        };
        match self.tree.process_token(token, 1) {
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            _ => None,
        }
    }

    fn start(&mut self, mut tag: Tag) -> Option<Token> {
        let is_foreign = self.tree.adjusted_current_node_present_but_not_in_html_namespace();
        let holds_no_markup = !is_foreign
            && matches!(&*tag.name, "script" | "style" | "title" | "textarea" | "iframe");
        if self.is_xml && tag.self_closing && holds_no_markup {
            return None;
        }
        let marked =
            tag.attrs.iter().any(|attribute| &*attribute.name.local == nosnippet::ATTRIBUTE);
        if !(tag.self_closing && (is_foreign || matches!(&*tag.name, "svg" | "math"))) {
            self.regions.start(&tag.name, marked);
        }
        if marked || self.regions.is_inside() {
            tag.attrs.retain(|attribute| !matches!(&*attribute.name.local, "alt" | "content"));
        }
        if holds_no_markup || (!is_foreign && is_void(&tag.name)) || self.has_room() {
            return Some(Token::TagToken(tag));
        }
        is_block(&tag.name).then(|| Token::TagToken(new_tag(TagKind::StartTag, local_name!("br"))))
    }

    /// Counts the open elements, but only when enough tags have come to reach the limit.
    fn has_room(&mut self) -> bool {
        struct Count(Cell<usize>);
        impl Tracer for Count {
            type Handle = usize;
            fn trace_handle(&self, _: &usize) {
                self.0.set(self.0.get() + 1);
            }
        }
        self.depth_at_most += 1;
        if self.depth_at_most >= MAX_DEPTH {
            let count = Count(Cell::new(0));
            self.tree.trace_handles(&count);
            self.depth_at_most = count.0.get();
        }
        self.depth_at_most < MAX_DEPTH
    }
}

/// Spares the tokenizer its search for parse errors, which takes a fifth of its time.
struct Quiet(CallbackEmitter<Tokens, Token>);

impl ForwardingEmitter for Quiet {
    type Token = Token;

    fn inner(&mut self) -> &mut impl Emitter<Token = Token> {
        &mut self.0
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }
}

/// Turns the tokenizer's events into the tree builder's tokens.
#[derive(Default)]
struct Tokens {
    tag: Option<Tag>,
    /// How much to keep of the value that comes next.
    value_bytes: usize,
    /// Whether the text that comes next is a script or a style sheet, of no use here.
    in_code: bool,
}

impl Callback<Token, ()> for Tokens {
    fn handle_event(&mut self, event: CallbackEvent<'_>, _: Span<()>) -> Option<Token> {
        match event {
            CallbackEvent::OpenStartTag { name } => {
                self.tag = Some(new_tag(TagKind::StartTag, tag_name(name)))
            }
            CallbackEvent::AttributeName { name } => {
                let attributes = &mut self.tag.as_mut()?.attrs;
                let is_new =
                    || attributes.iter().all(|attribute| attribute.name.local.as_bytes() != name);
                self.value_bytes = value_limit(name).filter(|_| is_new()).unwrap_or(0);
                if self.value_bytes > 0 {
                    let name = QualName::new(None, ns!(), text(name).into());
                    attributes.push(Attribute { name, value: StrTendril::new() });
                }
            }
            CallbackEvent::AttributeValue { value } if self.value_bytes > 0 => {
                let value = text(value);
                self.tag.as_mut()?.attrs.last_mut()?.value =
                    value[..value.floor_char_boundary(self.value_bytes)].into();
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                let tag = self.tag.take()?;
                let is_data = || {
                    tag.attrs
                        .iter()
                        .any(|attribute| attribute.value.to_ascii_lowercase().contains("ld+json"))
                };
                self.in_code =
                    !self_closing && matches!(&*tag.name, "script" | "style") && !is_data();
                return Some(Token::TagToken(Tag { self_closing, ..tag }));
            }
            CallbackEvent::EndTag { name } => {
                self.in_code = false;
                return Some(Token::TagToken(new_tag(TagKind::EndTag, tag_name(name))));
            }
            CallbackEvent::String { value } if !self.in_code => {
                return Some(Token::CharacterTokens(text(value).into()));
            }
            _ => {}
        }
        None
    }
}

/// How long a value may be, for the attributes that this crate reads.
fn value_limit(name: &[u8]) -> Option<usize> {
    match name {
        b"href" | b"content" => Some(MAX_ATTRIBUTE_BYTES),
        b"class" | b"id" | b"role" | b"itemprop" | b"style" | b"hidden" | b"aria-hidden"
        | b"data-nosnippet" | b"rel" | b"type" | b"name" | b"property" | b"http-equiv"
        | b"lang" | b"xml:lang" | b"alt" | b"about" | b"shadowrootmode" => Some(MAX_NAMING_BYTES),
        _ => None,
    }
}

/// A long name that HTML does not define would go into a table that all threads share, and that slows as it
/// fills. It only has to match its end tag, so a short digest stands in for it.
fn tag_name(name: &[u8]) -> LocalName {
    const INLINE_BYTES: usize = 7;
    if name.len() <= INLINE_BYTES {
        return text(name).into();
    }
    LocalName::try_static(text(name)).unwrap_or_else(|| {
        let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(name).to_le_bytes();
        let digits = digest[1..INLINE_BYTES].iter().map(|byte| char::from(byte & 0x7F));
        std::iter::once('-').chain(digits).collect::<String>().into()
    })
}

fn new_tag(kind: TagKind, name: LocalName) -> Tag {
    Tag { kind, name, self_closing: false, attrs: Vec::new(), had_duplicate_attributes: false }
}

/// The input was a `str`, and tokens end at ASCII characters.
fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}

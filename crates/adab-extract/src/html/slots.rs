//! Moves the children of a shadow root's host into their slots, where a reader sees them.

use std::ops::Range;

use adab_scan::tokenizer::{Name, Token, Tokenizer};

use super::Tag;

const MAX_DEPTH: usize = 512;
/// Hosts within hosts are copied once for each, so this bounds the time.
const MAX_MOVED_BYTES: usize = 256 << 20;

/// A part of the output, and the name of the slot that it is or is meant for.
type Part<'a> = (&'a [u8], Range<usize>);

#[derive(Default)]
struct Open<'a> {
    name: Option<Name>,
    start: usize,
    /// Its `slot`, or its `name` if it is a slot.
    slot: &'a [u8],
    is_shadow_root: bool,
    /// In a host: where its shadow root ends, the slots in that root, and the children that name a slot.
    shadow_end: Option<usize>,
    slots: Vec<Part<'a>>,
    named: Vec<Part<'a>>,
}

/// The page with its slots filled, unless that is too much work. It must not be used for a page that withholds text, since a
/// mark that is misnested would not move with what it covers.
pub(crate) fn fill(html: &str) -> Option<String> {
    let mut tokens = Tokenizer::new(html.as_bytes(), false);
    let (mut out, mut open, mut copied, mut moved) = (String::new(), Vec::<Open<'_>>::new(), 0, 0);
    while let Some(token) = tokens.next() {
        if let Token::Start(start) = token {
            let tag = Tag::of(start.name);
            if !tag.is_void() && !start.closed && open.len() < MAX_DEPTH {
                open.push(Open {
                    name: Some(start.name),
                    start: out.len() + start.offset - copied,
                    slot: tokens
                        .attribute(if tag == Tag::Slot { "name" } else { "slot" })
                        .unwrap_or_default(),
                    is_shadow_root: tag == Tag::Template
                        && tokens.attribute("shadowrootmode").is_some(),
                    ..Open::default()
                });
            }
        }
        let before = out.len();
        out.push_str(html.get(copied..tokens.offset())?);
        copied = tokens.offset();
        let Token::End(name) = token else { continue };
        let Some(depth) = open.iter().rposition(|open| open.name == Some(name)) else { continue };
        open.truncate(depth + 1);
        let closed = open.pop()?;
        if let Some(shadow_end) = closed.shadow_end {
            moved += (before - closed.start) * (1 + closed.slots.len() / 64);
            if moved > MAX_MOVED_BYTES {
                return None;
            }
            // The slots among its children move, so those stay empty.
            for outer in &mut open {
                outer
                    .slots
                    .truncate(outer.slots.partition_point(|slot| slot.1.start < closed.start));
            }
            let composed = compose(&out, &closed, shadow_end..before);
            out.replace_range(closed.start..before, &composed);
        }
        record(&closed, &mut open, out.len());
    }
    out.push_str(html.get(copied..)?);
    Some(out)
}

/// Tells the host what an element that has just ended is to it.
fn record<'a>(closed: &Open<'a>, open: &mut [Open<'a>], end: usize) {
    let part = (closed.slot, closed.start..end);
    if closed.name.map(Tag::of) == Some(Tag::Slot) {
        let root = open.iter().rposition(|open| open.is_shadow_root);
        if let Some(host) = root.and_then(|root| open.get_mut(root.checked_sub(1)?)) {
            // Of slots within slots, the outer counts.
            host.slots.truncate(host.slots.partition_point(|slot| slot.1.start < closed.start));
            host.slots.push(part);
        }
    } else if let Some(parent) = open.last_mut() {
        if closed.is_shadow_root && parent.shadow_end.is_none() {
            parent.shadow_end = Some(end);
        } else if parent.shadow_end.is_some()
            && !closed.slot.is_empty()
            && parent.named.len() < 1000
        {
            parent.named.push(part);
        }
    }
}

/// A host up to its end tag, with its children in the first slot of their name. Those without one stay at the end.
fn compose(out: &str, host: &Open<'_>, children: Range<usize>) -> String {
    let mut parts: Vec<(&[u8], &str)> = Vec::new();
    let mut at = children.start;
    for (name, range) in &host.named {
        parts.extend([(&[][..], &out[at..range.start]), (*name, &out[range.clone()])]);
        at = range.end;
    }
    parts.push((&[], &out[at..children.end]));
    let (mut composed, mut at) = (String::new(), host.start);
    for (name, slot) in host.slots.iter().filter(|slot| slot.1.end <= children.start) {
        let assigned: String =
            parts.extract_if(.., |part| part.0 == *name).map(|part| part.1).collect();
        composed.extend([
            &out[at..slot.start],
            if assigned.trim().is_empty() { &out[slot.clone()] } else { &assigned },
        ]);
        at = slot.end;
    }
    composed.push_str(&out[at..children.start]);
    composed.extend(parts.into_iter().map(|part| part.1));
    composed
}

//! Finds the posts of a thread, by its markup alone.
//!
//! One template makes every post, so all of them together tell which of its elements is the body. That finds a short
//! reply, which alone looks like a label, in any language.

mod bodies;
mod byline;
mod clues;
mod repeats;

use std::ops::Range;

pub(crate) use byline::notes_an_edit;
pub(crate) use clues::{is_address, is_profile, names_member};
pub(crate) use repeats::drop_quoted_posts;

use crate::html::Tag;
use crate::metadata::Metadata;
use crate::outline::Outline;
use bodies::Texts;

/// A forum's notices above the first post are no longer than this, which is about 80 words.
const INTRODUCTION_WEIGHT: u32 = 400;
/// How much of a forum page's prose its posts must hold. An opening post may have a template of its own.
const SHARE_ON_A_FORUM: f32 = 0.3;
/// How much of any other page's prose they must hold to make it a thread.
const SHARE_ELSEWHERE: f32 = 0.6;

/// The posts that one template made, of which there are none or at least two.
#[derive(Default)]
pub(crate) struct Thread {
    pub posts: Vec<Post>,
    /// For each line, whether it is in a signature or in the preview of a link.
    pub is_added: Vec<bool>,
    /// Whether a text comes before them, as a question does before its answers.
    is_introduced: bool,
}

pub(crate) struct Post {
    /// All of its lines, with the member's panel and the buttons.
    pub lines: Range<usize>,
    /// The element that holds what the member wrote.
    pub body: usize,
    /// The line that names its author.
    pub name: Option<usize>,
    /// The line that says when it was written.
    pub date: Option<usize>,
}

impl Thread {
    /// Finds the page's posts. It gives `None` if the page is not on a forum, so that any replies are comments.
    pub fn find(outline: &Outline<'_>, page: &Metadata<'_>) -> Option<Self> {
        let is_on_a_forum = clues::is_on_a_forum(outline, page);
        if !is_on_a_forum && (clues::is_from_a_blog(page) || !clues::names_members(outline)) {
            return None;
        }
        let is_added = repeats::additions(outline);
        let texts = Texts::of(outline, &is_added);
        let least = if is_on_a_forum { SHARE_ON_A_FORUM } else { SHARE_ELSEWHERE };
        let mut posts = bodies::candidates(outline, &texts)
            .into_iter()
            .filter(|bodies| texts.share_in(outline, bodies) >= least)
            .map(|bodies| posts(outline, &bodies));
        let Some(posts) = posts.find(|posts| are_signed(outline, page, posts)) else {
            return is_on_a_forum.then(|| Self { is_added, ..Self::default() });
        };
        let headline = first_h1(outline).map_or(0, |at| outline.lines_of(at).start);
        let start = posts[0].lines.start;
        let is_introduced = texts.prose.of(headline.min(start)..start) > INTRODUCTION_WEIGHT;
        // Comments follow a story, where a thread begins with a post like the others.
        let is_thread = posts.iter().take(3).all(|post| post.name.and(post.date).is_some())
            && (!is_introduced || clues::is_called_a_forum(page));
        (is_on_a_forum || is_thread).then_some(Self { posts, is_added, is_introduced })
    }

    /// The post that begins the page's text.
    pub fn opening(&self) -> Option<&Post> {
        self.posts.first().filter(|_| !self.is_introduced)
    }
}

/// The posts with these bodies, of which there are at least two.
fn posts(outline: &Outline<'_>, bodies: &[usize]) -> Vec<Post> {
    let post = |at: usize| {
        let lines = lines_of_post(outline, bodies, at);
        let (name, date) = byline::of(outline, lines.clone(), outline.lines_of(bodies[at]));
        Post { lines, body: bodies[at], name, date }
    };
    // A sidebar that comes before the thread may be marked up as a body.
    (0..bodies.len()).map(post).skip_while(|post| post.name.or(post.date).is_none()).collect()
}

/// The lines of the widest element that holds a body and no earlier one, up to the next body.
fn lines_of_post(outline: &Outline<'_>, bodies: &[usize], at: usize) -> Range<usize> {
    // The first post has no earlier one, and is set apart from the second.
    let other = bodies[if at == 0 { 1 } else { at - 1 }];
    let own = outline.lineage(bodies[at]).take_while(|&it| !outline.contains(it, other));
    let lines = outline.lines_of(own.last().unwrap_or(bodies[at]));
    // A table may have one row for the heading of each post, and the next for its body.
    let start = match lines == outline.lines_of(bodies[at]) {
        true if at > 0 => outline.lines_of(other).end,
        true => lines.start.saturating_sub(1),
        false => lines.start,
    };
    let next = bodies.get(at + 1).map_or(usize::MAX, |&next| outline.lines_of(next).start);
    start..lines.end.min(next)
}

/// The sections of a form or of an essay are alike too, but have no bylines. The rows of a forum's index have them,
/// under headings that lead elsewhere.
fn are_signed(outline: &Outline<'_>, page: &Metadata<'_>, posts: &[Post]) -> bool {
    let is_signed = |post: &&Post| {
        let mut above = post.lines.start..outline.lines_of(post.body).start;
        post.name.or(post.date).is_some()
            && !above.any(|line| page.heads_a_teaser(outline, &outline.lines[line]))
    };
    posts.len() >= 2 && posts.iter().filter(is_signed).count() * 4 >= posts.len() * 3
}

fn first_h1(outline: &Outline<'_>) -> Option<usize> {
    outline.elements.iter().position(|element| element.tag == Tag::H1)
}

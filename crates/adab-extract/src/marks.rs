//! What an element's tag, role, class and id say about its purpose.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashMapExt};

use crate::block::{self, Block, each_word, key_of, mask, ranges};
use crate::html::tree::{Element, Tree, Within};
use crate::html::{Attr, Tag};

macro_rules! marks {
    ($($mark:ident $words:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($mark,)* }

        bitflags::bitflags! {
            #[derive(Clone, Copy, Default, PartialEq, Eq)]
            pub(crate) struct Marks: u64 { $(const $mark = 1 << Bit::$mark as u8;)* }
        }

        /// Each mark, with the words of classes and ids that give it.
        const WORDS: &[(Marks, &str)] = &[$((Marks::$mark, $words),)*];
    };
}

marks! {
    // Tags, roles and attributes give these.
    NAV_TAG "", FOOTER_TAG "", HEADER_TAG "", ASIDE_TAG "", MAIN "", ARTICLE_TAG "", FORM_TAG "", CONTROL "", NOSCRIPT "",
    DIALOG "", FIGURE "", ITEM "", TABLE "", BLOCKQUOTE "", HIDDEN "", ARIA_HIDDEN "",
    // Whole names give these: see `of_whole_name`.
    SCREEN_READER "", POST_BODY "",
    MENU "navigation navbar menu submenu toolbar masthead skip megamenu",
    BREADCRUMB "breadcrumb breadcrumbs crumbs",
    PAGER "pagination pager paging prev previous",
    FOOTER "footer copyright colophon",
    ADVERT "ad ads advert advertisement advertising adsense sponsor sponsored outbrain taboola",
    PROMOTION "promo cta banner",
    SHARE "share shares sharing sharebar sharebox socialshare socialsharing sharedaddy addthis likes",
    RELATED "related relatedposts recommended recommendations popular trending recirc similar upsell upsells",
    SIGN_UP "newsletter subscribe subscription signup login",
    CONSENT "cookie cookies consent gdpr onetrust cky cmplz",
    POPUP "modal popup",
    UNPRINTED "noprint nocontent printfooter catlinks",
    COMMENTS "comment comments commentlist disqus respond replies",
    SIDEBAR "sidebar aside rail",
    WIDGET "",
    HEADER "header",
    SOCIAL "social",
    CAPTION "caption credit credits",
    GALLERY "gallery slideshow carousel",
    META "meta byline date timestamp",
    AUTHOR "author bio",
    TAGS "tags",
    BUTTON "btn button",
    DISCLAIMER "disclaimer",
    TEASER "teaser",
    CARD "card cards tile excerpt summary latest recent",
    CONTENT "content body text prose richtext rte markdown wysiwyg",
    POST "post entry article story blog",
    MESSAGE "message msg answer question reply cooked postbody topic thread",
    USER "user username avatar profile member signature sig rank badge reactions vote votes stats",
    QUOTE "quote blockquote pullquote",
    PRODUCT "product products price pricing",
    DESCRIPTION "description desc details specs specifications features overview intro lead",
    REVIEW "review reviews rating testimonial testimonials",
    PANEL "faq faqs accordion tab tabs collapse tabpanel",
    HERO "hero title headline heading subtitle",
    CONTENTS "toc tableofcontents",
    FILTER "filter filters facet facets sort search dropdown select form cart drawer actions controls feedback",
    SLIDER "slider slide swiper slick",
    NOTE "footnote footnotes references reflist note admonition callout",
    // These two are used while the tree is built.
    GUTTER "lineno linenos linenr linenumber linenumbers linenodiv gutter lnt ln",
    PERMALINK "headerlink editsection permalink tooltip",
}

/// In rising order of how surely the element is not main text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hint {
    None,
    /// Beside the point in a news article, but part of the text in a manual: a sidebar, a caption.
    Aside,
    /// Menus, adverts, buttons, and whatever is hidden.
    Furniture,
    Comments,
}

impl Marks {
    const fn from_to(first: Marks, last: Marks) -> Marks {
        Marks::from_bits_retain((last.bits() << 1) - first.bits())
    }

    pub fn hint(self) -> Hint {
        use Marks as M;
        let hidden = M::HIDDEN | M::ARIA_HIDDEN | M::SCREEN_READER | M::NOSCRIPT | M::DIALOG;
        let furniture = M::NAV_TAG | M::FOOTER_TAG | M::CONTROL | M::from_to(M::MENU, M::UNPRINTED);
        let aside = M::HEADER_TAG | M::ASIDE_TAG | M::FORM_TAG | M::from_to(M::SIDEBAR, M::TEASER);
        match self {
            _ if self.contains(M::COMMENTS) => Hint::Comments,
            _ if self.intersects(hidden | furniture) => Hint::Furniture,
            _ if self.intersects(aside) => Hint::Aside,
            _ => Hint::None,
        }
    }
}

/// How many of an element's classes are read.
const MAX_CLASSES: usize = 40;

/// Marks elements. A page repeats its classes, so each is read once.
pub(crate) struct Marker<'a> {
    classes: HashMap<&'a str, Class>,
}

#[derive(Clone, Copy)]
struct Class {
    marks: Marks,
    /// A hash of the first name, without its digits.
    kind: u32,
    /// Whether it is the picture of a formula whose source is beside it.
    is_typeset: bool,
}

impl<'a> Marker<'a> {
    pub fn new(elements: usize) -> Self {
        Marker { classes: HashMap::with_capacity(elements.min(400)) }
    }

    /// `source` is the page from the element's name on.
    pub fn mark(&mut self, element: &mut Element, tree: &Tree<'a>, source: &str) {
        let mut named = Marks::empty();
        if let Some(names) = tree.raw(element, Attr::Class) {
            let class = *self.classes.entry(names).or_insert_with(|| Class::new(names));
            named = class.marks;
            element.kind ^= class.kind;
            if class.is_typeset {
                element.within |= Within::UNSEEN;
            }
        }
        if element.tag == Tag::Other {
            let name = source
                .split(|c: char| c.is_ascii_whitespace() || c == '>')
                .next()
                .unwrap_or_default();
            named |= of_name(name);
            if matches!(name, "mjx-math" | "annotation-xml") {
                element.within |= Within::MUTED;
            }
        }
        if let Some(id) = tree.raw(element, Attr::Id).filter(|id| is_purpose(id, element, tree)) {
            named |= of_name(id);
        }
        for attribute in [Attr::Itemprop, Attr::TestId] {
            named |= tree.raw(element, attribute).map_or(Marks::empty(), of_name);
        }
        if element.within.contains(Within::CODE) {
            // In code, classes name syntax.
            named &= Marks::GUTTER;
        } else if named.contains(Marks::COMMENTS)
            && !element.tag.is_block()
            && element.tag != Tag::Other
        {
            // A few words are a count of comments, or a remark in a listing.
            named = named.difference(Marks::COMMENTS) | Marks::META;
        }
        element.marks = match element.tag {
            Tag::Html | Tag::Body => Marks::empty(),
            Tag::Main => Marks::MAIN,
            tag => named | of_tag(tag) | of_attributes(element, tree),
        };
        let muted = Marks::HIDDEN
            | Marks::ARIA_HIDDEN
            | Marks::SCREEN_READER
            | Marks::PERMALINK
            | Marks::UNPRINTED;
        let is_in_a_line = !element.tag.is_block() || element.within.contains(Within::PREFORMATTED);
        let is_muted = element.marks.intersects(muted) || element.tag == Tag::Button;
        if is_muted && is_in_a_line && element.tag != Tag::Pre {
            element.within |= Within::MUTED;
        }
    }
}

impl Class {
    fn new(names: &str) -> Self {
        let mut marks = Marks::empty();
        let mut is_shown_on_wide_screens = false;
        let mut count = 0;
        let unspaced = |block: &Block| block.between(b'!', 0xFF);
        each_word(names.as_bytes(), unspaced, |block, place| {
            let name = block.bytes(place.clone());
            // Tailwind's `md:block` and Bootstrap's `d-md-block` undo `hidden` and `d-none`.
            let is_variant = block.between(b':', b':') & mask(place.clone()) != 0;
            if is_variant || name.starts_with(b"d-") {
                is_shown_on_wide_screens |= ["block", "flex", "grid", "inline", "cell"]
                    .iter()
                    .any(|it| name.ends_with(it.as_bytes()));
            }
            // Most names of utility classes are too short to say anything.
            if !is_variant
                && !matches!(name, [_, b'-', ..] | [b'm' | b'p', _, b'-', ..] if name.len() <= 5)
            {
                marks |= of_name_in(block, place);
            }
            count += 1;
            count < MAX_CLASSES
        });
        if is_shown_on_wide_screens {
            marks -= Marks::HIDDEN;
        }
        let first = names.split_ascii_whitespace().next().unwrap_or_default();
        let stem = first.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_typeset = matches!(first, "katex-html" | "MathJax_Preview");
        Class { marks, kind: FixedState::default().hash_one(stem) as u32, is_typeset }
    }
}

/// In and around headings, ids repeat the heading's words.
fn is_purpose(id: &str, element: &Element, tree: &Tree<'_>) -> bool {
    let is_anchor = element.within.contains(Within::HEADING)
        || matches!(element.tag, Tag::A | Tag::Dt)
        || (element.tag == Tag::Section && tree.elements[element.parent].tag == Tag::Section);
    !is_anchor && id.bytes().all(|byte| byte != b'.') && words(id).nth(3).is_none()
}

fn of_tag(tag: Tag) -> Marks {
    match tag {
        Tag::Nav => Marks::NAV_TAG,
        Tag::Footer => Marks::FOOTER_TAG,
        Tag::Header => Marks::HEADER_TAG,
        Tag::Aside => Marks::ASIDE_TAG,
        Tag::Article => Marks::ARTICLE_TAG,
        Tag::Form => Marks::FORM_TAG,
        Tag::Button | Tag::Label => Marks::CONTROL,
        Tag::Noscript => Marks::NOSCRIPT,
        Tag::Dialog => Marks::DIALOG,
        Tag::Figure => Marks::FIGURE,
        Tag::Figcaption => Marks::CAPTION,
        Tag::Li => Marks::ITEM,
        Tag::Table => Marks::TABLE,
        Tag::Blockquote => Marks::BLOCKQUOTE,
        Tag::Details => Marks::PANEL,
        Tag::Time => Marks::META,
        _ => Marks::empty(),
    }
}

fn of_attributes(element: &Element, tree: &Tree<'_>) -> Marks {
    let mut marks = match tree.raw(element, Attr::Role).unwrap_or_default() {
        "navigation" | "banner" | "menu" | "menubar" | "search" | "toolbar" => Marks::NAV_TAG,
        "contentinfo" => Marks::FOOTER_TAG,
        "dialog" | "alertdialog" | "tooltip" => Marks::DIALOG,
        "complementary" => Marks::ASIDE_TAG,
        "main" => Marks::MAIN,
        // A reader sees each panel in turn.
        "tabpanel" => return Marks::PANEL,
        _ => Marks::empty(),
    };
    // React streams parts of the page in hidden elements, which a script moves into place.
    let is_streamed = || tree.raw(element, Attr::Id).is_some_and(|id| id.starts_with("S:"));
    if tree.raw(element, Attr::Hidden).is_some_and(|value| value != "until-found" && !is_streamed())
    {
        marks |= Marks::HIDDEN;
    }
    if tree.raw(element, Attr::AriaHidden) == Some("true") {
        marks |= Marks::ARIA_HIDDEN;
    }
    let style = tree.raw(element, Attr::Style).unwrap_or_default().as_bytes();
    for colon in memchr::memchr_iter(b':', style) {
        let (property, value) =
            (style[..colon].trim_ascii_end(), style[colon + 1..].trim_ascii_start());
        let says = |name: &[u8], keyword: &[u8]| {
            value.get(..keyword.len()).is_some_and(|start| start.eq_ignore_ascii_case(keyword))
                && property
                    .rsplit(|byte| b"; \n\t".contains(byte))
                    .next()
                    .is_some_and(|last| last.eq_ignore_ascii_case(name))
        };
        if says(b"display", b"none") || says(b"visibility", b"hidden") {
            marks |= Marks::HIDDEN;
        } else if element.within.contains(Within::CODE) && says(b"user-select", b"none") {
            marks |= Marks::GUTTER;
        }
    }
    marks
}

fn of_whole_name(name: &[u8]) -> Option<Marks> {
    Some(match name {
        b"hidden" | b"d-none" | b"hide" | b"is-hidden" => Marks::HIDDEN,
        b"sr-only"
        | b"visually-hidden"
        | b"visuallyhidden"
        | b"screen-reader-text"
        | b"mw-jump-link"
        | b"u-srOnly"
        | b"element-invisible"
        | b"show-for-sr" => Marks::SCREEN_READER,
        b"docInfo" | b"pageId" | b"ipsTime__short" => Marks::UNPRINTED,
        b"doc-anchor" | b"hash-link" | b"header-anchor" => Marks::PERMALINK,
        b"line-number" | b"line-numbers" | b"line-num" | b"blob-num" | b"hljs-ln-numbers" => {
            Marks::GUTTER
        }
        b"entry-content" | b"post-body" | b"post-content" | b"article-body"
        | b"article-content" | b"articleBody" | b"mw-parser-output" => Marks::POST_BODY,
        _ => return None,
    })
}

/// What a word means in a name.
#[derive(Clone, Copy, Default)]
struct Meaning {
    marks: Marks,
    role: Role,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    #[default]
    Plain,
    /// What follows it is a state, as in `has-sidebar`.
    State,
    /// As the first of several words it begins a topic or a style, as in `tag-social` and `text-center`.
    Topic,
    /// It counts only as the first word, since page builders put all text in an `elementor-widget`.
    Widget,
    /// A quoted post is part of the text.
    Embed,
}

static MEANINGS: LazyLock<HashMap<u64, Meaning>> = LazyLock::new(|| {
    let mut meanings: HashMap<u64, Meaning> = HashMap::default();
    for (marks, words) in WORDS {
        for word in words.split_whitespace() {
            meanings.entry(key_of(word)).or_default().marks = *marks;
        }
    }
    for (role, words) in [
        (Role::State, "has with no not is"),
        (Role::Topic, "tag category text"),
        (Role::Widget, "widget"),
        (Role::Embed, "embed"),
    ] {
        for word in words.split(' ') {
            meanings.entry(key_of(word)).or_default().role = role;
        }
    }
    meanings
});

fn of_name(name: &str) -> Marks {
    of_name_in(&Block::new(name.as_bytes()), 0..name.len().min(block::BYTES))
}

#[inline(always)]
fn of_name_in(block: &Block, name: Range<usize>) -> Marks {
    if let Some(marks) = of_whole_name(block.bytes(name.clone())) {
        return marks;
    }
    let meanings = &*MEANINGS;
    let mut marks = Marks::empty();
    for (at, word) in word_ranges(block, mask(name.clone())).enumerate() {
        let is_whole = word.len() == name.len();
        let meaning = meanings.get(&block.key(word.clone())).copied();
        let meaning = meaning.unwrap_or_else(|| of_unknown_word(block.bytes(word)));
        match meaning.role {
            // A long name is a sentence about something else.
            _ if at > 4 => return Marks::empty(),
            Role::Embed => return Marks::empty(),
            Role::State => break,
            Role::Topic if at == 0 && !is_whole => break,
            Role::Topic if !is_whole => {}
            Role::Widget if at == 0 => marks |= Marks::WIDGET,
            _ => marks |= meaning.marks,
        }
    }
    marks
}

/// Menus have names such as `topnav` and `navlinks`.
fn of_unknown_word(word: &[u8]) -> Meaning {
    let is_nav = |part: Option<&[u8; 3]>| part.is_some_and(|it| it.eq_ignore_ascii_case(b"nav"));
    let is_menu = is_nav(word.last_chunk()) || (is_nav(word.first_chunk()) && word.len() <= 9);
    Meaning { marks: if is_menu { Marks::MENU } else { Marks::empty() }, role: Role::Plain }
}

/// Where the words of `post-footer`, `post_footer2` or `postFooter` are.
#[inline(always)]
fn word_ranges(name: &Block, within: u64) -> impl Iterator<Item = Range<usize>> + use<> {
    let (capitals, small) = (name.between(b'A', b'Z') & within, name.between(b'a', b'z') & within);
    let letters = capitals | small;
    let firsts = (letters & !(letters << 1)) | (capitals & (small << 1));
    ranges(firsts, letters & (!letters >> 1 | firsts >> 1 | 1 << 63))
}

/// The first words of a name.
pub(crate) fn words(name: &str) -> impl Iterator<Item = &str> {
    word_ranges(&Block::new(name.as_bytes()), u64::MAX).map(|word| &name[word])
}

//! The names of the tags and attributes that this crate reads.

use adab_scan::tokenizer::Name;

macro_rules! tags {
    ($($tag:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Tag { $($tag,)* Other }

        impl Tag {
            #[inline]
            pub fn of(name: Name) -> Self {
                #[allow(non_upper_case_globals)]
                mod packed {
                    $(pub const $tag: super::Name = super::Name::new(stringify!($tag).as_bytes());)*
                }
                match name {
                    $(packed::$tag => Tag::$tag,)*
                    _ => Tag::Other,
                }
            }
        }
    };
}

// The order matters, since the methods below test ranges of it.
tags! {
    H1 H2 H3 H4 H5 H6 P Div Li Ul Ol Dl Dt Dd Table Tr Caption Pre Xmp Listing Plaintext Blockquote Figure Figcaption
    Center Body Main Article Section Aside Nav Header Footer Address Form Fieldset Legend Details Summary Dialog Menu
    Hgroup Hr
    Area Base Br Col Embed Img Input Link Meta Param Source Track Wbr
    Script Style Title Textarea Iframe Noembed Noframes
    Svg Select Datalist Video Audio Canvas Object Rt Rp
    A B Strong I Em U S Strike Code Tt Font Small Big Nobr
    Html Head Td Th Tbody Thead Tfoot Colgroup Option Optgroup Ruby Template Slot Noscript Button Label Span Time Del
    Sup Sub Kbd Samp ForeignObject
    Math Mi Mo Mtext Msup Msub Msubsup Mfrac Msqrt Mroot Mover Munder Munderover Mtable Mtr Mfenced Annotation
}

impl Tag {
    fn is_between(self, first: Tag, last: Tag) -> bool {
        (first as u8..=last as u8).contains(&(self as u8))
    }

    pub fn heading_level(self) -> Option<u8> {
        self.is_between(Tag::H1, Tag::H6).then_some(self as u8 + 1)
    }

    /// Whether it starts a line.
    pub fn is_block(self) -> bool {
        self.is_between(Tag::H1, Tag::Hr)
    }

    pub fn is_preformatted(self) -> bool {
        self.is_between(Tag::Pre, Tag::Plaintext)
    }

    pub fn is_void(self) -> bool {
        self.is_between(Tag::Hr, Tag::Wbr)
    }

    /// Whether its content is neither markup nor shown as text.
    pub fn is_raw(self) -> bool {
        self.is_between(Tag::Script, Tag::Noframes)
    }

    /// Whether the markup in it is no part of the page's text.
    pub fn is_unseen(self) -> bool {
        self.is_between(Tag::Svg, Tag::Rp)
    }

    /// Whether the HTML Standard lets its end tag be misnested (13.2.4.2).
    pub fn is_formatting(self) -> bool {
        self.is_between(Tag::A, Tag::Nobr)
    }

    pub fn is_cell(self) -> bool {
        matches!(self, Tag::Td | Tag::Th)
    }

    pub fn is_table_part(self) -> bool {
        self.is_between(Tag::Td, Tag::Colgroup) || matches!(self, Tag::Tr | Tag::Caption)
    }
}

macro_rules! attributes {
    ($($attribute:ident $($name:literal)|+,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Attr { $($attribute,)* }

        impl Attr {
            #[inline]
            fn of_lower_case(name: &[u8]) -> Option<Self> {
                match name {
                    $($($name)|+ => Some(Attr::$attribute),)*
                    _ => None,
                }
            }
        }
    };
}

attributes! {
    About b"about", Alt b"alt" | b"alttext", AriaHidden b"aria-hidden", Class b"class", Colspan b"colspan",
    Content b"content", Datetime b"datetime", Display b"display", Hidden b"hidden", Href b"href",
    HttpEquiv b"http-equiv", Id b"id", Itemprop b"itemprop", Itemtype b"itemtype", Lang b"lang" | b"xml:lang",
    CodeLanguage b"data-lang" | b"data-language", Name b"name", Nosnippet b"data-nosnippet", Property b"property",
    Rel b"rel", Role b"role", Rowspan b"rowspan", ShadowRoot b"shadowrootmode", Src b"src", Start b"start",
    LazySrc b"data-src" | b"data-lazy-src" | b"data-original", Srcset b"srcset" | b"srcSet" | b"data-srcset",
    Width b"width", Style b"style", TestId b"data-testid", Tex b"data-math" | b"data-latex" | b"data-tex", Type b"type",
}

impl Attr {
    /// What an image shows, and where it is.
    pub const OF_IMAGES: [Attr; 4] = [Attr::Alt, Attr::Src, Attr::LazySrc, Attr::Srcset];

    #[inline]
    pub fn of(name: &[u8]) -> Option<Self> {
        if name.first().is_some_and(u8::is_ascii_uppercase)
            || name.last().is_some_and(u8::is_ascii_uppercase)
        {
            return Self::of_lower_case(&name.to_ascii_lowercase());
        }
        // The mark must be found in any mixture of cases.
        Self::of_lower_case(name).or_else(|| {
            name.eq_ignore_ascii_case(super::nosnippet::ATTRIBUTE.as_bytes())
                .then_some(Attr::Nosnippet)
        })
    }

    pub fn bit(self) -> u32 {
        1 << self as u8
    }
}

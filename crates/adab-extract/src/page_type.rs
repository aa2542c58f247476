//! What kind of page it is.

/// What kind of page it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum PageType {
    /// A news article or a blog post.
    Article,
    /// A page of a manual, a reference or a wiki.
    Documentation,
    /// A thread of posts, or a question with its answers.
    Forum,
    /// Something for sale.
    Product,
    /// The posts of a blog, or those of one month, author or category.
    Archive,
    /// The posts that have one tag.
    Tag,
    /// The results of a search.
    Search,
    /// Any other page that is mostly teasers for other pages.
    Listing,
    /// A "soft 404", which says that there is no such page.
    NotFound,
    /// A notice that the text needs a password.
    Password,
    /// Any other page, such as a home page or an "about" page.
    #[default]
    Other,
}

impl PageType {
    /// The name that releases use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Article => "article",
            Self::Documentation => "documentation",
            Self::Forum => "forum",
            Self::Product => "product",
            Self::Archive => "archive",
            Self::Tag => "tag",
            Self::Search => "search",
            Self::Listing => "listing",
            Self::NotFound => "not_found",
            Self::Password => "password",
            Self::Other => "other",
        }
    }

    /// Whether the page only repeats or points to other pages.
    pub fn is_listing(self) -> bool {
        matches!(self, Self::Archive | Self::Tag | Self::Search | Self::Listing)
    }
}

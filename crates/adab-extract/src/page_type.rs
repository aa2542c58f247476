//! Tells what kind of page it is, from what its software declares and from the shape of its text.

use url::Url;

use crate::html::{Attr, Tag};
use crate::marks::Marks;
use crate::metadata::Metadata;
use crate::outline::{Line, Outline};
use crate::{repository, thread};

/// A page with more text than this is more than a notice.
const NOTICE_WEIGHT: u32 = 600;
const NOT_FOUND: [&str; 22] = [
    "not found",
    "nothing found",
    "page does not exist",
    "page doesn't exist",
    "page doesn’t exist",
    "can’t be found",
    "can't be found",
    "cannot be found",
    "could not be found",
    "does not exist yet",
    "غير موجود",
    "لم يتم العثور",
    "تعذر العثور",
    "لا يمكن العثور",
    "یافت نشد",
    "پیدا نشد",
    "nicht gefunden",
    "introuvable",
    "non trouvée",
    "no encontrada",
    "não encontrada",
    "не найдена",
];
const PASSWORD: [&str; 6] = [
    "password protected",
    "password-protected",
    "protected by a password",
    "محمي بكلمة",
    "protégé par un mot de passe",
    "passwortgeschützt",
];
/// How a search, a calendar or a cart begins to say that it has nothing to show.
const EMPTY_LISTS: [&str; 16] = [
    "no results",
    "no events",
    "no products",
    "no posts",
    "there are no events",
    "there are no products",
    "your cart is empty",
    "your cart is currently empty",
    "your basket is empty",
    "لا توجد نتائج",
    "لا نتيجة",
    "لا توجد فعاليات",
    "لا توجد منتجات",
    "لا توجد مقالات",
    "سلتك فارغة",
    "سلة مشترياتك فارغة",
];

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

/// `kept` says which lines are main text.
pub(crate) fn of(
    outline: &Outline<'_>,
    page: &Metadata<'_>,
    headline: Option<usize>,
    kept: &[bool],
) -> PageType {
    let weight: u32 = outline.kept(kept).map(|line| line.counts.weight).sum();
    let reader = Reader { outline, page, headline, kept, weight };
    reader.notice().or_else(|| reader.listing()).unwrap_or_else(|| reader.content())
}

struct Reader<'a> {
    outline: &'a Outline<'a>,
    page: &'a Metadata<'a>,
    headline: Option<usize>,
    kept: &'a [bool],
    /// That of the main text.
    weight: u32,
}

impl Reader<'_> {
    fn notice(&self) -> Option<PageType> {
        let outline = self.outline;
        let has_class = |tag: Tag, name: &str| {
            outline.elements.iter().any(|it| it.tag == tag && outline.lists(it, Attr::Class, name))
        };
        if self.page.has_body_class(&["error404"]) {
            return Some(PageType::NotFound);
        }
        if self.weight > NOTICE_WEIGHT {
            return None;
        }
        let text: String =
            outline.kept(self.kept).map(|line| outline.text_of(line, 600).to_lowercase()).collect();
        let asks_password = outline
            .elements
            .iter()
            .any(|it| it.tag == Tag::Input && outline.raw(it, Attr::Type) == Some("password"));
        let is_single = self.teasers().0 < 2;
        if is_single
            && (has_class(Tag::Form, "post-password-form")
                || (asks_password && PASSWORD.iter().any(|it| text.contains(it))))
        {
            return Some(PageType::Password);
        }
        let headline = self.headline.map(|line| outline.text_of(&outline.lines[line], 200));
        // A short post may well be about an error, so the words must be most of the title.
        let says_missing = |title: &String| {
            let title = title.to_lowercase();
            let own = title
                .split(['|', '–', '—'])
                .next()
                .unwrap_or_default()
                .split(" - ")
                .next()
                .unwrap_or_default()
                .trim();
            let is_about_the_page = ["page", "404", "صفح", "seite", "página", "topic", "страница"]
                .iter()
                .any(|it| own.contains(it));
            let slack = if is_about_the_page { 28 } else { 4 };
            NOT_FOUND.iter().any(|phrase| {
                own.contains(phrase) && own.chars().count() <= phrase.chars().count() + slack
            }) || matches!(own, "404" | "error 404" | "404 error" | "خطأ 404")
        };
        let is_missing = [&self.page.title, &headline].into_iter().flatten().any(says_missing)
            && !self.page.is_forum;
        (is_missing || has_class(Tag::Div, "noarticletext")).then_some(PageType::NotFound)
    }

    fn listing(&self) -> Option<PageType> {
        let page = self.page;
        if page.has_body_class(&["single", "single-post", "wp-singular"]) {
            return None;
        }
        if !page.thread.posts.is_empty() {
            return self.declared_listing(false).or_else(|| listing_of_posts(page.url.as_ref()?));
        }
        let (teasers, in_teasers) = self.teasers();
        let linked: u32 = self.outline.kept(self.kept).map(|line| line.linked).sum();
        let is_mostly_teasers = teasers >= 3 && in_teasers > self.weight / 10 * 7;
        let may_list = (teasers >= 1 && in_teasers > self.weight / 2)
            || linked > self.weight / 3
            || self.weight < NOTICE_WEIGHT / 3;
        let is_post = page.has_type(&["Article", "Posting"]);
        // The posts of a thread may have linked headings too, but they are longer.
        let is_forum_index = teasers >= 10 && in_teasers < 200 * teasers as u32;
        let by_url =
            if may_list && !is_post { page.url.as_ref().and_then(listing_in_url) } else { None };
        let is_plain_list = is_mostly_teasers
            && (!page.is_forum || is_forum_index)
            && !page.is_manual()
            && !is_post;
        let is_text = page.is_article || page.is_forum || page.is_product || page.is_manual();
        let has_query = page.url.as_ref().is_some_and(|url| url.query().is_some());
        // A filter may leave a single teaser.
        let is_filtered = has_query && in_teasers > self.weight / 10 * 7 && self.has_no_prose();
        let is_view = || is_filtered || self.is_empty_list() || self.only_varies_itself();
        let is_listing = is_plain_list
            || (!is_post && self.lists_threads())
            || (!is_text && !is_post && is_view());
        self.declared_listing(may_list).or(by_url).or(is_listing.then_some(PageType::Listing))
    }

    /// Whether it is a forum's index: links to threads, and little prose.
    fn lists_threads(&self) -> bool {
        let (outline, Some(url)) = (self.outline, &self.page.url) else { return false };
        let is_text = |line: &&Line| line.is_prose() && outline.elements[line.block].tag != Tag::Tr;
        let prose: u32 =
            outline.kept(self.kept).filter(is_text).map(|line| line.counts.weight).sum();
        if prose > self.weight / 2 || thread::is_address(url) {
            return false;
        }
        let is_thread = |target: &Url| {
            target.host() == url.host()
                && (thread::is_address(target) || target.path().contains("forum"))
        };
        self.kept_hrefs().filter_map(|href| url.join(href).ok()).filter(is_thread).nth(2).is_some()
    }

    /// Where the links in the main text lead, as it is written.
    fn kept_hrefs(&self) -> impl Iterator<Item = &str> {
        let outline = self.outline;
        let links = (0..outline.elements.len()).filter(|&at| {
            outline.elements[at].tag == Tag::A && self.kept[outline.lines_of(at)].contains(&true)
        });
        links.filter_map(|at| outline.raw(&outline.elements[at], Attr::Href))
    }

    /// Whether it says next to nothing, apart from excerpts that end in an ellipsis.
    fn has_no_prose(&self) -> bool {
        let is_excerpt = |line: &Line| {
            let end = &self.outline.runs[line.runs.end - 1].text;
            end.ends_with('…') || end.ends_with("...")
        };
        let prose = self.outline.kept(self.kept).filter(|it| it.is_prose() && !is_excerpt(it));
        prose.map(|line| line.counts.weight).sum::<u32>() < NOTICE_WEIGHT / 4
    }

    fn is_empty_list(&self) -> bool {
        let says_so = |line: &Line| {
            let text = self.outline.text_of(line, 100).to_lowercase();
            line.counts.weight < 80 && EMPTY_LISTS.iter().any(|phrase| text.starts_with(phrase))
        };
        self.weight < NOTICE_WEIGHT
            && self.has_no_prose()
            && self.outline.kept(self.kept).any(says_so)
    }

    /// Whether it is mostly links to itself with other parameters, as a calendar or a panel of filters is.
    fn only_varies_itself(&self) -> bool {
        let outline = self.outline;
        let linked: u32 = outline.kept(self.kept).map(|line| line.linked).sum();
        if linked * 2 < self.weight || !self.has_no_prose() {
            return false;
        }
        self.kept_hrefs().filter(|href| href.starts_with('?')).count() >= 10
    }

    /// What WordPress, MediaWiki and the like say in the body's classes, and others in JSON-LD.
    fn declared_listing(&self, may_list: bool) -> Option<PageType> {
        let page = self.page;
        let has = |names: &[&str]| page.has_body_class(names);
        let is_blog_index = has(&["blog"])
            && (has(&["home", "paged", "hfeed"]) || page.generator.contains("wordpress"));
        match () {
            _ if has(&["search-results", "search-no-results", "mw-special-Search"]) => {
                Some(PageType::Search)
            }
            _ if page.has_type(&["SearchResultsPage"]) && may_list => Some(PageType::Search),
            _ if has(&["tag-template"]) || (has(&["archive"]) && has(&["tag"])) => {
                Some(PageType::Tag)
            }
            _ if has(&["archive", "author-template", "ns-14"]) || is_blog_index => {
                Some(PageType::Archive)
            }
            _ if repository::is_index(self.outline, page) => Some(PageType::Listing),
            _ if has(&["ns-special"]) || (page.has_type(&["CollectionPage"]) && may_list) => {
                Some(PageType::Listing)
            }
            _ => None,
        }
    }

    /// How many headings link to other pages of the site, and how much of the main text is in the cards that they head.
    fn teasers(&self) -> (usize, u32) {
        let outline = self.outline;
        let is_teaser = |&(at, line): &(usize, &Line)| {
            Some(at) != self.headline && self.page.heads_a_teaser(outline, line)
        };
        let heads: Vec<usize> =
            outline.lines.iter().enumerate().filter(is_teaser).map(|(at, _)| at).collect();
        let (mut count, mut weight) = (0, 0);
        for (index, &head) in heads.iter().enumerate() {
            let others =
                [heads.get(index.wrapping_sub(1)), heads.get(index + 1), self.headline.as_ref()];
            let spans = outline.lineage(outline.lines[head].element).map(|at| outline.lines_of(at));
            let card = spans
                .take_while(|span| !others.iter().flatten().any(|other| span.contains(other)))
                .last();
            let card = card.unwrap_or_default().filter(|&line| self.kept[line]);
            let own: u32 = card.map(|line| outline.lines[line].counts.weight).sum();
            count += usize::from(own > 0);
            weight += own;
        }
        (count, weight)
    }

    fn content(&self) -> PageType {
        let page = self.page;
        let is_static_page =
            page.has_body_class(&["page", "home"]) && !page.has_type(&["Article", "Posting"]);
        let is_post = || {
            let holds_the_text = |at: usize| {
                self.kept[self.outline.lines_of(at)].iter().filter(|&&kept| kept).count() >= 8
            };
            let mut elements = self.outline.elements.iter().enumerate();
            self.weight > 2000
                && elements.any(|(at, it)| {
                    it.marks.intersects(Marks::POST_BODY | Marks::ARTICLE_TAG) && holds_the_text(at)
                })
        };
        match () {
            _ if page.is_forum => PageType::Forum,
            _ if page.is_manual() => PageType::Documentation,
            _ if page.is_product && !page.has_type(&["Article", "Posting"]) => PageType::Product,
            _ if (page.is_article || is_post()) && !is_static_page => PageType::Article,
            _ => PageType::Other,
        }
    }
}

/// A forum shows whole posts in its search results and on its members' pages too.
fn listing_of_posts(url: &Url) -> Option<PageType> {
    match listing_in_url(url) {
        _ if thread::is_address(url) => None,
        Some(PageType::Search) => Some(PageType::Search),
        _ => thread::is_profile(url.path()).then_some(PageType::Archive),
    }
}

/// The kind of listing that an address suggests.
fn listing_in_url(url: &Url) -> Option<PageType> {
    let parts: Vec<&str> = url.path().split('/').filter(|part| !part.is_empty()).collect();
    let has_folder = |names: &[&str]| parts.iter().any(|part| names.contains(part));
    let has_key = |names: &[&str]| url.query_pairs().any(|(key, _)| names.contains(&&*key));
    let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_dated = match parts[..] {
        [.., "page", number] => is_number(number),
        [year, ref rest @ ..] => {
            year.len() == 4
                && is_number(year)
                && rest.iter().all(|it| it.len() == 2 && is_number(it))
        }
        [] => false,
    };
    match () {
        _ if has_folder(&["tag", "tags", "tagged", "label"]) || has_key(&["tag"]) => {
            Some(PageType::Tag)
        }
        _ if has_folder(&["search"]) || has_key(&["s", "search", "query"]) => {
            Some(PageType::Search)
        }
        _ if has_folder(&["category", "categories", "author"])
            || has_key(&["cat", "paged"])
            || is_dated =>
        {
            Some(PageType::Archive)
        }
        _ => None,
    }
}

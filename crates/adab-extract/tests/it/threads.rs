use adab_extract::PageType;
use proptest::prelude::*;

use crate::{PROSE, extract};

const POSTS: [(&str, &str, &str); 4] = [
    (
        "عضو_1",
        "2024-03-01, 09:15",
        "ارتفع منسوب النهر طوال الليل، وفي الصباح كانت الحقول المنخفضة كلها تحت الماء.",
    ),
    (
        "عضو_2",
        "2024-03-01, 10:40",
        "كان الماء أعلى من ذلك عند الجسر، حتى إنه بلغ السياج وأغلق الطريق السفلي كله.",
    ),
    ("عضو_3", "2024-03-02, 07:05", "شكراً"),
    (
        "عضو_1",
        "2024-03-02, 18:30",
        "سنضطر إذن إلى سلوك الطريق الطويل أسبوعاً آخر على الأقل، حتى ينخفض الماء.",
    ),
];

/// A page whose address and generator say nothing of a forum.
fn board(around: &str, post: &str) -> String {
    let posts = POSTS.iter().enumerate().map(|(id, (name, date, text))| {
        post.replace("ID", &id.to_string())
            .replace("NAME", name)
            .replace("DATE", date)
            .replace("TEXT", text)
    });
    let posts = around.replace("POSTS", &posts.collect::<String>());
    format!("<nav><a href=/>الرئيسية</a></nav><h1>الفيضان</h1>{posts}<footer>{PROSE}</footer>")
}

fn assert_reads_as(page: &str, post: &str) {
    let page = extract(page);
    let posts = POSTS.map(|(name, date, text)| {
        post.replace("NAME", name).replace("DATE", date).replace("TEXT", text)
    });
    assert_eq!(page.text.trim_start_matches("الفيضان\n"), posts.join("\n"));
    assert_eq!((page.page_type, page.author.as_deref()), (PageType::Forum, Some(POSTS[0].0)));
}

#[test]
fn a_post_has_its_author_and_date_and_nothing_else_of_its_template() {
    let post = r#"<article class=message><section class=message-user>
        <h4 class=message-name><a href=/members/m.ID/>NAME</a></h4><h5>عضو نشيط</h5>
        <dl><dt>إنضم<dd>2019-05-04</dl><dl><dt>المشاركات<dd>1,204</dl></section>
        <div class=message-main><header><time>DATE</time></header>
        <div class=bbWrapper>TEXT<div class=expandLink><a role=button>إضغط للتوسيع...</a></div></div>
        <aside class=message-signature><div class=bbWrapper>من سار على الدرب وصل، ومن جد وجد، ومن زرع حصد ما زرع ID</div></aside>
        <div class=actionBar><a href=/reply>رد</a></div></div></article>"#;
    assert_reads_as(&board("<div>POSTS</div>", post), "NAME\nDATE\nTEXT");
}

#[test]
fn posts_that_are_laid_out_as_a_list_are_not_numbered() {
    let post = r#"<li class=postbitlegacy id=post_ID><div class=posthead>DATE</div>
        <div class=userinfo><div><a class=username href="member.php?u=ID">NAME</a></div>
        <div>تاريخ التسجيل: 2019-05-04</div><div>المشاركات: 12</div></div>
        <div class=postrow><blockquote class=postcontent>TEXT</blockquote></div>"#;
    assert_reads_as(&board("<ol id=posts>POSTS</ol>", post), "DATE\nNAME\nTEXT");
}

#[test]
fn posts_that_are_laid_out_as_tables_lose_their_panels() {
    let post = r#"<table id=postID><tr><td class=thead>DATE<tr><td class=alt2>
        <div id=postmenu_ID><a class=bigusername href="member.php?u=ID">NAME</a></div>
        <div class=smallfont><div>تاريخ التسجيل: 2019-05-04</div><div>المشاركات: 1990</div></div>
        <td class=alt1><div id=post_message_ID>TEXT</div><div>____<br>توقيع</div></table>"#;
    assert_reads_as(&board("POSTS", post), "DATE\nNAME\nTEXT");
}

#[test]
fn a_reply_is_not_credited_to_the_post_that_it_shows() {
    let (name, _, text) = POSTS[0];
    let own =
        "<div><a href=/user/ID>NAME</a></div><div>DATE</div><div class=content><p>TEXT</div></div>";
    let shown =
        format!("<div class=post><div class=parent><a href=/user/0>{name}</a><p>{text}</div>");
    let page = board("POSTS", &format!("{shown}{own}")).replacen(&shown, "<div class=post>", 1);
    assert_reads_as(&format!("<meta name=generator content=phpBB>{page}"), "NAME\nDATE\nTEXT");
}

#[test]
fn a_byline_that_repeats_the_name_is_enough() {
    let post = r#"<div class=post><dl class=postprofile><dt><a href="memberlist.php?u=ID">NAME</a><dd>مشاركات: 5</dl>
        <div class=postbody><p class=author>بواسطة <a href="memberlist.php?u=ID">NAME</a> » DATE</p>
        <div class=content><p>TEXT</p><p>آخر تعديل 2024-04-01, 11:00</p></div></div></div>"#;
    assert_reads_as(&board("POSTS", post), "بواسطة NAME » DATE\nTEXT");
}

#[test]
fn the_preview_of_a_linked_page_is_no_part_of_a_post() {
    let post = format!(
        r#"<div class=topic-body><div class=meta><a href=/u/mID>NAME</a> <time>DATE</time></div>
        <div class=post><p>TEXT</p><aside class="onebox allowlistedgeneric"><p>{PROSE}</aside></div></div>"#
    );
    let page = format!("<meta name=generator content=Discourse>{}", board("POSTS", &post));
    assert_reads_as(&page, "NAME DATE\nTEXT");
}

#[test]
fn an_answer_with_a_template_of_its_own_stays() {
    let post =
        "<div class=post><div><a href=/u/ID>NAME</a> DATE</div><div class=body><p>TEXT</div></div>";
    let page = board(&format!("<main>POSTS<div class=answer><p>{PROSE}</div></main>"), post);
    let text = extract(&format!("<meta name=generator content=phpBB>{page}")).text;
    assert!(text.ends_with(&format!("{}\n{PROSE}", POSTS[3].2)), "{text}");
}

#[test]
fn a_question_and_a_one_word_answer_are_a_thread() {
    let post = |name, date, text| {
        format!(
            "<div class=comment><div class=comment__info><a href=/user/{name}>{name}</a><ul><li>{date}</ul></div>
            <div class=comment__text><p>{text}</div></div>"
        )
    };
    let posts = post("one", "1 Apr 2024", PROSE) + &post("two", "2 Apr 2024", "Yes.");
    let page = extract(&format!("<meta name=author content='The Team'><h1>Flood</h1>{posts}"));
    assert_eq!(page.text, format!("Flood\none\n1 Apr 2024\n{PROSE}\ntwo\n2 Apr 2024\nYes."));
    assert_eq!([page.author.unwrap(), page.published.unwrap()], ["one", "2024-04-01"]);
}

#[test]
fn a_forum_s_index_and_a_member_s_posts_are_listings() {
    let read = |page: &str, path| {
        adab_extract::extract(page, &format!("https://site.test{path}")).page_type
    };
    let row =
        "<div class=row><div class=title><div><a href=/topic/ID/>موضوع ID</a></div>صفحات NAME</div>
        <div class=last><a href=/user/ID>NAME</a><br>DATE</div></div>";
    assert_eq!(read(&board("<main>POSTS</main>", row), "/forum/1/"), PageType::Listing);

    let posts = board(
        "POSTS",
        "<div class=post><div><a href=/u/ID>NAME</a> DATE</div><div class=body>TEXT</div></div>",
    );
    assert_eq!(read(&posts, "/member/1/posts/"), PageType::Archive);
    assert_eq!(read(&posts, "/search?q=flood"), PageType::Search);
    assert_eq!(read(&posts, "/showthread.php?s=0a1b&t=1"), PageType::Forum);
}

#[test]
fn a_lone_post_in_a_table_has_no_signature() {
    let page = format!(
        "<meta name=generator content=phpBB><h1>Flood</h1><table><tr><th>1 Apr 2024<tr><td><div>one</div>
        <td>{PROSE}<div class=post-signature>Ask me about bees</div></table>"
    );
    let text = extract(&page).text;
    assert!(text.contains(PROSE) && !text.contains("bees"), "{text}");
}

#[test]
fn teasers_and_a_story_s_comments_have_bylines_and_are_no_thread() {
    let byline = "<div><a href=/user/ID>NAME</a> DATE</div><p>TEXT";
    let teaser = format!("<div class=node><h2><a href=/node/ID>خبر ID</a></h2>{byline}</div>");
    assert!(extract(&board("POSTS", &teaser)).page_type.is_listing());

    let story = format!("<div><p>{}</div>POSTSPOSTSPOSTSPOSTSPOSTSPOSTS", PROSE.repeat(7));
    let page = extract(&board(&story, &format!("<div class=response>{byline}</div>")));
    assert_ne!(page.page_type, PageType::Forum);
}

#[test]
fn a_thread_has_each_post_once_and_no_signature() {
    let saying =
        "A river cuts through rock not by its power, but by its persistence over the years.";
    let post = |body: String| {
        format!(
            "<div class=post><div class=content>{body}</div><div class=signature><p>{saying}</div></div>"
        )
    };
    let quoting = |who, text| format!("<p>{who} wrote:<blockquote><p>{text}</blockquote>");
    let notice =
        "The council says that the lower road will stay closed until the water has gone down.";
    let posts = [
        format!("<p>{PROSE}"),
        quoting("Member", PROSE)
            + "<p>It was higher still at the bridge, where it came up to the railings.",
        quoting("The clerk", notice)
            + "<p>So we will have to take the long way round for another week at least.",
    ];
    let page =
        format!("<meta name=generator content=phpBB><h1>Flood</h1>{}", posts.map(post).concat());

    let text = extract(&page).text;

    assert_eq!(text.matches(PROSE).count(), 1, "{text}");
    assert!(!text.contains(saying) && !text.contains("Member wrote"), "{text}");
    assert!(
        ["It was higher", "The clerk wrote:", notice].iter().all(|it| text.contains(it)),
        "{text}"
    );
}

#[test]
fn replies_to_a_link_are_a_thread_and_those_to_a_blog_post_are_comments() {
    let replies: String =
        (0..12).map(|n| format!("<div class=comment><p>{n}: {PROSE}</div>")).collect();
    let body = format!(
        "<h1>Flood</h1><p>Has anyone else seen how high the water stood at the old mill?</p>{replies}"
    );
    assert_eq!(extract(&body).text.matches(PROSE).count(), 12);
    let blog = "<meta name=generator content=WordPress><meta property=og:type content=article>";
    assert!(!extract(&format!("{blog}{body}")).text.contains(PROSE));
}

proptest! {
    #![proptest_config(adab_testkit::seeded(300))]

    #[test]
    fn any_template_of_posts_keeps_marked_text_out(
        post in "(</?(div|div class=a|div class=b|div class=signature|li|td|tr|table|blockquote|h1|p|time|span class=a)>|<a href=/u/ID>NAME</a>|DATE|TEXT|<br>|<b data-nosnippet>unseen</b>){1,20}"
    ) {
        let page = extract(&format!("<meta name=generator content=phpBB>{}", board("POSTS", &post)));
        prop_assert!(!page.text.contains("unseen"));
    }
}

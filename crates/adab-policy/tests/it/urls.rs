//! URLs, addresses, scope and identity. Nothing here is contacted.

use adab_policy::*;

use crate::{policy, url};

#[test]
fn i6_special_purpose_addresses_are_not_public_in_any_wrapping() {
    let special = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.8 \
                   192.0.2.1 192.168.0.1 198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1 255.255.255.255 :: ::1 \
                   ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1 \
                   3fff::1 fc00::1 fe80::1 ff02::1";
    let public = "9.255.255.255 11.0.0.0 100.128.0.0 172.32.0.0 223.255.255.255 ::ffff:11.0.0.0 \
                  64:ff9b::b00:0 2001:200::1 2a00::1";
    for (list, expected) in [(special, false), (public, true)] {
        for address in list.split_whitespace() {
            assert_eq!(policy().may_contact(address.parse().unwrap()), expected, "{address}");
        }
    }
}

#[test]
fn i6_a_typed_url_opens_only_the_address_that_it_spells_out() {
    let opened = |text| format!("{:?}", address_opened_by(&url(text)));
    assert_eq!(opened("http://10.0.0.5:8080/"), "[10.0.0.5]");
    assert_eq!(opened("http://localhost/"), "[127.0.0.1, ::1]");
    assert_eq!([opened("http://intranet/"), opened("http://localhost.a.example/")], ["[]", "[]"]);
}

#[test]
fn a_url_is_read_as_people_type_it() {
    for (typed, expected) in [
        (" Example.ORG ", "https://example.org/"),
        ("example.org:8080/a?b=http://c#d", "https://example.org:8080/a?b=http://c"),
        ("HTTP://u:p@example.org.:80/a b", "http://example.org/a%20b"),
        ("//مثال.example/ع", "https://xn--mgbh0fb.example/%D8%B9"),
        ("\u{200f}https://example.org/a\u{200e}", "https://example.org/a"),
        ("http://[::ffff:10.0.0.1]/", "http://10.0.0.1/"),
    ] {
        assert_eq!(parse_url(typed).unwrap().as_str(), expected);
    }
    for typed in [
        "",
        "url",
        "3.14",
        "a@example.org",
        "mailto:a@example.org",
        "ftp://a.example",
        "/a",
        "a.example http://b.example",
    ] {
        assert!(parse_url(typed).is_err(), "{typed}");
    }
}

#[test]
fn c41_the_duplicate_key_drops_session_ids_and_nothing_else() {
    let same = |a, b| duplicate_key(&url(a)) == duplicate_key(&url(b));
    assert!(
        same("/p;jsessionid=9F.node2?id=4", "/p?PHPSESSID=5d&id=4") && same("/%7e%d8%b9", "/~ع")
    );
    for (a, b) in [
        ("/a%2Fb", "/a/b"),
        ("/?a&b", "/?b&a"),
        ("/?sid=1", "/?sid=2"),
        ("/A", "/a"),
        ("/%2541", "/A"),
    ] {
        assert!(!same(a, b), "{a}");
    }
}

#[test]
fn a_domain_scope_stops_at_the_public_suffix() {
    let mut roots = Roots::new(Scope::Domain);
    roots.add_seed(&url("https://www.example.co.uk/a/"));
    assert!(roots.contains(&url("http://blog.example.co.uk/")));
    assert!(
        !roots.contains(&url("https://other.co.uk/"))
            && !roots.contains(&url("https://notexample.co.uk/"))
    );
}

#[test]
fn a_block_list_holds_domains_folders_and_pages_also_in_the_form_of_a_hosts_file() {
    let mut list = Blocklist::default();
    for entry in [
        "*.b.example",
        "0.0.0.0\tc.example # adverts",
        "127.0.0.1  D.example",
        "a.example/old/",
        "http://a.example/p#top",
    ] {
        list.add(entry).unwrap();
    }
    for blocked in
        ["//x.b.example/", "//b.example/", "//c.example/", "//d.example:81/", "/old/1", "/%70"]
    {
        assert!(list.blocks(&url(blocked)), "{blocked}");
    }
    for free in ["//ab.example/", "/older", "/p2", "/"] {
        assert!(!list.blocks(&url(free)), "{free}");
    }
}

#[test]
fn s8_a_word_that_also_names_content_is_a_login_page_only_where_an_application_puts_it() {
    for path in
        ["/ورود", "/fa/ورود/", "/user/connexion", "/giris", "/a/b/login.php", "/x/تسجيل_الدخول"]
    {
        assert!(is_login_page(&url(path)) && leads_to_login(&url(path)), "{path}");
    }
    // Roses, a book's introduction, a dictionary's entry.
    for path in [
        "/product-category/ورود/",
        "/kitap/giris",
        "/wiki/دخول",
        "/blog/login-tips",
        "/docs/admin/",
    ] {
        assert!(!is_login_page(&url(path)) && !leads_to_login(&url(path)), "{path}");
    }
}

#[test]
fn s8_a_wikis_account_pages_are_known_by_their_localised_titles() {
    for path in [
        "/index.php?title=خاص:دخول_المستخدم",
        "/index.php/خاص:إنشاء_حساب",
        "/wiki/Spezial:Anmelden",
        "/wiki/Special:CreateAccount",
        "/w/index.php?title=Toiminnot:Kirjaudu_sisään&returnto=Etusivu",
    ] {
        assert!(leads_to_login(&url(path)), "{path}");
    }
    for path in ["/index.php?title=Login", "/wiki/Help:Preferences", "/wiki/خاص:كل_الصفحات"]
    {
        assert!(!leads_to_login(&url(path)), "{path}");
    }
}

#[test]
fn s8_a_link_is_known_by_its_whole_text() {
    for text in ["Log in", " SIGN-UP »", "Login / Register", "تسجيل الدخول", "أنشئ حسابًا"]
    {
        assert!(is_login_text(text), "{text}");
    }
    for text in ["", "How to log in", "Register", "SSO", "ورود", "Accounting"] {
        assert!(!is_login_text(text), "{text}");
    }
}

#[test]
fn short_numbers_may_repeat_in_a_path_more_often_than_words() {
    let repeats = |path| Limits::default().repeats_segment(&url(path));
    assert!(repeats("/a/b/a/c/a/d/a") && !repeats("/a/b/a/c/a") && !repeats("/tiles/1/1/1/1/1"));
}

#[test]
fn i1_a_contact_in_any_script_fits_in_a_header() {
    let agent = |contact| Identity::new("adab", contact, None).unwrap().user_agent().to_owned();
    assert!(agent("team@مثال.example").ends_with("(+team@xn--mgbh0fb.example)"));
    assert!(agent("https://u:p@a.example/ع").ends_with("(+https://a.example/%D8%B9)"));
    assert!(Identity::new("two words", "team@example.org", None).is_err());
}

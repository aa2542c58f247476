use adab_scan::{WallKind, recognise_wall};
use http::HeaderMap;

use crate::page;

const CHALLENGE: Option<WallKind> = Some(WallKind::Challenge);
const LOGIN: Option<WallKind> = Some(WallKind::Login);
const FORM: &str =
    "<form><label>Name</label><input name=u><input type=password><button>Go</button></form>";
const WIDGET: &str = "<div class='wide g-recaptcha' data-sitekey=k></div>";

fn article() -> String {
    "<p>The library opens at nine, and lends books to readers of every age.</p>".repeat(120)
}

/// Also checks that the scan only saves time.
fn wall(status: u16, html: &str) -> Option<WallKind> {
    let headers =
        HeaderMap::from_iter([(http::header::CONTENT_TYPE, "text/html".parse().unwrap())]);
    let wall = recognise_wall(status, &headers, html.as_bytes(), Some(&page(html)));
    assert_eq!(wall, recognise_wall(status, &headers, html.as_bytes(), None));
    wall.map(|wall| wall.kind)
}

fn by_header(name: &'static str, value: &str) -> Option<WallKind> {
    let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
    recognise_wall(200, &headers, b"", None).map(|wall| wall.kind)
}

#[test]
fn c18_a_mitigation_header_suffices_and_a_vendors_name_does_not() {
    assert_eq!(by_header("cf-mitigated", "Challenge"), CHALLENGE);
    assert_eq!(by_header("x-amzn-waf-action", "captcha"), CHALLENGE);
    assert_eq!(by_header("x-vercel-mitigated", "challenge"), CHALLENGE);
    assert_eq!(by_header("x-sucuri-block", "BNP005"), CHALLENGE);
    assert_eq!(by_header("sg-captcha", "challenge"), CHALLENGE);
    assert_eq!(by_header("x-kpsdk-ct", "a-token"), None);
    assert_eq!(by_header("server", "cloudflare"), None);
    assert_eq!(by_header("x-datadome", "protected"), None);
    assert_eq!(by_header("content-security-policy", "script-src recaptcha.net"), None);
}

#[test]
fn c18_a_large_interstitial_is_a_wall_and_an_article_behind_the_same_vendor_is_not() {
    let padding = "var a = 1;".repeat(15_000);
    let html = format!("<script>{padding}window._cf_chl_opt={{}}</script><h1>Just a moment</h1>");
    assert_eq!(wall(200, &html), CHALLENGE);
    assert_eq!(wall(200, &format!("<svg><style>{padding}</style></svg>{html}")), CHALLENGE);
    let script = "<script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js></script>";
    assert_eq!(
        wall(200, &format!("{script}{}<form><textarea></textarea>{WIDGET}", article())),
        None
    );
}

#[test]
fn s3_each_vendors_wall_is_recognised_at_any_status() {
    for html in [
        "<span class=cf-error-code>1020</span>",
        "<title>Vercel Security Checkpoint</title>",
        "<script src=https://ct.captcha-delivery.com/c.js></script>",
        "<title>Access Denied</title>You don't have permission.<p>Reference&#32;&#35;18&#46;2d",
        "<iframe src=/_Incapsula_Resource?a=1>Request unsuccessful.</iframe>",
        "Request unsuccessful. Incapsula incident ID: 12-34",
        "<script src=/_Incapsula_Resource?b=2></script><body></body>",
        "<div id=px-captcha></div>",
        "<script id=anubis_challenge type=application/json>{}</script><a href=/honeypot>x</a>",
        "<img src=/.within.website/x/cmd/anubis/static/img/reject.webp>",
        "<script>var s, sucuri_cloudproxy_js='';</script>",
        "<script src=https://check.ddos-guard.net/check.js></script>Checking your browser",
        "<meta http-equiv=refresh content='0;/.well-known/sgcaptcha/?r=%2F'>",
        "<title>Client Challenge</title><link rel=stylesheet href=/_fs-ch-1T/assets/styles.css>
         <div>A required part of this site couldn’t load. Please check your connection.</div>",
        "<script src=/_fs-ch-1T/script.js></script>",
        "<meta http-equiv=refresh content=\"5; URL='/a?bm-verify=AAQ'\">",
        "<script>xhr.open('POST', '/_sec/verify?provider=interstitial')</script>",
        "<div id=sec-if-cpt-container></div>",
        "<form style=display:none><input type=hidden name=wsidchk></form>",
        "<title>One moment, please...</title><h1>Please wait while your request is being verified</h1>",
        "<title>Request Rejected</title>Your support ID is: 12<a href='javascript:history.back()'>Back</a>",
        "<script src=/TSPD/08ab?type=10></script><noscript>Please enable JavaScript</noscript>",
        "<script>window.reeseSkipExpirationCheck = true</script>",
        "<div id=interstitial-inprogress>Please stand by</div>",
        "<link rel=stylesheet href=/.well-known/x/git/go-away/cmd/go-away/assets/style.css>",
        "<p>Prove that you are human</p><div class=cf-turnstile></div>",
        "<form><img src=c.png><input name=captcha><input type=submit></form>",
    ] {
        for status in [200, 202, 403, 503] {
            assert_eq!(wall(status, html), CHALLENGE, "{status} {html}");
        }
    }
}

#[test]
fn s3_a_widget_with_a_refusing_status_is_a_wall_and_beats_a_login() {
    assert_eq!(wall(429, &format!("{}{WIDGET}", article())), CHALLENGE);
    assert_eq!(wall(200, &format!("{FORM}{WIDGET}")), CHALLENGE);
}

#[test]
fn s2_a_bare_login_form_is_a_wall() {
    for html in [
        FORM.to_owned(),
        format!(
            "<title>Acme</title><h1>Acme</h1><p>Please log in to continue.</p>{FORM}<a href=/r>Forgot your password?</a>"
        ),
        format!(
            "<title>Sign in</title><nav><a href=/>Home</a></nav><p>Welcome back to the reading room.</p>{FORM}"
        ),
        format!("<h1>تسجيل الدخول</h1><p>هذه الصفحة للمشتركين فقط</p>{FORM}"),
        "<form>Username: <input name=u> Password: <input type=PASSWORD><input type=submit></form>"
            .into(),
    ] {
        assert_eq!(wall(200, &html), LOGIN, "{html}");
    }
}

#[test]
fn s7_short_ordinary_pages_are_no_walls() {
    for html in [
        String::new(),
        format!("<h1>Contact</h1><form><input name=email><textarea></textarea>{WIDGET}</form>"),
        format!(
            "<h1>News</h1><p>The library opens at nine.</p><aside><h2>Login</h2>{FORM}</aside>"
        ),
        format!("<h1>أخبار</h1><p>تفتح المكتبة أبوابها في التاسعة.</p>{FORM}"),
        format!("<p>图书馆九点开门。</p>{FORM}"),
        format!(
            "<title>Catalog index</title><a href=a>Poetry</a><a href=b>History</a><a href=c>Science</a>{FORM}"
        ),
        format!("<img src=1.jpg><img src=2.jpg>{FORM}"),
        "<form><input name=u><input type=password><input type=password></form>".into(),
        "<p>Walls have <code>_cf_chl_opt</code> or <code>&lt;div id=px-captcha&gt;</code>.".into(),
        "<script type=application/ld+json>{\"headline\":\"On _cf_chl_opt\"}</script>".into(),
        "<script src=/_Incapsula_Resource?b=2></script><p>Open at nine.</p>".into(),
        "<script src=/_Incapsula_Resource?b=2></script><script src=app.js></script>".into(),
        "<script src=/TSPD/08ab?type=17></script><p>Open at nine.</p>".into(),
        "<script src=/_fs-ch-1T/assets/script.js></script><script src=app.js></script>".into(),
        "<title>Client Challenge</title><p>Our yearly contest.<a href=/rules>Rules</a>".into(),
        "<img src='/pixel?from=/a?bm-verify=AAQ'><p>Open at nine.</p>".into(),
        "<script src=https://js.datadome.co/tags.js></script><script>_pxAppId='a'</script>".into(),
        "<div id=root></div><div class=g-recaptcha data-size=invisible></div>".into(),
    ] {
        assert_eq!(wall(200, &html), None, "{html}");
    }
}

#[test]
fn s7_an_article_with_a_login_box_or_about_walls_stops_nothing() {
    assert_eq!(wall(200, &format!("<title>How to log in</title>{FORM}{}", article())), None);
    assert_eq!(wall(200, &format!("<title>Access Denied</title>Reference #1 {}", article())), None);
}

#[test]
fn s7_a_hidden_form_is_no_wall() {
    for html in [
        FORM.replace("<form>", "<form style='color: red; display: none;'>"),
        format!("<div hidden><div></div>{FORM}</div>"),
        format!("<div class='modal fade'>{FORM}{WIDGET}</div>"),
        format!("<dialog>{FORM}</dialog>"),
    ] {
        assert_eq!(wall(200, &html), None, "{html}");
    }
    assert_eq!(wall(200, &format!("<div hidden><div></div></div>{FORM}")), LOGIN);
}

#[test]
fn s7_a_captcha_that_guards_a_form_is_no_challenge() {
    let newsletter = format!("<h1>Back soon</h1><form><input name=email>{WIDGET}</form>");
    assert_eq!(wall(503, &newsletter), None);
    assert_eq!(wall(503, &format!("<form><input name=q></form><form>{WIDGET}</form>")), CHALLENGE);
    assert_eq!(wall(200, &format!("<title>Log in</title>{FORM}{WIDGET}")), LOGIN);
}

#[test]
fn s3_kasadas_header_is_a_wall_only_on_a_refusal() {
    let headers = HeaderMap::from_iter([("x-kpsdk-ct".parse().unwrap(), "a".parse().unwrap())]);
    assert_eq!(recognise_wall(429, &headers, b"", None).map(|wall| wall.kind), CHALLENGE);
}

#[test]
fn plain_errors_and_outages_are_left_to_the_policy() {
    assert_eq!(wall(403, "<h1>403 Forbidden</h1>"), None);
    assert_eq!(wall(404, FORM), None);
    assert_eq!(wall(429, "<span class=cf-error-code>1015</span>"), None);
    assert_eq!(wall(409, "<span class=cf-error-code>1001</span>"), None);
    assert_eq!(wall(522, "<span class=cf-error-code>522</span>"), None);
}

use adab_traffic::Options;
use proptest::prelude::*;

use crate::{analyse, with_robots};

/// One request as each product writes it: 192.0.2.1 asks example.org for `/ع?q=1` at 10:00:05 UTC.
const SAME_REQUEST: [(&str, &str); 22] = [
    (
        "combined",
        r#"192.0.2.1 - - [01/May/2026:13:00:05 +0300] "GET /%D8%B9?q=1 HTTP/1.1" 403 512 "-" "GPTBot/1.3""#,
    ),
    (
        "combined",
        r#"example.org:443 192.0.2.1 - a b [01/May/2026:03:00:05 -0700] "GET /\xD8\xB9?q=1 HTTP/2.0" 403 512 "/\"a\\" "a \"b\" GPTBot/1.3" "-""#,
    ),
    (
        "combined",
        r#"May  1 10:00:05 web nginx[81]: ::ffff:192.0.2.1 - - [2026-05-01T10:00:05+00:00] "GET /ع?q=1 HTTP/1.1" 403 512 "-" "GPTBot/1.3"#,
    ),
    (
        "Caddy",
        r#"{"level":"info","ts":1.77762960525e+09,"logger":"http.log.access.log0","request":{"remote_ip":"10.0.0.1","client_ip":"192.0.2.1","host":"example.org","uri":"/%D8%B9?q=1","headers":{"Client_ip":["198.51.100.1"],"X-Edge-Location":["a"],"User-Agent":["b","GPTBot/1.3"],"Http_user_agent":["c"]}},"size":512,"status":403,"resp_headers":{"Status":["x"]}}"#,
    ),
    (
        "Caddy",
        r#"{"ts":"2026-05-01T10:00:05Z","request":{"remote_addr":"192.0.2.1:4711","uri":"/\u0639?q=1","headers":{"User-Agent":["GPTBot/1.3"]}},"size":512,"status":403,"resp_headers":{}}"#,
    ),
    (
        "Traefik",
        r#"{"ClientAddr":"10.0.0.1:1","ClientHost":"192.0.2.1","DownstreamContentSize":512.0,"DownstreamStatus":403,"RequestHost":"example.org","RequestPath":"/%D8%B9?q=1","StartUTC":"2026-05-01T10:00:05.5Z","request_User-Agent":"GPTBot/1.3","level":"info","time":"2026-05-01T10:00:09Z"}"#,
    ),
    (
        "Cloudflare",
        r#"{"ClientIP":"192.0.2.1","ClientRequestHost":"example.org","ClientRequestPath":"/%D8%B9","ClientRequestURI":"/%D8%B9?q=1","ClientRequestUserAgent":"GPTBot/1.3","EdgeResponseBytes":512,"EdgeResponseStatus":403,"EdgeStartTimestamp":1777629605000000000}"#,
    ),
    (
        "Cloudflare",
        r#"{"ClientIP":"192.0.2.1","ClientRequestURI":"/%D8%B9?q=1","ClientRequestUserAgent":"GPTBot/1.3","EdgeResponseBytes":512,"EdgeResponseStatus":403,"EdgeStartTimestamp":"2026-05-01 10:00:05"}"#,
    ),
    (
        "JSON",
        r#"{"time_local":"01/May/2026:10:00:05 +0000","remote_addr":"192.0.2.1","request":"GET /%D8%B9?q=1 HTTP/1.1","status":"403","body_bytes_sent":"512","http_user_agent":"GPTBot/1.3"}"#,
    ),
    (
        "ALB",
        r#"h2 2026-05-01T10:00:05.1Z app/x/1 192.0.2.1:4711 - -1 -1 -1 403 - 34 512 "GET https://example.org:443/%D8%B9?q=1 HTTP/2.0" "GPTBot/1.3 (x)" - -"#,
    ),
    (
        "CloudFront",
        "2026-05-01\t10:00:05\tCDG50\t512\t192.0.2.1\tGET\td1.cloudfront.net\t/%D8%B9\t403\t-\t(compatible;%20GPTBot/1.3)\tq=1\t-\tError\tid\texample.org\thttps\t62\t0.1\t-",
    ),
    (
        "CloudFront",
        "#Version: 1.0\n#Fields: date time x-edge-location c-ip sc-status sc-bytes cs-uri-stem cs-uri-query cs(User-Agent)\n2026-05-01\t10:00:05\tCDG50\t192.0.2.1\t403\t512\t/%25D8%25B9\tq=1\t(compatible;%2520GPTBot/1.3)",
    ),
    (
        "CloudFront",
        r#"{"date":"2026-05-01","time":"10:00:05","x-edge-location":"CDG50","sc-bytes":"512","c-ip":"192.0.2.1","cs-uri-stem":"/%D8%B9","sc-status":"403","cs(User-Agent)":"a%20GPTBot/1.3","cs-uri-query":"q=1"}"#,
    ),
    (
        "W3C",
        "#Fields: date time\n#Fields: date time s-ip cs-uri-stem cs-uri-query c-ip cs(User-Agent) sc-status sc-bytes\n2026-05-01 10:00:05 10.0.0.2 /ع q=1 192.0.2.1 Mozilla/5.0+(compatible;+GPTBot/1.3) 403 512",
    ),
    (
        "W3C",
        "#Fields: c-ip date time cs-uri cs(User-Agent) sc-status bytes\n192.0.2.1 2026-05-01 10:00:05 /%D8%B9?q=1 \"a GPTBot/1.3\" 403 512",
    ),
    (
        "combined",
        r#""192.0.2.1" - - [01/May/2026:10:00:05 +0000] "GET /%D8%B9?q=1 HTTP/1.1" 403 512 "-" "GPTBot/1.3""#,
    ),
    (
        "Nginx Proxy Manager",
        r#"[01/May/2026:10:00:05 +0000] - 502, 403 403 - GET https example.org "/%D8%B9?q=1" [Client 192.0.2.1] [Length 512] [Gzip -] [Sent-to 10.0.0.3] "GPTBot/1.3" "-""#,
    ),
    (
        "Nginx Proxy Manager",
        r#"[01/May/2026:10:00:05 +0000] 403 - GET https example.org "/%D8%B9?q=1" [Client 192.0.2.1] [Length 512] [Gzip -] "GPTBot/1.3" "-""#,
    ),
    (
        "Google Cloud",
        r#"{"httpRequest":{"remoteIp":"192.0.2.1","serverIp":"10.0.0.1","requestUrl":"https://example.org/%D8%B9?q=1","responseSize":"512","status":403,"userAgent":"GPTBot/1.3"},"timestamp":"2026-05-01T10:00:05.1Z"}"#,
    ),
    (
        "JSON",
        r#"{"@timestamp":"2026-05-01T10:00:05+00:00","remote_addr":"192.0.2.1","uri":"/ع","args":"q=1","status":403,"body_bytes_sent":"512","http_user_agent":"GPTBot/1.3"}"#,
    ),
    (
        "S3",
        r#"0a1b bucket [01/May/2026:10:00:05 +0000] 192.0.2.1 - 9F3 WEBSITE.GET.OBJECT a "GET /%D8%B9?q=1 HTTP/1.1" 403 AccessDenied 512 - 9 8 "-" "GPTBot/1.3" -"#,
    ),
    (
        "S3",
        r#"0a1b bucket [01/May/2026:10:00:05 +0000] 192.0.2.1 - 9F3 REST.GET.OBJECT a "GET /%D8%B9?q=1 HTTP/1.1" 403 - 512 900 9 - "https://a.example/" "GPTBot/1.3" - id SigV4"#,
    ),
];

#[test]
fn any_other_layout_is_read_by_its_log_format() {
    for (format, line) in [
        (
            "$time_iso8601|$remote_addr|$status|$uri$is_args$args|$http_user_agent",
            "2026-05-01T10:00:05Z|192.0.2.1|403|/a?q=1|a GPTBot/1.3",
        ),
        (
            "log_format main '$http_x_forwarded_for $time_local ${status}s '\n  '$request \"$http_user_agent\"';",
            r#"10.0.0.1, 192.0.2.1 01/May/2026:10:00:05 +0000 403s GET /a?q=1 HTTP/1.1 "a \"b\" GPTBot/1.3""#,
        ),
        (
            r#"log_format j escape=json '{"t":$msec,"who":"$http_user_agent","ip":"$remote_addr","p":"$uri","q":"$args"}';"#,
            r#"{"t":1777629605.120,"who":"GPTBot/1.3","ip":"192.0.2.1","p":"/a","q":"q=1"}"#,
        ),
    ] {
        let log_format = Some(format.parse().unwrap());
        let report = analyse(
            Options { log_format, ..with_robots("User-agent: *\nDisallow: /a?q=1$") },
            line,
        );
        assert_eq!(report.unreadable, 0, "{format}");
        let violation = &report.crawlers[0].robots.as_ref().unwrap().examples[0];
        assert_eq!(violation.time.to_string(), "2026-05-01T10:00:05Z", "{format}");
        assert_eq!(violation.address, Some([192, 0, 2, 1].into()), "{format}");
    }
    for (format, cause) in
        [(" - [] \"\"", "single quotes"), ("$msec $uri$status", "nothing separates $uri")]
    {
        assert!(format.parse::<adab_traffic::LogFormat>().unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn every_format_gives_the_same_request() {
    for (format, log) in SAME_REQUEST {
        let robots = with_robots("User-agent: *\nDisallow: /ع?q=1$");
        let report = analyse(Options { host: Some("example.org".into()), ..robots }, log);
        assert_eq!((&report.files[0].formats, report.unreadable), (&vec![format], 0), "{log}");
        let [crawler] = &report.crawlers[..] else { panic!("{log}") };
        assert_eq!(
            (crawler.token, crawler.bytes, crawler.refusals.total()),
            ("GPTBot", 512, 1),
            "{log}"
        );
        let [violation] = &crawler.robots.as_ref().unwrap().examples[..] else { panic!("{log}") };
        assert_eq!(violation.time.to_string(), "2026-05-01T10:00:05Z", "{log}");
        assert_eq!(violation.address, Some([192, 0, 2, 1].into()), "{log}");
    }
}

#[test]
fn logs_of_all_formats_can_be_joined() {
    let report = analyse(Options::default(), SAME_REQUEST.map(|(_, log)| log).join("\n"));
    assert_eq!((report.crawlers[0].requests, report.unreadable), (22, 0));
}

#[test]
fn requests_for_another_host_are_left_out() {
    let options = Options { host: Some("other.example".into()), ..Options::default() };
    let report =
        analyse(options, [1, 3, 5, 6, 9, 10].map(|index| SAME_REQUEST[index].1).join("\n"));
    assert_eq!((report.requests, report.files[0].requests), (0, 6));
}

#[test]
fn a_servers_own_messages_are_neither_requests_nor_unreadable() {
    let log = r#"{"level":"info","ts":1777629605,"msg":"serving"}
        {"level":"debug","ts":1777629605,"logger":"http.handlers.reverse_proxy","request":{"uri":"/"},"status":200}"#;
    let report = analyse(Options::default(), log);
    assert_eq!((report.requests, report.unreadable), (0, 0));
}

#[test]
fn a_log_without_user_agents_says_why_it_shows_no_crawler() {
    let report = analyse(
        Options::default(),
        r#"192.0.2.1 - - [01/May/2026:10:00:05 +0000] "GET / HTTP/1.0" 304 -"#,
    );
    assert_eq!(report.requests, 1);
    assert!(report.notes[0].en.contains("no User-Agents"), "{:?}", report.notes);
}

proptest! {
    #![proptest_config(adab_testkit::seeded(512))]

    #[test]
    fn a_log_format_with_any_text_in_it_leaves_known_formats_readable(middle in r#"[ $"'{}\\|a-cع]{0,12}"#) {
        let log_format = format!("$msec|$uri|$http_user_agent|{middle}").parse().ok();
        let log = format!("1777629605|/|a|{middle}\n{}", SAME_REQUEST[0].1);
        prop_assert_eq!(analyse(Options { log_format, ..Options::default() }, log).crawlers.len(), 1);
    }

    #[test]
    fn a_damaged_line_does_not_cost_the_next_one(
        which in 0..SAME_REQUEST.len(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..6),
        cut: prop::sample::Index,
    ) {
        let mut log = SAME_REQUEST[which].1.as_bytes().to_vec();
        for (place, byte) in edits {
            let at = place.index(log.len());
            log[at] = byte;
        }
        log.truncate(cut.index(2 * log.len()));
        let next = crate::line("192.0.2.1", "01 10:00:00", "/", 200, "CCBot/2.0");
        let report = analyse(with_robots("User-agent: *\nDisallow: /"), [b"\n", &log[..], b"\n", next.as_bytes()].concat());
        prop_assert!(report.to_string().contains("CCBot"));
    }
}

//! Pace, waits and freshness.

use std::time::Duration;

use adab_policy::*;

use crate::{headers, now, url};

const fn seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

#[test]
fn p4_a_shorter_delay_holds_only_on_own_hosts_and_non_public_addresses() {
    let gaps = |delay| {
        let settings = PaceSettings {
            delay,
            bulk_hosts: ["bulk".to_owned()].into(),
            own_hosts: ["own".to_owned()].into(),
            all_bulk: false,
        };
        let hosts = [("other", false), ("bulk", false), ("own", false), ("other", true)];
        hosts.map(|(host, non_public)| settings.delay_for(host, non_public).as_secs())
    };
    assert_eq!(gaps(None), [3, 1, 3, 3]);
    assert_eq!(gaps(Some(seconds(0))), [3, 1, 0, 0]);
    assert_eq!(gaps(Some(seconds(2))), [3, 2, 2, 2]);
    assert_eq!(gaps(Some(seconds(9))), [9; 4]);
}

#[test]
fn p3_the_longest_crawl_delay_among_a_hosts_origins_holds() {
    let mut pace = Pace::default();
    pace.ended(now());
    pace.set_crawl_delay("https://a", Some(seconds(20)));
    pace.set_crawl_delay("http://a", Some(seconds(10)));
    let ready = |pace: &Pace| pace.ready_at("a", &PaceSettings::default()).unwrap();
    assert_eq!(ready(&pace), (now() + seconds(20), WaitReason::CrawlDelay));
    pace.set_crawl_delay("https://a", None);
    assert_eq!(ready(&pace).0, now() + seconds(10));
}

#[test]
fn s5_a_wait_of_years_is_remembered_for_a_week() {
    let (page, headers, mut pace) =
        (url("/"), headers(&[("retry-after", "999999999")]), Pace::default());
    let reply = Reply {
        url: &page,
        status: 429,
        headers: &headers,
        wall: None,
        asked_for: AskedFor::Page,
        done_at: now(),
    };

    assert!(matches!(
        react(&reply, &mut pace),
        Reaction::Stop(Stop { rule: Rule::WaitTooLong, .. })
    ));

    assert!(pace.stop(&page, now() + seconds(6 * 86_400)).is_some());
    assert!(pace.stop(&page, now() + seconds(7 * 86_400)).is_none());
}

#[test]
fn p9_freshness_follows_rfc_9111() {
    let (date, expires) =
        (("date", "Wed, 03 Mar 2027 08:00:00 GMT"), ("expires", "Wed, 03 Mar 2027 08:10:00 GMT"));
    let cases: [(&[(&str, &str)], u64); 6] = [
        (&[("cache-control", "private, MAX-AGE=\"60\"")], 60),
        (&[("cache-control", "max-age=60"), ("age", "45")], 15),
        (&[("cache-control", "max-age=60"), ("cache-control", "no-store")], 0),
        (&[date, expires], 600),
        (&[date, expires, ("cache-control", "max-age=5")], 5),
        (&[("expires", "0")], 0),
    ];
    for (lines, fresh_for) in cases {
        let validators = Validators::read(&headers(lines), now());
        let is_stale = |&age: &u64| validators.still_good(now() + seconds(age), None).is_none();
        assert_eq!((0..1000).find(is_stale), Some(fresh_for), "{lines:?}");
    }
}

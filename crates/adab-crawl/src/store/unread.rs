//! The SQL by which both stores find the refused pages that have no fingerprints (U17).
//!
//! It matches and extends JSON as text, since PostgreSQL cannot parse a string that holds a zero. A site's own words
//! cannot match, because their quotes are escaped.

/// A flag in a host's [state](super::HostState).
#[derive(Clone, Copy)]
pub(crate) enum Mark {
    KeptPage,
    UnreadPages,
}

impl Mark {
    pub(super) fn pattern(self) -> &'static str {
        match self {
            Self::KeptPage => r#"%"has_kept_page":true%"#,
            Self::UnreadPages => r#"%"has_unread_pages":true%"#,
        }
    }
}

macro_rules! is_unread {
    () => {
        r#"previous NOT LIKE '%"warc":{%' AND previous NOT LIKE '%"was_read":true%'
           AND previous NOT LIKE '%"is_wanted":%' AND previous NOT LIKE '%"content_type":"image/%'"#
    };
}

/// Takes the id to start after, and a mark's pattern.
pub(super) const MARKED_HOSTS: &str =
    "SELECT name FROM hosts WHERE id > $1 AND state LIKE $2 ORDER BY id LIMIT 10000";

pub(super) const MARK_HOSTS: [&str; 2] = [
    r#"UPDATE hosts SET state = '{"has_kept_page":true,' || substr(state, 2)
       WHERE state NOT LIKE '%"has_kept_page":%' AND id IN (SELECT host FROM urls WHERE previous LIKE '%"warc":{%')"#,
    concat!(
        r#"UPDATE hosts SET state = '{"has_unread_pages":true,' || substr(state, 2)
           WHERE state NOT LIKE '%"has_unread_pages":%' AND id IN (SELECT host FROM urls WHERE "#,
        is_unread!(),
        ")"
    ),
];

/// Each page is queued once, and before any link.
macro_rules! queue_unread {
    () => {
        concat!(
            r#"UPDATE urls SET fate = 0, rank = 2, previous = '{"is_wanted":true,' || substr(previous, 2) WHERE "#,
            is_unread!()
        )
    };
}

/// Takes a host's id, as does the next.
pub(super) const ASK_AGAIN_IN_SQLITE: &str = concat!(queue_unread!(), " AND host = $1");

pub(super) const ASK_AGAIN_IN_POSTGRES: &str = concat!(
    "WITH locked AS (SELECT id FROM hosts WHERE id = $1 FOR UPDATE), queued AS (",
    queue_unread!(),
    " AND host = (SELECT id FROM locked) RETURNING host)
     UPDATE hosts SET pending = true WHERE id IN (SELECT host FROM queued) RETURNING true"
);

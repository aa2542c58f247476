-- A host's id is the fingerprint of its name.
CREATE TABLE hosts (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    pending INTEGER NOT NULL DEFAULT 0,
    troubled_in INTEGER,
    state TEXT
);
CREATE INDEX pending_hosts ON hosts (id) WHERE pending;
CREATE INDEX troubled_hosts ON hosts (troubled_in) WHERE troubled_in IS NOT NULL;

-- fate: 0 queued, 1 done, 2 set aside until `due`, 3 a kept image.
CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    host INTEGER NOT NULL,
    key INTEGER NOT NULL,
    fate INTEGER NOT NULL DEFAULT 0,
    rank INTEGER NOT NULL,
    way INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    no_image_ai INTEGER NOT NULL,
    lastmod INTEGER,
    due INTEGER,
    logged_at INTEGER,
    url TEXT NOT NULL,
    route TEXT,
    previous TEXT
);
CREATE UNIQUE INDEX seen ON urls (host, key);
CREATE INDEX queue ON urls (host, rank) WHERE fate = 0;
CREATE INDEX set_aside ON urls (due) WHERE fate = 2;

CREATE TABLE seeds (id INTEGER PRIMARY KEY, host INTEGER NOT NULL, urls TEXT NOT NULL);
CREATE INDEX seeds_by_host ON seeds (host);

CREATE TABLE roots (id INTEGER PRIMARY KEY, roots BLOB NOT NULL);

CREATE TABLE notes (key TEXT PRIMARY KEY, logged_at INTEGER NOT NULL, json TEXT NOT NULL, bytes BLOB NOT NULL);

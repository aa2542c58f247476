-- A fleet's frontier. Each change is one call of one function, so a worker that is paused holds no lock.
-- A URL's row changes only under its host's row lock, and hosts are locked in the order of their ids.

CREATE TABLE format (version integer NOT NULL);

-- A process's membership. Its id is the fencing token: every function that writes checks that it still exists.
CREATE TABLE sessions (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    worker text NOT NULL UNIQUE,
    expires_at timestamptz NOT NULL,
    planting boolean NOT NULL DEFAULT true,
    uploads boolean NOT NULL
);

-- How far each worker's files reach. `commits` tells a repeated commit from a new one.
CREATE TABLE workers (name text PRIMARY KEY, commits bigint NOT NULL DEFAULT 0, mark text);

-- `visitor` works through the host's queue. `sender` alone may send to it and write its state. They differ only
-- while another host's redirect, policy or script needs this one.
CREATE TABLE hosts (
    id bigint PRIMARY KEY,
    name text NOT NULL,
    pending boolean NOT NULL DEFAULT false,
    parked boolean NOT NULL DEFAULT false,
    visitor bigint,
    sender bigint,
    wanted_by bigint,
    last_worker text,
    troubled_in integer,
    state text
) WITH (fillfactor = 70);
CREATE INDEX ON hosts (visitor) WHERE pending;
CREATE INDEX ON hosts (sender) WHERE sender IS NOT NULL;
CREATE INDEX ON hosts (sender, wanted_by) WHERE wanted_by IS NOT NULL;
CREATE INDEX ON hosts (id) WHERE parked;
CREATE INDEX ON hosts (troubled_in) WHERE troubled_in IS NOT NULL;

-- fate: 0 queued, 1 done, 2 set aside until `due`, 3 a kept image.
CREATE TABLE urls (
    host bigint NOT NULL,
    key bigint NOT NULL,
    seq bigint GENERATED ALWAYS AS IDENTITY,
    rank bigint NOT NULL,
    depth bigint NOT NULL,
    lastmod bigint,
    due bigint,
    fate smallint NOT NULL DEFAULT 0,
    way smallint NOT NULL,
    no_image_ai boolean NOT NULL,
    url text NOT NULL,
    route text,
    previous text,
    PRIMARY KEY (host, key)
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX ON urls (host, rank, seq) WHERE fate = 0;
CREATE INDEX ON urls (due) WHERE fate = 2;

CREATE TABLE seeds (host bigint NOT NULL, id bigint GENERATED ALWAYS AS IDENTITY, urls text NOT NULL, PRIMARY KEY (host, id));

-- Keys hold URLs, which can be too long for an index, so their hashes stand for them.
CREATE TABLE notes (id bytea PRIMARY KEY, json text NOT NULL, bytes bytea NOT NULL);

-- What every worker must learn: the scope's roots, and takedowns.
CREATE TABLE news (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, json text NOT NULL);

-- The commits whose lines are not yet safe from the loss of their machine.
CREATE TABLE unsafe (worker text NOT NULL, logged_at bigint NOT NULL, hosts bigint[], keys bigint[], notes bytea[]);
CREATE INDEX ON unsafe (worker, logged_at);

CREATE FUNCTION note_id(key text) RETURNS bytea LANGUAGE sql STABLE AS $$ SELECT sha256(convert_to(key, 'UTF8')) $$;

-- The session's worker. The lock keeps the session from being ended until this transaction is.
CREATE FUNCTION fence(me bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE name text;
BEGIN
    SELECT worker INTO name FROM sessions WHERE id = me FOR KEY SHARE;
    IF NOT FOUND THEN RAISE 'the session has ended' USING ERRCODE = 'AD001'; END IF;
    RETURN name;
END $$;

-- Queues again what a worker logged from this byte on.
CREATE FUNCTION redo(who text, first_byte bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM hosts WHERE id IN (SELECT unnest(hosts) FROM unsafe WHERE worker = who AND logged_at >= first_byte) ORDER BY id FOR UPDATE;
    WITH lost AS (DELETE FROM unsafe WHERE worker = who AND logged_at >= first_byte RETURNING *),
    forgotten AS (DELETE FROM notes WHERE id IN (SELECT unnest(notes) FROM lost)),
    queued AS (
        UPDATE urls SET fate = 0, previous = NULL WHERE (host, key) IN (SELECT unnest(hosts), unnest(keys) FROM lost) RETURNING host
    )
    UPDATE hosts SET pending = true WHERE id IN (SELECT host FROM queued);
END $$;

-- Frees a session's hosts. After an untidy end, whoever sends to one next waits a full delay first.
CREATE FUNCTION end_session(ended bigint, tidy boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE gone sessions;
BEGIN
    DELETE FROM sessions WHERE id = ended RETURNING * INTO gone;
    IF NOT FOUND THEN RETURN; END IF;
    PERFORM FROM hosts WHERE (pending AND visitor = ended) OR sender = ended OR wanted_by = ended ORDER BY id FOR UPDATE;
    UPDATE hosts SET visitor = NULL WHERE pending AND visitor = ended;
    UPDATE hosts SET wanted_by = NULL WHERE wanted_by = ended;
    UPDATE hosts SET sender = wanted_by, wanted_by = NULL, last_worker = CASE WHEN tidy THEN gone.worker ELSE '' END WHERE sender = ended;
    IF gone.uploads THEN PERFORM redo(gone.worker, 0); END IF;
END $$;

-- The caller holds its folder's lock, so an earlier session of its name is dead. Its files are still there, so
-- nothing is done again.
CREATE FUNCTION begin_session(who text, lease interval, uploading boolean) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE me bigint;
BEGIN
    UPDATE sessions SET uploads = false WHERE worker = who;
    PERFORM end_session(id, false) FROM sessions WHERE worker = who;
    INSERT INTO workers (name) VALUES (who) ON CONFLICT DO NOTHING;
    UPDATE hosts SET parked = false, pending = true WHERE parked;
    INSERT INTO sessions (worker, expires_at, uploads) VALUES (who, now() + lease, uploading) RETURNING id INTO me;
    RETURN me;
END $$;

-- Renews the lease, and returns the worker's fair share of hosts and the hosts that others wait for.
CREATE FUNCTION heartbeat(me bigint, lease interval, is_planting boolean, safe bigint, most bigint, OUT share bigint, OUT wanted text[])
LANGUAGE plpgsql AS $$
DECLARE
    who text := fence(me);
    live bigint := (SELECT count(*) FROM sessions);
BEGIN
    UPDATE sessions SET expires_at = clock_timestamp() + lease, planting = is_planting WHERE id = me;
    DELETE FROM unsafe WHERE worker = who AND logged_at < safe;
    share := (SELECT (count(*) + live - 1) / live FROM (SELECT FROM hosts WHERE pending LIMIT live * most) AS some_hosts);
    wanted := ARRAY(SELECT name FROM hosts WHERE sender = me AND wanted_by IS NOT NULL);
END $$;

-- Ends the sessions whose lease has run out. After a restart, every worker first gets a lease's time to return.
CREATE FUNCTION reap(lease interval) RETURNS void LANGUAGE sql AS $$
    SELECT end_session(id, false) FROM (
        SELECT id FROM sessions WHERE expires_at < now() AND pg_postmaster_start_time() + lease < now() FOR UPDATE SKIP LOCKED
    ) AS expired
$$;

CREATE FUNCTION add_urls(tasks json) RETURNS SETOF bigint LANGUAGE sql AS $$
    INSERT INTO urls AS known (host, key, rank, way, depth, no_image_ai, lastmod, url, route)
    SELECT * FROM json_to_recordset(tasks)
        AS (host bigint, key bigint, rank bigint, way smallint, depth bigint, no_image_ai boolean, lastmod bigint, url text, route text)
    ON CONFLICT (host, key) DO UPDATE SET
        fate = CASE WHEN (known.fate = 2 AND excluded.depth < known.depth)
                      OR (known.fate = 3 AND excluded.no_image_ai > known.no_image_ai) THEN 0 ELSE known.fate END,
        rank = CASE WHEN known.fate = 0 AND (excluded.depth < known.depth OR excluded.way < known.way)
                    THEN least(known.rank, excluded.rank) ELSE known.rank END,
        way = least(known.way, excluded.way),
        depth = least(known.depth, excluded.depth),
        no_image_ai = known.no_image_ai OR excluded.no_image_ai,
        lastmod = coalesce(excluded.lastmod, known.lastmod)
    WHERE excluded.depth < known.depth OR excluded.way < known.way OR excluded.no_image_ai > known.no_image_ai
        OR (known.fate = 0 AND excluded.lastmod IS NOT NULL)
    RETURNING host
$$;

-- The lock makes ids visible in order, so a reader that remembers the last one misses none.
CREATE FUNCTION announce(item text) RETURNS void LANGUAGE sql AS $$
    LOCK TABLE news IN EXCLUSIVE MODE;
    INSERT INTO news (json) VALUES (item);
$$;

-- Returns whether a host got work that it did not have.
CREATE FUNCTION commit_changes(
    me bigint, number bigint, first_byte bigint, new_mark text, item text,
    touched json, states json, settled json, found_urls json, new_seeds json, new_notes json
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    who text := fence(me);
    ids bigint[];
    woken bigint[];
BEGIN
    UPDATE workers SET commits = number, mark = coalesce(new_mark, mark) WHERE name = who AND commits < number;
    -- The first attempt got through, and only its answer was lost.
    IF NOT FOUND THEN RETURN true; END IF;

    WITH named AS (SELECT * FROM json_to_recordset(touched) AS (id bigint, name text)),
    added AS (INSERT INTO hosts (id, name) SELECT * FROM named ORDER BY id ON CONFLICT DO NOTHING)
    SELECT array_agg(id) INTO ids FROM named;
    PERFORM FROM hosts WHERE id = ANY (ids) ORDER BY id FOR UPDATE;

    UPDATE hosts SET troubled_in = new.troubled_in, state = new.state
    FROM json_to_recordset(states) AS new (id bigint, troubled_in integer, state text)
    WHERE hosts.id = new.id AND sender = me;

    WITH new AS (
        SELECT * FROM json_to_recordset(settled) AS (host bigint, key bigint, fate smallint, no_image_ai boolean, due bigint, rank bigint, previous text)
    ), done AS (
        UPDATE urls SET fate = CASE WHEN new.fate = 3 AND urls.no_image_ai > new.no_image_ai THEN 0 ELSE new.fate END,
            due = new.due, rank = coalesce(new.rank, urls.rank), previous = new.previous, lastmod = NULL
        FROM new WHERE (urls.host, urls.key) = (new.host, new.key)
    ), noted AS (
        SELECT * FROM json_to_recordset(new_notes) AS (key text, json text, hex text)
    ), written AS (
        INSERT INTO notes SELECT note_id(key), json, decode(hex, 'hex') FROM noted ORDER BY 1
        ON CONFLICT (id) DO UPDATE SET json = excluded.json, bytes = excluded.bytes
    )
    INSERT INTO unsafe SELECT who, first_byte, array_agg(host), array_agg(key), ARRAY(SELECT note_id(key) FROM noted WHERE key LIKE '% %')
    FROM new HAVING first_byte IS NOT NULL;

    WITH planted AS (
        INSERT INTO seeds (host, urls) SELECT * FROM json_to_recordset(new_seeds) AS (host bigint, urls text) RETURNING host
    )
    SELECT array_agg(host) INTO woken FROM (SELECT host FROM planted UNION SELECT add_urls(found_urls)) AS with_work;
    IF item IS NOT NULL THEN PERFORM announce(item); END IF;
    UPDATE hosts SET pending = true WHERE id = ANY (woken) AND NOT pending;
    RETURN FOUND;
END $$;

-- A repeated call also returns the hosts that the session holds already, so that a lost answer loses none.
CREATE FUNCTION lease_hosts(me bigint, most bigint, repeated boolean) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM fence(me);
    IF repeated THEN RETURN QUERY SELECT name FROM hosts WHERE pending AND visitor = me; END IF;
    RETURN QUERY UPDATE hosts SET visitor = me
    WHERE id = ANY (ARRAY(SELECT id FROM hosts WHERE pending AND visitor IS NULL LIMIT most FOR UPDATE SKIP LOCKED))
    RETURNING name;
END $$;

CREATE FUNCTION plant_seeds(me bigint, of_host bigint, chunks bigint[], tasks json) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM fence(me);
    PERFORM FROM hosts WHERE id = of_host FOR UPDATE;
    DELETE FROM seeds WHERE host = of_host AND id = ANY (chunks);
    PERFORM add_urls(tasks);
END $$;

-- Ends a visit: 'yield' for another worker, 'park' until one joins, or 'finish', which fails if work has come since.
CREATE FUNCTION end_visit(me bigint, of_host bigint, how text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM fence(me);
    PERFORM FROM hosts WHERE id = of_host AND visitor = me FOR UPDATE;
    IF NOT FOUND THEN RETURN true; END IF;
    IF how = 'finish' AND (EXISTS (SELECT FROM urls WHERE host = of_host AND fate = 0) OR EXISTS (SELECT FROM seeds WHERE host = of_host)) THEN
        RETURN false;
    END IF;
    UPDATE hosts SET visitor = NULL, pending = (how = 'yield'), parked = (how = 'park') WHERE id = of_host;
    RETURN true;
END $$;

-- Takes the right to send to a host, or asks its holder for it.
CREATE FUNCTION claim(me bigint, of_host bigint, host_name text, OUT granted boolean, OUT was_elsewhere boolean, OUT stored text)
LANGUAGE plpgsql AS $$
DECLARE
    who text := fence(me);
    host hosts;
BEGIN
    INSERT INTO hosts (id, name) VALUES (of_host, host_name) ON CONFLICT DO NOTHING;
    SELECT * INTO host FROM hosts WHERE id = of_host FOR UPDATE;
    granted := coalesce(host.sender = me, true);
    was_elsewhere := coalesce(host.last_worker <> who, false);
    stored := host.state;
    IF granted THEN
        -- `last_worker` changes on release, so that a claim whose answer was lost can be repeated.
        UPDATE hosts SET sender = me WHERE id = of_host AND sender IS NULL;
    ELSE
        UPDATE hosts SET wanted_by = me WHERE id = of_host AND wanted_by IS NULL;
    END IF;
END $$;

CREATE FUNCTION release(me bigint, of_host bigint, trouble integer, new_state text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE who text := fence(me);
BEGIN
    UPDATE hosts SET sender = wanted_by, wanted_by = NULL, state = coalesce(new_state, state),
        troubled_in = CASE WHEN new_state IS NULL THEN troubled_in ELSE trouble END,
        last_worker = CASE WHEN new_state IS NULL THEN last_worker ELSE who END
    WHERE id = of_host AND sender = me;
END $$;

-- Queues the URLs that are due, or with no time given all of them.
CREATE FUNCTION requeue(me bigint, due_by bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM fence(me);
    IF due_by IS NULL THEN
        UPDATE hosts SET pending = true WHERE EXISTS (SELECT FROM urls WHERE host = hosts.id);
        UPDATE urls SET fate = 0 WHERE fate > 0;
    ELSE
        PERFORM FROM hosts WHERE id IN (SELECT host FROM urls WHERE fate = 2 AND due <= due_by) ORDER BY id FOR UPDATE;
        WITH queued AS (UPDATE urls SET fate = 0 WHERE fate = 2 AND due <= due_by RETURNING host)
        UPDATE hosts SET pending = true WHERE id IN (SELECT host FROM queued);
    END IF;
END $$;

-- Paths are bytes, since a name need not be valid in any encoding. Times are seconds since 1970.
-- What is marked (planned) has a place in this format, but nothing writes it yet.

---- What scans found. All of it can be worked out again.

-- The folders and files given to `segue add`, and the patterns that are left out of each.
CREATE TABLE roots (
    path BLOB PRIMARY KEY,
    excluded TEXT NOT NULL  -- a JSON array
) WITHOUT ROWID;

-- Every file that a scan has tried, as it was then.
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    sheet BLOB,  -- the cue sheet that divides it
    missing INTEGER NOT NULL DEFAULT 0,
    tag_reader INTEGER NOT NULL,  -- the version that read its tags; a later one reads them again
    code_page TEXT,  -- what $SEGUE_ENCODING named when they were read
    codec TEXT,
    bitrate INTEGER
);
CREATE INDEX missing_files ON files (path) WHERE missing;

-- How that went, for each kind of descriptors.
CREATE TABLE scan_results (
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    descriptors TEXT NOT NULL,
    tracks INTEGER NOT NULL,
    failure TEXT,
    PRIMARY KEY (file_id, descriptors)
) WITHOUT ROWID;

-- One row for each distinct piece of encoded audio. An id is never used twice.
CREATE TABLE tracks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    head INTEGER NOT NULL,
    duration REAL NOT NULL,
    marks BLOB NOT NULL,  -- for each set, a count and its members, as 32-bit numbers
    location_id INTEGER,  -- the location that is shown and played
    missing INTEGER NOT NULL DEFAULT 0,
    added INTEGER,
    audio_hash BLOB,  -- of all the audio of each of its files, if they had to be compared

    -- What a listener did is stored with the track that they did it to, and reaches its copies
    -- through `recording`, so a wrong match can be undone without loss.
    matched INTEGER NOT NULL DEFAULT 0,  -- whether its copies have been looked for
    cluster INTEGER,  -- shared by tracks whose excerpts match; NULL if none does
    recording INTEGER,  -- shared by those of a cluster that count as copies
    confirmed INTEGER NOT NULL DEFAULT 0  -- whether that was decided by hearing all of it
);
CREATE INDEX tracks_by_head ON tracks (head);
CREATE INDEX missing_tracks ON tracks (id) WHERE missing;
CREATE INDEX unmatched_tracks ON tracks (id) WHERE NOT matched;
CREATE INDEX tracks_by_cluster ON tracks (cluster) WHERE cluster NOT NULL;
CREATE INDEX unconfirmed_tracks ON tracks (cluster) WHERE cluster NOT NULL AND NOT confirmed;
CREATE INDEX tracks_by_recording ON tracks (recording) WHERE recording NOT NULL;

-- Where a track is, with the tags that it has there: the fields of `FileTags`.
CREATE TABLE locations (
    id INTEGER PRIMARY KEY,
    track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    start REAL,
    "end" REAL,
    overwritten INTEGER NOT NULL DEFAULT 0,  -- the file now holds other audio
    album_id INTEGER REFERENCES albums ON DELETE SET NULL,
    artist TEXT,
    title TEXT,
    album TEXT,
    album_artist TEXT,
    genre TEXT,
    year INTEGER,
    artists TEXT,  -- one a line; NULL if they are just those between the semicolons of `artist`
    composer TEXT,
    track_number INTEGER,
    disc_number INTEGER,
    work TEXT,
    movement TEXT,
    movement_number INTEGER,
    artist_sort TEXT,
    album_artist_sort TEXT,
    compilation INTEGER,
    musicbrainz_recording TEXT,
    musicbrainz_album TEXT,
    bpm REAL,
    stars REAL,
    track_gain REAL,
    album_gain REAL,
    musical_key TEXT,  -- (planned) such as F#m, whatever notation the tag has
    explicit INTEGER,  -- (planned)
    musicbrainz_artists TEXT  -- (planned) one a line, as in `artists`; they tell namesakes apart
);
CREATE INDEX locations_by_track ON locations (track_id);
CREATE INDEX overwritten_locations ON locations (track_id) WHERE overwritten;
CREATE INDEX locations_by_file ON locations (file_id);
CREATE INDEX rated_locations ON locations (track_id, stars) WHERE stars NOT NULL;
CREATE INDEX locations_by_album ON locations (album_id) WHERE album_id NOT NULL;

-- Each location's words, without case or accents. The rowid is the location's id.
CREATE VIRTUAL TABLE search USING fts5 (
    name, album, file, credits, tokenize = ascii, prefix = '1 2', detail = column, columnsize = 0
);
CREATE TRIGGER unlist AFTER DELETE ON locations
BEGIN DELETE FROM search WHERE rowid = old.id; END;

-- Artists, albums and genres follow from the tags. A `key` is what all spellings of one share.
CREATE TABLE artists (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    sort_key TEXT  -- the key of the name that it is sorted by, such as "davis miles"
);
CREATE INDEX artists_by_sort_key ON artists (sort_key) WHERE sort_key NOT NULL;
CREATE TABLE credits (
    location_id INTEGER NOT NULL REFERENCES locations ON DELETE CASCADE,
    artist_id INTEGER NOT NULL REFERENCES artists ON DELETE CASCADE,
    roles INTEGER NOT NULL,  -- the flags of `Role`
    PRIMARY KEY (location_id, artist_id)
) WITHOUT ROWID;
CREATE INDEX credits_by_artist ON credits (artist_id);

CREATE TABLE albums (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key BLOB NOT NULL UNIQUE,
    title_key TEXT NOT NULL,
    title TEXT NOT NULL,
    artist TEXT,
    settled INTEGER NOT NULL  -- 0 while it only holds new tracks until their albums are told apart
);
CREATE INDEX albums_by_title ON albums (title_key);
CREATE INDEX unsettled_albums ON albums (title_key) WHERE NOT settled;

CREATE TABLE genres (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL);
CREATE TABLE location_genres (
    location_id INTEGER NOT NULL REFERENCES locations ON DELETE CASCADE,
    genre_id INTEGER NOT NULL REFERENCES genres ON DELETE CASCADE,
    PRIMARY KEY (location_id, genre_id)
) WITHOUT ROWID;
CREATE INDEX locations_by_genre ON location_genres (genre_id);

---- What methods made of the sound.

CREATE TABLE descriptions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
    descriptors TEXT NOT NULL,
    summary BLOB NOT NULL,
    UNIQUE (track_id, descriptors)
);
CREATE INDEX descriptions_in_order ON descriptions (descriptors, id, track_id);

-- The tracks that methods are fitted on: music first, drawn by head, which is fair and does not
-- depend on the order of scanning.
CREATE TABLE sample (
    description_id INTEGER PRIMARY KEY REFERENCES descriptions ON DELETE CASCADE,
    descriptors TEXT NOT NULL,
    head INTEGER NOT NULL,
    detail BLOB
);
CREATE INDEX sample_by_head ON sample (descriptors, head);

CREATE TABLE fits (
    method TEXT PRIMARY KEY,
    descriptors TEXT NOT NULL,
    version INTEGER NOT NULL,
    token INTEGER NOT NULL,  -- random; ties an index file to this fit
    tracks INTEGER NOT NULL,  -- how many were described at the time
    last_description INTEGER NOT NULL,
    arrays BLOB NOT NULL  -- in NumPy's .npz format
);

-- What can be heard in a track and named. NULL where it is not known.
CREATE TABLE traits (
    track_id INTEGER PRIMARY KEY REFERENCES tracks ON DELETE CASCADE,
    version INTEGER NOT NULL,  -- of the estimators and the vocabulary
    tempo REAL,  -- beats a minute; the next three run from 0 to 1
    energy REAL,
    speech REAL,
    vocals REAL,
    words BLOB,  -- a score for each word of the vocabulary
    musical_key TEXT,  -- (planned) as heard; a tag's wins
    loudness REAL  -- (planned) of the whole track in LUFS, kept once a player has needed it
);

-- Such as the default method.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Changes whenever the index files go out of date. Random, so that a database restored from a
-- backup never agrees with an index by accident.
CREATE TABLE state (revision INTEGER NOT NULL);
INSERT INTO state SELECT random() WHERE NOT EXISTS (SELECT * FROM state);
CREATE TRIGGER described AFTER INSERT ON descriptions
BEGIN UPDATE state SET revision = random(); END;
CREATE TRIGGER undescribed AFTER DELETE ON descriptions
BEGIN UPDATE state SET revision = random(); END;
CREATE TRIGGER came_or_went AFTER UPDATE OF missing ON tracks WHEN old.missing != new.missing
BEGIN UPDATE state SET revision = random(); END;

---- What listeners did. None of it can be worked out again. An `account_id` of NULL is the owner.

-- What a radio was asked for. What it has learned is its plays. One with a name is a station.
CREATE TABLE radios (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT,
    folded TEXT UNIQUE,  -- the name without letter case
    request TEXT NOT NULL,  -- a JSON object
    rewound REAL NOT NULL DEFAULT 0,  -- tracks that played before this may play again
    revision INTEGER NOT NULL DEFAULT 0,  -- changes with its plays
    account_id INTEGER REFERENCES accounts
);

-- One player, listening to a radio or a list.
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,  -- cannot be guessed
    radio_id INTEGER REFERENCES radios ON DELETE CASCADE,
    playlist_id INTEGER REFERENCES playlists ON DELETE SET NULL,
    entries TEXT,  -- a list's track ids and entry ids as last seen, in JSON; NULL for a radio
    name TEXT,  -- of that list, for when it has no playlist
    position INTEGER,  -- in the entries, which may hold a track twice
    track_id INTEGER REFERENCES tracks ON DELETE SET NULL,  -- the track that is on
    seconds REAL NOT NULL DEFAULT 0,  -- how far into it
    heard REAL NOT NULL DEFAULT 0,  -- how many of its seconds have sounded
    steps INTEGER NOT NULL DEFAULT 0,  -- counts its changes, except those to its progress
    player TEXT,  -- finds the session of an app that cannot keep an id
    began REAL NOT NULL,
    used REAL NOT NULL,
    undo TEXT NOT NULL,  -- a JSON array of the changes that can be taken back
    stretches TEXT NOT NULL DEFAULT '[]',  -- JSON: where in the track sound began and ended
    queue TEXT,  -- (planned) a JSON array of the track ids that play before the source goes on
    modes TEXT  -- (planned) a JSON object: shuffle, repeat, private listening and the like
);
CREATE INDEX sessions_by_track ON sessions (track_id);

-- One row each time that a radio takes up a track, or a list has played one.
CREATE TABLE plays (
    track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
    time REAL NOT NULL,
    verdict TEXT,  -- accepted, skipped, seed or unlike
    judged REAL,  -- when the verdict came
    heard REAL,  -- seconds, as far as the player told; NULL if it never began
    radio_id INTEGER REFERENCES radios ON DELETE SET NULL,
    account_id INTEGER REFERENCES accounts,
    source TEXT,  -- (planned) the import that brought it; NULL for a play in Segue
    assumed INTEGER,  -- (planned) 1 if only the clock says that it was heard; it steers its radio
    PRIMARY KEY (track_id, time)
) WITHOUT ROWID;
CREATE INDEX plays_by_time ON plays (time);
CREATE INDEX plays_by_radio ON plays (radio_id, time);
CREATE TRIGGER played AFTER INSERT ON plays
BEGIN UPDATE radios SET revision = random() WHERE id = new.radio_id; END;
CREATE TRIGGER rejudged AFTER UPDATE ON plays
BEGIN UPDATE radios SET revision = random() WHERE id IN (old.radio_id, new.radio_id); END;
CREATE TRIGGER unplayed AFTER DELETE ON plays
BEGIN UPDATE radios SET revision = random() WHERE id = old.radio_id; END;

-- What follows from the plays, kept up by triggers, so that a radio starts without reading them all.

CREATE INDEX plays_by_verdict ON plays (radio_id, verdict, judged, time)
WHERE radio_id NOT NULL AND verdict NOT NULL;

-- Each track that a radio has played. A play spends its track, so that it does not come again, if
-- it is since the radio was last rewound, or turned the track down.
CREATE TABLE radio_tracks (
    radio_id INTEGER NOT NULL,
    track_id INTEGER NOT NULL,
    spent REAL,  -- the time of the first play that spends it
    last REAL,  -- and of the last
    rated REAL,  -- the time of the last play with a verdict
    verdict TEXT,  -- of that play
    PRIMARY KEY (radio_id, track_id)
) WITHOUT ROWID;
CREATE INDEX radio_tracks_by_spent ON radio_tracks (radio_id, spent);
CREATE INDEX liked_radio_tracks ON radio_tracks (radio_id, last) WHERE verdict = 'accepted';

-- SQLite has no procedures. To insert a radio and a track here works out their row again.
CREATE VIEW radio_track_recounts (radio_id, track_id) AS SELECT NULL, NULL WHERE 0;
CREATE TRIGGER recount_radio_track INSTEAD OF INSERT ON radio_track_recounts
BEGIN
    DELETE FROM radio_tracks WHERE radio_id = new.radio_id AND track_id = new.track_id;
    INSERT INTO radio_tracks SELECT radios.id, track_id,
        min(time) FILTER (WHERE time >= rewound OR verdict IN ('skipped', 'unlike')),
        max(time) FILTER (WHERE time >= rewound OR verdict IN ('skipped', 'unlike')),
        max(time) FILTER (WHERE verdict NOT NULL),
        (
            SELECT verdict FROM plays WHERE track_id = new.track_id AND +radio_id = new.radio_id
            AND verdict NOT NULL ORDER BY time DESC LIMIT 1
        )
    FROM radios CROSS JOIN plays ON track_id = new.track_id AND +radio_id = radios.id
    WHERE radios.id = new.radio_id GROUP BY track_id;
END;
CREATE TRIGGER radio_track_played AFTER INSERT ON plays WHEN new.radio_id NOT NULL
BEGIN
    INSERT INTO radio_tracks SELECT id, new.track_id, spends, spends,
        iif(new.verdict NOT NULL, new.time, NULL), new.verdict
    FROM (
        SELECT id, iif(new.time >= rewound OR new.verdict IN ('skipped', 'unlike'), new.time, NULL)
        AS spends FROM radios WHERE id = new.radio_id
    ) WHERE TRUE ON CONFLICT (radio_id, track_id) DO UPDATE SET
        spent = coalesce(min(spent, excluded.spent), spent, excluded.spent),
        last = coalesce(max(last, excluded.last), last, excluded.last),
        rated = coalesce(max(rated, excluded.rated), rated, excluded.rated),
        verdict = iif(rated IS NULL OR excluded.rated > rated, excluded.verdict, verdict);
END;
CREATE TRIGGER radio_track_changed AFTER UPDATE ON plays
WHEN (old.radio_id, old.track_id, old.time, old.verdict)
    IS NOT (new.radio_id, new.track_id, new.time, new.verdict)
BEGIN
    INSERT INTO radio_track_recounts
    SELECT old.radio_id, old.track_id UNION SELECT new.radio_id, new.track_id;
END;
CREATE TRIGGER radio_track_unplayed AFTER DELETE ON plays
BEGIN INSERT INTO radio_track_recounts VALUES (old.radio_id, old.track_id); END;
CREATE TRIGGER radio_rewound AFTER UPDATE OF rewound ON radios
BEGIN
    INSERT INTO radio_track_recounts SELECT radio_id, track_id FROM radio_tracks
    WHERE radio_id = new.id AND (spent < new.rewound OR new.rewound < old.rewound);
END;

-- How often each listener has said yes to a track or made it a seed, and how often skipped it.
CREATE TABLE verdict_totals (
    account INTEGER NOT NULL,  -- 0 is the owner
    track_id INTEGER NOT NULL,
    yeses INTEGER NOT NULL,
    skips INTEGER NOT NULL,
    revision INTEGER NOT NULL,  -- the account's highest is that of the row that changed last
    PRIMARY KEY (account, track_id)
) WITHOUT ROWID;
CREATE INDEX verdict_totals_by_revision ON verdict_totals (account, revision, yeses, skips);

-- To insert a verdict here adds it to the totals so many times.
CREATE VIEW verdict_additions (account_id, track_id, verdict, times)
AS SELECT NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER add_verdict INSTEAD OF INSERT ON verdict_additions WHEN new.verdict != 'unlike'
BEGIN
    INSERT INTO verdict_totals VALUES (
        coalesce(new.account_id, 0),
        new.track_id,
        new.times * (new.verdict IN ('accepted', 'seed')),
        new.times * (new.verdict = 'skipped'),
        1 + coalesce(
            (SELECT max(revision) FROM verdict_totals WHERE account = coalesce(new.account_id, 0)), 0
        )
    ) ON CONFLICT (account, track_id) DO UPDATE SET
        yeses = yeses + excluded.yeses, skips = skips + excluded.skips, revision = excluded.revision;
END;
CREATE TRIGGER verdict_added AFTER INSERT ON plays
BEGIN INSERT INTO verdict_additions VALUES (new.account_id, new.track_id, new.verdict, 1); END;
CREATE TRIGGER verdict_changed AFTER UPDATE ON plays
WHEN (old.account_id, old.track_id, old.verdict) IS NOT (new.account_id, new.track_id, new.verdict)
BEGIN
    INSERT INTO verdict_additions VALUES (old.account_id, old.track_id, old.verdict, -1),
        (new.account_id, new.track_id, new.verdict, 1);
END;
CREATE TRIGGER verdict_removed AFTER DELETE ON plays
BEGIN INSERT INTO verdict_additions VALUES (old.account_id, old.track_id, old.verdict, -1); END;

-- The tracks never to play.
CREATE TABLE bans (track_id INTEGER PRIMARY KEY REFERENCES tracks ON DELETE CASCADE);

-- What other programs know of a track. A rating in the tags is in `locations`.
CREATE TABLE ratings (
    track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
    source TEXT NOT NULL,  -- reading a source again replaces its rows
    imported REAL NOT NULL,  -- of two ratings, the later holds
    stars REAL,  -- from 0 to 5
    play_count INTEGER,
    last_played REAL,
    loved INTEGER,  -- (planned)
    skip_count INTEGER,  -- (planned)
    added REAL,  -- (planned) when that program first knew it
    PRIMARY KEY (track_id, source)
) WITHOUT ROWID;

-- (planned) The exports of other programs that were read. Ratings, plays and playlists name the
-- source that brought them, so that a newer export replaces them and an import can be removed.
CREATE TABLE imports (
    source TEXT PRIMARY KEY,
    kind TEXT NOT NULL,  -- such as itunes or lastfm
    time REAL NOT NULL
) WITHOUT ROWID;

-- Saved playlists, daily mixes and drafts. A draft is a list that its owner has not named.
CREATE TABLE playlists (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,  -- saved, mix or draft
    name TEXT,
    folded TEXT,  -- a saved list's name without letter case
    request TEXT,  -- a JSON object; NULL for a mix, or a list made by hand
    day TEXT,  -- of a mix, as 2027-01-31
    number INTEGER,  -- what a mix is known by from day to day; 0 for rediscovery
    refreshed REAL NOT NULL,
    daily INTEGER NOT NULL DEFAULT 1,  -- whether the daily refresh gives a saved list other tracks
    source TEXT,  -- (planned) the import that brought it
    unedited TEXT,  -- (planned) a JSON array of the track ids as its request last gave them
    UNIQUE (kind, folded),
    UNIQUE (day, number)
);
CREATE TABLE playlist_entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- stays through edits, so one never hits another entry
    playlist_id INTEGER NOT NULL REFERENCES playlists ON DELETE CASCADE,
    position INTEGER NOT NULL,
    track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
    edit TEXT,  -- added or moved, if the listener did that. A refresh keeps such an entry
    UNIQUE (playlist_id, position)
);
CREATE INDEX playlist_entries_by_track ON playlist_entries (track_id);

-- The last few changes to each playlist, which can be taken back.
CREATE TABLE playlist_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    playlist_id INTEGER NOT NULL REFERENCES playlists ON DELETE CASCADE,
    label TEXT NOT NULL,  -- what follows "Undo"
    earlier TEXT NOT NULL  -- a JSON array of the request, seeds, entries and removals before it
);
CREATE INDEX playlist_changes_by_playlist ON playlist_changes (playlist_id);

-- The track that a seed of the request named, since its file, its words and its id may all change.
CREATE TABLE playlist_seeds (
    playlist_id INTEGER NOT NULL REFERENCES playlists ON DELETE CASCADE,
    seed TEXT NOT NULL,  -- a JSON string, which can hold any path
    track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
    PRIMARY KEY (playlist_id, seed)
) WITHOUT ROWID;
CREATE INDEX playlist_seeds_by_track ON playlist_seeds (track_id);

-- Typical tracks of each daily mix. Unlike a point, they mean the same after a new fit.
CREATE TABLE mix_seeds (
    track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
    number INTEGER NOT NULL,
    PRIMARY KEY (track_id, number)
) WITHOUT ROWID;

-- The tracks that the listener took out, which a refresh does not bring back.
CREATE TABLE playlist_removals (
    track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
    playlist_id INTEGER NOT NULL REFERENCES playlists ON DELETE CASCADE,
    PRIMARY KEY (track_id, playlist_id)
) WITHOUT ROWID;

---- Media servers. Secrets are not kept here, since this file is copied for backups.

CREATE TABLE servers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,  -- subsonic or jellyfin
    url TEXT NOT NULL UNIQUE,
    user TEXT NOT NULL,
    playlists INTEGER NOT NULL DEFAULT 1,  -- whether all mixes and saved playlists go up to it
    synced REAL,
    refreshed REAL,  -- when its daily sync and uploads last ended
    failure TEXT,  -- (planned) why they have not since then, as when it cannot be reached
    sync_report TEXT  -- (planned) a JSON object of the last sync's figures
);

-- A server's users other than the owner. They and their plays outlast the connection.
CREATE TABLE accounts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL,  -- the server's
    name TEXT NOT NULL,
    UNIQUE (url, name)
);

-- Which track each of a server's songs is. Its ids may change at any time.
CREATE TABLE server_songs (
    server_id INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    song TEXT NOT NULL,
    album TEXT,
    artist TEXT,
    album_artist TEXT,
    mark INTEGER NOT NULL,  -- a hash of its path and title, which shows when an id is used again
    track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
    same_file INTEGER NOT NULL,  -- as opposed to another encoding
    absent REAL,  -- since when the server has not listed it
    PRIMARY KEY (server_id, song)
) WITHOUT ROWID;
CREATE INDEX server_songs_by_track ON server_songs (track_id);
CREATE INDEX server_songs_by_album ON server_songs (server_id, album, track_id);
CREATE INDEX server_songs_by_artist ON server_songs (server_id, artist, track_id);
CREATE INDEX server_songs_by_album_artist ON server_songs (server_id, album_artist, track_id);

---- (planned) Other ways in and out. No token or other secret is kept here.

-- The services that the owner's plays are reported to, and the plays that wait to go there.
CREATE TABLE scrobblers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,  -- listenbrainz or lastfm
    url TEXT NOT NULL,
    user TEXT NOT NULL,
    failure TEXT  -- why the last try did not go through
);
CREATE TABLE waiting_scrobbles (
    scrobbler_id INTEGER NOT NULL REFERENCES scrobblers ON DELETE CASCADE,
    time REAL NOT NULL,
    song TEXT NOT NULL,  -- a JSON object of its names, which outlast the track
    PRIMARY KEY (scrobbler_id, time)
) WITHOUT ROWID;

-- The addresses that each play one station, saved list or daily mix without end.
CREATE TABLE streams (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- its token is derived from this and the server's own
    radio_id INTEGER REFERENCES radios ON DELETE CASCADE,
    playlist_id INTEGER REFERENCES playlists ON DELETE CASCADE,
    mix INTEGER
);

-- The browsers that are signed in.
CREATE TABLE devices (
    token_hash BLOB PRIMARY KEY,
    name TEXT NOT NULL,
    signed_in REAL NOT NULL,
    used REAL NOT NULL
) WITHOUT ROWID;

---- What Segue wrote outside the library, which is all that it may overwrite there.

-- One row for each playlist in a file, on a server or in MPD. One that follows a saved list or a
-- mix is written again at a refresh. A server's outlast the connection, so that a new one to the
-- same server knows them again. An id is never used twice.
CREATE TABLE outputs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,  -- file, server or mpd
    location BLOB,  -- a path, the server's id for it or its name in MPD; NULL if that is not known
    server_id INTEGER REFERENCES servers ON DELETE SET NULL,
    playlist_id INTEGER REFERENCES playlists ON DELETE SET NULL,  -- the saved list that it follows
    mix INTEGER,  -- or the number of the daily mix
    name TEXT,  -- on a server, if the owner chose another than that list's own
    written REAL,  -- when it was last brought up to date, if that is known
    failure TEXT,  -- why it could not be written since then
    options TEXT NOT NULL DEFAULT '{}',  -- a JSON object that says how it is written
    history TEXT NOT NULL DEFAULT '[]',  -- a JSON array of a file's latest lists of track ids

    -- A JSON array: what it holds, or all that it may hold if a write was begun and not confirmed.
    -- Anything else there is an edit. A file's version is its bytes as UTF-8 with surrogate
    -- escapes, a server's is the name and each song's id and mark, and MPD's is a digest.
    versions TEXT NOT NULL
);
CREATE UNIQUE INDEX outputs_by_location ON outputs (kind, location) WHERE kind != 'server';
CREATE INDEX outputs_by_playlist ON outputs (playlist_id);
-- The files of a deleted list become the owner's. On a server its name may be used again.
CREATE TRIGGER release_outputs BEFORE DELETE ON playlists
BEGIN DELETE FROM outputs WHERE playlist_id = old.id AND kind != 'server'; END;

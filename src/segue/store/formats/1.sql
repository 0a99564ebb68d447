-- Paths are bytes, since a name need not be valid in any encoding.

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
    missing INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX missing_files ON files (path) WHERE missing;

-- How that went, for each kind of descriptors.
CREATE TABLE visits (
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    descriptors TEXT NOT NULL,
    tracks INTEGER NOT NULL,
    failure TEXT,
    PRIMARY KEY (file_id, descriptors)
) WITHOUT ROWID;

-- One row for each distinct piece of audio. An id is never used twice.
CREATE TABLE tracks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    head INTEGER NOT NULL,
    duration REAL NOT NULL,
    marks BLOB NOT NULL,  -- for each set, a count and its members, as 32-bit numbers
    place_id INTEGER,  -- the place that is shown and played
    missing INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX tracks_by_head ON tracks (head);
CREATE INDEX missing_tracks ON tracks (id) WHERE missing;

-- Where a track is, with the tags that it has there.
CREATE TABLE places (
    id INTEGER PRIMARY KEY,
    track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    start REAL,
    "end" REAL,
    overwritten INTEGER NOT NULL DEFAULT 0,  -- the file now holds other audio
    artist TEXT,
    title TEXT,
    album TEXT,
    album_artist TEXT,
    genre TEXT,
    year INTEGER
);
CREATE INDEX places_by_track ON places (track_id);
CREATE INDEX places_by_file ON places (file_id);

-- Each place's words, without case or accents. The rowid is the place's id.
CREATE VIRTUAL TABLE search USING fts5 (
    name, album, file, tokenize = ascii, prefix = '1 2', detail = column, columnsize = 0
);
CREATE TRIGGER unlist AFTER DELETE ON places BEGIN DELETE FROM search WHERE rowid = old.id; END;

CREATE VIEW listing AS
SELECT tracks.id, path, duration, start, "end", tracks.missing,
       artist, title, album, album_artist, genre, year
FROM tracks JOIN places ON places.id = place_id JOIN files ON files.id = file_id;

CREATE TABLE descriptions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
    descriptors TEXT NOT NULL,
    summary BLOB NOT NULL,
    UNIQUE (track_id, descriptors)
);

-- The tracks that methods are fitted on: those with the lowest heads, which is a fair draw that
-- does not depend on the order of scanning.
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

-- Changes whenever the index files go out of date. Random, so that a database restored from a
-- backup never agrees with an index by accident.
CREATE TABLE state (revision INTEGER NOT NULL);
INSERT INTO state VALUES (random());
CREATE TRIGGER described AFTER INSERT ON descriptions
BEGIN UPDATE state SET revision = random(); END;
CREATE TRIGGER undescribed AFTER DELETE ON descriptions
BEGIN UPDATE state SET revision = random(); END;
CREATE TRIGGER came_or_went AFTER UPDATE OF missing ON tracks WHEN old.missing != new.missing
BEGIN UPDATE state SET revision = random(); END;

-- What the listener did. Unlike all the above, it cannot be worked out again.
CREATE TABLE stations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    folded TEXT NOT NULL UNIQUE,  -- the name without letter case
    settings TEXT NOT NULL  -- a JSON object
);

-- One row each time that a radio takes up a track. Times are seconds since 1970.
CREATE TABLE history (
    track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
    time REAL NOT NULL,
    verdict TEXT,  -- accepted, skipped, seed or unlike
    judged REAL,  -- when the verdict came
    station_id INTEGER REFERENCES stations ON DELETE SET NULL,
    PRIMARY KEY (track_id, time)
) WITHOUT ROWID;
CREATE INDEX history_by_time ON history (time);
CREATE INDEX history_by_station ON history (station_id, time);

CREATE TABLE never (track_id INTEGER PRIMARY KEY REFERENCES tracks ON DELETE CASCADE);

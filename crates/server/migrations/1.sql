-- The same statements serve SQLite and PostgreSQL. Ids and hashes are hexadecimal.

CREATE TABLE studies (
  id TEXT PRIMARY KEY,
  -- Changes whenever the log is written anew.
  epoch TEXT NOT NULL,
  -- Turns a recruiter's id into a participant's.
  secret TEXT NOT NULL,
  -- Copies of what the log says, for listing studies without reading it.
  last BIGINT NOT NULL,
  name TEXT NOT NULL,
  delete_after TEXT NOT NULL
);

-- The events of one transaction, up to and including number `last`.
CREATE TABLE pages (
  study TEXT NOT NULL,
  last BIGINT NOT NULL,
  events BYTEA NOT NULL,
  PRIMARY KEY (study, last)
);

CREATE TABLE links (
  id TEXT PRIMARY KEY,
  -- The SHA-256 of its key.
  hash TEXT NOT NULL UNIQUE,
  study TEXT NOT NULL,
  person TEXT NOT NULL,
  role TEXT NOT NULL,
  name TEXT NOT NULL,
  -- The invitation that it was traded for, or empty.
  parent TEXT NOT NULL,
  -- Empty, revoked, withdrawn or deleted.
  ended TEXT NOT NULL,
  -- How much of its quota it has used.
  spent BIGINT NOT NULL,
  place BIGINT NOT NULL
);
CREATE INDEX links_of_people ON links (study, person);

-- A row is written before its object, so that no object is ever unaccounted for.
CREATE TABLE files (
  study TEXT NOT NULL,
  hash TEXT NOT NULL,
  person TEXT NOT NULL,
  -- Its sample rate and length, if a participant sent it.
  facts TEXT NOT NULL,
  PRIMARY KEY (study, hash)
);

-- Digests of the participants who withdrew and of their recordings. They outlive their study.
CREATE TABLE tombstones (
  study TEXT NOT NULL,
  digest TEXT NOT NULL,
  PRIMARY KEY (study, digest)
);

-- What is still to be scrubbed: the paths of objects, and marks that stand for the database's own files.
CREATE TABLE doomed (path TEXT PRIMARY KEY);

CREATE TABLE models (
  study TEXT PRIMARY KEY,
  version TEXT NOT NULL,
  name TEXT NOT NULL,
  -- Everyone that it may have learnt from, with spaces between.
  participants TEXT NOT NULL,
  tainted BIGINT NOT NULL,
  file BYTEA NOT NULL
);

-- When each phone of a class may sound, in milliseconds since 1970. Carrier 0 is all of them, for a sound check.
CREATE TABLE turns (
  link TEXT PRIMARY KEY,
  study TEXT NOT NULL,
  carrier BIGINT NOT NULL,
  starts BIGINT NOT NULL,
  ends BIGINT NOT NULL
);

-- `storage` names the marker in the storage that goes with this database, and `storage marked` says that it was put.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- In a study with a cap: until when someone who is under way keeps their place, in seconds since 1970.
CREATE TABLE places (
  study TEXT NOT NULL,
  person TEXT NOT NULL,
  expires BIGINT NOT NULL,
  PRIMARY KEY (study, person)
);

-- The studies that came from backups, with the number of their last event then.
CREATE TABLE restored (study TEXT PRIMARY KEY, last BIGINT NOT NULL);

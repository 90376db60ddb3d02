-- Times are milliseconds since 1970. Columns marked JSON hold the types of engine/eval.

CREATE TABLE skills (
  id   INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  path TEXT NOT NULL,
  name TEXT NOT NULL,
  UNIQUE (kind, path)
);

-- The content of every file, once.
CREATE TABLE blobs (
  hash TEXT PRIMARY KEY,
  data BLOB NOT NULL
);

CREATE TABLE revisions (
  skill_id   INTEGER NOT NULL REFERENCES skills,
  hash       TEXT NOT NULL,
  number     INTEGER NOT NULL, -- 0 for an imported revision
  label      TEXT NOT NULL,
  files      TEXT NOT NULL, -- JSON
  proposed   INTEGER NOT NULL DEFAULT 0, -- a candidate that was not taken up
  created_at INTEGER NOT NULL,
  PRIMARY KEY (skill_id, hash)
);
CREATE UNIQUE INDEX revisions_by_number ON revisions (skill_id, number) WHERE number > 0;

-- Each wording of a case, once.
CREATE TABLE cases (
  hash TEXT PRIMARY KEY,
  body TEXT NOT NULL -- JSON
);

CREATE TABLE trials (
  id             TEXT PRIMARY KEY,
  key            TEXT NOT NULL, -- empty for a trial that is never reused
  created_at     INTEGER NOT NULL,
  digest         TEXT NOT NULL,
  tokens         INTEGER,
  input_tokens   INTEGER,
  cached_tokens  INTEGER,
  output_tokens  INTEGER,
  cost_usd       REAL,
  milliseconds   INTEGER,
  error          TEXT NOT NULL,
  failure        TEXT NOT NULL,
  truncated      INTEGER NOT NULL,
  calls_recorded INTEGER NOT NULL,
  receipt        TEXT NOT NULL -- JSON
) WITHOUT ROWID;
CREATE INDEX trials_by_key ON trials (key, created_at) WHERE key != '' AND error = '';

-- Apart from trials, so that totals never page through transcripts.
CREATE TABLE works (
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  trial_id TEXT NOT NULL UNIQUE REFERENCES trials ON DELETE CASCADE,
  body     TEXT NOT NULL -- JSON
);

CREATE TABLE verdicts (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  trial_id   TEXT NOT NULL REFERENCES trials ON DELETE CASCADE,
  check_hash TEXT NOT NULL,
  judge      TEXT NOT NULL, -- JSON
  outcome    TEXT NOT NULL,
  reason     TEXT NOT NULL,
  spans      TEXT NOT NULL, -- JSON
  absence    INTEGER NOT NULL,
  flag       TEXT NOT NULL,
  usage      TEXT NOT NULL, -- JSON
  created_at INTEGER NOT NULL
);
CREATE INDEX verdicts_by_trial ON verdicts (trial_id);

CREATE TABLE runs (
  id         INTEGER PRIMARY KEY AUTOINCREMENT, -- never given out twice, so old links never mislead
  uid        TEXT NOT NULL UNIQUE,
  skill_id   INTEGER NOT NULL REFERENCES skills,
  name       TEXT NOT NULL,
  status     TEXT NOT NULL,
  setup      TEXT NOT NULL, -- JSON
  judge      TEXT NOT NULL, -- JSON
  plan       TEXT NOT NULL,
  partial    INTEGER NOT NULL,
  scripted   INTEGER NOT NULL,
  origin     TEXT UNIQUE,
  source     TEXT NOT NULL, -- JSON
  warnings   TEXT NOT NULL, -- JSON
  started_at INTEGER NOT NULL,
  ended_at   INTEGER NOT NULL,
  purpose    TEXT NOT NULL DEFAULT '', -- why a study made it
  shards     TEXT NOT NULL DEFAULT 'null', -- JSON
  changed_at INTEGER NOT NULL DEFAULT 0, -- of two copies of a run, a merge keeps the later
  stop_asked INTEGER NOT NULL DEFAULT 0,
  edition    INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX runs_by_skill ON runs (skill_id);

CREATE TABLE arms (
  run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  position INTEGER NOT NULL,
  name     TEXT NOT NULL,
  role     TEXT NOT NULL,
  revision TEXT NOT NULL, -- empty for no skill
  reported TEXT NOT NULL, -- JSON
  PRIMARY KEY (run_id, position)
) WITHOUT ROWID;

CREATE TABLE run_cases (
  run_id    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  key       TEXT NOT NULL,
  position  INTEGER NOT NULL,
  case_hash TEXT NOT NULL REFERENCES cases,
  repeats   INTEGER NOT NULL,
  skipped   TEXT NOT NULL,
  PRIMARY KEY (run_id, key)
) WITHOUT ROWID;

-- A trial's place in a run, and the verdicts that the run uses.
CREATE TABLE results (
  run_id      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  case_key    TEXT NOT NULL,
  arm         TEXT NOT NULL,
  repeat      INTEGER NOT NULL,
  trial_id    TEXT NOT NULL REFERENCES trials,
  cached      INTEGER NOT NULL,
  cost_usd    REAL, -- at the prices the run knew
  marks       TEXT NOT NULL, -- a letter and a verdict's id for each check; see marks.go
  judge_usage TEXT NOT NULL, -- JSON
  PRIMARY KEY (run_id, case_key, arm, repeat)
) WITHOUT ROWID;
CREATE INDEX results_by_trial ON results (trial_id);

-- Totals that can always be worked out again. The stamp names all that they were made from.
CREATE TABLE summaries (
  run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
  stamp  TEXT NOT NULL,
  body   BLOB NOT NULL
);

-- The newest overrule of a trial and check stands.
CREATE TABLE overrules (
  id         TEXT PRIMARY KEY,
  trial_id   TEXT NOT NULL REFERENCES trials ON DELETE CASCADE,
  check_hash TEXT NOT NULL,
  outcome    TEXT NOT NULL,
  reason     TEXT NOT NULL,
  created_at INTEGER NOT NULL
);
CREATE INDEX overrules_by_trial ON overrules (trial_id);

CREATE TABLE notes (
  id         TEXT PRIMARY KEY,
  skill_id   INTEGER NOT NULL REFERENCES skills,
  run_id     INTEGER REFERENCES runs ON DELETE SET NULL,
  case_key   TEXT NOT NULL,
  case_title TEXT NOT NULL,
  trial_id   TEXT REFERENCES trials,
  span       TEXT NOT NULL, -- JSON
  revision   TEXT NOT NULL,
  lines      TEXT NOT NULL, -- JSON
  text       TEXT NOT NULL,
  imported   INTEGER NOT NULL,
  resolved   INTEGER NOT NULL,
  deleted    INTEGER NOT NULL,
  edition    INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL
);
CREATE INDEX notes_by_skill ON notes (skill_id, case_key);
CREATE INDEX notes_by_trial ON notes (trial_id);

-- Cases that a reviewer has finished with.
CREATE TABLE reviewed (
  run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  case_key TEXT NOT NULL,
  PRIMARY KEY (run_id, case_key)
) WITHOUT ROWID;

-- The better of two answers, chosen blind by the reviewer or by a judge.
CREATE TABLE picks (
  pair       TEXT NOT NULL, -- a hash of the two trials' ids
  judge      TEXT NOT NULL, -- empty for the reviewer
  winner     TEXT NOT NULL, -- a trial's id; empty for a tie
  split      INTEGER NOT NULL,
  reason     TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (pair, judge)
) WITHOUT ROWID;

-- Revising, measuring triggers or ablating. The body names runs by their ids.
CREATE TABLE studies (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  uid        TEXT NOT NULL UNIQUE,
  skill_id   INTEGER NOT NULL REFERENCES skills,
  kind       TEXT NOT NULL,
  plan       TEXT NOT NULL,
  status     TEXT NOT NULL,
  body       BLOB NOT NULL, -- JSON
  started_at INTEGER NOT NULL
);
CREATE INDEX studies_by_skill ON studies (skill_id);

-- An index of transcripts, produced files and verdicts, filled on demand; see search.go.
CREATE VIRTUAL TABLE search USING fts5 (text, content = '', detail = none, columnsize = 0, tokenize = trigram);
CREATE TABLE searched (
  source  TEXT PRIMARY KEY,
  last_id INTEGER NOT NULL
) WITHOUT ROWID;

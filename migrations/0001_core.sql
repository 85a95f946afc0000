-- Times are milliseconds since the epoch. src/store/schema.ts describes each column.

-- Never holds a row. A statement that tries to insert one aborts its whole batch, with the constraint's name.
CREATE TABLE guards (
  name TEXT NOT NULL,
  CONSTRAINT guard_lease CHECK (name <> 'lease'),
  CONSTRAINT guard_stale CHECK (name <> 'stale')
);

CREATE TABLE jobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT UNIQUE,
  rev INTEGER NOT NULL DEFAULT 0,
  last_run INTEGER NOT NULL DEFAULT 0,
  active_run INTEGER,
  pages INTEGER NOT NULL DEFAULT 0,
  pending INTEGER NOT NULL DEFAULT 0,
  unsettled INTEGER NOT NULL DEFAULT 0,
  remaining INTEGER NOT NULL DEFAULT 0,
  results INTEGER NOT NULL DEFAULT 0,
  retained INTEGER NOT NULL DEFAULT 0,
  result_seq INTEGER NOT NULL DEFAULT 0,
  change_seq INTEGER NOT NULL DEFAULT 0,
  urls_hash TEXT NOT NULL,
  applied_version TEXT NOT NULL,
  checked_engine TEXT,
  scanned_version TEXT NOT NULL,
  wants_crawl INTEGER NOT NULL DEFAULT 0,
  next_refresh_at INTEGER,
  created_at INTEGER NOT NULL,
  origins TEXT NOT NULL,
  rules TEXT NOT NULL
);
CREATE INDEX jobs_active ON jobs (id) WHERE active_run IS NOT NULL;

CREATE TABLE start_urls (
  job_id INTEGER NOT NULL,
  part INTEGER NOT NULL,
  urls TEXT NOT NULL,
  PRIMARY KEY (job_id, part)
) WITHOUT ROWID;

CREATE TABLE runs (
  job_id INTEGER NOT NULL,
  number INTEGER NOT NULL,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  saved INTEGER NOT NULL DEFAULT 0,
  unchanged INTEGER NOT NULL DEFAULT 0,
  failed INTEGER NOT NULL DEFAULT 0,
  skipped INTEGER NOT NULL DEFAULT 0,
  open_questions INTEGER NOT NULL DEFAULT 0,
  reasons TEXT NOT NULL DEFAULT '{}',
  stopped_by TEXT NOT NULL DEFAULT '[]',
  sitemap_errors TEXT NOT NULL DEFAULT '[]',
  paused_because TEXT,
  sweep TEXT,
  replay TEXT,
  started_at INTEGER NOT NULL,
  finished_at INTEGER,
  rules TEXT,
  PRIMARY KEY (job_id, number)
) WITHOUT ROWID;

CREATE TABLE pages (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  job_id INTEGER NOT NULL,
  url TEXT NOT NULL,
  state TEXT NOT NULL,
  run INTEGER NOT NULL DEFAULT 0,
  domain TEXT NOT NULL,
  due_at INTEGER NOT NULL DEFAULT 0,
  rev INTEGER NOT NULL DEFAULT 0,
  depth INTEGER NOT NULL,
  via TEXT NOT NULL,
  site TEXT NOT NULL,
  href TEXT,
  found_on TEXT,
  meta TEXT,
  same_as TEXT,
  fresh_run INTEGER,
  tries INTEGER NOT NULL DEFAULT 0,
  retries TEXT,
  attempt_run INTEGER,
  provenance TEXT,
  gone_at INTEGER,
  copy TEXT,
  extraction TEXT
);
CREATE UNIQUE INDEX pages_url ON pages (job_id, url);
CREATE INDEX pages_due ON pages (job_id, state, run, domain, due_at);

CREATE TABLE attempts (
  page_id INTEGER NOT NULL,
  run INTEGER NOT NULL,
  job_id INTEGER NOT NULL,
  at INTEGER NOT NULL,
  outcome TEXT NOT NULL,
  tries INTEGER NOT NULL,
  status INTEGER,
  reason TEXT,
  detail TEXT,
  extracted INTEGER NOT NULL,
  object TEXT NOT NULL,
  events TEXT NOT NULL,
  response TEXT,
  PRIMARY KEY (page_id, run)
) WITHOUT ROWID;
CREATE INDEX attempts_run ON attempts (job_id, run, outcome);

CREATE TABLE results (
  job_id INTEGER NOT NULL,
  key TEXT NOT NULL,
  rev INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  page_id INTEGER NOT NULL,
  gone_at INTEGER,
  retained INTEGER NOT NULL,
  vacancy TEXT,
  vacated_run INTEGER,
  size INTEGER NOT NULL,
  key_kind TEXT NOT NULL,
  extractor_version TEXT NOT NULL,
  data_hash TEXT NOT NULL,
  claims TEXT NOT NULL,
  name TEXT,
  url TEXT NOT NULL,
  sources TEXT NOT NULL,
  spilled TEXT,
  data TEXT,
  PRIMARY KEY (job_id, key)
) WITHOUT ROWID;
CREATE UNIQUE INDEX results_seq ON results (job_id, seq);
CREATE INDEX results_vacant ON results (job_id, key) WHERE vacancy IS NOT NULL;

CREATE TABLE leases (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  job_id INTEGER NOT NULL,
  run INTEGER NOT NULL,
  kind TEXT NOT NULL,
  domain TEXT NOT NULL,
  parked INTEGER NOT NULL,
  taken INTEGER NOT NULL DEFAULT 0,
  recalled INTEGER NOT NULL DEFAULT 0,
  token TEXT,
  flush INTEGER NOT NULL DEFAULT 0,
  expires_at INTEGER NOT NULL DEFAULT 0,
  strikes INTEGER,
  work TEXT NOT NULL,
  uploads TEXT
);
CREATE INDEX leases_job ON leases (parked, job_id, kind);

CREATE TABLE sources (
  id INTEGER PRIMARY KEY,
  job_id INTEGER NOT NULL,
  kind TEXT NOT NULL,
  cursor INTEGER NOT NULL DEFAULT 0,
  size INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  entries TEXT NOT NULL
);
CREATE INDEX sources_job ON sources (job_id, kind);

CREATE TABLE sitemaps (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  job_id INTEGER NOT NULL,
  url TEXT NOT NULL,
  href TEXT NOT NULL,
  domain TEXT NOT NULL,
  site TEXT NOT NULL,
  depth INTEGER NOT NULL,
  state TEXT NOT NULL,
  run INTEGER NOT NULL DEFAULT 0,
  tries INTEGER NOT NULL DEFAULT 0,
  due_at INTEGER NOT NULL DEFAULT 0,
  reason TEXT
);
CREATE UNIQUE INDEX sitemaps_url ON sitemaps (job_id, url);
CREATE INDEX sitemaps_due ON sitemaps (job_id, state, due_at);

CREATE TABLE objects (
  job_id INTEGER NOT NULL,
  name TEXT NOT NULL,
  refs INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (job_id, name)
) WITHOUT ROWID;

CREATE TABLE changes (
  job_id INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  run INTEGER NOT NULL,
  at INTEGER NOT NULL,
  kind TEXT NOT NULL,
  key TEXT NOT NULL,
  url TEXT NOT NULL,
  variant TEXT,
  field TEXT,
  before TEXT,
  after TEXT,
  PRIMARY KEY (job_id, seq)
) WITHOUT ROWID;
CREATE INDEX changes_key ON changes (job_id, key);

CREATE TABLE differences (
  job_id INTEGER NOT NULL,
  run INTEGER NOT NULL,
  key TEXT NOT NULL,
  field TEXT NOT NULL,
  url TEXT NOT NULL,
  before TEXT,
  after TEXT,
  PRIMARY KEY (job_id, run, key, field)
) WITHOUT ROWID;

CREATE TABLE answers (
  job_id INTEGER NOT NULL,
  hash TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  answer TEXT NOT NULL,
  PRIMARY KEY (job_id, hash)
) WITHOUT ROWID;

CREATE TABLE domains (
  domain TEXT NOT NULL,
  job_id INTEGER NOT NULL,
  PRIMARY KEY (domain, job_id)
) WITHOUT ROWID;
CREATE INDEX domains_job ON domains (job_id);

-- src/store/monitor-schema.ts describes each column.

CREATE TABLE fills (
  job_id INTEGER NOT NULL,
  run INTEGER NOT NULL,
  domain TEXT NOT NULL,
  sample TEXT NOT NULL,
  baselines TEXT,
  counts TEXT NOT NULL,
  PRIMARY KEY (job_id, run, domain)
) WITHOUT ROWID;
CREATE INDEX fills_domain ON fills (job_id, domain, run);

CREATE TABLE baselines (
  job_id INTEGER NOT NULL,
  domain TEXT NOT NULL,
  run INTEGER NOT NULL,
  before TEXT,
  after TEXT NOT NULL,
  PRIMARY KEY (job_id, domain)
) WITHOUT ROWID;

CREATE TABLE watches (
  job_id INTEGER PRIMARY KEY,
  pass TEXT NOT NULL,
  cursor TEXT NOT NULL
);

CREATE TABLE alerts (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  job_id INTEGER NOT NULL,
  domain TEXT NOT NULL,
  field TEXT NOT NULL,
  kind TEXT NOT NULL,
  strategy TEXT,
  run INTEGER NOT NULL,
  baseline REAL NOT NULL,
  observed REAL NOT NULL,
  raised_at INTEGER NOT NULL,
  resolved_at INTEGER,
  examples TEXT NOT NULL
);
CREATE INDEX alerts_job ON alerts (job_id);
CREATE UNIQUE INDEX alerts_open ON alerts (job_id, domain, field, kind) WHERE resolved_at IS NULL;
CREATE INDEX alerts_resolved ON alerts (job_id, resolved_at) WHERE resolved_at IS NOT NULL;

CREATE TABLE deliveries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  job_id INTEGER NOT NULL,
  message_id TEXT NOT NULL DEFAULT ('msg_' || lower(hex(randomblob(16)))),
  type TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'pending',
  created_at INTEGER NOT NULL,
  due_at INTEGER,
  tries INTEGER NOT NULL DEFAULT 0,
  tried_at INTEGER,
  status INTEGER,
  detail TEXT,
  subject TEXT NOT NULL
);
CREATE INDEX deliveries_job ON deliveries (job_id);
CREATE INDEX deliveries_due ON deliveries (due_at) WHERE due_at IS NOT NULL;

-- src/store/retention-cycle.ts describes each column.
CREATE TABLE retention (
  job_id INTEGER PRIMARY KEY,
  rev INTEGER NOT NULL,
  step TEXT,
  cursor TEXT,
  started_at INTEGER NOT NULL,
  put_off INTEGER NOT NULL
);

ALTER TABLE runs ADD COLUMN expired TEXT;

-- Finds the results that a page still owns but no longer gives. A live result has no entry, so a crawl pays nothing.
CREATE INDEX results_former ON results (job_id, page_id) WHERE gone_at IS NOT NULL OR vacancy IS NOT NULL;

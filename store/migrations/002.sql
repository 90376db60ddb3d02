-- A skill's edition moves with every change to its runs and revisions, whoever makes it. One row then
-- tells a dashboard whether what it has worked out from them still stands.
ALTER TABLE skills ADD COLUMN edition INTEGER NOT NULL DEFAULT 0;

CREATE TRIGGER run_added AFTER INSERT ON runs BEGIN
  UPDATE skills SET edition = edition + 1 WHERE id = new.skill_id;
END;
CREATE TRIGGER run_changed AFTER UPDATE ON runs BEGIN
  UPDATE skills SET edition = edition + 1 WHERE id = new.skill_id;
  UPDATE skills SET edition = edition + 1 WHERE id = old.skill_id AND id != new.skill_id;
END;
CREATE TRIGGER run_deleted AFTER DELETE ON runs BEGIN
  UPDATE skills SET edition = edition + 1 WHERE id = old.skill_id;
END;
CREATE TRIGGER revision_added AFTER INSERT ON revisions BEGIN
  UPDATE skills SET edition = edition + 1 WHERE id = new.skill_id;
END;
CREATE TRIGGER revision_changed AFTER UPDATE ON revisions BEGIN
  UPDATE skills SET edition = edition + 1 WHERE id = new.skill_id;
END;
CREATE TRIGGER skill_renamed AFTER UPDATE OF name ON skills WHEN old.name != new.name BEGIN
  UPDATE skills SET edition = edition + 1 WHERE id = new.id;
END;

-- What the last import of a folder read and found. While none of that has changed, nothing is read again.
CREATE TABLE scans (
  root TEXT PRIMARY KEY,
  body BLOB NOT NULL
);

-- The search index numbers its rows anew, and is filled again when it is next needed.
INSERT INTO search (search) VALUES ('delete-all');
DELETE FROM searched;
-- A search goes newest first, and decodes a whole page of the index to find its last row. Small pages keep that short.
INSERT INTO search (search, rank) VALUES ('pgsz', 500);

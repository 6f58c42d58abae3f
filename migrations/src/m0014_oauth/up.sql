ALTER TABLE bindings ADD COLUMN oauth boolean NOT NULL DEFAULT false;
ALTER TABLE bindings ADD COLUMN push boolean NOT NULL DEFAULT false;

ALTER TABLE partners ADD COLUMN allowed_networks text NOT NULL DEFAULT '[]';
ALTER TABLE partners ADD COLUMN push_origins text NOT NULL DEFAULT '[]';

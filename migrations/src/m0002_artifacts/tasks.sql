ALTER TABLE tasks RENAME COLUMN answer TO artifacts;
ALTER TABLE tasks RENAME COLUMN notice TO status_message;
ALTER TABLE tasks ADD COLUMN metadata text;
ALTER TABLE tasks ADD COLUMN file_bytes bigint NOT NULL DEFAULT 0;

CREATE TABLE task_files (
    task_id uuid NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    id uuid NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (task_id, id)
);

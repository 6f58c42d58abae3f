ALTER TABLE tasks RENAME COLUMN answer TO artifacts;
ALTER TABLE tasks RENAME COLUMN notice TO status_message;
ALTER TABLE tasks ADD COLUMN metadata text;
ALTER TABLE tasks ADD COLUMN file_bytes bigint NOT NULL DEFAULT 0;

CREATE TABLE task_files (
    upload uuid PRIMARY KEY,
    task_id uuid REFERENCES tasks (id) ON DELETE CASCADE,
    id uuid NOT NULL,
    created_at bigint NOT NULL
);
CREATE UNIQUE INDEX task_files_of_task ON task_files (task_id, id);

CREATE TABLE task_file_pieces (
    upload uuid NOT NULL REFERENCES task_files (upload) ON DELETE CASCADE,
    place bigint NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (upload, place)
);

CREATE TABLE recent_changes (
    generation bigint NOT NULL,
    team bigint NOT NULL,
    subject bigint NOT NULL,
    PRIMARY KEY (generation, team, subject)
);

ALTER TABLE meters ADD COLUMN drawn_at bigint NOT NULL DEFAULT 0;
ALTER TABLE meters ADD COLUMN stored_bytes bigint NOT NULL DEFAULT 0;
ALTER TABLE partners ADD COLUMN storage_mib bigint NOT NULL DEFAULT 20480;
ALTER TABLE tasks ADD COLUMN stored_bytes bigint NOT NULL DEFAULT 0;

UPDATE tasks SET stored_bytes = 512 + octet_length(history) + octet_length(artifacts) + file_bytes
    + coalesce(octet_length(status_message), 0) + coalesce(octet_length(metadata), 0) + coalesce(octet_length(remarks), 0)
    + coalesce(octet_length(engine_state), 0);
UPDATE meters SET stored_bytes = (
    SELECT coalesce(sum(tasks.stored_bytes), 0)
    FROM conversations JOIN tasks ON tasks.conversation_id = conversations.id
    WHERE conversations.caller_id = meters.partner_id
);

-- No partner is stopped by the upgrade itself.
UPDATE partners SET storage_mib = storage_mib + coalesce((SELECT stored_bytes / 1048576 FROM meters WHERE partner_id = partners.id), 0);

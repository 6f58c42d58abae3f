CREATE TABLE bindings (
    agent_id uuid NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    channel text NOT NULL,
    published_at bigint NOT NULL,
    visibility boolean NOT NULL,
    website text,
    PRIMARY KEY (agent_id, channel)
);

INSERT INTO bindings (agent_id, channel, published_at, visibility)
SELECT id, 'a2a', published_at, visibility FROM agents WHERE published_at IS NOT NULL;

ALTER TABLE agents DROP COLUMN published_at;
ALTER TABLE agents DROP COLUMN visibility;

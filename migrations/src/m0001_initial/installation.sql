CREATE TABLE installation (
    id bigint PRIMARY KEY,
    generation bigint NOT NULL,
    master_key_proof bytea,
    setup_hash bytea,
    public_url text,
    served_release text,
    origin_agent_id uuid
);
INSERT INTO installation (id, generation) VALUES (1, 0);

CREATE TABLE replicas (
    id uuid PRIMARY KEY,
    seen_at bigint NOT NULL
);

CREATE TABLE jobs (
    name text PRIMARY KEY,
    due_at bigint NOT NULL
);

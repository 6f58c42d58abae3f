CREATE TABLE signing_keys (
    id uuid PRIMARY KEY,
    kid text NOT NULL UNIQUE,
    sealed bytea NOT NULL,
    created_at bigint NOT NULL,
    signs_until bigint,
    withdrawn boolean NOT NULL
);

CREATE INDEX agents_with_public_card ON agents (id) WHERE card_public;

CREATE TABLE card_versions (
    agent_id uuid NOT NULL REFERENCES agents (id),
    number bigint NOT NULL,
    version text NOT NULL,
    at bigint NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    skill_ids text NOT NULL,
    document text NOT NULL,
    PRIMARY KEY (agent_id, number)
);
CREATE INDEX card_versions_by_version ON card_versions (agent_id, version);

CREATE TABLE card_sources (
    agent_id uuid NOT NULL REFERENCES agents (id),
    source_id uuid NOT NULL,
    PRIMARY KEY (agent_id, source_id)
);
CREATE INDEX card_sources_by_source ON card_sources (source_id);

CREATE TABLE card_fetches (
    agent_id uuid NOT NULL,
    day bigint NOT NULL,
    served text NOT NULL,
    presented text NOT NULL,
    fetches bigint NOT NULL,
    PRIMARY KEY (agent_id, day, served, presented)
);

CREATE TABLE card_readers (
    agent_id uuid NOT NULL,
    reader text NOT NULL,
    partner_id uuid,
    software text NOT NULL,
    version text NOT NULL,
    version_since bigint NOT NULL,
    presented text NOT NULL,
    fetches bigint NOT NULL,
    first_seen_at bigint NOT NULL,
    last_seen_at bigint NOT NULL,
    PRIMARY KEY (agent_id, reader)
);

CREATE TABLE agents (
    id uuid PRIMARY KEY,
    team_id uuid NOT NULL REFERENCES teams (id),
    owner_id uuid NOT NULL REFERENCES users (id),
    name text NOT NULL,
    description text NOT NULL,
    instructions text NOT NULL,
    state text NOT NULL,
    engine text NOT NULL,
    connection_id uuid,
    model text,
    counterparty_id uuid,
    published_at bigint,
    visibility boolean NOT NULL,
    card_public boolean NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    deleted_at bigint
);
CREATE INDEX agents_of_team ON agents (team_id, id);

CREATE TABLE skills (
    id uuid PRIMARY KEY,
    team_id uuid NOT NULL REFERENCES teams (id),
    slug text NOT NULL,
    name text NOT NULL,
    description text NOT NULL,
    deprecated boolean NOT NULL,
    revision bigint NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    -- Last, so that SQLite reads the columns above without walking through it.
    body text NOT NULL,
    UNIQUE (team_id, slug)
);
CREATE INDEX skills_of_team ON skills (team_id, id);

CREATE TABLE attachments (
    agent_id uuid NOT NULL REFERENCES agents (id),
    skill_id uuid NOT NULL REFERENCES skills (id) ON DELETE CASCADE,
    PRIMARY KEY (agent_id, skill_id)
);
CREATE INDEX attachments_of_skill ON attachments (skill_id);

CREATE TABLE links (
    id uuid PRIMARY KEY,
    agent_id uuid NOT NULL REFERENCES agents (id),
    public_half text NOT NULL UNIQUE,
    secret_hash bytea NOT NULL,
    created_at bigint NOT NULL,
    last_read_at bigint,
    revoked_at bigint
);
CREATE UNIQUE INDEX one_live_link_per_agent ON links (agent_id) WHERE revoked_at IS NULL;

CREATE TABLE partners (
    id uuid PRIMARY KEY,
    team_id uuid NOT NULL REFERENCES teams (id),
    name text NOT NULL,
    public_half text NOT NULL UNIQUE,
    secret_hash bytea NOT NULL,
    old_secret_hash bytea,
    old_secret_until bigint,
    messages_per_minute bigint NOT NULL,
    concurrent_tasks bigint NOT NULL,
    monthly_tokens bigint NOT NULL,
    paused boolean NOT NULL,
    expires_at bigint,
    created_at bigint NOT NULL,
    last_used_at bigint,
    revoked_at bigint
);
CREATE INDEX partners_of_team ON partners (team_id, id);

CREATE TABLE grants (
    partner_id uuid NOT NULL REFERENCES partners (id),
    agent_id uuid NOT NULL REFERENCES agents (id),
    PRIMARY KEY (partner_id, agent_id)
);
CREATE INDEX grants_of_agent ON grants (agent_id);

CREATE TABLE meters (
    partner_id uuid PRIMARY KEY,
    rate_debt_until bigint NOT NULL,
    month bigint NOT NULL,
    month_tokens bigint NOT NULL
);

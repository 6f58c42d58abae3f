CREATE TABLE connections (
    id uuid PRIMARY KEY,
    team_id uuid NOT NULL REFERENCES teams (id),
    name text NOT NULL,
    kind text NOT NULL,
    base_url text NOT NULL,
    sealed_key bytea,
    trusted boolean NOT NULL,
    input_price double precision,
    output_price double precision,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL
);
CREATE INDEX connections_of_team ON connections (team_id, id);

CREATE TABLE notes (
    id uuid PRIMARY KEY,
    agent_id uuid NOT NULL REFERENCES agents (id),
    by_agent boolean NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    text text NOT NULL
);
CREATE INDEX notes_of_agent ON notes (agent_id, id);

CREATE TABLE skill_references (
    skill_id uuid NOT NULL REFERENCES skills (id) ON DELETE CASCADE,
    path text NOT NULL,
    text text NOT NULL,
    PRIMARY KEY (skill_id, path)
);

CREATE TABLE skill_extras (
    skill_id uuid PRIMARY KEY REFERENCES skills (id) ON DELETE CASCADE,
    fields text NOT NULL
);

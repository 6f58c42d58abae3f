CREATE TABLE users (
    id uuid PRIMARY KEY,
    email text NOT NULL UNIQUE,
    password_hash text NOT NULL,
    is_operator boolean NOT NULL,
    created_at bigint NOT NULL
);

CREATE TABLE teams (
    id uuid PRIMARY KEY,
    name text NOT NULL,
    retention_days bigint,
    created_at bigint NOT NULL
);

CREATE TABLE memberships (
    team_id uuid NOT NULL REFERENCES teams (id),
    user_id uuid NOT NULL REFERENCES users (id),
    role text NOT NULL,
    created_at bigint NOT NULL,
    PRIMARY KEY (team_id, user_id)
);
CREATE INDEX memberships_of_user ON memberships (user_id);

-- Names are copied in, so that a line still reads after its actor or subject has gone.
CREATE TABLE audit (
    id uuid PRIMARY KEY,
    team_id uuid NOT NULL REFERENCES teams (id),
    at bigint NOT NULL,
    actor_id uuid,
    actor text NOT NULL,
    via text NOT NULL,
    action text NOT NULL,
    subject_id uuid NOT NULL,
    subject text NOT NULL,
    detail text NOT NULL
);
CREATE INDEX audit_of_team ON audit (team_id, id);
CREATE INDEX audit_of_subject ON audit (subject_id, id);

-- Tokens and sign-ins end with the membership that they act through.
CREATE TABLE tokens (
    id uuid PRIMARY KEY,
    team_id uuid NOT NULL,
    user_id uuid NOT NULL,
    name text NOT NULL,
    public_half text NOT NULL UNIQUE,
    secret_hash bytea NOT NULL,
    read_only boolean NOT NULL,
    created_at bigint NOT NULL,
    last_used_at bigint,
    FOREIGN KEY (team_id, user_id) REFERENCES memberships (team_id, user_id) ON DELETE CASCADE
);
CREATE INDEX tokens_of_member ON tokens (team_id, user_id);

CREATE TABLE sessions (
    id_hash bytea PRIMARY KEY,
    team_id uuid NOT NULL,
    user_id uuid NOT NULL,
    data text NOT NULL,
    expires_at bigint NOT NULL,
    FOREIGN KEY (team_id, user_id) REFERENCES memberships (team_id, user_id) ON DELETE CASCADE
);
CREATE INDEX sessions_of_user ON sessions (user_id, team_id);

CREATE TABLE familiar_networks (
    user_id uuid NOT NULL REFERENCES users (id),
    network text NOT NULL,
    expires_at bigint NOT NULL,
    PRIMARY KEY (user_id, network)
);

-- Someone who is removed cannot come back through an invitation of their own making.
CREATE TABLE invitations (
    id uuid PRIMARY KEY,
    team_id uuid NOT NULL,
    invited_by uuid NOT NULL,
    public_half text NOT NULL UNIQUE,
    secret_hash bytea NOT NULL,
    role text NOT NULL,
    email text,
    created_at bigint NOT NULL,
    expires_at bigint NOT NULL,
    FOREIGN KEY (team_id, invited_by) REFERENCES memberships (team_id, user_id) ON DELETE CASCADE
);
CREATE INDEX invitations_of_team ON invitations (team_id, id);

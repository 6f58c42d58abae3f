-- The write that ends a turn returns this, so a task without a push config costs no further statement.
ALTER TABLE tasks ADD COLUMN has_push boolean NOT NULL DEFAULT FALSE;
ALTER TABLE partners ADD COLUMN trusted_push_origins text NOT NULL DEFAULT '[]';

CREATE TABLE push_configs (
    id uuid PRIMARY KEY,
    task_id uuid NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    name text NOT NULL,
    revision text NOT NULL,
    origin text NOT NULL,
    sealed bytea NOT NULL,
    queued bigint NOT NULL,
    created_at bigint NOT NULL
);
CREATE UNIQUE INDEX push_configs_of_task ON push_configs (task_id, name);

CREATE TABLE webhooks (
    id uuid PRIMARY KEY,
    team_id uuid NOT NULL UNIQUE REFERENCES teams (id) ON DELETE CASCADE,
    origin text NOT NULL,
    sealed_url bytea NOT NULL,
    sealed_secret bytea NOT NULL,
    trusted boolean NOT NULL,
    raised text NOT NULL,
    raised_version bigint NOT NULL,
    created_at bigint NOT NULL
);

CREATE TABLE deliveries (
    id uuid PRIMARY KEY,
    team_id uuid NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    owner_id uuid NOT NULL,
    receiver_id uuid NOT NULL,
    place bigint NOT NULL,
    origin text NOT NULL,
    task_id uuid REFERENCES tasks (id) ON DELETE CASCADE,
    event text NOT NULL,
    happened_at bigint NOT NULL,
    cause text,
    body text,
    state text NOT NULL,
    attempts bigint NOT NULL,
    due_at bigint,
    created_at bigint NOT NULL
);
CREATE INDEX deliveries_due ON deliveries (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_waiting ON deliveries (owner_id, receiver_id, place) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_of_task ON deliveries (task_id, id);
CREATE INDEX deliveries_of_alerts ON deliveries (team_id, id) WHERE task_id IS NULL;
CREATE INDEX deliveries_by_age ON deliveries (created_at);

CREATE TABLE delivery_attempts (
    delivery_id uuid NOT NULL REFERENCES deliveries (id) ON DELETE CASCADE,
    number bigint NOT NULL,
    began_at bigint NOT NULL,
    millis bigint,
    status integer,
    error text,
    PRIMARY KEY (delivery_id, number)
);

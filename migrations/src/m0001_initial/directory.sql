CREATE TABLE counterparties (
    id uuid PRIMARY KEY,
    team_id uuid NOT NULL REFERENCES teams (id),
    name text NOT NULL,
    description text NOT NULL,
    version text NOT NULL,
    origin text NOT NULL,
    sealed_access bytea NOT NULL,
    has_key boolean NOT NULL,
    jwks_url text,
    trusted boolean NOT NULL,
    signed boolean NOT NULL,
    skill_count integer NOT NULL,
    standing text NOT NULL,
    reasons text NOT NULL,
    route text,
    outcome text NOT NULL,
    seen_at bigint NOT NULL,
    checked_at bigint NOT NULL,
    check_error text,
    failing_since bigint,
    created_at bigint NOT NULL
);
CREATE INDEX counterparties_of_team ON counterparties (team_id, id);
CREATE INDEX counterparties_by_check ON counterparties (checked_at);

CREATE TABLE counterparty_cards (
    counterparty_id uuid PRIMARY KEY REFERENCES counterparties (id) ON DELETE CASCADE,
    skills text NOT NULL,
    pin text NOT NULL,
    sighting text NOT NULL
);

CREATE TABLE counterparty_events (
    id uuid PRIMARY KEY,
    counterparty_id uuid NOT NULL REFERENCES counterparties (id) ON DELETE CASCADE,
    at bigint NOT NULL,
    summary text NOT NULL,
    version text NOT NULL,
    standing text NOT NULL,
    diff text NOT NULL
);
CREATE INDEX counterparty_events_in_order ON counterparty_events (counterparty_id, id);

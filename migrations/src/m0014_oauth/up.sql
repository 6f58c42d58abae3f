ALTER TABLE bindings ADD COLUMN oauth boolean NOT NULL DEFAULT false;
ALTER TABLE bindings ADD COLUMN push boolean NOT NULL DEFAULT false;

ALTER TABLE partners ADD COLUMN allowed_networks text NOT NULL DEFAULT '[]';
ALTER TABLE partners ADD COLUMN push_origins text NOT NULL DEFAULT '[]';

CREATE TABLE consents (
    id uuid PRIMARY KEY,
    partner_id uuid NOT NULL REFERENCES partners (id) ON DELETE CASCADE,
    key_hash bytea NOT NULL,
    client_hash bytea NOT NULL,
    client_name text NOT NULL,
    redirect_uri text NOT NULL,
    code_challenge text,
    agent_id uuid,
    channel text,
    serial bigint NOT NULL,
    rate_full_at bigint NOT NULL,
    created_at bigint NOT NULL,
    renewed_at bigint NOT NULL,
    expires_at bigint NOT NULL
);
CREATE INDEX consents_of_partner ON consents (partner_id);

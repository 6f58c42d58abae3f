CREATE TABLE partner_invitations (
    partner_id uuid PRIMARY KEY REFERENCES partners (id) ON DELETE CASCADE,
    public_half text NOT NULL UNIQUE,
    secret_hash bytea NOT NULL,
    overlap_seconds bigint NOT NULL,
    expires_at bigint NOT NULL
);

CREATE TABLE partner_sessions (
    id_hash bytea PRIMARY KEY,
    partner_id uuid NOT NULL REFERENCES partners (id) ON DELETE CASCADE,
    key_hash bytea NOT NULL,
    created_at bigint NOT NULL,
    expires_at bigint NOT NULL
);
CREATE INDEX partner_sessions_of_partner ON partner_sessions (partner_id, created_at);

ALTER TABLE teams ADD COLUMN requires_sign_on boolean NOT NULL DEFAULT FALSE;

CREATE TABLE identities (
    user_id uuid PRIMARY KEY REFERENCES users (id),
    issuer text NOT NULL,
    subject text NOT NULL,
    created_at bigint NOT NULL,
    UNIQUE (issuer, subject)
);

CREATE TABLE authenticators (
    user_id uuid PRIMARY KEY REFERENCES users (id),
    sealed_secret bytea NOT NULL,
    last_step bigint NOT NULL,
    confirmed_at bigint
);

CREATE TABLE recovery_codes (
    user_id uuid NOT NULL REFERENCES authenticators (user_id) ON DELETE CASCADE,
    code_hash bytea NOT NULL,
    PRIMARY KEY (user_id, code_hash)
);

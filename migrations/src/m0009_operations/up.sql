CREATE TABLE sign_in_allowances (
    slot bigint PRIMARY KEY,
    full_at bigint NOT NULL
);

ALTER TABLE card_versions ADD COLUMN patch text;

CREATE TABLE card_skills (
    agent_id uuid NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    skill_id uuid NOT NULL,
    first_number bigint NOT NULL,
    last_number bigint,
    PRIMARY KEY (agent_id, skill_id, first_number)
);

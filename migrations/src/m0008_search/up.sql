ALTER TABLE skills ADD COLUMN published_url text;

ALTER TABLE skill_references ADD COLUMN title text;

CREATE TABLE skill_indexes (
    skill_id uuid NOT NULL REFERENCES skills (id) ON DELETE CASCADE,
    model text NOT NULL,
    revision bigint NOT NULL,
    claimed_until bigint NOT NULL,
    PRIMARY KEY (skill_id, model)
);

CREATE TABLE skill_vectors (
    skill_id uuid NOT NULL,
    model text NOT NULL,
    digest bytea NOT NULL,
    vector bytea NOT NULL,
    PRIMARY KEY (skill_id, model, digest),
    FOREIGN KEY (skill_id, model) REFERENCES skill_indexes (skill_id, model) ON DELETE CASCADE
);

CREATE TABLE unanswered (
    task_id uuid PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    agent_id uuid NOT NULL,
    digest text NOT NULL,
    asked_at bigint NOT NULL,
    question text NOT NULL
);
CREATE INDEX unanswered_of_agent ON unanswered (agent_id, digest, asked_at);

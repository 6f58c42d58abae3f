-- These tables take every message. They have no foreign keys, each of which would be a look-up per write.

CREATE TABLE conversations (
    id uuid PRIMARY KEY,
    team_id uuid NOT NULL,
    agent_id uuid NOT NULL,
    kind text NOT NULL,
    caller_id uuid NOT NULL,
    tasks bigint NOT NULL,
    created_at bigint NOT NULL,
    last_active_at bigint NOT NULL
);
CREATE INDEX conversations_of_team ON conversations (team_id);
CREATE INDEX conversations_of_agent ON conversations (agent_id);
CREATE INDEX conversations_of_caller ON conversations (caller_id);

CREATE TABLE tasks (
    id uuid PRIMARY KEY,
    conversation_id uuid NOT NULL,
    context_id text NOT NULL,
    state text NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cost bigint NOT NULL,
    estimated boolean NOT NULL,
    retry_key bytea,
    replica_id uuid,
    notice text,
    cause text,
    engine_state text,
    history text NOT NULL,
    answer text NOT NULL,
    answer_data text,
    remarks text
);
CREATE INDEX tasks_by_time ON tasks (conversation_id, updated_at, id);
CREATE INDEX tasks_by_thread ON tasks (conversation_id, context_id, id);
CREATE INDEX tasks_not_completed ON tasks (conversation_id, state, updated_at, id) WHERE state <> 'completed';
CREATE INDEX tasks_running ON tasks (replica_id, state) WHERE replica_id IS NOT NULL;
CREATE UNIQUE INDEX tasks_by_retry_key ON tasks (retry_key) WHERE retry_key IS NOT NULL;

CREATE TABLE usage (
    team_id uuid NOT NULL,
    caller_id uuid NOT NULL,
    day bigint NOT NULL,
    agent_id uuid NOT NULL,
    tasks bigint NOT NULL,
    failures bigint NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    estimated_tokens bigint NOT NULL,
    cost bigint NOT NULL,
    turns bigint NOT NULL,
    turn_millis bigint NOT NULL,
    PRIMARY KEY (team_id, caller_id, agent_id, day)
);

CREATE TABLE erasures (
    conversation_id uuid PRIMARY KEY,
    asked_at bigint NOT NULL
);

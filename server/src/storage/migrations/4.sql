-- The roster. A team is an account.
CREATE TABLE people (
    id TEXT PRIMARY KEY, -- as the roster has it, such as a student number
    name TEXT NOT NULL,
    account BIGINT NOT NULL REFERENCES accounts (id)
);
CREATE INDEX people_by_account ON people (account);
-- The team's name as the roster has it. It is null for any other account, and for a person who is
-- a team alone, so it is never a person's name and may be shown to anyone.
ALTER TABLE accounts ADD COLUMN team TEXT;
-- The id of the player that plays for the account in stages. With null, it is the account itself.
ALTER TABLE accounts ADD COLUMN stage_player BIGINT;

CREATE TABLE stages (
    id BIGSERIAL PRIMARY KEY,
    key TEXT NOT NULL UNIQUE, -- the name in lower case
    name TEXT NOT NULL,
    game TEXT NOT NULL,
    options TEXT NOT NULL,
    rounds BIGINT NOT NULL,
    seats BIGINT NOT NULL,
    against TEXT,
    rank_by TEXT NOT NULL,
    at_ms BIGINT, -- when it starts by itself
    state TEXT NOT NULL,
    played BIGINT NOT NULL, -- the rounds that are stored
    next_round_ms BIGINT -- when the round that it is waiting for is due
);

CREATE TABLE entrants (
    stage BIGINT NOT NULL REFERENCES stages (id),
    account BIGINT NOT NULL REFERENCES accounts (id),
    PRIMARY KEY (stage, account)
);

-- One row for each entrant in each stored round.
CREATE TABLE attendance (
    stage BIGINT NOT NULL REFERENCES stages (id),
    round BIGINT NOT NULL, -- from 1
    account BIGINT NOT NULL REFERENCES accounts (id),
    status TEXT NOT NULL, -- played, absent, bye or walkover
    PRIMARY KEY (stage, round, account)
);

-- Both are null for a match outside a stage.
ALTER TABLE matches ADD COLUMN stage BIGINT REFERENCES stages (id);
ALTER TABLE matches ADD COLUMN round BIGINT;
CREATE INDEX matches_by_stage ON matches (stage) WHERE stage IS NOT NULL;

CREATE TABLE announcements (
    id BIGSERIAL PRIMARY KEY,
    text TEXT NOT NULL,
    said_ms BIGINT NOT NULL
);

-- A result counts nowhere if its match or its player's account has a reason here.
ALTER TABLE matches ADD COLUMN void_reason TEXT;
ALTER TABLE accounts ADD COLUMN void_reason TEXT;

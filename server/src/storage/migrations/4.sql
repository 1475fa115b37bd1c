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
    next_round_ms BIGINT, -- when the round that it is waiting for is due
    changed_ms BIGINT NOT NULL DEFAULT 0 -- when it was last set up, given an order, or played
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
-- The replays of stages have a priority of their own, 3.
CREATE INDEX replays_of_stages ON replays (written_ms, number) WHERE priority = 3;

CREATE TABLE announcements (
    id BIGSERIAL PRIMARY KEY,
    text TEXT NOT NULL,
    said_ms BIGINT NOT NULL
);

-- A result counts nowhere if its match or its player's account has a reason here.
ALTER TABLE matches ADD COLUMN void_reason TEXT;
ALTER TABLE accounts ADD COLUMN void_reason TEXT;
CREATE INDEX void_matches ON matches (number) WHERE void_reason IS NOT NULL;
CREATE INDEX void_accounts ON accounts (id) WHERE void_reason IS NOT NULL;
DROP INDEX results_by_score;
CREATE INDEX results_by_score ON results (game, season, score DESC, number, seat, player);

-- The matches whose ratings depend on each other. Whoever changes those ratings locks this row.
CREATE TABLE ladders (
    game TEXT NOT NULL,
    season TEXT NOT NULL,
    variant TEXT NOT NULL,
    solo BIGINT NOT NULL,
    last_position BIGINT NOT NULL DEFAULT 0,
    corrections BIGINT NOT NULL DEFAULT 0, -- rises whenever results of it are made void, or restored
    recomputed BIGINT NOT NULL DEFAULT 0, -- the count of corrections that its ratings allow for
    worked_ms BIGINT NOT NULL DEFAULT 0, -- when a server last worked on recomputing it
    PRIMARY KEY (game, season, variant)
);
INSERT INTO ladders (game, season, variant, solo)
    SELECT game, season, variant, MAX(CASE WHEN rating IS NOT NULL AND mu IS NULL THEN 1 ELSE 0 END)
    FROM standings GROUP BY game, season, variant;

-- A ladder's matches were rated in this order. It is 0 for a match from before this schema.
ALTER TABLE matches ADD COLUMN position BIGINT NOT NULL DEFAULT 0;
CREATE INDEX matches_by_position ON matches (game, season, variant, position, ended_ms, number);
-- Whether the seat made enough moves to count as an opponent. For an earlier result it is a guess.
ALTER TABLE results ADD COLUMN played BIGINT NOT NULL DEFAULT 1;
UPDATE results SET played = 0 WHERE unrated_reason = 'no_opponent';

-- A forgotten account keeps its row, under a neutral name, so that others' results stay whole.
ALTER TABLE accounts ADD COLUMN forgotten BIGINT NOT NULL DEFAULT 0;
-- The replays that may hold a forgotten name. None is served until it has been rewritten.
CREATE TABLE replays_to_rewrite (
    number BIGINT PRIMARY KEY,
    request BIGINT NOT NULL, -- random, and new each time that a name is forgotten
    requested_ms BIGINT NOT NULL
);
-- Above 0 while a SQLite file's unused space may hold a forgotten name.
ALTER TABLE tenhertz ADD COLUMN erasures BIGINT NOT NULL DEFAULT 0;

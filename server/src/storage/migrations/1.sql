-- Written for PostgreSQL; schema.rs respells the few types that SQLite lacks.
-- Times are Unix milliseconds. Flags are 0 or 1, because SQLite has no boolean.

-- One row. That this table exists is what marks a database as ours.
CREATE TABLE tenhertz (
    schema_version BIGINT NOT NULL,
    secret TEXT NOT NULL,
    starts BIGINT NOT NULL
);

CREATE TABLE accounts (
    id BIGSERIAL PRIMARY KEY,
    key TEXT NOT NULL UNIQUE, -- the name in lower case
    name TEXT NOT NULL,
    exact_hash TEXT, -- null if the account was made over protocol 19.4
    folded_hash TEXT NOT NULL, -- of the password trimmed and in lower case
    generation BIGINT NOT NULL, -- rises with each reset or ban, which ends older tokens
    banned BIGINT NOT NULL,
    created_ms BIGINT NOT NULL
);

-- Whatever can be ranked: an account itself, one of its bots, or a house bot (no account).
CREATE TABLE players (
    id BIGSERIAL PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    account BIGINT REFERENCES accounts (id)
);
CREATE INDEX players_by_account ON players (account);

CREATE TABLE tokens (
    id BIGSERIAL PRIMARY KEY,
    selector TEXT NOT NULL UNIQUE,
    digest TEXT NOT NULL,
    player BIGINT NOT NULL REFERENCES players (id),
    generation BIGINT NOT NULL
);
CREATE INDEX tokens_by_player ON tokens (player, id);

CREATE TABLE matches (
    number BIGINT PRIMARY KEY,
    game TEXT NOT NULL,
    variant TEXT NOT NULL,
    season TEXT NOT NULL,
    rules_version BIGINT NOT NULL,
    room TEXT NOT NULL,
    options TEXT NOT NULL,
    seed BIGINT NOT NULL, -- the 64 bits, read as signed
    started_ms BIGINT NOT NULL,
    ended_ms BIGINT NOT NULL,
    ticks BIGINT NOT NULL
);
CREATE INDEX matches_by_time ON matches (game, season, ended_ms, number);

-- One row a seat. It repeats its match's game, season and time so that one index serves each page.
CREATE TABLE results (
    number BIGINT NOT NULL REFERENCES matches (number),
    seat BIGINT NOT NULL,
    game TEXT NOT NULL,
    season TEXT NOT NULL,
    ended_ms BIGINT NOT NULL,
    player BIGINT REFERENCES players (id), -- null for a guest
    name TEXT NOT NULL,
    rank BIGINT NOT NULL,
    score BIGINT NOT NULL,
    won BIGINT NOT NULL,
    forfeit BIGINT NOT NULL,
    rating DOUBLE PRECISION, -- after this match; null if the result is unrated
    PRIMARY KEY (number, seat)
);
CREATE INDEX results_by_score ON results (game, season, score DESC, number, seat);
CREATE INDEX results_by_player ON results (player, game, season, ended_ms, number, seat)
    WHERE player IS NOT NULL;

-- Running totals of results, so that a leaderboard costs the same however many there are.
CREATE TABLE standings (
    game TEXT NOT NULL,
    season TEXT NOT NULL,
    variant TEXT NOT NULL,
    player BIGINT NOT NULL REFERENCES players (id),
    games BIGINT NOT NULL DEFAULT 0,
    wins BIGINT NOT NULL DEFAULT 0,
    best_score BIGINT,
    rated_games BIGINT NOT NULL DEFAULT 0,
    rated_wins BIGINT NOT NULL DEFAULT 0,
    mu DOUBLE PRECISION,
    sigma DOUBLE PRECISION,
    rating DOUBLE PRECISION,
    PRIMARY KEY (game, season, variant, player)
);
CREATE INDEX standings_by_player ON standings (player);

-- A replay is written while its match runs, so it cannot refer to the matches table.
CREATE TABLE replays (
    number BIGINT PRIMARY KEY,
    finished BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    written_ms BIGINT NOT NULL
);
CREATE INDEX replays_by_age ON replays (finished, written_ms, number, bytes);

CREATE TABLE replay_chunks (
    number BIGINT NOT NULL REFERENCES replays (number) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (number, position)
);

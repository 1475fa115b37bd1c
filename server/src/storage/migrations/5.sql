-- An interpreter as a WebAssembly component. New versions get the newest of their language.
CREATE TABLE runtimes (
    hash TEXT PRIMARY KEY, -- SHA-256 of the data, in hexadecimal
    language TEXT NOT NULL,
    installed_ms BIGINT NOT NULL,
    data BYTEA NOT NULL
);

-- The maps and tables of hosted matches, so that a worker needs nothing but the database.
CREATE TABLE worlds (
    id TEXT PRIMARY KEY,
    json TEXT NOT NULL
);

-- What a player has handed in for a game. Only its state changes.
CREATE TABLE versions (
    id BIGSERIAL PRIMARY KEY,
    player BIGINT NOT NULL REFERENCES players (id),
    game TEXT NOT NULL,
    number BIGINT NOT NULL, -- from 1, for each player and game
    language TEXT NOT NULL, -- python, javascript or wasm
    runtime TEXT REFERENCES runtimes (hash), -- null for wasm
    bytes BIGINT NOT NULL, -- of its source, as stored
    submitted_ms BIGINT NOT NULL,
    state TEXT NOT NULL, -- trial, accepted, rejected or benched
    cause TEXT, -- why it is rejected or benched
    trial BIGINT, -- the job of its trial match
    active BIGINT NOT NULL DEFAULT 0, -- 1 for at most one version of each player and game
    crashes BIGINT NOT NULL DEFAULT 0, -- the ladder matches in a row in which it has failed
    UNIQUE (player, game, number)
);
CREATE INDEX active_versions ON versions (game) WHERE active = 1;

CREATE TABLE sources (
    version BIGINT PRIMARY KEY REFERENCES versions (id),
    zip BYTEA NOT NULL
);

-- The queue of hosted matches. A job's id is also its match's number, so no row is ever deleted.
CREATE TABLE jobs (
    id BIGSERIAL PRIMARY KEY,
    kind TEXT NOT NULL, -- trial, stage, challenge or ladder
    priority BIGINT NOT NULL, -- the lowest is played first, and then the oldest
    game TEXT NOT NULL,
    season TEXT NOT NULL,
    variant TEXT NOT NULL, -- which only the server can tell, since its `--round` is the standard one
    options TEXT NOT NULL,
    world TEXT REFERENCES worlds (id), -- null for a game that has none
    keeps_replay BIGINT NOT NULL,
    seed BIGINT NOT NULL, -- the `--seed` of `tenhertz match`, read as signed; secret until it is done
    stage BIGINT REFERENCES stages (id),
    round BIGINT,
    challenger BIGINT REFERENCES accounts (id),
    queued_ms BIGINT NOT NULL,
    state TEXT NOT NULL, -- open, done or failed
    attempts BIGINT NOT NULL DEFAULT 0,
    leased_until_ms BIGINT NOT NULL DEFAULT 0, -- until then, a worker is playing it
    cause TEXT -- why its last attempt gave no result
);
CREATE INDEX open_jobs ON jobs (priority, id) WHERE state = 'open';
CREATE INDEX jobs_by_stage ON jobs (stage, round) WHERE stage IS NOT NULL;
CREATE INDEX jobs_by_challenger ON jobs (challenger, queued_ms) WHERE challenger IS NOT NULL;

-- Each seat has a version, or else the name of a bundled bot.
CREATE TABLE job_seats (
    job BIGINT NOT NULL REFERENCES jobs (id),
    seat BIGINT NOT NULL,
    version BIGINT REFERENCES versions (id),
    bundled TEXT,
    PRIMARY KEY (job, seat)
);
CREATE INDEX job_seats_by_version ON job_seats (version, job) WHERE version IS NOT NULL;

-- What a version printed, spent and failed with in a match. Only its account and the admin see it.
CREATE TABLE reports (
    number BIGINT NOT NULL REFERENCES matches (number),
    seat BIGINT NOT NULL,
    player BIGINT NOT NULL REFERENCES players (id),
    json TEXT NOT NULL,
    PRIMARY KEY (number, seat)
);
CREATE INDEX reports_by_player ON reports (player, number);

-- The id of the version that played. It is 0 for a bundled bot in a hosted match, and null in any
-- other match. A hosted match's variant starts with `hosted/`, which gives it a ladder of its own.
ALTER TABLE results ADD COLUMN version BIGINT;

-- As `standings`, but for each version. A bundled bot's is 0.
CREATE TABLE hosted_standings (
    game TEXT NOT NULL,
    season TEXT NOT NULL,
    variant TEXT NOT NULL,
    player BIGINT NOT NULL REFERENCES players (id),
    version BIGINT NOT NULL,
    games BIGINT NOT NULL DEFAULT 0,
    wins BIGINT NOT NULL DEFAULT 0,
    best_score BIGINT,
    rated_games BIGINT NOT NULL DEFAULT 0,
    rated_wins BIGINT NOT NULL DEFAULT 0,
    mu DOUBLE PRECISION,
    sigma DOUBLE PRECISION,
    rating DOUBLE PRECISION,
    PRIMARY KEY (game, season, variant, player, version)
);
CREATE INDEX hosted_standings_by_version ON hosted_standings (version);

ALTER TABLE stages ADD COLUMN hosted BIGINT NOT NULL DEFAULT 0;
-- In a hosted stage, the version that was active at its start, if there was one.
ALTER TABLE entrants ADD COLUMN version BIGINT REFERENCES versions (id);

-- The servers that share this database, and what each holds. On SQLite both stay empty.
CREATE TABLE pods (
    id BIGINT PRIMARY KEY, -- the count of starts when it started
    address TEXT NOT NULL,
    renewed_ms BIGINT NOT NULL,
    steady_ms BIGINT NOT NULL -- how long it has been renewing without a break
);

CREATE TABLE leases (
    key TEXT PRIMARY KEY, -- a player, a guest's name, a named room or a queue
    pod BIGINT NOT NULL REFERENCES pods (id) ON DELETE CASCADE,
    claimed_ms BIGINT NOT NULL
);
CREATE INDEX leases_by_pod ON leases (pod);

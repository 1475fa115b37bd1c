-- The terms of a match. Both are null for one that was stored before this schema.
ALTER TABLE matches ADD COLUMN admission TEXT;
ALTER TABLE matches ADD COLUMN purpose TEXT;
-- The id of the map and tables. It is also null for a game that has none.
ALTER TABLE matches ADD COLUMN world TEXT;

-- All are null for an earlier result. The reason is also null for a rated one.
ALTER TABLE results ADD COLUMN unrated_reason TEXT;
ALTER TABLE results ADD COLUMN answered BIGINT;
ALTER TABLE results ADD COLUMN late BIGINT;
ALTER TABLE results ADD COLUMN missed BIGINT;
ALTER TABLE results ADD COLUMN disconnected_ms BIGINT;
ALTER TABLE results ADD COLUMN round_trip_ms DOUBLE PRECISION;

-- As JSON: the accounts that the player has lately met, and how often.
ALTER TABLE standings ADD COLUMN meetings TEXT;

-- What decides which replays go first: 0 for house bots alone, 1 for unrated and 2 for rated.
ALTER TABLE replays ADD COLUMN priority BIGINT NOT NULL DEFAULT 1;
-- Equal for the replays of the same players. It is null for an earlier one.
ALTER TABLE replays ADD COLUMN players TEXT;
UPDATE replays SET priority = 2 WHERE EXISTS (
    SELECT 1 FROM results r JOIN players p ON p.id = r.player
    WHERE r.number = replays.number AND r.rating IS NOT NULL AND p.account IS NOT NULL
);
CREATE INDEX replays_of_house_bots ON replays (written_ms, number) WHERE priority = 0;

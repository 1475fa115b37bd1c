-- The terms of a match. Both are null for one that was stored before this schema.
ALTER TABLE matches ADD COLUMN admission TEXT;
ALTER TABLE matches ADD COLUMN purpose TEXT;

-- A database of schema 1, dumped by sqlite3 after two matches. Every release must open it. Never edit it.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE tenhertz (
    schema_version BIGINT NOT NULL,
    secret TEXT NOT NULL,
    starts BIGINT NOT NULL
);
INSERT INTO tenhertz VALUES(1,'25e12a5d33f106ca6c862b87bf090c65b7fb3e94cae8c9aa2ff24f50f7080bc1',1);
CREATE TABLE accounts (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE, -- the name in lower case
    name TEXT NOT NULL,
    exact_hash TEXT, -- null if the account was made over protocol 19.4
    folded_hash TEXT NOT NULL, -- of the password trimmed and in lower case
    generation BIGINT NOT NULL, -- rises with each reset or ban, which ends older tokens
    banned BIGINT NOT NULL,
    created_ms BIGINT NOT NULL
);
INSERT INTO accounts VALUES(1,'bo','bo','$argon2id$v=19$m=19456,t=2,p=1$W30l9NKhVI1BBEY/kAgZyQ$HQaqtYx4IAN2WE6FV9GX4SAcwtmGnzTt2+mkZGnz7i0','$argon2id$v=19$m=19456,t=2,p=1$W30l9NKhVI1BBEY/kAgZyQ$HQaqtYx4IAN2WE6FV9GX4SAcwtmGnzTt2+mkZGnz7i0',0,0,1798202255011);
INSERT INTO accounts VALUES(2,'ada','Ada','$argon2id$v=19$m=19456,t=2,p=1$0juU0tQVCgQTIMIodaWz/Q$6fLL2KcEfvHztctwPBKTYzzl83zWEsY/Aiks1VxfFWk','$argon2id$v=19$m=19456,t=2,p=1$0F+FOuiitEehCXONZDQ4dA$vOck8FjUZat1k9inZIhzKZN/n6xvgMeyJVX4Jg7eoTE',0,0,1798202255607);
INSERT INTO accounts VALUES(3,'mallory','mallory','$argon2id$v=19$m=19456,t=2,p=1$b/mtsggKva07IVsWG/oLew$oGCK9eQg0SyiAKcxKSgErWEtkVekmSeUWqEWgQU6MNQ','$argon2id$v=19$m=19456,t=2,p=1$b/mtsggKva07IVsWG/oLew$oGCK9eQg0SyiAKcxKSgErWEtkVekmSeUWqEWgQU6MNQ',1,1,1798202256725);
CREATE TABLE players (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    account BIGINT REFERENCES accounts (id)
);
INSERT INTO players VALUES(1,'bo','bo',1);
INSERT INTO players VALUES(2,'ada','Ada',2);
INSERT INTO players VALUES(3,'ada/v2','Ada/v2',2);
INSERT INTO players VALUES(4,'mallory','mallory',3);
CREATE TABLE tokens (
    id INTEGER PRIMARY KEY,
    selector TEXT NOT NULL UNIQUE,
    digest TEXT NOT NULL,
    player BIGINT NOT NULL REFERENCES players (id),
    generation BIGINT NOT NULL
);
INSERT INTO tokens VALUES(1,'b5dc242976101f9e','22f86d4e8a35d8928c6f2c18e64de0fb5a715ae797abfb54264eadd9a8f6872c',1,0);
INSERT INTO tokens VALUES(2,'d81f1dd12038c787','a133051ae8024f49dda49a7b89ad913680add207e3a438d3492a12d8616cbfa1',3,0);
INSERT INTO tokens VALUES(3,'b977ad1c06b31ae0','9c302e1c99e13c69e7a8b5097ded5f025c3a33e77d74bf2d7943fc78d6675f11',1,0);
CREATE TABLE matches (
    number INTEGER PRIMARY KEY,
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
INSERT INTO matches VALUES(1000000001,'tictactoe','3x3','default',1,'r1','{"players":2,"size":3,"turn_ticks":50}',-1544437682527348856,1798202255668,1798202255866,7);
INSERT INTO matches VALUES(1000000002,'tictactoe','3x3','default',1,'r2','{"players":2,"size":3,"turn_ticks":50}',-5318678765313536311,1798202256194,1798202256295,7);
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
INSERT INTO results VALUES(1000000001,1,'tictactoe','default',1798202255866,3,'Ada/v2',1,2,1,0,3.4376852525094570012);
INSERT INTO results VALUES(1000000001,0,'tictactoe','default',1798202255866,1,'bo',2,0,0,0,-1.8330937337715376145);
INSERT INTO results VALUES(1000000002,1,'tictactoe','default',1798202256295,1,'bo',1,2,1,0,NULL);
INSERT INTO results VALUES(1000000002,0,'tictactoe','default',1798202256295,NULL,'~cy',2,0,0,0,NULL);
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
INSERT INTO standings VALUES('tictactoe','default','3x3',1,2,1,2,1,0,22.364610506859502691,8.06590141354367951,-1.8330937337715376145);
INSERT INTO standings VALUES('tictactoe','default','3x3',3,1,1,2,1,1,27.635389493140497308,8.06590141354367951,3.4376852525094570012);
CREATE TABLE replays (
    number INTEGER PRIMARY KEY,
    finished BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    written_ms BIGINT NOT NULL
);
CREATE TABLE replay_chunks (
    number BIGINT NOT NULL REFERENCES replays (number) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (number, position)
);
CREATE INDEX players_by_account ON players (account);
CREATE INDEX tokens_by_player ON tokens (player, id);
CREATE INDEX matches_by_time ON matches (game, season, ended_ms, number);
CREATE INDEX results_by_score ON results (game, season, score DESC, number, seat);
CREATE INDEX results_by_player ON results (player, game, season, ended_ms, number, seat)
    WHERE player IS NOT NULL;
CREATE INDEX standings_by_player ON standings (player);
CREATE INDEX replays_by_age ON replays (finished, written_ms, number, bytes);
COMMIT;

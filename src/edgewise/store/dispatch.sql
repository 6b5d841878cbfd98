-- Fills dispatch_rows. An override may run at a call if its type and the receiver's have a subtype in common.
-- Its confidence is that of the weakest `overrides` edge on the way.
CREATE OR REPLACE TEMP TABLE hierarchy AS
SELECT DISTINCT kind = 'overrides' AS of_methods, target AS base, source AS derived, confidence
FROM edge_rows
WHERE kind IN ('overrides', 'inherits', 'implements') AND outcome IN ('resolved', 'ambiguous') AND confidence >= 0.5
UNION
SELECT true, base, method, 0.95 FROM shadow_rows;

DELETE FROM dispatch_rows;

INSERT INTO dispatch_rows
WITH RECURSIVE
calls AS (
    SELECT DISTINCT target, receiver FROM edge_rows
    WHERE receiver IS NOT NULL AND target IN (SELECT base FROM hierarchy WHERE of_methods)
),
overriders (base, derived, confidence) AS (
    SELECT base, derived, confidence FROM hierarchy WHERE of_methods AND base IN (SELECT target FROM calls)
    UNION
    SELECT o.base, h.derived, least(o.confidence, h.confidence)
    FROM overriders o JOIN hierarchy h ON h.of_methods AND h.base = o.derived
),
subtypes (base, derived) AS (
    SELECT DISTINCT derived, derived FROM hierarchy WHERE NOT of_methods
    UNION
    SELECT h.base, s.derived FROM subtypes s JOIN hierarchy h ON NOT h.of_methods AND h.derived = s.base
),
possible AS (
    SELECT c.target, c.receiver, o.derived AS override, s.parent AS owner, t.parent AS declarer, o.confidence
    FROM calls c
    JOIN overriders o ON o.base = c.target AND o.derived != c.target
    JOIN symbol_rows s ON s.id = o.derived
    JOIN symbol_rows t ON t.id = c.target
),
related AS (
    SELECT DISTINCT r.base AS receiver, o.base AS owner
    FROM subtypes r JOIN subtypes o USING (derived)
    WHERE r.base IN (SELECT receiver FROM possible) AND o.base IN (SELECT owner FROM possible)
)
SELECT p.target, p.receiver, p.override, max(p.confidence)
FROM possible p LEFT JOIN related r ON r.receiver = p.receiver AND r.owner = p.owner
WHERE p.receiver IN ('', p.declarer) OR r.owner IS NOT NULL
GROUP BY ALL;

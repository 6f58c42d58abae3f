ALTER TABLE agents ADD COLUMN upstream_options text;

-- The whole card that fronting agents follow takes the place of its skills. Both sources hold a card under "card".
-- The last reading of a blocked counterparty may be forged, so the accepted card is followed, if any skills were.
ALTER TABLE counterparty_cards ADD COLUMN followed text;
UPDATE counterparty_cards SET followed = CASE
    WHEN counterparty_id NOT IN (SELECT id FROM counterparties WHERE standing = 'blocked') THEN sighting
    WHEN skills <> '[]' THEN pin
END;
ALTER TABLE counterparty_cards DROP COLUMN skills;

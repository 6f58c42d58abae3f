ALTER TABLE agents ADD COLUMN upstream_options text;

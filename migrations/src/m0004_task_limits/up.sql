ALTER TABLE partners ADD COLUMN reference text;
ALTER TABLE partners ADD COLUMN monthly_tasks bigint;
ALTER TABLE agents ADD COLUMN task_price bigint;
ALTER TABLE meters ADD COLUMN month_tasks bigint NOT NULL DEFAULT 0;

-- A meter's month is that of the partner's last use, so no later day has any.
UPDATE meters SET month_tasks = (
    SELECT coalesce(sum(usage.tasks), 0)
    FROM partners JOIN usage ON usage.team_id = partners.team_id AND usage.caller_id = partners.id
    WHERE partners.id = meters.partner_id AND usage.day >= meters.month
);

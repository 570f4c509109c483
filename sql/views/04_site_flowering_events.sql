CREATE OR REPLACE VIEW public.site_flowering_events AS
SELECT
    sites.name AS site,
    onset_date, peak_date, end_date, peak_coverage, ongoing,
    onset_earliest, onset_latest, peak_earliest, peak_latest, end_earliest, end_latest,
    cameras_seen, cameras_able,
    amount / nullif(sum(amount) OVER (PARTITION BY sites.name, season), 0) AS season_share,
    peak_date + days_to_ripeness - ripeness_margin_days AS harvest_from,
    peak_date + days_to_ripeness + ripeness_margin_days AS harvest_to,
    site_events.id AS site_event_id, season, intensity
FROM site_events
JOIN sites ON sites.id = site_events.site_id
CROSS JOIN LATERAL (
    SELECT count(*) FILTER (WHERE saw) AS cameras_seen, count(DISTINCT camera_id) AS cameras_able
    FROM (
        SELECT camera_id, true AS saw FROM events WHERE site_event_id = site_events.id
        UNION ALL
        SELECT camera_id, false FROM event_days WHERE site_event_id = site_events.id
    ) AS witnesses
) AS counts
CROSS JOIN LATERAL (
    SELECT
        season_of(peak_date, season_start) AS season,
        -- A camera that looked and saw nothing counts as 0, or one bush would pass for the site.
        intensity * cameras_seen / nullif(cameras_able, 0) AS amount
) AS derived;

CREATE OR REPLACE VIEW public.site_flowering_events AS
SELECT
    sites.name AS site,
    onset_date, peak_date, end_date, peak_coverage, ongoing,
    onset_earliest, onset_latest, peak_earliest, peak_latest, end_earliest, end_latest,
    (SELECT count(*) FROM events WHERE site_event_id = site_events.id) AS cameras_seen,
    (SELECT count(*) FROM cameras WHERE site_id = sites.id) AS cameras_able,
    intensity / sum(intensity) OVER (PARTITION BY site_id) AS season_share,
    peak_date + days_to_ripeness - ripeness_margin_days AS harvest_from,
    peak_date + days_to_ripeness + ripeness_margin_days AS harvest_to,
    site_events.id AS site_event_id
FROM site_events
JOIN sites ON sites.id = site_events.site_id;

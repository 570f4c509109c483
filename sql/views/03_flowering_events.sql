CREATE OR REPLACE VIEW public.flowering_events AS
SELECT
    sites.name AS site, cameras.name AS camera,
    onset_date, peak_date, end_date, peak_coverage, ongoing,
    onset_earliest, onset_latest, peak_earliest, peak_latest, end_earliest, end_latest,
    events.id AS event_id, site_event_id
FROM events
JOIN cameras ON cameras.id = events.camera_id
JOIN sites ON sites.id = cameras.site_id;

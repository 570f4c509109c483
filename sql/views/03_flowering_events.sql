CREATE OR REPLACE VIEW public.flowering_events AS
SELECT
    sites.name AS site, cameras.name AS camera,
    onset_date, peak_date, end_date, peak_coverage, ongoing,
    onset_earliest, onset_latest, peak_earliest, peak_latest, end_earliest, end_latest,
    events.id AS event_id, site_event_id,
    intensity, season_of(peak_date, season_start) AS season,
    depression, azimuth, setups.model, setups.region
FROM events
JOIN cameras ON cameras.id = events.camera_id
JOIN sites ON sites.id = cameras.site_id
LEFT JOIN setups ON setups.id = (
    -- The peak itself may fall on a day without frames.
    SELECT setup_id FROM days
    WHERE camera_id = cameras.id AND local_date BETWEEN onset_date AND end_date AND judged
    ORDER BY abs(local_date - peak_date), local_date LIMIT 1
);

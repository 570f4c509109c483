CREATE OR REPLACE VIEW public.coverage_by_angle AS
SELECT
    sites.name AS site, site_events.id AS site_event_id, peak_date, depression,
    cameras, matched_days, end_date - onset_date + 1 AS event_days, frames,
    coverage, coverage_sd, coverage_min, coverage_max, rise
FROM site_events
JOIN sites ON sites.id = site_events.site_id
CROSS JOIN LATERAL (
    WITH seen AS (
        SELECT * FROM event_days WHERE site_event_id = site_events.id AND depression IS NOT NULL
    ), shared_days AS (
        SELECT local_date FROM seen GROUP BY local_date
        HAVING count(DISTINCT depression) = (SELECT count(DISTINCT depression) FROM seen)
    ), matched AS (
        -- A camera that has only the peak day would lift its angle.
        SELECT
            camera_id, count(*) AS days, sum(usable_frames) AS frames,
            avg(coverage) AS coverage, avg(coverage - baseline) AS rise
        FROM seen JOIN shared_days USING (local_date)
        GROUP BY camera_id HAVING count(*) = (SELECT count(*) FROM shared_days)
    )
    SELECT
        depression, count(camera_id) AS cameras, coalesce(max(days), 0) AS matched_days,
        coalesce(sum(frames), 0)::bigint AS frames,
        avg(coverage) AS coverage, stddev_samp(coverage) AS coverage_sd,
        min(coverage) AS coverage_min, max(coverage) AS coverage_max, avg(rise) AS rise
    FROM cameras LEFT JOIN matched ON camera_id = cameras.id
    WHERE site_id = sites.id AND depression IS NOT NULL
    GROUP BY depression
) AS angles;

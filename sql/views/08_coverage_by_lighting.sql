CREATE OR REPLACE VIEW public.coverage_by_lighting AS
SELECT
    sites.name AS site, site_events.id AS site_event_id, peak_date, lighting,
    cameras, matched_days, end_date - onset_date + 1 AS event_days, camera_days,
    frames, unmatched_frames, coverage, coverage_sd, difference, difference_sd
FROM site_events
JOIN sites ON sites.id = site_events.site_id
CROSS JOIN LATERAL (
    WITH cells AS (
        SELECT
            camera_id, local_date, lighting, count(*) AS frames, avg(coverage) AS coverage,
            count(*) OVER camera_day = 2 AS matched,
            2 * avg(coverage) - sum(avg(coverage)) OVER camera_day AS difference
        FROM event_frames WHERE site_event_id = site_events.id
        GROUP BY camera_id, local_date, lighting
        WINDOW camera_day AS (PARTITION BY camera_id, local_date)
    )
    SELECT
        lighting,
        count(DISTINCT camera_id) FILTER (WHERE matched) AS cameras,
        count(DISTINCT local_date) FILTER (WHERE matched) AS matched_days,
        count(*) FILTER (WHERE matched) AS camera_days,
        coalesce(sum(frames) FILTER (WHERE matched), 0)::bigint AS frames,
        coalesce(sum(frames) FILTER (WHERE NOT matched), 0)::bigint AS unmatched_frames,
        avg(coverage) FILTER (WHERE matched) AS coverage,
        stddev_samp(coverage) FILTER (WHERE matched) AS coverage_sd,
        avg(difference) FILTER (WHERE matched) AS difference,
        stddev_samp(difference) FILTER (WHERE matched) AS difference_sd
    FROM (VALUES ('soft'), ('intense')) AS classes (lighting) LEFT JOIN cells USING (lighting)
    GROUP BY lighting
) AS lightings;

CREATE OR REPLACE VIEW public.coverage_by_slot AS
SELECT
    sites.name AS site, site_events.id AS site_event_id, peak_date, slot,
    cameras, matched_days, end_date - onset_date + 1 AS event_days, camera_days,
    frames, unmatched_frames, coverage, coverage_sd, difference, difference_sd, intense_share
FROM site_events
JOIN sites ON sites.id = site_events.site_id
CROSS JOIN LATERAL (
    WITH shots AS (
        SELECT
            camera_id, local_date, slot, count(*) AS frames, avg(coverage) AS coverage,
            count(*) FILTER (WHERE lighting = 'intense') AS intense,
            count(*) OVER (PARTITION BY slot) AS slot_days
        FROM event_frames WHERE site_event_id = site_events.id AND slot IS NOT NULL
        GROUP BY camera_id, local_date, slot
    ), common_slots AS (
        -- Were every slot demanded, one that is mostly dark would leave next to no day.
        SELECT DISTINCT slot FROM shots WHERE 2 * slot_days > (SELECT max(slot_days) FROM shots)
    ), cells AS (
        SELECT
            *,
            common AND count(*) OVER camera_day = (SELECT count(*) FROM common_slots) AS matched,
            coverage - avg(coverage) OVER camera_day AS difference
        FROM (SELECT *, slot IN (SELECT slot FROM common_slots) AS common FROM shots) AS marked
        WINDOW camera_day AS (PARTITION BY camera_id, local_date, common)
    )
    SELECT
        slot,
        count(DISTINCT camera_id) FILTER (WHERE matched) AS cameras,
        count(DISTINCT local_date) FILTER (WHERE matched) AS matched_days,
        count(*) FILTER (WHERE matched) AS camera_days,
        coalesce(sum(frames) FILTER (WHERE matched), 0)::bigint AS frames,
        coalesce(sum(frames) FILTER (WHERE NOT matched), 0)::bigint AS unmatched_frames,
        avg(coverage) FILTER (WHERE matched) AS coverage,
        stddev_samp(coverage) FILTER (WHERE matched) AS coverage_sd,
        avg(difference) FILTER (WHERE matched) AS difference,
        stddev_samp(difference) FILTER (WHERE matched) AS difference_sd,
        avg(intense::float / frames) FILTER (WHERE matched) AS intense_share
    FROM unnest(shooting_times) AS slots (slot) LEFT JOIN cells USING (slot)
    GROUP BY slot
) AS slots;

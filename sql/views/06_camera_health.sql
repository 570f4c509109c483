CREATE OR REPLACE VIEW public.camera_health AS
SELECT
    sites.name AS site, cameras.name AS camera,
    newest.taken_at AS last_frame_at, newest.local_date AS last_frame_date,
    newest.stored_at AS last_stored_at,
    -- The two hours spare a camera with one slot from a slow upload and the end of summer time.
    NOT retired AND coalesce(now() - newest.taken_at > interval '26 hours', true) AS silent,
    CASE WHEN NOT retired THEN (today - week_start) * cardinality(shooting_times) - week.shots END
        AS missed_shots,
    week.unusable AS recent_unusable_frames,
    totals.frames, totals.unusable_frames,
    last_days.drift, last_days.moved,
    (
        SELECT count(clock_flag) FROM frame_results
        WHERE camera_id = cameras.id AND clock_doubt IS NOT NULL
    ) AS clock_flags,
    coalesce(rejected.files, 0) AS rejected_files,
    (SELECT count(*) FROM frames WHERE camera_id = cameras.id AND pending) AS pending_frames,
    (
        SELECT count(*) FROM files
        WHERE camera_id = cameras.id AND original IS NULL AND rejection IS NULL
    ) AS waiting_files,
    problem, coalesce(setups.model, cameras.model) AS model, retired,
    totals.judged_days = 0 AS too_little_data
FROM cameras
JOIN sites ON sites.id = cameras.site_id
LEFT JOIN LATERAL (
    -- A frame from a wild clock must not hide a silence.
    SELECT taken_at, local_date, local_time, stored_at, setup_id FROM frames
    WHERE camera_id = cameras.id AND NOT clock_suspect AND taken_at - stored_at < interval '1 day'
    ORDER BY local_date DESC, local_time DESC LIMIT 1
) AS newest ON true
LEFT JOIN setups ON setups.id = newest.setup_id
CROSS JOIN LATERAL (
    -- The frame carries the site's offset. Postgres would read "+08:00" as west of Greenwich.
    SELECT (newest.local_date + newest.local_time + (now() - newest.taken_at))::date AS today
) AS clock
CROSS JOIN LATERAL (
    SELECT least(today, greatest(today - 7, min(local_date) + 1)) AS week_start FROM frames
    WHERE camera_id = cameras.id AND NOT clock_suspect
) AS watched
CROSS JOIN LATERAL (
    SELECT
        count(DISTINCT local_date + slot) AS shots,
        count(*) FILTER (WHERE NOT pending AND coverage IS NULL) AS unusable
    FROM frame_results
    WHERE camera_id = cameras.id AND local_date BETWEEN week_start AND today - 1
) AS week
CROSS JOIN LATERAL (
    SELECT
        (
            array_agg(sqrt(shift_x ^ 2 + shift_y ^ 2) ORDER BY taken_at DESC)
            FILTER (WHERE shift_x IS NOT NULL)
        )[1] AS drift,
        (array_agg(moved ORDER BY taken_at DESC))[1] AS moved
    FROM frame_results
    WHERE camera_id = cameras.id AND quality IN ('ok', 'view_changed')
        AND local_date BETWEEN newest.local_date - 7 AND newest.local_date
) AS last_days
CROSS JOIN LATERAL (
    SELECT
        coalesce(sum(frames), 0) AS frames,
        coalesce(sum(frames - usable_frames), 0) AS unusable_frames,
        count(*) FILTER (WHERE judged) AS judged_days
    FROM days WHERE camera_id = cameras.id
) AS totals
LEFT JOIN (
    SELECT site, camera, count(*) AS files FROM rejected_files GROUP BY site, camera
) AS rejected ON rejected.site = sites.name AND rejected.camera = cameras.name;

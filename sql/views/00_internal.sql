-- What the views share. A view's new columns go last, as CREATE OR REPLACE demands: dropping a
-- view instead would take along those that users have built on it.

CREATE OR REPLACE FUNCTION internal.season_of(day date, first_month integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN date_part('year', day - make_interval(months => first_month - 1))::integer;

-- Each frame beside its measurement under the active setup, if it has one.
CREATE OR REPLACE VIEW internal.frame_results AS
SELECT
    frames.id, camera_id, frames.setup_id, pending, file, original, width, height,
    taken_at, local_date, local_time, slot, sun_elevation,
    camera_time, time_source, name_time, exif_time, clock_doubt,
    CASE WHEN clock_doubt <> 'night' OR quality = 'ok' THEN clock_doubt END AS clock_flag,
    quality, damage, coverage, mask, lighting, contrast, gcc, brightness, shift_x, shift_y, moved
FROM frames
LEFT JOIN measurements ON frame_id = frames.id AND measurements.setup_id = frames.setup_id;

-- The days of a site's event on which each of its cameras could be judged.
CREATE OR REPLACE VIEW internal.event_days AS
SELECT
    site_events.id AS site_event_id, camera_id, depression, local_date,
    usable_frames, coverage, baseline
FROM site_events
JOIN cameras USING (site_id)
CROSS JOIN LATERAL (
    SELECT * FROM days
    WHERE camera_id = cameras.id AND local_date BETWEEN onset_date AND end_date AND judged
    OFFSET 0  -- or the planner, which takes an event to last for months, reads all the days
) AS days;

-- The usable frames of those days.
CREATE OR REPLACE VIEW internal.event_frames AS
SELECT site_event_id, camera_id, local_date, slot, lighting, frame_results.coverage
FROM event_days
JOIN frame_results USING (camera_id, local_date)
WHERE quality = 'ok';

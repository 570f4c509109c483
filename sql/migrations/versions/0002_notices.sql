-- What the webhook has accepted. It refers to no table, as a notice outlives its event.
CREATE TABLE notices (
    site text NOT NULL,
    camera text,  -- NULL for a flowering
    site_event_id integer,  -- NULL for a silence
    local_date date NOT NULL,  -- the flowering's peak so far, or the day of the last frame
    sent_at timestamptz NOT NULL DEFAULT now()
);

ALTER TABLE days ADD setup_id integer REFERENCES setups;  -- that of its last measured frame

-- 'night' is a fault only if the picture turns out to be usable.
ALTER TABLE frames ADD clock_doubt text GENERATED ALWAYS AS (
    CASE
        WHEN clock_suspect THEN 'reset'
        WHEN taken_at - stored_at > interval '15 minutes' THEN 'future'
        WHEN coalesce(sun_elevation < -6, local_time NOT BETWEEN time '03:00' AND time '22:00')
            THEN 'night'
    END
) STORED;

CREATE INDEX frames_doubted ON frames (camera_id) WHERE clock_doubt IS NOT NULL;
CREATE INDEX frames_pending_by_camera ON frames (camera_id) WHERE pending;
CREATE INDEX files_waiting ON files (camera_id) WHERE original IS NULL AND rejection IS NULL;
CREATE INDEX files_by_original ON files USING hash (original);

-- A camera's rows lie scattered over the tables, as they arrive slot by slot among the others'.
-- These hold what most questions ask of them, side by side.
DROP INDEX frames_by_day;
CREATE INDEX frames_by_day ON frames (camera_id, local_date)
    INCLUDE (setup_id, id, slot, pending, clock_doubt);
CREATE INDEX measurements_by_setup ON measurements (setup_id, frame_id)
    INCLUDE (coverage, quality, lighting);

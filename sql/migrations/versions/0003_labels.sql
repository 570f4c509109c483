-- What people have marked in the page.

CREATE TABLE labels (
    frame_id bigint PRIMARY KEY REFERENCES frames,
    mask text NOT NULL,  -- object key; as large as the upright frame, white on flowers
    labelled_by text NOT NULL,  -- an Airflow user's name
    labelled_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE flower_free_days (
    camera_id integer NOT NULL REFERENCES cameras,
    local_date date NOT NULL,
    marked_by text NOT NULL,
    marked_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (camera_id, local_date)
);

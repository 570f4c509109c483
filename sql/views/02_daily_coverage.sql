CREATE OR REPLACE VIEW public.daily_coverage AS
SELECT
    sites.name AS site, cameras.name AS camera, local_date, coverage,
    frames, usable_frames, gcc_90, baseline, judged,
    depression, azimuth, setups.model, setups.region
FROM days
JOIN cameras ON cameras.id = days.camera_id
JOIN sites ON sites.id = cameras.site_id
LEFT JOIN setups ON setups.id = days.setup_id;

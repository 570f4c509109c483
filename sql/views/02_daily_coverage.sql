CREATE OR REPLACE VIEW public.daily_coverage AS
SELECT
    sites.name AS site, cameras.name AS camera, days.local_date, days.coverage,
    days.frames, days.usable_frames, days.gcc_90, days.baseline, days.judged
FROM days
JOIN cameras ON cameras.id = days.camera_id
JOIN sites ON sites.id = cameras.site_id;

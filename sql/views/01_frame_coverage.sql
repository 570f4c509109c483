CREATE OR REPLACE VIEW public.frame_coverage AS
SELECT
    sites.name AS site, cameras.name AS camera, frames.file,
    frames.taken_at, frames.local_date, frames.local_time, frames.slot,
    cameras.depression, cameras.azimuth,
    measurements.lighting,
    coalesce(measurements.quality, 'no_region') AS quality,
    measurements.coverage, measurements.gcc,
    setups.model, setups.region, frames.original, measurements.mask,
    frames.id AS frame_id, frames.camera_time, frames.time_source
FROM frames
JOIN cameras ON cameras.id = frames.camera_id
JOIN sites ON sites.id = cameras.site_id
LEFT JOIN setups ON setups.id = frames.setup_id
LEFT JOIN measurements
    ON measurements.frame_id = frames.id AND measurements.setup_id = frames.setup_id
WHERE NOT frames.pending;

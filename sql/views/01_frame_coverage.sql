CREATE OR REPLACE VIEW public.frame_coverage AS
SELECT
    sites.name AS site, cameras.name AS camera, file,
    taken_at, local_date, local_time, slot, depression, azimuth,
    lighting, coalesce(quality, 'no_region') AS quality, coverage, gcc,
    setups.model, setups.region, original, mask,
    frame_results.id AS frame_id, camera_time, time_source,
    name_time, exif_time, date_part('epoch', name_time - exif_time) AS time_disagreement,
    clock_flag, sun_elevation, brightness, contrast, shift_x, shift_y, moved, width, height
FROM frame_results
JOIN cameras ON cameras.id = frame_results.camera_id
JOIN sites ON sites.id = cameras.site_id
LEFT JOIN setups ON setups.id = frame_results.setup_id
WHERE NOT pending;

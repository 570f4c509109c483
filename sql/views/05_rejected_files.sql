CREATE OR REPLACE VIEW public.rejected_files AS
SELECT sites.name AS site, cameras.name AS camera, path AS file, reason, size, seen_at
FROM (
    SELECT camera_id, path, rejection AS reason, size, seen_at
    FROM files
    WHERE rejection IS NOT NULL
    UNION ALL
    -- Damage that only decoding shows. The join ends when a whole file takes the place of this one.
    SELECT camera_id, path, coalesce(damage, quality), size, seen_at
    FROM frame_results
    JOIN files USING (camera_id, original)
    WHERE quality IN ('damaged', 'crashed')
) AS rejected
JOIN cameras ON cameras.id = camera_id
JOIN sites ON sites.id = cameras.site_id;

CREATE OR REPLACE VIEW public.rejected_files AS
SELECT sites.name AS site, cameras.name AS camera, files.path AS file, files.rejection AS reason
FROM files
JOIN cameras ON cameras.id = files.camera_id
JOIN sites ON sites.id = cameras.site_id
WHERE files.rejection IS NOT NULL;

-- The glossary, which becomes the COMMENT of every view and column. A term is a view, a column
-- of any view, or `view.column` where that view means something of its own.

DO $$
DECLARE
    statement text;
BEGIN
FOR statement IN
WITH views (name, meaning) AS (VALUES
    ('frame_coverage', 'One row per frame, under its camera''s active model and region. A frame that waits to be measured has no row yet.'),
    ('daily_coverage', 'One row per camera and local day that has frames.'),
    ('flowering_events', 'One row per camera and flowering.'),
    ('site_flowering_events', 'One row per site and flowering. Dates and bounds are the medians, and sizes the means, of the cameras that saw it.'),
    ('rejected_files', 'One row per file in a camera''s source that could not be used.'),
    ('camera_health', 'One row per camera: whether it delivers, and whether its frames can be trusted.'),
    ('coverage_by_angle', 'One row per site event and depression angle, on the days that every working angle has, from the cameras that have all those days. Cameras without a depression are left out.'),
    ('coverage_by_lighting', 'One row per site event and lighting, from the days on which a camera had both. A wholly sunny or dull day matches nothing, so read the counts first.'),
    ('coverage_by_slot', 'One row per site event and slot, from the days on which a camera had all the common slots: those usable over half as often as the best.'),
    ('coverage_by_season', 'One row per camera and season, compared with the season before on the days of the year that both have.')
), terms (name, meaning) AS (VALUES
    ('site', 'The site''s name in florada.toml.'),
    ('camera', 'The camera''s name in florada.toml. It is unique within its site.'),
    ('depression', 'Degrees that the camera looks down from level.'),
    ('azimuth', 'Degrees clockwise from north that the camera faces.'),
    ('model', 'The id of the model that measured it.'),
    ('region', 'Object key of the measured region''s mask. NULL is the whole frame.'),
    ('file', 'The file''s path within the camera''s source.'),
    ('local_date', 'The day in the site''s time zone.'),
    ('slot', 'The shooting time, on the site''s clock. NULL for a frame off the schedule.'),
    ('lighting', 'soft or intense, by the camera''s own frames of three weeks on each side. NULL for an unusable frame.'),
    ('season', 'The year in which the season began, by the site''s season_start. An event belongs to the season of its peak.'),

    -- Frames
    ('frame_id', 'The frame''s id.'),
    ('taken_at', 'The instant of the shot, after any clock correction.'),
    ('local_time', 'The time of day in the site''s time zone.'),
    ('quality', 'ok, or why the frame is unusable: night, overexposed, blank, blurred, monochrome, fog, snow, view_changed, damaged, crashed when measuring it kills the process, or no_region when no region covers its date.'),
    ('frame_coverage.coverage', 'Flower pixels over measured pixels, 0 to 1. NULL for an unusable frame.'),
    ('gcc', 'Green chromatic coordinate of the region: mean G over mean R + G + B, 0 to 1.'),
    ('brightness', 'Mean R + G + B of the region, 0 to 765.'),
    ('contrast', 'The depth of shadows that lighting is read from. It ranks one camera''s frames from dull to sunny.'),
    ('original', 'Object key of the file, as the camera wrote it.'),
    ('mask', 'Object key of the flower mask, a PNG. NULL for an unusable frame.'),
    ('camera_time', 'The camera''s raw reading, before any clock correction.'),
    ('time_source', 'Where camera_time came from: name, exif, modified or fetched.'),
    ('name_time', 'The time in the file''s path, if it has one.'),
    ('exif_time', 'The time in the file''s EXIF, if it has one.'),
    ('time_disagreement', 'name_time less exif_time, in seconds. NULL unless the file has both.'),
    ('clock_flag', 'NULL, or why the time is doubtful. reset: a year before 2001 or after 2098. future: over 15 minutes after the frame was stored. night: a usable picture with the sun over 6 degrees below the horizon or, without coordinates, between 22:00 and 03:00.'),
    ('sun_elevation', 'Degrees of the sun above the horizon. NULL for a site without coordinates.'),
    ('shift_x', 'Pixels that the scene lies right of its place in the reference. NULL without a clear match.'),
    ('shift_y', 'Pixels that the scene lies below its place in the reference. NULL without a clear match.'),
    ('frame_coverage.moved', 'The view is far from the reference, or has nothing in common with it.'),
    ('width', 'The upright frame''s width in pixels.'),
    ('height', 'The upright frame''s height in pixels.'),

    -- Days
    ('daily_coverage.coverage', 'The median of the day''s slots, 0 to 1, in which those with little glare weigh most. NULL without a usable frame.'),
    ('daily_coverage.frames', 'The day''s frames, usable or not.'),
    ('usable_frames', 'The frames whose quality is ok.'),
    ('gcc_90', 'The 90th percentile of gcc, 0 to 1, over usable frames with a brightness of 100 to 665 and the sun at least 10 degrees up.'),
    ('baseline', 'The coverage that the day would show without flowers, 0 to 1.'),
    ('judged', 'The day is usable, and has enough usable days near it to tell whether it was in flower.'),

    -- Events
    ('event_id', 'The id of the camera''s event. It stays the same as frames arrive.'),
    ('site_event_id', 'The id of the site''s event. It stays the same as frames arrive.'),
    ('onset_date', 'The first local day in flower.'),
    ('onset_earliest', 'The earliest that the onset may have been. NULL if the frames do not show it.'),
    ('onset_latest', 'The latest that the onset may have been.'),
    ('peak_date', 'The local day of the event''s fullest flower.'),
    ('peak_earliest', 'The earliest that the peak may have been. NULL if the frames do not show it.'),
    ('peak_latest', 'The latest that the peak may have been. NULL if the frames do not show it.'),
    ('end_date', 'The last local day in flower, so far.'),
    ('end_earliest', 'The earliest that the end may have been.'),
    ('end_latest', 'The latest that the end may have been. NULL if the frames do not show it.'),
    ('ongoing', 'It was still in flower when last seen.'),
    ('peak_coverage', 'The highest daily coverage in flower, 0 to 1.'),
    ('intensity', 'Coverage above the baseline, summed over the days in flower: coverage times days.'),
    ('cameras_seen', 'The cameras that saw it.'),
    ('cameras_able', 'The cameras that saw it, or had a judged day between its onset and end.'),
    ('season_share', 'Its share of the season''s flowering so far, 0 to 1, by intensity times cameras_seen over cameras_able.'),
    ('harvest_from', 'The peak, plus days_to_ripeness, less ripeness_margin_days.'),
    ('harvest_to', 'The peak, plus days_to_ripeness, plus ripeness_margin_days.'),

    -- Comparisons
    ('cameras', 'The cameras behind this row''s figures.'),
    ('matched_days', 'The days behind this row''s figures. With 0, nothing can be compared.'),
    ('event_days', 'The days from the event''s onset to its end.'),
    ('camera_days', 'The matched pairs of a camera and a day.'),
    ('frames', 'The usable frames behind this row''s figures.'),
    ('unmatched_frames', 'The usable frames that were left out, for want of a match.'),
    ('coverage', 'The mean over the matched camera-days, 0 to 1. NULL if there are none.'),
    ('coverage_sd', 'The standard deviation between the matched camera-days. NULL with fewer than two.'),
    ('coverage_by_angle.coverage_sd', 'The standard deviation between this angle''s cameras. NULL with one, whose angle cannot be told from its bushes.'),
    ('coverage_min', 'The mean coverage of this angle''s lowest camera.'),
    ('coverage_max', 'The mean coverage of this angle''s highest camera.'),
    ('rise', 'The mean coverage above each camera''s baseline, which takes out what it sees without flowers.'),
    ('coverage_by_lighting.difference', 'The mean of this lighting''s coverage less the other''s, on the same camera and day.'),
    ('coverage_by_slot.difference', 'The mean of this slot''s coverage less that of all the common slots, on the same camera and day.'),
    ('difference_sd', 'The standard deviation of that difference between camera-days. NULL with fewer than two.'),
    ('intense_share', 'The share of this slot''s matched shots in intense light, 0 to 1.'),
    ('judged_days', 'The season''s days on which a flowering could have been seen.'),
    ('first_date', 'The season''s first judged day.'),
    ('last_date', 'The season''s last judged day.'),
    ('events', 'The flowerings found. There may have been more on days that were not judged.'),
    ('first_onset_date', 'The onset of the season''s first event.'),
    ('main_peak_date', 'The peak of the season''s most intense event.'),
    ('coverage_by_season.matched_days', 'The days that were judged both in this season and 365 days earlier.'),
    ('matched_intensity', 'The intensity on the matched days alone. NULL if there are none.'),
    ('previous_intensity', 'The intensity on those days, a year earlier.'),

    -- Health
    ('last_frame_at', 'The instant of the newest frame, leaving out those dated by a reset clock or over a day ahead.'),
    ('last_frame_date', 'That frame''s local day.'),
    ('last_stored_at', 'When that frame was stored.'),
    ('silent', 'The camera is not retired, and has no frame from the last 26 hours.'),
    ('missed_shots', 'Slots without a frame in the seven local days before today, after the camera''s first day. NULL if it is retired or has no frame.'),
    ('recent_unusable_frames', 'The unusable frames of those same days.'),
    ('camera_health.frames', 'The frames of all its days.'),
    ('unusable_frames', 'The unusable frames of all its days.'),
    ('drift', 'Pixels that the scene lies from its place in the reference, in the newest frame that matched it. NULL if none did in the camera''s last week.'),
    ('camera_health.moved', 'The newest clear frame shows another view than the reference.'),
    ('clock_flags', 'The frames that have a clock_flag.'),
    ('rejected_files', 'Its rows in the view rejected_files.'),
    ('pending_frames', 'The frames that are stored, and wait to be measured.'),
    ('waiting_files', 'The files that were in the source before Florada was, and wait for a backfill.'),
    ('problem', 'Why the source could not be read the last time. NULL if it could.'),
    ('retired', 'The camera is no longer in florada.toml. Its results are kept.'),
    ('too_little_data', 'No day could be judged, so having no events says nothing.'),
    ('reason', 'Why the file could not be used.'),
    ('size', 'The file''s size in bytes.'),
    ('seen_at', 'When the file was last read.')
)
SELECT format('COMMENT ON VIEW public.%I IS %L', name, meaning) FROM views
UNION ALL
SELECT format(
    'COMMENT ON COLUMN public.%I.%I IS %L', views.name, attname, coalesce(own.meaning, shared.meaning)
)
FROM views
JOIN pg_attribute ON attrelid = to_regclass('public.' || views.name)
LEFT JOIN terms AS own ON own.name = views.name || '.' || attname
LEFT JOIN terms AS shared ON shared.name = attname
LOOP
    EXECUTE statement;
END LOOP;
END
$$;

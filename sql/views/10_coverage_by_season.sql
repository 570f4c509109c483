CREATE OR REPLACE VIEW public.coverage_by_season AS
SELECT
    sites.name AS site, cameras.name AS camera, season, judged_days, first_date, last_date,
    events, first_onset_date, main_peak_date, peak_coverage,
    CASE WHEN judged_days > 0 THEN coalesce(intensity, 0) END AS intensity,
    matched_days,
    CASE WHEN matched_days > 0 THEN coalesce(this_season, 0) END AS matched_intensity,
    CASE WHEN matched_days > 0 THEN coalesce(previous_season, 0) END AS previous_intensity
FROM cameras
JOIN sites ON sites.id = cameras.site_id
CROSS JOIN LATERAL (
    SELECT
        season_of(days.local_date, season_start) AS season,
        count(*) FILTER (WHERE days.judged) AS judged_days,
        min(days.local_date) FILTER (WHERE days.judged) AS first_date,
        max(days.local_date) FILTER (WHERE days.judged) AS last_date,
        count(*) FILTER (WHERE days.judged AND year_before.judged) AS matched_days
    FROM days
    LEFT JOIN days AS year_before
        ON year_before.camera_id = cameras.id AND year_before.local_date = days.local_date - 365
    WHERE days.camera_id = cameras.id
    GROUP BY 1
) AS watched
CROSS JOIN LATERAL (
    SELECT
        count(*) AS events, min(onset_date) AS first_onset_date,
        (array_agg(peak_date ORDER BY intensity DESC, peak_date))[1] AS main_peak_date,
        max(peak_coverage) AS peak_coverage, sum(intensity) AS intensity
    FROM events WHERE camera_id = cameras.id AND season_of(peak_date, season_start) = season
) AS found
CROSS JOIN LATERAL (
    SELECT
        sum(days.coverage - days.baseline) FILTER (WHERE days_ago = 0) AS this_season,
        sum(days.coverage - days.baseline) FILTER (WHERE days_ago = 365) AS previous_season
    FROM (VALUES (0, -365), (365, 365)) AS sides (days_ago, to_twin)
    JOIN events ON camera_id = cameras.id
        AND end_date + days_ago >= first_date AND onset_date + days_ago <= last_date
    JOIN days ON days.camera_id = cameras.id AND days.local_date BETWEEN onset_date AND end_date
    JOIN days AS twin
        ON twin.camera_id = cameras.id AND twin.local_date = days.local_date + to_twin
    WHERE days.judged AND twin.judged
        AND days.local_date + days_ago BETWEEN first_date AND last_date
) AS compared;

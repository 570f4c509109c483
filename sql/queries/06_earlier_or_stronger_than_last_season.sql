/* Was the flowering earlier, or stronger, than the season before?

Strength is compared on the days of the year that the camera watched in both seasons.
A gap inside one season's flowering still tilts it: `low` lost a day in flower in 2017.

On the example farm:

site      camera     season  main_peak_date  days_later  matched_days  times_as_strong
--------  ---------  ------  --------------  ----------  ------------  ---------------
hillside  low        2018    2018-03-20      5           28            2.67
hillside  mid-north  2018    2018-03-20      5           31            2.00
hillside  mid-south  2018    2018-03-20      5           31            2.00
*/
SELECT site, camera, season, main_peak_date, days_later, matched_days, times_as_strong
FROM (
    SELECT
        *,
        main_peak_date - (lag(main_peak_date) OVER seasons + interval '1 year')::date AS days_later,
        round((matched_intensity / nullif(previous_intensity, 0))::numeric, 2) AS times_as_strong
    FROM coverage_by_season
    WINDOW seasons AS (PARTITION BY site, camera ORDER BY season)
) AS compared
WHERE matched_days > 0
ORDER BY site, camera, season;

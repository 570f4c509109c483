/* Which angle sees the most flowers?

Only events that every angle watched count. With one camera an angle, this also compares bushes.

On the example farm:

site      depression  events  days  fewest_cameras  percent_above_baseline
--------  ----------  ------  ----  --------------  ----------------------
hillside  52.5        2       5     2               2.83
hillside  27.5        2       5     1               1.42
hillside  77.5        2       5     1               1.20
*/
SELECT
    site, depression, count(*) AS events, sum(matched_days) AS days, min(cameras) AS fewest_cameras,
    round(100 * avg(rise)::numeric, 2) AS percent_above_baseline
FROM (
    SELECT *, min(matched_days) OVER (PARTITION BY site, site_event_id) AS shared_days
    FROM coverage_by_angle
) AS angles
WHERE shared_days > 0
GROUP BY site, depression
ORDER BY site, avg(rise) DESC;

/* Which clocks are wrong, and when?

A clock correction in florada.toml for those days mends them.

On the example farm:

site      camera     clock_flag  frames  first       last
--------  ---------  ----------  ------  ----------  ----------
hillside  low        reset       1       2000-01-01  2000-01-01
hillside  mid-south  night       6       2017-04-20  2017-04-22
*/
SELECT
    site, camera, clock_flag, count(*) AS frames, min(local_date) AS first, max(local_date) AS last
FROM frame_coverage
WHERE clock_flag IS NOT NULL
GROUP BY site, camera, clock_flag
ORDER BY site, camera, clock_flag;

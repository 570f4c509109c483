/* Which time of day reads highest?

A slot that reads high and is often in intense light may be showing glare, not flowers.

On the example farm:

site      slot      camera_days  points_above_day  percent_intense
--------  --------  -----------  ----------------  ---------------
hillside  09:00:00  32           -0.02             0
hillside  12:00:00  32           0.04              62
hillside  15:00:00  32           -0.02             0
*/
SELECT
    site, slot, sum(camera_days) AS camera_days,
    round(100 * (sum(difference * camera_days) / sum(camera_days))::numeric, 2) AS points_above_day,
    round(100 * sum(intense_share * camera_days) / sum(camera_days)) AS percent_intense
FROM coverage_by_slot
WHERE camera_days > 0
GROUP BY site, slot
ORDER BY site, slot;

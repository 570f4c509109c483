/* Why are frames unusable?

A night frame at the same slot every day means that the slot is too early or too late.

On the example farm:

site      camera  quality  frames  first       last
--------  ------  -------  ------  ----------  ----------
hillside  high    fog      3       2017-03-03  2017-03-05
hillside  low     blurred  1       2017-04-02  2017-04-02
*/
SELECT site, camera, quality, count(*) AS frames, min(local_date) AS first, max(local_date) AS last
FROM frame_coverage
WHERE quality <> 'ok'
GROUP BY site, camera, quality
ORDER BY site, camera, frames DESC;

/* Which cameras are silent, and since when?

The problem is filled in when the camera's source could not be read.

On the example farm:

site      camera     last_frame_date  missed_shots  problem
--------  ---------  ---------------  ------------  -------
hillside  high       2017-04-30       21
hillside  low        2018-03-31       21
hillside  mid-south  2018-03-31       21
*/
SELECT site, camera, last_frame_date, missed_shots, problem
FROM camera_health
WHERE silent
ORDER BY site, camera;

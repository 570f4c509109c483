/* Which flowerings have an uncertain onset or end?

Bounds widen over gaps and unusable days. An empty one is open.

On the example farm:

site      camera  onset_earliest  onset_latest  end_earliest  end_latest
--------  ------  --------------  ------------  ------------  ----------
hillside  low     2017-03-12      2017-03-15    2017-03-16    2017-03-16
*/
SELECT site, camera, onset_earliest, onset_latest, end_earliest, end_latest
FROM flowering_events
WHERE coalesce(onset_latest > onset_earliest OR end_latest > end_earliest, true)
ORDER BY site, camera, peak_date;

/* Which cameras had frames during a flowering, and did not see it?

With no judged day the camera could not tell. With some, its bushes did not flower.

On the example farm:

site      camera  peak_date   days  judged_days
--------  ------  ----------  ----  -----------
hillside  high    2017-04-11  3     3
*/
SELECT
    event.site, day.camera, event.peak_date,
    count(*) AS days, count(*) FILTER (WHERE judged) AS judged_days
FROM site_flowering_events AS event
JOIN daily_coverage AS day
    ON day.site = event.site AND local_date BETWEEN event.onset_date AND event.end_date
WHERE NOT EXISTS (
    SELECT FROM flowering_events AS seen
    WHERE seen.site_event_id = event.site_event_id AND seen.camera = day.camera
)
GROUP BY event.site, day.camera, event.peak_date
ORDER BY event.site, event.peak_date, day.camera;

/* Which photo shows each flowering best?

It is the fullest frame of the peak day, in soft light if there was any.

On the example farm:

site      camera     peak_date   file               lighting  percent
--------  ---------  ----------  -----------------  --------  -------
hillside  high       2017-03-15  20170315_0900.jpg  soft      3.20
hillside  low        2017-03-15  20170315_0900.jpg  soft      2.00
hillside  low        2017-04-11  20170411_0900.jpg  soft      2.00
hillside  low        2018-03-20  20180320_0900.jpg  soft      4.00
hillside  mid-north  2017-03-15  20170315_0900.jpg  soft      5.00
hillside  mid-north  2017-04-11  20170411_0900.jpg  soft      5.00
hillside  mid-north  2018-03-20  20180320_0900.jpg  soft      10.00
hillside  mid-south  2017-03-15  20170315_0900.jpg  soft      3.00
hillside  mid-south  2017-04-11  20170411_0900.jpg  soft      3.00
hillside  mid-south  2018-03-20  20180320_0900.jpg  soft      6.00
*/
SELECT site, camera, peak_date, file, lighting, round(100 * coverage::numeric, 2) AS percent
FROM flowering_events AS event
CROSS JOIN LATERAL (
    SELECT file, lighting, coverage FROM frame_coverage
    WHERE (site, camera, local_date) = (event.site, event.camera, event.peak_date)
        AND quality = 'ok'
    ORDER BY lighting = 'soft' DESC, coverage DESC, taken_at
    LIMIT 1
) AS best
ORDER BY site, camera, peak_date;

/* When did it flower?

The true peak lies from peak_earliest to peak_latest.

On the example farm:

site      onset_date  peak_date   end_date    peak_earliest  peak_latest  cameras_seen  cameras_able
--------  ----------  ----------  ----------  -------------  -----------  ------------  ------------
hillside  2017-03-14  2017-03-15  2017-03-16  2017-03-15     2017-03-15   4             4
hillside  2017-04-10  2017-04-11  2017-04-12  2017-04-11     2017-04-11   3             4
hillside  2018-03-19  2018-03-20  2018-03-21  2018-03-20     2018-03-20   3             3
*/
SELECT site, onset_date, peak_date, end_date, peak_earliest, peak_latest, cameras_seen, cameras_able
FROM site_flowering_events
ORDER BY site, peak_date;

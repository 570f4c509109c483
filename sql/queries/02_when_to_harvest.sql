/* When does each season's main flowering ripen?

The window is the site's days_to_ripeness after the peak, give or take its margin.

On the example farm:

site      season  peak_date   percent_of_season  harvest_from  harvest_to
--------  ------  ----------  -----------------  ------------  ----------
hillside  2017    2017-03-15  58                 2017-10-12    2017-11-11
hillside  2018    2018-03-20  100                2018-10-17    2018-11-16
*/
SELECT DISTINCT ON (site, season)
    site, season, peak_date, round(100 * season_share) AS percent_of_season, harvest_from, harvest_to
FROM site_flowering_events
ORDER BY site, season, season_share DESC;

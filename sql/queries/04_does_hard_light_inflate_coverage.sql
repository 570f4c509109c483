/* Does hard light inflate coverage?

Each camera is compared with itself on the same day. An event without such days has no answer.

On the example farm:

site      peak_date   matched_days  camera_days  points_above_soft  standard_deviation
--------  ----------  ------------  -----------  -----------------  ------------------
hillside  2017-03-15  3             11           0.10               0.00
hillside  2017-04-11  0             0
hillside  2018-03-20  3             9            0.10               0.00
*/
SELECT
    site, peak_date, matched_days, camera_days,
    round(100 * difference::numeric, 2) AS points_above_soft,
    round(100 * difference_sd::numeric, 2) AS standard_deviation
FROM coverage_by_lighting
WHERE lighting = 'intense'
ORDER BY site, peak_date;

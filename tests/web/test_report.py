"""The report, as a grower opens it."""

from playwright.sync_api import expect

from florada.steps.views import site_events
from tests.measured import march, season, store, without
from tests.web.looking import MARKUP, PATIENCE, settle


def test_a_report_opens_offline_with_its_events_charts_and_photos(spring, cli, browser):
    outcome = cli("report")
    file = spring.folder / "report.html"
    tab = browser.new_page(offline=True)
    requests, errors = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("pageerror", lambda error: errors.append(error))

    tab.goto(file.as_uri(), timeout=PATIENCE)
    settle(tab)

    assert "1 flowering" in outcome.out
    assert file.stat().st_size < 6e6
    expect(tab.locator("tbody tr").first).to_contain_text("4 Oct 2017 to 3 Nov 2017")
    expect(tab.locator(".chart.drawn")).to_have_count(2)
    expect(tab.locator(".annotation-text")).to_contain_text(["low", MARKUP])
    assert (
        tab.locator("figure img").evaluate_all("all => all.map(i => i.naturalWidth)") == [640] * 2
    )
    # The day's typical frame, and not the glare of 15:00.
    expect(tab.locator("figcaption")).to_contain_text(["low, 7 Mar at 12:00", "4.00%"])
    left_out = tab.locator("section", has_text="What was left out")
    for text in ["63 of 66", "Days without a frame: 2", "(fog): 3", f"{MARKUP}.png: the file is"]:
        expect(left_out).to_contain_text(text)
    [model] = spring.column("SELECT DISTINCT model FROM frame_coverage")
    expect(tab.locator("section").last).to_contain_text(f"{model} (bundled)")
    assert tab.locator("#x").count() == 0
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [file.as_uri()]
    assert not errors


def test_a_report_tells_no_flowering_from_too_little_data(farm, cli):
    farm.configure("low")
    assert "no frames to report on" in cli("report", code=1).err
    frames = season(march(1), march(20)) | season(march(1, 2018), march(1, 2018))
    store(farm.workspace, {"low": frames})

    cli("report", "--to", "2017-12-31", "--out", "2017.html")
    cli("report", "--from", "2018-01-01", "--out", "2018.html")

    assert "No flowering was found" in (farm.folder / "2017.html").read_text("utf-8")
    assert "too few usable days" in (farm.folder / "2018.html").read_text("utf-8")


def test_a_peak_in_a_gap_is_shown_on_the_nearest_usable_day(farm):
    farm.configure("low")
    store(farm.workspace, {"low": without(season(march(1), march(20), march(10)), march(10))})
    [event] = site_events(farm.workspace, "hillside", march(1), march(20))
    assert (event["peak_date"], event["best_day"]) == ("2017-03-10", "2017-03-09")

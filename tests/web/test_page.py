"""The page in a real browser."""

from datetime import datetime
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from florada.steps.labels import flower_free_days
from florada.steps.register import register_sites
from florada.vision.region import decode_mask
from tests.measured import march, season, store
from tests.web.looking import MARKUP, centre, frame_at, settle, spot


def test_an_empty_workspace_says_what_to_do_next(farm, tab):
    tab.goto("/")
    expect(tab.locator("main")).to_contain_text("Add a camera to florada.toml")

    farm.configure("north")
    register_sites(farm.workspace)
    tab.reload()

    expect(tab.get_by_role("listitem").first).to_contain_text("florada backfill")


def test_the_season_shows_gaps_and_unusable_frames_and_leads_to_photos(spring, tab):
    tab.goto("/")
    settle(tab)
    traces = tab.locator(".chart").first.evaluate("chart => chart.data")
    low = {trace["name"]: trace for trace in traces if trace["yaxis"] == "y"}
    coverage = dict(zip(low["Coverage"]["x"], low["Coverage"]["y"], strict=True))
    cells = tab.locator(".chart").last.evaluate("chart => chart.data[0].z")

    expect(tab.locator("tbody tr")).to_contain_text(["7 Mar 2017"])
    expect(tab.locator("tbody tr")).to_contain_text(["4 Oct to 3 Nov 2017"])
    assert [day[-2:] for day in coverage if coverage[day] is None] == ["12", "13", "17"]
    assert low["No frames"]["x"][1:3] == ["2017-03-11T12:00", "2017-03-13T12:00"]
    assert low["Flowering"]["x"][1:3] == ["2017-03-05T12:00", "2017-03-08T12:00"]
    assert low["All unusable"]["x"] == ["2017-03-17"]
    assert [slot[6] for slot in cells] == [0.04, 0.04, 0.06]

    tab.mouse.click(*centre(tab.locator(".scatterlayer path.point").nth(7)))
    expect(tab.get_by_role("heading", name="8 Mar 2017, 12:00")).to_be_visible()
    tab.go_back()
    settle(tab)
    tab.mouse.click(*spot(tab.locator(".chart").last.locator(".nsewdrag"), 6.5 / 24, 5 / 6))
    expect(tab.get_by_role("heading", name="7 Mar 2017, 15:00")).to_be_visible()

    for key, moment in [
        ("ArrowLeft", "7 Mar 2017, 12:00"),
        ("ArrowDown", "8 Mar 2017, 12:00"),
        ("ArrowRight", "8 Mar 2017, 15:00"),
        ("ArrowUp", "7 Mar 2017, 15:00"),
    ]:
        tab.keyboard.press(key)
        expect(tab.get_by_role("heading", name=moment)).to_be_visible()
    expect(tab.locator(".photo img[src*='marked=true']")).to_have_js_property("naturalWidth", 640)
    tab.keyboard.press("m")
    expect(tab.locator(".photo img[src*='marked=false']")).to_be_visible()
    tab.keyboard.press("ArrowUp")  # to a frame whose original is not in the store
    expect(tab.locator(".notice")).to_contain_text("The object store has lost")


def test_names_with_html_in_them_stay_text_in_every_view(spring, tab):
    places = {
        "season": [".annotation-text", "option"],
        "frame": ["dd"],
        "compare": ["figcaption"],
        "label": [".list a"],
        "health": ["td"],
    }
    for view, selectors in places.items():
        tab.goto("/#" + urlencode({"tab": view, "camera": MARKUP, "day": "2017-03-07"}))
        for selector in selectors:
            expect(tab.locator(selector, has_text=MARKUP).first).to_be_attached()
        settle(tab)
        assert tab.locator("#x").count() == 0

    tab.get_by_role("button", name="1 file").click()
    expect(tab.locator("dialog td")).to_have_text([f"{MARKUP}.png", "the file is empty"])


def test_an_event_is_compared_across_angles_light_and_seasons(spring, tab):
    later = season(march(1, 2018), march(24, 2018), march(9, 2018), gain=2)
    store(spring.workspace, {"low": later})
    tab.goto("/#tab=compare&season=2017")
    settle(tab)

    angles, light, _, seasons = tab.locator(".chart").evaluate_all("all => all.map(c => c.data)")

    assert angles[0]["x"] == ["27.5°", "77.5°"]
    assert angles[0]["y"] == pytest.approx([0.08 / 3, 0.04 / 3])
    assert dict(zip(light[0]["x"], light[0]["y"], strict=True)) == {"soft": 0.04, "intense": 0.06}
    peaks = {
        line["name"]: line["x"][line["y"].index(max(filter(None, line["y"])))] for line in seasons
    }
    assert peaks == {"2018": "2018-03-09", "2017": "2018-03-07"}
    expect(tab.locator("figure strong")).to_have_text(
        ["27.5°", "77.5°", "soft light", "intense light"]
    )


def test_two_hundred_cameras_are_searched_and_charted_nine_at_a_time(farm, tab):
    farm.configure(*(f"c{number:03}" for number in range(200)))
    store(farm.workspace, {"c199": season(march(1), march(14), march(7))})
    farm.rows("UPDATE cameras SET problem = 'the folder is gone' WHERE name = 'c123'")

    tab.goto("/#tab=health")
    expect(tab.locator("tbody tr")).to_have_count(200)
    expect(tab.locator("tbody tr").first).to_contain_text("c123hillside▲ the folder is gone")
    tab.get_by_role("searchbox").fill("C19")
    expect(tab.locator("tbody tr")).to_have_count(10)

    tab.get_by_role("link", name="Season").click()
    expect(tab.locator(".annotation-text")).to_have_count(9)
    expect(tab.locator(".notice")).to_contain_text("Too little data")
    tab.get_by_role("combobox", name="Cameras").select_option(label="c198 to c199")
    expect(tab.locator(".annotation-text")).to_have_text(["c198", "c199"])


def test_a_stroke_lands_where_it_is_drawn_when_zoomed_and_can_be_undone(spring, tab):
    tab.goto(f"/#tab=label&frame={frame_at(spring, datetime(2017, 3, 7, 12))}")
    status, canvas = tab.get_by_role("status"), tab.locator("canvas")
    tab.get_by_role("button", name="Clear").click()
    tab.keyboard.press("+")
    tab.mouse.move(*spot(canvas, 0.2, 0.8))
    tab.mouse.down()
    tab.mouse.move(*spot(canvas, 0.8, 0.8))
    tab.mouse.up()
    stroke = status.inner_text()
    tab.mouse.click(*spot(canvas, 0.5, 0.1))
    tab.keyboard.press("Control+z")
    expect(status).to_have_text(stroke)
    tab.keyboard.press("Control+z")
    expect(status).to_have_text("Not saved: 0 flower superpixels.")
    tab.get_by_role("button", name="Redo").click()

    tab.get_by_role("link", name="Health").click()
    expect(tab.get_by_role("searchbox")).to_be_visible()
    tab.go_back()
    expect(status).to_have_text(stroke)
    tab.keyboard.press("Control+s")
    expect(status).to_contain_text("Saved")

    [key] = spring.column("SELECT mask FROM labels")
    rows, columns = decode_mask(spring.workspace.store.get(key)).nonzero()
    # At a zoom of 1.5 the stroke runs from 30 to 70% across, 70% down.
    assert [columns.min(), columns.max()] == pytest.approx([192, 448], abs=10)
    assert [rows.min(), rows.max()] == pytest.approx([252, 252], abs=10)
    assert len(set(columns)) == columns.max() - columns.min() + 1


def test_days_are_marked_flower_free_and_a_region_is_drawn(spring, tab):
    [camera] = spring.column("SELECT id FROM cameras WHERE name = 'low'")
    tab.goto("/#tab=label&tool=days&day=2017-03-08")
    tab.get_by_label("To", exact=True).fill("2017-03-14")
    tab.get_by_role("button", name="Mark flower-free").click()
    expect(tab.locator(".notice")).to_contain_text("A flowering was found on 8 Mar 2017.")
    assert flower_free_days(spring.workspace, camera) == list(map(march, [8, 9, 10, 11, 14]))
    tab.get_by_role("button", name="Unmark 8 Mar 2017 to 11 Mar 2017").click()
    expect(tab.get_by_role("status")).to_have_text("1 day marked.")

    tab.get_by_role("link", name="Region").click()
    tab.get_by_role("button", name="Save region").click()
    expect(tab.get_by_role("status")).to_contain_text("The region is empty")
    for corner in [(0.1, 0.25), (0.6, 0.25), (0.6, 0.75), (0.1, 0.75)]:
        tab.mouse.click(*spot(tab.locator("canvas"), *corner))
    tab.get_by_role("button", name="Save region").click()
    expect(tab.get_by_role("status")).to_contain_text("measured again")

    [key] = spring.column("SELECT drawn_region FROM cameras WHERE id = :id", id=camera)
    region = decode_mask(spring.workspace.store.get(key))
    assert region[92:268, 66:382].all()
    assert region.mean() == pytest.approx(0.25, abs=0.005)
    tab.get_by_role("link", name="Season").click()
    expect(tab.locator(".notice")).to_contain_text("Not measured yet: 66 frames")

"""What the tests of the page share."""

from playwright.sync_api import expect

PATIENCE = 120_000
"""Milliseconds: other tests may be keeping the machine busy."""
expect.set_options(timeout=PATIENCE)

MARKUP = """<img id=x src=x>&amp;"'</script><b>%{x}"""
LOW = {"site": "hillside", "camera": "low"}


def frame_at(farm, moment, camera="low"):
    query = "SELECT frame_id FROM frame_coverage WHERE camera = :camera AND camera_time = :moment"
    [frame] = farm.column(query, camera=camera, moment=moment)
    return frame


def settle(view):
    """Wait until nothing is loading or being drawn."""
    expect(view.locator("main section").first).to_be_visible()
    expect(view.locator("[aria-busy=true], .chart:not(.drawn)")).to_have_count(0)


def centre(element):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def spot(canvas, across, down):
    """A place on the screen, from shares of the canvas."""
    box = canvas.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]

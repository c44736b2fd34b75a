"""The page of a running `pointcl watch`."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from browser import drawn, span
from playwright.sync_api import expect
from program import PROGRAM, run
from pytest import approx
from yard import CORNER, lattice, region, write_las, write_yard

REGIONS = Path("site/regions.geojson")
HOSTILE = "<img src=x onerror=alert(1)>&amp;'"


@pytest.fixture
def watch(in_empty_folder):
    """Starts the server on the folder `site`, and gives the process with its address."""
    Path("site").mkdir()
    started = []

    def start(*options, port=0):
        command = [PROGRAM, "watch", "site", "--quiet", "--port", str(port), *options]
        started.append(server := subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        server.url = server.stdout.readline().strip()
        return server

    yield start
    for server in started:
        server.kill()
        server.communicate()


def forgive(viewer, cause):
    """The browser itself logs each request that fails."""
    viewer.messages[:] = [message for message in viewer.messages if cause not in message]


def map_of_yard(viewer):
    """Waits for the yard, and gives the pixel of a place in it, by where its edges are seen."""
    expect(viewer["#summary"]).to_contain_text("7,161 points")
    seen = np.argwhere(drawn(viewer.picture()))[:, ::-1]
    centre = (seen.min(axis=0) + seen.max(axis=0) + 1) / 2
    scale = (np.ptp(seen[:, 0]) + 1 - float(viewer["#point-size"].input_value())) / 40
    return lambda x, y: centre + (np.array([x, y]) - [20, 10]) * [scale, -scale]


def saved():
    return json.loads(REGIONS.read_text(encoding="utf-8"))["features"]


def corners(feature):
    return np.array(feature["geometry"]["coordinates"][0]) - CORNER[:2]


def save(viewer):
    viewer.press("Save")
    expect(viewer["#region-form"]).to_be_hidden()


def test_scans_appear_and_the_camera_and_controls_stay(watch, show):
    viewer = show(watch("--token", "only-for-this-test-0123").url)
    expect(viewer["#status"]).to_have_text("Waiting for the first scan.")
    write_yard("site/yard.las")
    expect(viewer["#summary"]).to_contain_text("7,161 points")
    viewer.page.keyboard.press("-")
    viewer["#colour-by"].select_option("z")
    pixel = map_of_yard(viewer.plain())
    before = viewer.picture()

    Path(f"site/{HOSTILE}.las").write_bytes(b"This is no scan. " * 100)
    write_las("site/south.las", lattice((0, 40), (-6, -1), 0.5))
    expect(viewer["#summary"]).to_contain_text("7,961 points")
    expect(viewer["#scans-title"]).to_have_text("Scans (3, 1 error)")
    assert viewer["#scan-list li"].first.locator(".name").text_content() == f"{HOSTILE}.las"
    assert viewer["#scan-list .fault"].text_content() and viewer["img"].count() == 0
    after, edge = viewer.picture(), int(pixel(0, -0.7)[1])
    assert np.array_equal(drawn(after[:edge]), drawn(before[:edge]))
    assert not drawn(before[edge:]).any() and drawn(after[edge:]).any()
    assert viewer["#colour-by"].input_value() == "z"

    viewer.press("Fit")  # From now on the picture follows the site.
    write_las("site/east.las", lattice((40, 80.1), (0, 20), 1))
    expect(viewer["#scan-list .merged"]).to_have_count(3)
    picture = viewer.picture()
    assert span(drawn(picture)) - 5 == approx(0.9 * picture.shape[1] * np.array([1, 26 / 80]), abs=4)


def test_a_refined_scan_shows_its_residual(watch, show):
    run("simulate", "--points", 20_000, "-o", "base.las")
    shutil.copy("base.las", "site/again.las")
    Path("site/again.las.pose").write_text("1 0 0 0.06\n0 1 0 0.08\n0 0 1 0\n0 0 0 1\n")
    scans = show(watch("--base", "base.las", "--refine").url)["#scan-list"]
    expect(scans).to_contain_text("ICP residual")
    assert "Base model, 20,000 points" in scans.text_content()
    assert float(re.search(r"residual (\S+) m", scans.text_content())[1]) < 0.01
    assert float(re.search(r"Moved by (\S+) m", scans.text_content())[1]) == approx(0.1, abs=0.01)


def test_a_region_is_drawn_judged_edited_and_deleted(watch, show):
    write_yard("site/yard.las")
    viewer = show(watch().url)
    pixel = map_of_yard(viewer)

    viewer.press("Draw a region")
    for place in [(2, 2), (18, 2), (2, 12), (18, 12)]:
        viewer.page.mouse.click(*pixel(*place))
    viewer.type("#region-spacing", "0,5")
    expect(viewer["#region-fault"]).to_have_text("The outline crosses itself.")
    viewer.press("Remove corner")
    viewer.press("Remove corner")
    for place in [(18, 12), (2, 12)]:
        viewer.page.mouse.click(*pixel(*place))
    viewer["#region-name"].fill(HOSTILE)
    viewer["#region-low"].fill("99")
    viewer.type("#region-high", "98")
    expect(viewer["#region-fault"]).to_contain_text("lowest height")
    viewer["#region-high"].fill("101.5")
    save(viewer)
    assert saved()[0]["properties"] == {"name": HOSTILE, "spacing": 0.5, "z_min": 99, "z_max": 101.5}
    assert corners(saved()[0]) == approx(np.array([(2, 2), (18, 2), (18, 12), (2, 12), (2, 2)]), abs=0.15)
    expect(viewer["#verdict-word"]).to_have_text("Pass")
    assert viewer["#region-list .name"].text_content() == HOSTILE and viewer["img"].count() == 0

    viewer.press("Edit")
    viewer.press("Fit")
    viewer.drag(pixel(18, 12), pixel(38, 18))
    viewer.drag(pixel(10, 2), pixel(10, 0.5))
    save(viewer)
    assert corners(saved()[0])[:4] == approx(np.array([(2, 2), (10, 0.5), (18, 2), (38, 18)]), abs=0.25)
    expect(viewer["#verdict-word"]).to_have_text("Fail")

    viewer.press("Edit")
    viewer.page.once("dialog", lambda dialog: dialog.accept())
    viewer.press("Delete region")
    expect(viewer["#region-list .name"]).to_have_count(0)
    assert saved() == []


def test_a_finger_draws_and_what_others_wrote_is_kept(watch, show):
    write_yard("site/yard.las")
    theirs = [region("West", (1, 1, 5, 5), spacing=1, owner={"id": 7})]
    REGIONS.write_text(json.dumps({"type": "FeatureCollection", "features": theirs}))
    viewer = show(watch().url, size=(400, 760), has_touch=True, is_mobile=True)
    expect(viewer["#verdict"]).to_be_visible()
    pixel = map_of_yard(viewer)

    viewer["#region-new"].tap()
    for place in [(22, 2), (38, 2), (30, 18), (22, 2)]:
        viewer.page.touchscreen.tap(*pixel(*place))
    viewer.swipe([pixel(30, 18)], [pixel(24, 14)])
    viewer["#region-spacing"].fill("2")
    theirs.append(region("Meanwhile", (6, 6, 9, 9), spacing=1))
    REGIONS.write_text(json.dumps({"type": "FeatureCollection", "features": theirs}))
    expect(viewer["#region-list .name"]).to_have_count(2)
    save(viewer)
    expect(viewer["#verdict"]).to_be_in_viewport()
    assert [feature["properties"] for feature in saved()[:2]] == [feature["properties"] for feature in theirs]
    assert corners(saved()[2]) == approx(np.array([(22, 2), (38, 2), (24, 14), (22, 2)]), abs=0.25)

    viewer["#region-list .edit"].first.tap()
    viewer["#region-spacing"].fill("0.75")
    save(viewer)
    assert saved()[0]["properties"] == {"name": "West", "spacing": 0.75, "owner": {"id": 7}}
    assert saved()[0]["geometry"] == theirs[0]["geometry"]

    expect(viewer["#region-list .item"].first).to_contain_text("0.75 m")
    viewer["#region-list .edit"].first.tap()
    REGIONS.write_text(REGIONS.read_text().replace("West", "Renamed"))
    expect(viewer["#region-list .name"].first).to_have_text("Renamed")
    viewer.press("Save")
    expect(viewer["#region-fault"]).to_contain_text("changed elsewhere")
    assert saved()[0]["properties"]["name"] == "Renamed"


def test_a_lost_connection_is_told_and_recovered_from(watch, show):
    write_yard("site/yard.las")
    server = watch()
    viewer = show(server.url)
    pixel = map_of_yard(viewer)
    viewer.press("Draw a region")
    for place in [(2, 2), (18, 2), (18, 12)]:
        viewer.page.mouse.click(*pixel(*place))

    server.kill()
    server.wait()
    expect(viewer["#connection-notice"]).to_contain_text("no connection")
    assert span(drawn(viewer.picture()))[0] > 400
    viewer.type("#region-spacing", "1")
    expect(viewer["#region-fault"]).to_contain_text("no connection")

    write_las("site/south.las", lattice((0, 40), (-6, -1), 0.5))
    watch(port=urlsplit(server.url).port)
    expect(viewer["#summary"]).to_contain_text("7,961 points")
    expect(viewer["#connection-notice"]).to_be_hidden()
    save(viewer)
    assert len(corners(saved()[0])) == 4
    viewer.page.close()
    forgive(viewer, "net::ERR_")

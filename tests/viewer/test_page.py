"""What the page says, and how it bears trouble."""

import re
from pathlib import Path

import numpy as np
import pytest
from browser import drawn, launch, span
from playwright.sync_api import expect
from program import DATA, needs_data, run
from yard import lattice


def test_the_page_says_how_it_was_thinned(show, pages):
    assert show(pages / "colour.html")["#notes"].is_hidden()
    xyz = np.vstack([lattice((0, 10), (0, 10), 0.1), [[np.nan, 0, 0]]])
    with open("scan.pcd", "w") as file:
        sizes = "FIELDS x y z shape\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 5"
        file.write(f"VERSION .7\n{sizes}\nWIDTH 10001\nHEIGHT 1\nPOINTS 10001\nDATA ascii\n")
        np.savetxt(file, np.column_stack([xyz, np.ones((len(xyz), 5))]))
    run("view", "scan.pcd", "-o", "page.html", "--max-points", 1000, "--unit", "m")
    viewer = show("page.html")
    assert viewer["#summary"].text_content() == "10,001 points"
    notes = r"Thinned to 1,000 points with cells of 0\.\d+\sm; .* position: 1\. Fields left out: shape\.$"
    assert re.match(notes, viewer["#notes"].text_content())


def test_names_stay_text(show):
    name = "<img src=x onerror=alert(1)>&amp;<!--'@SCENE@ é"
    field = "</script><b>&lt;@SCRIPT@"
    Path(f"{name}.csv").write_text(f"x,y,z,{field}\n0,0,0,0.5\n1,0,0,1.5\n2,0,0,2.5\n", encoding="utf-8")
    run("view", f"{name}.csv", "-o", "page.html", "--colour-by", field)
    viewer = show("page.html")
    assert viewer["#title"].text_content() == f"{name}.csv"
    assert viewer.page.title().startswith(name)
    assert viewer["#colour-by option:checked"].text_content() == field
    assert "unit unknown" in viewer["#summary"].text_content()
    viewer.press("Top")
    viewer.page.mouse.click(230, 200)
    assert viewer.pairs("#point")[field] == "1.5"
    assert viewer["img, b"].count() == 0


@pytest.mark.parametrize("count", [0, 1])
def test_no_points_and_one_point(show, count):
    np.save("scan.npy", np.ones((count, 3)))
    run("view", "scan.npy", "-o", "page.html")
    viewer = show("page.html")
    for view in ("Top", "Side", "3D"):
        viewer.press(view)
        assert drawn(viewer.picture()).any() == bool(count)
    assert viewer["#status"].text_content() == ("" if count else "There are no points to show.")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version":1', '"version":2', "format version 2"),
        ('"planes":["', '"planes":["AAAA', "points are damaged"),
        ('"fields":[', '"fields":', "file is damaged"),
    ],
)
def test_a_newer_or_damaged_scene_is_refused(show, pages, old, new, message):
    Path("page.html").write_bytes((pages / "colour.html").read_bytes().replace(old.encode(), new.encode()))
    assert message in show("page.html")["#status"].text_content()


def test_a_page_whose_line_ends_a_mailer_changed_still_runs(show, pages):
    Path("page.html").write_bytes((pages / "colour.html").read_bytes().replace(b"\n", b"\r\n"))
    assert drawn(show("page.html").picture()).any()


def test_without_webgl2_the_panel_still_works(show, pages, playwright):
    viewer = show(pages / "density.html", browser=launch(playwright, "--disable-webgl2"))
    assert "no WebGL2" in viewer["#graphics-notice"].text_content()
    viewer["#threshold"].fill("0.5")
    assert "points drawn" in viewer["#threshold-count"].text_content()


def test_it_draws_only_on_change_and_survives_a_lost_context(show, pages):
    viewer = show(pages / "density.html")
    viewer["#threshold"].fill("0.5")
    before = viewer.picture()
    viewer.page.evaluate("""() => {
        const gl = document.getElementById("points").getContext("webgl2");
        const draw = gl.drawArrays.bind(gl);
        window.draws = 0;
        gl.drawArrays = (...words) => { ++window.draws; draw(...words); };
        window.loser = gl.getExtension("WEBGL_lose_context"); }""")
    viewer.page.mouse.move(200, 200)
    viewer.settle()
    assert viewer.page.evaluate("draws") == 0

    viewer.page.evaluate("loser.loseContext()")
    expect(viewer["#graphics-notice"]).to_be_visible()
    viewer.page.evaluate("loser.restoreContext()")
    expect(viewer["#graphics-notice"]).to_be_hidden()
    assert np.array_equal(viewer.picture(), before)
    assert viewer.page.evaluate("draws") > 0
    viewer.messages = [message for message in viewer.messages if "CONTEXT_LOST_WEBGL" not in message]


def test_hiding_the_panel_gives_its_room_to_the_picture(show, pages):
    viewer = show(pages / "colour.html", device_scale_factor=2)
    viewer.press("Top")
    viewer.press("Panel")
    picture = viewer.picture()
    assert picture.shape[1] == 2 * 760
    assert span(drawn(picture))[0] == pytest.approx(0.9 * 2 * 760, abs=15)


@needs_data
@pytest.mark.parametrize("name", ["scans/ALS_Clip.laz", "formats/las/pdal_epsg_4326.las"])
def test_real_scans_fill_the_picture(show, name):
    run("view", DATA / name, "-o", "page.html")
    viewer = show("page.html")
    viewer.press("Top")
    mask = drawn(viewer.picture())
    assert 0.85 < (span(mask) / mask.shape[::-1]).max() < 0.97
    assert mask.mean() > 0.1

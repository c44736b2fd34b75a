"""Views and movement. Positions in the picture are checked against the yard's own measurements."""

import numpy as np
import pytest
from browser import coloured, drawn, middle, span
from program import run
from pytest import approx
from yard import BLUE, BLUE_POLE, RED, RED_POLE, lattice, write_yard


def poles(viewer):
    picture = viewer.picture()
    return np.array([middle(coloured(picture, colour)) for colour in (RED, BLUE)])


def test_top_and_side_views_are_true_to_scale(show, pages):
    viewer = show(pages / "colour.html").plain()
    assert 0.05 < drawn(viewer.picture()).mean() < 0.6

    viewer.press("Top")
    pixels_per_metre = (span(drawn(viewer.picture())) - 5) / [40, 20]
    assert pixels_per_metre[0] == approx(pixels_per_metre[1], rel=0.02)
    assert pixels_per_metre[0] * 40 > 0.85 * viewer.picture().shape[1]
    red, blue = poles(viewer)
    assert red - blue == approx((RED_POLE - BLUE_POLE) * [1, -1] * pixels_per_metre, abs=2)

    viewer.press("Side")
    picture = viewer.picture()
    assert span(coloured(picture, RED))[1] - 5 == approx(8 * pixels_per_metre[0], abs=3)
    red, blue = poles(viewer)
    assert red[0] - blue[0] == approx(15.123 * pixels_per_metre[0], abs=2)

    viewer.press("Side")  # Now looking east, so north is on the left.
    red, blue = poles(viewer)
    assert (red[0] - blue[0]) / (span(drawn(viewer.picture()))[0] - 5) == approx(6.544 / 20, abs=0.01)


def test_the_mouse_and_the_keys_pan_zoom_and_orbit(show, pages):
    viewer = show(pages / "colour.html").plain()
    viewer.page.keyboard.press("2")
    start = poles(viewer)
    viewer.drag((200, 200), (160, 230))
    assert poles(viewer) == approx(start + [-40, 30], abs=1)
    viewer.page.keyboard.press("ArrowDown")
    assert poles(viewer) == approx(start + [-40, 0], abs=1)

    cursor = np.array([300, 180])
    viewer.page.mouse.move(300, 180)
    viewer.page.mouse.wheel(0, -200)
    assert poles(viewer) - cursor == approx((start + [-40, 0] - cursor) * np.exp(0.4), abs=2)
    viewer.press("Fit")
    assert poles(viewer) == approx(start, abs=0.5)
    viewer.page.keyboard.press("-")
    assert np.diff(poles(viewer), axis=0) == approx(0.8 * np.diff(start, axis=0), abs=1.5)

    viewer.press("Fit")
    viewer.press("3D")
    start = poles(viewer)
    viewer.drag(start[1], start[1] + [0, 40], button="right")
    assert poles(viewer)[1] == approx(start[1] + [0, 40], abs=2)
    viewer.press("Fit")
    viewer.drag(start[1], start[1] + [60, 0])  # Around the pole that is held, the near side following.
    red, blue = poles(viewer)
    assert blue == approx(start[1], abs=2)
    assert red[1] < start[0][1] - 15


def test_fingers_pan_zoom_orbit_and_pick(show, pages):
    viewer = show(pages / "colour.html", size=(400, 700), has_touch=True, is_mobile=True).plain()
    before = poles(viewer)
    viewer.swipe([(200, 200)], [(260, 200)])
    assert np.abs(np.diff(poles(viewer), axis=0) - np.diff(before, axis=0)).max() > 15

    viewer["#view-top"].tap()
    viewer["#fit"].tap()
    start = poles(viewer)
    viewer.swipe([(200, 200)], [(170, 240)])
    assert poles(viewer) == approx(start + [-30, 40], abs=1)
    viewer.swipe([(120, 250), (280, 250)], [(160, 220), (240, 220)])
    assert poles(viewer) == approx((start + [-30, 40] - [200, 250]) / 2 + [200, 220], abs=2)
    assert viewer["#point"].is_hidden()

    viewer.page.touchscreen.tap(*poles(viewer)[0])
    assert viewer.pairs("#point")["x"] == "500035.123 m"
    assert viewer.page.evaluate("[visualViewport.scale, document.documentElement.scrollWidth]") == [1, 400]


def test_the_scanner_looks_around_from_where_it_stood(show, pages):
    viewer = show(pages / "colour.html").plain()
    viewer.press("Top")
    viewer.press("Scanner")
    picture = viewer.picture()
    height, width = picture.shape[:2]
    # The blue pole is 10 m due north, and ends 2.5 m above the scanner.
    pole = coloured(picture, BLUE)
    assert middle(pole)[0] == approx(width / 2, abs=1)
    rows = np.flatnonzero(pole.any(axis=1))
    focal_length = (height / 2 - rows[0] - 2.5) * 10 / 2.5
    assert rows[-1] == approx(height / 2 + focal_length * 1.5 / 10, abs=4)
    assert not coloured(picture, RED).any()

    viewer.drag((width - 20, 200), (width - 20 - np.arctan2(15.123, 3.456) * focal_length, 200))
    assert middle(coloured(viewer.picture(), RED))[0] == approx(width / 2, abs=10)


def test_the_user_places_a_scanner_that_the_file_does_not_give(show, pages):
    viewer = show(pages / "density.html").plain()
    viewer["#colour-by"].select_option("rgb")
    viewer.press("Top")
    red, blue = poles(viewer)
    viewer.press("Scanner")
    assert "where the scanner stood" in viewer["#hint"].text_content()
    viewer.page.mouse.click(blue[0] + 3, blue[1] + 100)
    assert viewer["#view-scanner"].get_attribute("aria-pressed") == "true"
    picture = viewer.picture()
    assert middle(coloured(picture, BLUE))[0] == approx(picture.shape[1] / 2, abs=1)


def test_a_click_gives_the_true_coordinates_and_values(show, pages):
    viewer = show(pages / "colour.html").plain()
    viewer.press("Top")
    viewer.page.mouse.click(*poles(viewer)[0])
    values = viewer.pairs("#point")
    assert [values[name] for name in "xyz"] == ["500035.123 m", "5000010.456 m", "108.00 m"]
    assert [values[name] for name in ("intensity", "classification", "red")] == ["800", "6 Building", "65535"]
    viewer.page.mouse.click(200, 390)
    assert viewer["#point"].is_hidden()

    viewer.page.mouse.dblclick(*poles(viewer)[1])
    picture = viewer.picture()
    assert middle(coloured(picture, BLUE)) == approx(np.array(picture.shape[1::-1]) / 2, abs=1)


@pytest.mark.parametrize(("unit", "across", "up"), [("m,ft", "m", "ft"), ("us-ft,mm", "US ft", "mm")])
def test_coordinates_and_heights_carry_their_own_unit(show, unit, across, up):
    np.save("scan.npy", lattice((0, 3), (0, 3), 1) + [100, 200, 30])
    run("view", "scan.npy", "-o", "page.html", "--unit", unit)
    viewer = show("page.html")
    viewer.press("Top")
    viewer.page.mouse.click(230, 200)
    assert viewer.pairs("#point") == {"x": f"101 {across}", "y": f"201 {across}", "z": f"30 {up}"}
    assert viewer["#colour-by option"].all_text_contents() == [f"Height, {up}"]


def test_a_cut_hides_what_is_above_it_from_sight_and_clicks(show, pages):
    viewer = show(pages / "colour.html").plain()
    viewer.press("Side")
    whole = viewer.picture()
    viewer["#cut"].fill("0.39")
    assert viewer["#cut-height"].text_content() == "103.12 m"
    cut = viewer.picture()
    assert (span(drawn(cut))[1] - 5) / (span(drawn(whole))[1] - 5) == approx(3.1 / 8, abs=0.02)
    viewer.press("Top")
    viewer.page.mouse.click(*poles(viewer)[0])
    assert viewer.pairs("#point")["z"] == "103.10 m"
    viewer["#cut"].fill("1")
    viewer.press("Side")
    assert np.array_equal(viewer.picture(), whole)


def test_a_flight_ends_where_a_jump_does(show, pages):
    pictures = []
    for motion in ("reduce", "no-preference"):
        viewer = show(pages / "colour.html", reduced_motion=motion).plain()
        viewer.page.mouse.dblclick(*poles(viewer)[1])
        pictures.append(viewer.picture())
    assert np.array_equal(*pictures)


def test_georeferenced_points_are_drawn_like_local_ones(show, pages):
    write_yard("local.las", corner=np.zeros(3))
    run("view", "local.las", "-o", "local.html", "--colour-by", "red")
    local, far = (drawn(show(page).picture()) for page in ("local.html", pages / "colour.html"))
    assert (local != far).sum() < 0.002 * local.sum()


def test_millimetres_stay_even_far_from_the_middle_of_a_survey(show):
    patch = lattice((0, 0.0095), (0, 0.0095), 0.001)
    np.save("scan.npy", np.vstack([patch + [500_000, 5_000_000, 0], patch + [700_000, 5_000_000, 0]]))
    run("view", "scan.npy", "-o", "page.html")
    viewer = show("page.html")
    viewer.press("Top")
    for _ in range(18):
        mask = drawn(viewer.picture())
        mask[:, : mask.shape[1] // 2] &= span(mask)[0] < 0.8 * mask.shape[1]  # Only the eastern patch.
        if span(mask)[0] > 100:
            break
        viewer.page.mouse.dblclick(*middle(mask))
        viewer.page.mouse.move(mask.shape[1] / 2, mask.shape[0] / 2)
        viewer.page.keyboard.type("+++")
    columns = np.flatnonzero(np.diff(mask.any(axis=0).astype(int)) == 1)
    assert len(columns) == 10
    assert np.ptp(np.diff(columns)) <= 1


@pytest.mark.parametrize("strays", [[[1e30, 0, 0]], [[0, 0, 0]] * 30])
def test_far_strays_do_not_spoil_the_first_view(show, strays):
    np.save("scan.npy", np.vstack([lattice((0, 30), (0, 30), 1) + [500_000, 5_000_000, 100], strays]))
    run("view", "scan.npy", "-o", "page.html")
    picture = show("page.html").picture()
    assert 0.85 < span(drawn(picture))[0] / picture.shape[1] < 0.95

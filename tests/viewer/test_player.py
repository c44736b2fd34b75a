"""A slab that moves east, in a page from `pointcl stream` with the test's own boxes and facts."""

import json
import re

import numpy as np
import pytest
from browser import coloured, drawn, middle, pixels, span
from playwright.sync_api import expect
from program import run
from serving import serving
from yard import lattice

# Classes take their colours in the order of their names.
ORANGE, PINK = (250, 146, 48), (240, 100, 210)
SENT, SKIPPED, STALE = (108, 196, 255), (85, 91, 102), (255, 107, 94)
MARKUP = "<img src=x>"
FRAMES, EMPTY = 6, 3
ORIGIN = np.array([500_000, 5_000_000, 100])


def slab(frame):
    xyz = lattice((0, 8), (0, 4), 0.25) + ORIGIN + (frame, 0, 0)
    return xyz[:0] if frame == EMPTY else xyz


def staged(frame):
    number = frame["frame"]
    centre = slab(0).mean(axis=0) + (number, 0, 0)
    sent, stale = number < 2, number >= 4
    return frame | {
        "time": number / 10,
        "boxes": [["car", 0.9, *centre, 4, 2, 1, 0], [MARKUP, 0.5, *(centre - (3, 1, 0)), 0.5, 0.5, 1, 0]],
        "truth": [["car", 1, *centre, 3, 1, 1, np.pi / 4]],
        "stale": stale,
        "source_frame": 0,
        "bytes": 43_100 * sent,
        "latency": 0.0556,
        "mean_iou": 0.42,
        "span": {"frames": 1, "sent": int(sent), "stale": int(stale)},
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replay")
    files = [folder / f"{MARKUP}{frame}.npy" for frame in range(FRAMES)]
    for frame, file in enumerate(files):
        np.save(file, slab(frame))
    with serving() as (_, address):
        stream = ["stream", "--server", address, "--unit", "m", "--rate", 1000]
        run(*stream, *files, "-o", folder / "plain.html")
        run(*stream, *files[:1] * 41, "--max-points", 1600, "-o", folder / "long.html")
    before, text, after = re.split(r'(?<=id="scene">)([^<]*)', (folder / "plain.html").read_text())
    scene = json.loads(text)
    scene["replay"]["frames"] = [staged(frame) for frame in scene["replay"]["frames"]]
    (folder / "staged.html").write_text(before + json.dumps(scene).replace("<", "\\u003c") + after)
    return folder


@pytest.fixture
def viewer(show, folder):
    viewer = show(folder / "staged.html", size=(900, 500)).plain()
    viewer["#box-labels"].uncheck()
    viewer.press("Top")
    viewer["#overlay"].focus()
    viewer.page.keyboard.type("---")
    return viewer


def shows(viewer, frame):
    expect(viewer["#frame-facts"]).to_contain_text(f"Frame {frame} ·")


def test_a_step_moves_the_points_and_their_boxes(viewer):
    places = []
    for _ in range(3):
        points, car = drawn(viewer.picture()), coloured(viewer.picture(outlines=True), PINK)
        metre = (span(points)[0] - 3) / np.ptp(slab(0)[:, 0])
        assert middle(car) == pytest.approx(middle(points), abs=2)
        assert span(car) == pytest.approx((4 * metre, 2 * metre), abs=4)
        places.append(middle(points)[0] / metre)
        viewer.press("Next frame")
    assert np.diff(places) == pytest.approx([1, 1], abs=0.1)
    assert not drawn(viewer.picture()).any()
    assert viewer["#status"].text_content() == "This frame has no points."


def test_only_the_frames_own_points_can_be_picked(viewer):
    first = drawn(viewer.picture())
    y, x = np.argwhere(first)[0] + 1
    viewer.page.mouse.click(float(x), float(y))
    assert float(viewer.pairs("#point")["x"].split()[0]) == pytest.approx(slab(0)[:, 0].min(), abs=0.01)
    viewer.page.keyboard.press("End")
    expect(viewer["#point"]).to_be_hidden()
    viewer.page.mouse.click(float(x + 6), float(y + 6))
    viewer.settle()
    assert viewer["#point"].is_hidden()


def test_stale_boxes_are_dashed_and_announced(viewer):
    solid = coloured(viewer.picture(outlines=True), PINK).sum()
    assert viewer["#stale-notice"].is_hidden()
    viewer["#scrubber"].fill("4")
    assert 0.2 * solid < coloured(viewer.picture(outlines=True), PINK).sum() < 0.7 * solid
    expect(viewer["#stale-notice"]).to_be_visible()


def test_truth_classes_and_captions_can_be_hidden(viewer):
    with_truth = viewer.picture(outlines=True)
    viewer.page.keyboard.press("t")
    without = viewer.picture(outlines=True)
    rows, columns = np.nonzero((with_truth - without).min(axis=2) > 40)
    assert np.corrcoef(columns, -rows)[0, 1] > 0.5, "A positive yaw turns from x towards y."
    viewer.page.get_by_label(MARKUP).uncheck()
    alone = viewer.picture(outlines=True)
    assert coloured(without, ORANGE).any() and coloured(without, PINK).any()
    assert coloured(alone, PINK).any() and not coloured(alone, ORANGE).any()
    viewer["#box-labels"].check()
    assert span(coloured(viewer.picture(outlines=True), PINK))[1] > span(coloured(alone, PINK))[1] + 8


def test_the_facts_and_the_timeline(viewer):
    facts = ["Frame 0 · 0.00 s", "sent 43.1 kB", "latency 55.6 ms", "boxes from frame 0", "mean IoU 0.42"]
    assert viewer["#frame-facts span"].all_text_contents() == [*facts, f"{MARKUP}0.npy"]
    assert viewer["img"].count() == 0
    assert viewer["#timeline-key > span"].all_text_contents() == ["2 sent", "4 skipped", "2 stale"]
    strip = pixels(viewer["#timeline"].screenshot(style="#scrubber { opacity: 0 }"))
    for colour, ends in [(SENT, (0, 0.3)), (SKIPPED, (0.3, 1)), (STALE, (0.7, 1))]:
        columns = np.flatnonzero(coloured(strip, colour).any(axis=0)) / strip.shape[1]
        assert (columns.min(), columns.max()) == pytest.approx(ends, abs=0.02)


def test_it_plays_by_the_clock_at_the_chosen_speed(show, folder):
    viewer = show(folder / "staged.html")
    clock, press = viewer.page.clock, viewer.page.keyboard.press
    clock.install(time=0)
    clock.pause_at(1000)
    for keys, milliseconds, frame, button in [
        (" ", 260, 2, "Pause"),
        (" ", 500, 2, "Play"),
        (",", 0, 1, "Play"),
        ("[ ", 320, 2, "Pause"),
        ("]]", 1000, 5, "Play"),
        (" ", 0, 0, "Pause"),
        (".", 500, 1, "Play"),
    ]:
        for key in keys:
            press(key)
        clock.run_for(milliseconds)
        assert viewer["#scrubber"].input_value() == str(frame)
        assert viewer["#play"].text_content() == button


def test_it_starts_by_itself_and_a_finger_scrubs(show, folder):
    viewer = show(folder / "plain.html", size=(360, 640), has_touch=True, reduced_motion="no-preference")
    shows(viewer, FRAMES - 1)
    assert viewer["#truth-label"].is_hidden()
    track = viewer["#scrubber"].bounding_box()
    assert track["x"] + track["width"] <= 360
    y = track["y"] + track["height"] / 2
    viewer.swipe([(track["x"] + track["width"] - 3, y)], [(track["x"] + 0.4 * track["width"], y)])
    shows(viewer, 2)
    viewer["#step-back"].tap()
    shows(viewer, 1)


def test_a_long_stream_says_what_it_left_out(show, folder):
    viewer = show(folder / "long.html")
    assert viewer["#summary"].text_content() == "A replay of 41 frames"
    assert re.search("one frame in 4.*thinned from about 512 points to 100", viewer["#notes"].text_content())
    viewer.press("Next frame")
    shows(viewer, 4)

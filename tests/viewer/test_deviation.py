"""A page of signed distances."""

import re
from pathlib import Path

import numpy as np
from browser import coloured, drawn, middle
from program import run
from yard import lattice

BLUE, WHITE, ORANGE = (40, 104, 216), (246, 246, 242), (214, 122, 8)


def test_colours_run_both_ways_from_zero_and_a_tolerance_isolates(show):
    Path("floor.obj").write_text("v -1 -1 0\nv 41 -1 0\nv 41 21 0\nv -1 21 0\nf 1 2 3 4\n")
    xyz = lattice((0, 40), (0, 20), 1)
    xyz[:, 2] = np.array([-0.02, 0, 0.02, 0.02])[xyz[:, 0].astype(int) // 10]
    np.save("scan.npy", xyz)
    run("sdf", "floor.obj", "--points", "scan.npy", "--sign", "sheet", "--unit", "m", "-o", "page.html")
    viewer = show("page.html").plain()
    viewer.press("Top")
    picture = viewer.picture()
    low, level, high = (coloured(picture, colour) for colour in (BLUE, WHITE, ORANGE))
    assert np.array_equal(low | level | high, drawn(picture))
    assert middle(low)[0] < middle(level)[0] < middle(high)[0]
    assert viewer["#colour-by option"].first.text_content() == "Signed distance (behind < 0), m"
    assert not re.search(r"\b(thin|dense)", viewer["#colour"].inner_text().lower())

    viewer.type("#threshold-value", "0.01")
    assert viewer["#threshold-count"].text_content().startswith("600 of the 800 points")
    assert not coloured(viewer.picture(), WHITE).any()
    for side, count in [("within", 200), ("above", 400)]:
        viewer["#threshold-side"].select_option(side)
        assert viewer["#threshold-count"].text_content().startswith(f"{count} of")

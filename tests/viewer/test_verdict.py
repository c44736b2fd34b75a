"""The report of `pointcl coverage`."""

import json
from pathlib import Path

import numpy as np
from browser import coloured, drawn, middle, span
from program import report
from pytest import approx
from yard import lattice, region, write_las, write_yard

WHITE = (255, 255, 255)


def test_voids_are_outlined_where_they_lie_and_a_click_goes_to_one(show):
    xyz = lattice((0.125, 40), (0.125, 20), 0.25)
    x, y = xyz[:, :2].T
    holes = ((abs(x - 30) < 4) & (abs(y - 14) < 3)) | ((abs(x - 8) < 2) & (abs(y - 6) < 2))
    write_las("scan.las", xyz[~holes])
    report("coverage", "scan.las", "--spacing", 0.5, "-o", "page.html", status=3)
    viewer = show("page.html").plain()
    assert viewer["#verdict-word"].text_content() == "Fail"
    assert viewer["#verdict-headline"].text_content().startswith("There are 2 voids")
    places = viewer["#place-list .grow"]
    assert places.all_text_contents() == ["48 m² at 500030.00, 5000014.00", "16 m² at 500008.00, 5000006.00"]
    assert viewer.pairs("#facts")["Voids"].startswith("64 m² in all")

    ground, outlined = drawn(viewer.picture()), viewer.picture(outlines=True)
    pixels_per_metre = span(ground)[0] / 40
    pink = (outlined[..., 0] > outlined[..., 1] + 50) & (outlined[..., 2] > outlined[..., 1] + 50)
    assert span(pink) == approx(np.array([28, 13]) * pixels_per_metre, abs=5)
    assert middle(pink)[0] > middle(ground)[0]

    places.last.click()
    hole = ~drawn(viewer.picture())
    rows, columns = hole.shape
    assert hole[rows // 2 - 30 : rows // 2 + 30, columns // 2 - 30 : columns // 2 + 30].all()
    assert span(coloured(viewer.picture(outlines=True), WHITE))[0] > 8 * pixels_per_metre


def test_regions_pass_or_fail_by_name_and_one_that_was_missed_is_in_the_picture(show):
    write_yard("yard.las")
    names = ["<b>West</b> &amp; é", "East", "</script>Beyond"]
    boxes = [(2, 2, 18, 15), (22, 2, 33, 18), (60, 2, 80, 6)]
    features = [region(name, box, spacing=0.5) for name, box in zip(names, boxes, strict=True)]
    Path("regions.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    report("coverage", "yard.las", "--regions", "regions.geojson", "-o", "page.html", status=3)
    viewer = show("page.html")
    assert viewer["#region-list .name"].all_text_contents() == names and viewer["b"].count() == 0
    assert viewer["#region-list .badge"].all_text_contents() == ["pass", "fail", "fail"]
    assert [text.split(":")[0] for text in viewer["#place-list .grow"].all_text_contents()] == names[1:]
    assert viewer["#region-new"].is_hidden()
    picture = viewer.picture()
    assert span(drawn(picture))[0] == approx(0.9 * picture.shape[1] * 40 / 80, abs=8)

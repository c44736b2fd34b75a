"""Colouring, legends, the threshold and the display settings."""

import numpy as np
import pytest
from browser import coloured, drawn, middle, pixels, span
from program import report, run
from pytest import approx
from scipy.spatial.distance import pdist
from small_models import Probe
from yard import BLUE, GREY, RED, lattice

DIMMED = (77, 82, 89)


def halves(picture):
    """The west and the east of the yard from above, without the seam."""
    width = picture.shape[1]
    return picture[:, : int(0.45 * width)], picture[:, int(0.55 * width) :]


def mean_colour(picture):
    return picture[drawn(picture)].mean(axis=0)


@pytest.mark.parametrize(("measure", "threshold", "unit"), [("density", 0.15, "1/m"), ("spacing", 0.7, "m")])
def test_thin_areas_are_red_and_the_threshold_isolates_them(show, pages, measure, threshold, unit):
    viewer = show(pages / f"{measure}.html").plain()
    viewer.press("Top")
    west, east = map(mean_colour, halves(viewer.picture()))
    assert west[1] > west[0] + 40 and east[0] > east[1] + 40
    assert viewer["#threshold-unit"].text_content() == unit

    viewer.type("#threshold-value", str(threshold).replace(".", ","))
    values = np.load(pages / f"{measure}.npy")
    thin = (values < threshold if measure == "density" else values > threshold).sum()
    assert viewer["#threshold-count"].text_content().startswith(f"{thin:,} of the {len(values):,} points")
    west, east = halves(viewer.picture())
    assert drawn(west).any() and np.array_equal(coloured(west, DIMMED), drawn(west))
    assert coloured(east, DIMMED).sum() < 0.05 * drawn(east).sum()

    viewer["#dim-rest"].uncheck()
    west, east = halves(viewer.picture())
    assert not drawn(west).any() and drawn(east).any()
    viewer.page.mouse.click(100, 200)
    assert viewer["#point"].is_hidden()
    viewer["#threshold-side"].select_option("denser")
    assert viewer["#threshold-count"].text_content().startswith(f"{len(values) - thin:,} of")

    viewer["#threshold-side"].select_option("all")
    viewer["#colour-blind"].check()
    west, east = map(mean_colour, halves(viewer.picture()))
    assert west[2] > west[0] + 40 and east[0] > east[2] + 40


def test_the_slider_and_the_histogram_share_an_axis_in_real_units(show):
    xyz = lattice((0, 50), (0, 20), 1)
    xyz[:, 2] = np.where(xyz[:, 0] < 10, 200, 210)
    np.save("scan.npy", xyz)
    run("view", "scan.npy", "-o", "page.html", "--unit", "m")
    viewer = show("page.html")
    assert viewer["#colour-by option"].all_text_contents() == ["Height, m"]
    viewer["#threshold"].fill("0.3")
    assert viewer["#threshold-value"].input_value() == "203"
    assert viewer["#threshold-count"].text_content() == "200 of the 1,000 points drawn (20 %)"

    viewer["#threshold-side"].select_option("all")
    histogram = pixels(viewer["#histogram"].screenshot())[:70]
    bars = (~coloured(histogram, histogram[0, 0])).sum(axis=0)[[12, histogram.shape[1] // 2, -14]]
    assert bars[1] == 0 and bars[2] / bars[0] == approx(4, rel=0.1)

    viewer.type("#threshold-value", "1,200")
    assert "1.200 or as 1200" in viewer["#threshold-count"].text_content()


def test_true_colour_labels_and_numbers(show, pages):
    viewer = show(pages / "colour.html").plain()
    picture = viewer.picture()
    red, blue = coloured(picture, RED), coloured(picture, BLUE)
    assert red.any() and blue.any() and np.array_equal(drawn(picture), red | blue | coloured(picture, GREY))

    viewer["#colour-by"].select_option("classification")
    rows = viewer["#labels label"]
    assert rows.all_text_contents() == ["2 Ground6,921", "5 High vegetation80", "6 Building160"]
    swatch = rows.last.locator(".swatch").evaluate("e => e.style.background.match(/\\d+/g).map(Number)")
    assert np.array_equal(coloured(viewer.picture(), swatch), red)
    rows.first.click()
    assert span(drawn(viewer.picture()))[0] == span(red | blue)[0]

    viewer["#colour-by"].select_option("intensity")
    picture = viewer.picture()
    top = tuple(np.argwhere(red)[0])
    assert picture[top].sum() > mean_colour(picture).sum() + 100
    assert middle(drawn(picture)) != approx(middle(red | blue), abs=20)


def test_twenty_labels_can_be_told_apart_whatever_their_numbers(show):
    labels = [0, 1, 2, 10, 11, 30, 40, 44, 48, 50, 51, 52, 70, 71, 72, 80, 81, 99, 252, 255]
    with open("scan.csv", "w") as file:
        file.write("\n".join(["x,y,z,label", *(f"{i},0,0,{label}" for i, label in enumerate(labels))]))
    run("view", "scan.csv", "-o", "page.html", "--colour-by", "label")
    viewer = show("page.html").plain()
    viewer.press("Top")
    picture = viewer.picture()
    colours = np.unique(picture[drawn(picture)], axis=0)
    assert len(colours) == 20 and pdist(colours).min() > 45


def test_point_size_and_shading(show, pages):
    viewer = show(pages / "colour.html")
    shaded, plain = viewer.picture(), viewer.plain().picture()
    assert np.array_equal(drawn(shaded), drawn(plain))
    assert (shaded <= plain).all()
    # Where a pole stands in front of the ground, the ground is outlined.
    beside = np.roll(coloured(plain, BLUE), 1, axis=1) & coloured(plain, GREY)
    assert beside.any() and shaded[beside].mean() < 0.7 * 160 < shaded[coloured(plain, GREY)].mean()

    viewer.press("Top")
    for size in (2, 8):
        viewer["#point-size"].fill(str(size))
        assert span(coloured(viewer.picture(), RED)) == approx([size, size], abs=1)


def test_values_that_are_missing_or_infinite(show):
    values = ["nan", "inf", "-inf", "0.25", "0.5"]
    rows = [f"{10 * i},0,0,{value}" for i, value in enumerate(values)]
    with open("scan.csv", "w") as file:
        file.write("\n".join(["x,y,z,echo", *rows]))
    run("view", "scan.csv", "-o", "page.html", "--colour-by", "echo")
    viewer = show("page.html").plain()
    viewer.press("Top")
    assert "1 point without a value" in viewer["#threshold-count"].text_content()
    picture = viewer.picture()
    places = picture.shape[1] * np.linspace(0.05, 0.95, 5)
    missing, above, below, low, high = (tuple(picture[200, int(x)]) for x in places)
    assert (above, below) == (high, low) and len({missing, low, high}) == 3
    for x, text in zip(places, ["none", "∞", "-∞", "0.25", "0.5"], strict=True):
        viewer.page.mouse.click(x, 200)
        assert viewer.pairs("#point")["echo"] == text
        viewer.press("Close")


def test_the_legend_of_a_prediction_has_the_models_names(show):
    np.save("scan.npy", np.random.default_rng(1).random((600, 6)))
    # As LAS classes, the same numbers would have other names.
    found = report("infer", Probe().path, "scan.npy", "--field", "classification", "-o", "page.html")
    expected = [f"{row['class']} {row['name']}{row['points']}" for row in found["classes"] if row["points"]]
    assert len(expected) > 1 and show("page.html")["#labels label"].all_text_contents() == expected

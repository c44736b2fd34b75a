from pathlib import Path

import numpy as np
import pointcl
from browser import BACKGROUND, drawn, pixels
from playwright.sync_api import expect


def test_the_viewer_draws_inside_a_notebooks_output_and_names_stay_text(browser):
    name = '"></iframe><h1>&amp;'
    cloud = pointcl.Cloud(np.random.default_rng(1).random((5000, 3)))
    cloud["height"] = cloud.xyz[:, 2]
    cloud[name] = cloud.xyz[:, 0]
    output = pointcl.view(cloud, "height", height=400)._repr_html_()
    Path("notebook.html").write_text(f"<!doctype html><meta charset=utf-8>{output}{output}")
    page = browser.new_page(viewport={"width": 800, "height": 900}, reduced_motion="reduce")
    errors = []
    page.on("pageerror", errors.append)
    page.goto(Path("notebook.html").resolve().as_uri())
    assert page.locator("iframe").count() == 2 and page.locator("h1").count() == 0
    for frame in page.frames[1:]:
        expect(frame.get_by_role("complementary")).to_contain_text("5,000 points")
        frame.locator("#stage[aria-busy=false]").wait_for()
        picture = pixels(frame.locator("#stage").screenshot())
        assert 0.05 < drawn(picture).mean() < 0.9 and (picture == BACKGROUND).all(axis=2).any()
    page.close()
    assert errors == []

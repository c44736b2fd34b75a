from pathlib import Path

import pytest
from browser import Viewer, launch
from playwright.sync_api import sync_playwright
from program import run
from yard import write_yard


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def browser(playwright):
    return launch(playwright)


@pytest.fixture
def show(browser):
    """Opens a file or an address. Its console must stay clean, and it must ask nobody else."""
    opened = []

    def open_page(place, **options):
        url = place if str(place).startswith("http://") else Path(place).resolve().as_uri()
        opened.append((url, Viewer(options.pop("browser", browser), url, **options)))
        return opened[-1][1]

    yield open_page
    for _, viewer in opened:
        viewer.page.close()
    for url, viewer in opened:
        assert viewer.complaints() == []
        if url.startswith("file:"):
            assert viewer.requests == [url]
        else:
            assert all(request.startswith(url.split("?")[0]) for request in viewer.requests)


@pytest.fixture(scope="session")
def pages(tmp_path_factory):
    """The yard in true colour, and by each measure."""
    folder = tmp_path_factory.mktemp("pages")
    scan = folder / "yard.las"
    write_yard(scan)
    run(
        "view",
        scan,
        "-o",
        folder / "colour.html",
        "--colour-by",
        "red",
        "--scanner",
        500_020,
        5_000_007,
        101.5,
    )
    run("density", scan, "-o", folder / "density.html", "-o", folder / "density.npy")
    run("density", scan, "-o", folder / "spacing.html", "-o", folder / "spacing.npy", "--measure", "spacing")
    return folder

"""Drives the viewer as a user does: by its controls, and by looking at the picture."""

import io
import shutil

import numpy as np
from PIL import Image
from playwright.sync_api import expect

BACKGROUND = (30, 33, 39)
# This list replaces Playwright's. The first five would use the network; the address bar's pop-ups, which each
# new window loads, would take nearly half the time.
UNWANTED_FEATURES = (
    "MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,PreconnectToSearch,AimEnabled,"
    "PaintHolding,WebUIOmniboxPopup,WebUIOmniboxAimPopup"
)
expect.set_options(timeout=60_000)


def launch(playwright, *flags):
    chromium = shutil.which("chromium")
    assert chromium, "The viewer's tests need chromium on the PATH."
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    software = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-compositing"]
    lean = f"--disable-features={UNWANTED_FEATURES}"
    return playwright.chromium.launch(executable_path=chromium, args=[*offline, *software, lean, *flags])


class Viewer:
    def __init__(self, browser, url, size=(760, 400), **options):
        viewport = {"width": size[0], "height": size[1]}
        self.page = browser.new_page(**{"viewport": viewport, "reduced_motion": "reduce"} | options)
        self.page.set_default_timeout(60_000)
        self.messages, self.requests = [], []
        self.page.on("console", lambda message: self.messages.append(message.text))
        self.page.on("pageerror", lambda error: self.messages.append(f"Uncaught: {error}"))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)
        expect(self["#status"]).not_to_contain_text("Loading")

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def complaints(self):
        # The browser reads each frame back to show it without a GPU, and remarks on that itself.
        return [message for message in self.messages if "GPU stall due to ReadPixels" not in message]

    def settle(self):
        """Waits for frames, since wheel steps and new sizes reach the page with the next one."""
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        self["#stage[aria-busy=false]"].wait_for()

    def picture(self, outlines=False):
        """The points alone, or with what is drawn over them."""
        self.settle()
        hidden = "#stage > :not(canvas)" + ("" if outlines else ", #overlay")
        png = self.page.screenshot(clip=self["#stage"].bounding_box(), style=hidden + " { opacity: 0 }")
        return pixels(png)

    def plain(self):
        """Without shading, the picture has the legend's own colours."""
        self["#shading"].uncheck()
        return self

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def type(self, selector, text):
        self[selector].fill(text)
        self[selector].press("Enter")

    def drag(self, start, end, **options):
        self.page.mouse.move(*start)
        self.page.mouse.down(**options)
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up(**options)

    def swipe(self, starts, ends):
        """One finger for each start."""
        session = self.page.context.new_cdp_session(self.page)
        for kind, share in [("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1), ("touchEnd", None)]:
            places = [] if share is None else (1 - share) * np.array(starts) + share * np.array(ends)
            points = [{"x": float(x), "y": float(y), "id": i} for i, (x, y) in enumerate(places)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def pairs(self, selector):
        names, values = (self[f"{selector} {tag}"].all_text_contents() for tag in ("dt", "dd"))
        return dict(zip(names, values, strict=True))


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def drawn(picture):
    return np.abs(picture - BACKGROUND).max(axis=2) > 6


def coloured(picture, colour):
    return np.abs(picture - colour).max(axis=2) <= 12


def middle(mask):
    assert mask.any()
    return np.argwhere(mask).mean(axis=0)[::-1] + 0.5


def span(mask):
    """Width and height."""
    return np.ptp(np.argwhere(mask), axis=0)[::-1] + 1

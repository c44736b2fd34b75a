"""Runs `pointcl watch` on the folder `site`, and talks to it as its page does."""

import http.client
import json
import os
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

import laspy
import numpy as np
import pyproj
from program import PROGRAM
from scene import decoded

SITE = Path("site")
CORNER = np.array([500_000, 5_000_000, 100])
PATIENCE = 120


def ground(points, seed, size=20, at=(0, 0)):
    """Hills that hold a scan in all six directions, on a grid of millimetres."""
    x, y = (np.random.default_rng(seed).random((points, 2)) * size + at).T
    z = np.sin(x / 2) + np.cos(y / 3) + np.sin(x * y / 40) / 2
    return np.column_stack([x, y, z]).round(3) + CORNER


def write_las(path, xyz, crs="EPSG:32610"):
    """The file appears whole. Returns the points as it stores them."""
    header = laspy.LasHeader(point_format=6, version="1.4")
    header.scales, header.offsets = np.full(3, 0.001), np.floor(xyz.min(axis=0))
    header.add_crs(pyproj.CRS(crs))
    las = laspy.LasData(header)
    las.xyz, las.intensity = xyz, np.arange(len(xyz)) % 1000
    las.write("unfinished.las")
    os.replace("unfinished.las", path)
    return las.xyz


def turn(degrees, about, shift):
    """A pose as a 4x4 matrix."""
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    pose = np.eye(4)
    pose[:2, :2] = [[cosine, -sine], [sine, cosine]]
    pose[:3, 3] = about - pose[:3, :3] @ about + shift
    return pose


def moved(xyz, pose):
    return xyz @ pose[:3, :3].T + pose[:3, 3]


def region(name, box, **properties):
    (west, south), (east, north) = np.reshape(box, (2, 2)) + CORNER[:2].astype(float)
    ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    return {"type": "Feature", "geometry": geometry, "properties": {"name": name, **properties}}


def collection(*features):
    return json.dumps({"type": "FeatureCollection", "features": features})


def wait_for(condition):
    end = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < end
        time.sleep(0.02)
    return result


class Watch:
    def __init__(self, *options, prefix=()):
        command = [*prefix, PROGRAM, "watch", SITE, "--quiet", "--port", 0, *options]
        self.process = subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, text=True)
        self.url = urlsplit(self.process.stdout.readline().strip())
        self.token = self.url.query.removeprefix("token=")

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def request(self, path, method="GET", body=None, **headers):
        """Gives the response, with its `text`. A header Like_This is sent as Like-This."""
        connection = http.client.HTTPConnection("127.0.0.1", self.url.port, timeout=PATIENCE)
        connection.request(
            method, path, body, {key.replace("_", "-"): value for key, value in headers.items()}
        )
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def get(self, path):
        response = self.request(path, Authorization=f"Bearer {self.token}")
        assert response.status == 200, response.text
        return json.loads(response.text)

    def put(self, body, **headers):
        usual = {"Content_Type": "application/json", "If_Match": self.get("/state")["regions_revision"]}
        return self.request("/regions", "PUT", body, **usual | headers)

    def until(self, condition):
        """The first state that meets the condition, with its scans by name."""
        end, query = time.monotonic() + PATIENCE, ""
        while True:
            state = self.get("/state" + query)
            state["scans"] = {scan["name"]: scan for scan in state["scans"]}
            if condition(state):
                return state
            assert time.monotonic() < end, state
            query = f"?after={state['revision']}"

    def scan(self, name, status="merged", **values):
        wanted = {"status": status, **values}.items()
        return self.until(lambda state: wanted <= state["scans"].get(name, {}).items())["scans"][name]

    def scene(self, points=None):
        """Waits for a scene of that many points."""
        self.until(lambda _: points in (None, self.get("/scene")["points"]))
        return decoded(self.get("/scene"))

"""The routes of `pointcl watch`, its regions, and whom it answers."""

import gzip
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyproj
import pytest
from program import refusal, report
from scene import scene_of
from watching import PATIENCE, SITE, collection, ground, region, write_las

REGIONS = SITE / "regions.geojson"
YARD = region("Yard </script>", (2, 2, 8, 8), spacing=0.5, owner={"id": 7})


def names(state):
    return [feature["properties"]["name"] for feature in state["regions"]["features"]]


def test_a_page_is_told_of_changes(watch):
    server = watch()
    assert "<canvas" in server.request("/").text and server.scene()["shown"] == 0
    state = server.get("/state")
    assert (state["format"], state["version"], state["scans"], state["verdict"]) == (
        "pointcl-live",
        1,
        [],
        None,
    )
    with ThreadPoolExecutor() as pool:
        answers = [pool.submit(server.get, f"/state?after={state['revision']}") for _ in range(3)]
        write_las(SITE / "scan.las", ground(500, 1))
        assert all(answer.result()["scans"][0]["name"] == "scan.las" for answer in answers)
    assert server.request("/state?after=soon").status == 400


def test_regions_are_saved_and_nobody_overwrites_another(watch):
    write_las(SITE / "scan.las", ground(500, 1))
    server = watch()
    old = server.get("/state")["regions_revision"]
    assert server.put(collection(YARD)).status == 200
    assert json.loads(REGIONS.read_text())["features"] == [YARD]
    assert server.get("/state")["regions"]["features"][0]["properties"] == YARD["properties"]

    assert server.put(collection(), If_Match=old).status == 412
    assert server.request("/regions", "PUT", collection(), Content_Type="application/json").status == 428
    assert server.put(collection(), Content_Type="text/plain").status == 415
    for body in ("", "{", "[" * 100_000, collection(region("Bad", (0, 0, 1, 1), spacing=-1))):
        assert server.put(body).status == 400
    assert json.loads(REGIONS.read_text())["features"] == [YARD]


def test_regions_that_people_edit_are_followed(watch):
    write_las(SITE / "scan.las", ground(500, 1))
    server = watch()
    to_degrees = pyproj.Transformer.from_crs(32610, 4326, always_xy=True)
    ring = YARD["geometry"]["coordinates"][0]
    in_degrees = {"type": "Polygon", "coordinates": [list(to_degrees.itransform(ring))]}
    REGIONS.write_text(collection(YARD | {"geometry": in_degrees}))
    state = server.until(lambda state: state["verdict"] and state["scans"]["scan.las"]["status"] == "merged")
    assert (
        np.abs(np.subtract(state["regions"]["features"][0]["geometry"]["coordinates"][0], ring)).max() < 1e-3
    )

    REGIONS.write_text("{ half a thought")
    assert names(server.until(lambda state: "not GeoJSON" in state["regions_error"])) == ["Yard </script>"]
    assert server.put(collection(region("No spacing", (0, 0, 5, 5)))).status == 200
    assert (SITE / ".pointcl" / "regions.broken.geojson").read_text() == "{ half a thought"
    assert server.until(lambda state: "spacing" in state["regions_error"])["verdict"] is None
    REGIONS.unlink()
    assert server.until(lambda state: not names(state))["regions_error"] == ""


@pytest.mark.parametrize("crs", ["EPSG:32610", "EPSG:2992"])
def test_the_verdict_is_that_of_coverage(watch, crs):
    REGIONS.write_text(collection(YARD, region("Edge", (10, 3, 26, 9), z_min=90, z_max=110)))
    server, inputs, verdicts = watch("--spacing", 0.5), [], []
    assert not server.until(lambda state: state["verdict"])["verdict"]["passed"]
    first = ground(8000, 1)
    for name, xyz in [("a.las", first), ("b.las", first[:3000]), ("c.las", ground(8000, 2, at=(12, 0)))]:
        inputs.append(SITE / name)
        write_las(inputs[-1], xyz, crs)
        server.scan(name)
        verdicts.append(server.until(lambda state: state["verdict"])["verdict"])
        status = 0 if verdicts[-1]["passed"] else 3
        report(
            "coverage", *inputs, "--regions", REGIONS, "--spacing", 0.5, "-o", "report.html", status=status
        )
        assert verdicts[-1] == scene_of("report.html")["verdict"]
    assert [verdict["regions_passed"] for verdict in verdicts] == [[True, False], [True, False], [True, True]]
    server.kill()

    assert report("watch", SITE, "--once", "--spacing", 0.5, "-o", "site.html")["passed"]
    assert scene_of("site.html")["verdict"] == verdicts[-1]
    inputs[-1].unlink()
    assert report("watch", SITE, "--once", "--spacing", 0.5, "--min-share", 0.3)["passed"]


def test_a_geocentric_site_gets_no_verdict(watch):
    write_las(SITE / "scan.las", ground(500, 1), "EPSG:4978")
    REGIONS.write_text(collection(YARD))
    assert watch().until(lambda state: "geocentric" in state["regions_error"])["verdict"] is None


def test_it_listens_on_loopback_alone(watch):
    server = watch()
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{server.url.port:04X}")]
    assert server.url.hostname == "127.0.0.1" and listening == [f"0100007F:{server.url.port:04X}"]
    Path("other").mkdir()
    assert "in use" in refusal("watch", "other", "--port", server.url.port)


def test_other_hosts_and_origins_are_refused(watch):
    server = watch()
    port = server.url.port
    for host in (f"localhost:{port}", f"[::1]:{port}", "127.0.0.1:9000"):
        assert server.request("/state", Host=host, Origin=f"http://{host}").status == 200
    for host in (f"site.example:{port}", "localhost.site.example", "127.0.0.1.site.example", "192.0.2.1", ""):
        assert server.request("/", Host=host).status == server.put(collection(YARD), Host=host).status == 403
    for origin in ("http://site.example", "null", f"http://127.0.0.1:{port + 1}"):
        assert server.request("/scene", Origin=origin).status == 403
        assert server.put(collection(YARD), Origin=origin).status == 403
    assert not REGIONS.exists()


def test_no_file_is_served(watch):
    write_las(SITE / "scan.las", ground(500, 1))
    REGIONS.write_text(collection(YARD))
    Path("beside.txt").write_text("private")
    server = watch()
    for path in (
        "/scan.las",
        "/regions.geojson",
        "/.pointcl/state.json",
        "/../beside.txt",
        "/%2e%2e/beside.txt",
    ):
        response = server.request(path)
        assert (response.status, response.text) == (404, "there is no such page\n")
    assert server.request("/state", "POST", "{}").status == server.request("/regions", "DELETE").status == 405
    assert json.loads(server.request("/state", Range="bytes=5-99999999").text)["format"] == "pointcl-live"


def test_requests_are_limited_in_size(watch):
    server = watch()
    padded = collection(YARD).encode().ljust(5 << 20)
    assert server.put(padded).status == 413
    assert server.put(iter([padded[: 1 << 20], padded[1 << 20 :]])).status == 413
    assert server.put(gzip.compress(padded), Content_Encoding="gzip").status == 413
    with (
        socket.create_connection(("127.0.0.1", server.url.port), PATIENCE) as connection,
        suppress(ConnectionError),
    ):
        connection.sendall(
            b"GET /state HTTP/1.1\r\nHost: localhost\r\n" + b"Filler: 1\r\n" * 10_000 + b"\r\n"
        )
        assert not connection.recv(100).startswith(b"HTTP/1.1 200")
    assert not REGIONS.exists()
    assert server.put(padded[: 4 << 20]).status == 200


def test_another_address_needs_a_token(watch):
    server = watch("--host", "0.0.0.0")
    assert len(server.token) == 32
    for path in ("/", "/state", "/scene", f"/state?token={server.token}", f"/?token={server.token[:-1]}"):
        assert server.request(path).status == server.request(path, Authorization="Bearer wrong").status == 401
    assert server.put(collection(YARD)).status == 401 and not REGIONS.exists()

    assert server.request(f"/?token={server.token}", Host="192.0.2.1:8642").status == 200
    assert server.request(f"/?token={server.token}", Host="site.example").status == 403
    assert server.put(collection(YARD), Authorization=f"Bearer {server.token}").status == 200
    server.kill()
    assert watch("--host", "0.0.0.0").token != server.token

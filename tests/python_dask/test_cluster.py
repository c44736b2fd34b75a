"""A real cluster of worker processes on loopback, against one process."""

import dataclasses
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import laspy
import numpy as np
import pointcl
import pointcl.dask
import pytest
from distributed import Client, LocalCluster
from gis import SITE, lattice, outside, rectangle, save_las, save_regions
from pointcl import _worker, survey
from program import DATA, assert_density, needs_data, run
from pytest import approx
from scene import scene_of
from small_models import Probe


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
        local_directory=tmp_path_factory.mktemp("workers"),
    ) as cluster:
        with Client(cluster) as connected:
            yield connected


def cut(path, across):
    """Tiles of about equal counts."""
    las = laspy.read(path)
    column, row = (np.searchsorted(np.quantile(v, np.arange(1, across) / across), v) for v in (las.X, las.Y))
    Path("tiles").mkdir()
    for number in np.unique(column * across + row):
        las[column * across + row == number].write(f"tiles/{number:02}.laz")
    return sorted(Path("tiles").iterdir())


@pytest.fixture
def tiles():
    run("simulate", "--scene", "airborne", "--points", 60_000, "-o", "whole.laz")
    return cut("whole.laz", 4)


def joined(folder, field):
    return np.concatenate([getattr(laspy.read(path), field) for path in sorted(Path(folder).glob("*.laz"))])


def flat(value):
    if dataclasses.is_dataclass(value):
        return flat([item for name, item in vars(value).items() if name != "report"])
    if isinstance(value, dict | list | tuple):
        return [leaf for item in (value.items() if isinstance(value, dict) else value) for leaf in flat(item)]
    return [value]


def test_density_equals_one_process_and_a_second_run_skips(client, tiles):
    found = pointcl.dask.density(client, tiles, out_dir="out", k=8)
    assert (found.points, found.failures, len(found.results)) == (60_000, [], 16)
    survey.density(tiles, out_dir="single", k=8)
    assert joined("out", "density") == approx(joined("single", "density"), rel=1e-4)
    assert_density(joined("out", "density"), joined("out", "xyz"), 8)
    again = pointcl.dask.density(client, tiles, out_dir="out", k=8)
    assert again.points == 0 and all(report.skipped for report in again.results.values())


def test_a_lone_point_finds_neighbours_in_far_tiles_and_a_bad_tile_is_named(client):
    random = np.random.default_rng(1)
    save_las("lone.laz", np.array([[0.0, 0, 0], [1, 1, 1]]), crs=2222)
    save_las("far.laz", random.random((500, 3)) * 10 + [900, 0, 0], crs=2222)
    save_las("none.laz", np.empty((0, 3)), crs=2222)
    Path("bad.laz").write_bytes(Path("far.laz").read_bytes()[:-2000])
    with pytest.warns(pointcl.DataWarning, match="bad.laz"):
        found = pointcl.dask.density(client, sorted(Path().glob("*.laz")), out_dir="out")
    assert len(found.failures) == 1 and "bad.laz" in found.failures[0] and len(found.results) == 3
    assert_density(joined("out", "density"), joined("out", "xyz") * 0.3048)


def test_only_takes_names_and_paths(client, tiles):
    found = pointcl.dask.density(client, tiles, out_dir="out", only=[tiles[5], tiles[2].name])
    assert list(found.results) == [tiles[2].absolute(), tiles[5].absolute()]


def test_far_tiles_must_agree_on_their_unit(client):
    points = np.random.default_rng(1).random((500, 3)) * 10
    for number, crs in enumerate([32612, 32612, 32613, 2222]):
        save_las(f"{number}.laz", points + [5000 * number, 0, 0], crs=crs)
    tiles = sorted(Path().glob("*.laz"))
    with pytest.warns(pointcl.DataWarning, match="different coordinate systems"):
        assert pointcl.dask.density(client, tiles[:3], out_dir="metres").points == 1500
    with pytest.raises(pointcl.DataError, match="different units"):
        pointcl.dask.density(client, tiles, out_dir="mixed")
    assert not list(Path().glob("mixed/*.laz"))


def test_a_task_opens_only_the_tiles_near_its_own(client, tiles):
    boxes = [client.submit(_worker.measure, path.absolute(), {}).result()[:2] for path in tiles]
    tiles[-1].unlink()
    spread = _worker.Survey(boxes, {"out_dir": Path("out").absolute()})
    report = client.submit(_worker.density, boxes[0][0], spread, {}).result()
    assert report.failures == [] and report.points > 1000


def test_inference_equals_one_process_bit_for_bit_though_a_worker_is_killed(client, tiles):
    workers = client.run(os.getpid)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(pointcl.dask.infer, client, "airborne", tiles, out_dir="out")
        while len(list(Path("out").glob("*.laz"))) < 3 and not running.done():
            time.sleep(0.005)
        busy = next(address for address, keys in client.processing().items() if keys)
        os.kill(workers[busy], signal.SIGKILL)
        assert len(list(Path("out").glob("*.laz"))) < len(tiles)
        found = running.result()
    assert (found.failures, len(found.results)) == ([], 16)
    survey.infer("airborne", tiles, out_dir="single")
    for field in ("classification", "confidence"):
        assert np.array_equal(joined("out", field), joined("single", field))
    assert sorted(os.listdir("out")) == sorted(os.listdir("single"))
    client.wait_for_workers(2)
    assert sorted(client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.workers))) != sorted(
        workers
    )


def test_each_worker_of_a_machine_has_a_place_of_its_own(client):
    places = [
        client.submit(lambda: _worker._place_on_machine(), workers=[address], pure=False).result()
        for address in client.run(os.getpid)
    ]
    assert sorted(places) == [0, 1]


def test_another_model_takes_each_file_alone(client):
    model = Probe(channels=["position"]).path
    for number in range(3):
        save_las(f"{number}.las", np.random.default_rng(number).random((1500, 3)) * 2)
    found = pointcl.dask.infer(client, model, ["0.las", "1.las", "2.las"], out_dir="out", output_format="laz")
    assert found.points == 4500
    wanted = [pointcl.infer(model, pointcl.read(f"{number}.las"))[0] for number in range(3)]
    assert np.array_equal(joined("out", "prediction"), np.concatenate(wanted))


def assert_same_coverage(client, tiles, kinds, **options):
    found = pointcl.dask.coverage(client, tiles, [f"spread.{kind}" for kind in kinds], **options)
    wanted = survey.coverage(tiles, [f"single.{kind}" for kind in kinds], **options)
    assert flat(found) == [approx(x, 1e-6, nan_ok=True) if isinstance(x, float) else x for x in flat(wanted)]
    assert found.report.points == wanted.report.points and found.voids
    assert Path("spread.tif").read_bytes() == Path("single.tif").read_bytes()
    return found


@pytest.mark.parametrize("with_boundary", [False, True])
def test_airborne_coverage_equals_one_process(client, with_boundary):
    xy = outside(np.random.default_rng(2).random((60_000, 2)) * 100, 40, 45, 62, 55)
    save_las("whole.laz", xy, point_source_id=xy[:, 1] // 40, return_number=1 + np.arange(len(xy)) % 5 // 4)
    tiles = [save_las("none.laz", xy[:0]), *cut("whole.laz", 4)]
    options = {"boundary": save_regions(rectangle(10, 10, 120, 70))} if with_boundary else {}
    found = assert_same_coverage(client, tiles, ["tif", "geojson", "html"], spacing=0.6, **options)
    assert len(found.flight_lines) > 1 and found.voids[0].area > 200
    spread, single = scene_of("spread.html"), scene_of("single.html")
    assert np.array_equal(spread["values"]["pulse_density"], single["values"]["pulse_density"])


def test_terrestrial_coverage_equals_one_process(client):
    dense = outside(outside(lattice(10, 10, 0.04), 4, 4, 7, 6), 1, 8, 2, 9)
    save_las("whole.laz", np.concatenate([dense, lattice(3, 2, 0.2) + 4]))
    tiles = cut("whole.laz", 3)
    regions = save_regions(
        rectangle(0, 0, 10, 10, name="Hall", spacing=0.08), rectangle(8, 0, 10, 2, name="Bay")
    )
    found = assert_same_coverage(client, tiles, ["tif", "geojson"], regions=regions, spacing=0.06)
    assert found.voids[0].centre[:2] == approx(np.add(SITE, [5.5, 5]), abs=0.5)
    with pytest.raises(ValueError, match="page.html"):
        pointcl.dask.coverage(client, tiles, "page.html", regions=regions, spacing=0.06)


def test_warnings_reach_the_client_once(client, tiles):
    for number in (0, 1):
        pointcl.write(f"{number}.ply", pointcl.read(tiles[number]).xyz)
    with pytest.warns(pointcl.DataWarning, match="return_number") as caught:
        pointcl.dask.coverage(client, ["0.ply", "1.ply"], spacing=2)
    assert len(caught) == 1


def test_wrong_usage_is_refused(client, tiles):
    Path("other").mkdir()
    twin = Path("other", tiles[0].name)
    twin.write_bytes(tiles[0].read_bytes())
    for inputs, options, cause in [
        (tiles, {}, "out_dir"),
        ([], {"out_dir": "out"}, "no input"),
        (tiles, {"out_dir": "out", "k": 0}, "k"),
        (tiles, {"out_dir": "out", "only": ["99.laz"]}, "99.laz"),
        ([*tiles, twin], {"out_dir": "out"}, "two results"),
    ]:
        with pytest.raises(pointcl.ArgumentError, match=cause):
            pointcl.dask.density(client, inputs, **options)
    assert not list(Path("out").glob("*.laz"))
    tiles[3].write_bytes(tiles[3].read_bytes()[:-2000])
    with pytest.raises(pointcl.DataError, match="03.laz"):
        pointcl.dask.coverage(client, tiles, spacing=2)


@needs_data
def test_a_real_survey(client):
    tiles = cut(DATA / "scans" / "bcts_3.laz", 3)
    pointcl.dask.density(client, tiles, out_dir="out")
    assert_density(joined("out", "density"), joined("out", "xyz"))
    assert_same_coverage(client, tiles, ["tif"], spacing=0.2)

"""Surveys and regions to judge, and GDAL's reading of the verdict's files."""

import csv
import json
from pathlib import Path

import laspy
import numpy as np
import pyproj
from program import report, run

SITE = np.array([500_000, 5_000_000])


def lattice(width, height, pitch):
    across, along = np.broadcast_to(pitch, 2)
    x, y = np.meshgrid(np.arange(across / 2, width, across), np.arange(along / 2, height, along))
    return np.column_stack([x.ravel(), y.ravel()])


def outside(xy, west, south, east, north):
    return xy[~((xy[:, :2] > [west, south]) & (xy[:, :2] < [east, north])).all(axis=1)]


def save_las(path, points, crs=32610, site=SITE, **fields):
    """Points about the site, at height 0 unless they have one."""
    header = laspy.LasHeader(point_format=6, version="1.4")
    header.scales, header.offsets = [0.0025] * 3, [*site, 0]
    header.add_crs(pyproj.CRS(crs))
    las = laspy.LasData(header)
    las.xyz = np.column_stack(
        [points[:, :2] + site, points[:, 2] if points.shape[1] > 2 else 0 * points[:, 0]]
    )
    for name, values in ({"return_number": 1} | fields).items():
        las[name] = np.broadcast_to(values, len(points)).copy()
    las.write(path)
    return path


def rectangle(west, south, east, north, site=SITE, **properties):
    ring = np.array([[west, south], [east, south], [east, north], [west, north], [west, south]]) + site
    geometry = {"type": "Polygon", "coordinates": [ring.tolist()]}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def save_regions(*features, path="regions.geojson", **members):
    Path(path).write_text(json.dumps({"type": "FeatureCollection", "features": features} | members))
    return path


def passing(*arguments):
    found = report("coverage", *arguments)
    assert found["passed"] and found["verdict"].startswith("Pass")
    return found


def failing(*arguments):
    found = report("coverage", *arguments, status=3)
    assert not found["passed"] and found["verdict"].startswith("Fail")
    return found


def gdal(program, *arguments):
    result = run(*arguments, program=program)
    assert result.stderr == b""
    return result.stdout.decode()


def raster_of(path):
    """The values, GDAL's geotransform, and the CRS."""
    info = json.loads(gdal("gdalinfo", "-json", path))
    gdal("gdal_translate", "-of", "ENVI", path, "raster.raw")
    values = np.fromfile("raster.raw", np.float32).reshape(info["size"][::-1])
    values[values == info["bands"][0]["noDataValue"]] = np.nan
    wkt = info.get("coordinateSystem", {}).get("wkt")
    return values, info["geoTransform"], pyproj.CRS(wkt) if wkt else None


def polygons_of(path):
    """For each feature: its stated area, its polygon's, and whether that is valid and holds x and y."""
    query = (
        "SELECT area, ST_Area(geometry), ST_IsValid(geometry) AND ST_Intersects(geometry, MakePoint(x, y))"
    )
    query += f' FROM "{Path(path).stem}"'
    text = gdal("ogr2ogr", "-f", "CSV", "/vsistdout/", path, "-dialect", "sqlite", "-sql", query)
    return np.array(list(csv.reader(text.splitlines()[1:])), float)


def crs_of_layer(path):
    text = gdal("ogrinfo", "-so", "-al", path)
    return pyproj.CRS(text.split("Layer SRS WKT:")[1].split("Data axis")[0])

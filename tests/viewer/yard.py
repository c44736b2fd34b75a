"""A small georeferenced site whose parts can be told apart in a picture."""

import laspy
import numpy as np
import pyproj

CORNER = np.array([500_000, 5_000_000, 100])
RED, BLUE, GREY = (255, 0, 0), (0, 0, 255), (160, 160, 160)
RED_POLE, BLUE_POLE = np.array([35.123, 10.456]), np.array([20.0, 17.0])


def lattice(x_range, y_range, step):
    x, y = np.meshgrid(np.arange(*x_range, step), np.arange(*y_range, step))
    return np.column_stack([x.ravel(), y.ravel(), np.zeros(x.size)])


def write_las(path, xyz, corner=CORNER, **fields):
    header = laspy.LasHeader(point_format=7, version="1.4")
    header.scales, header.offsets = np.full(3, 0.001), corner
    header.add_crs(pyproj.CRS.from_epsg(32610))
    las = laspy.LasData(header)
    las.xyz = xyz + corner
    las.return_number = las.number_of_returns = np.ones(len(xyz), np.uint8)
    for name, values in fields.items():
        las[name] = values
    las.write(path)


def write_yard(path, corner=CORNER):
    """Ground of 40 x 20 m, dense in the west half and thin in the east, with a red pole 8 m high in the east
    and a blue one 4 m high in the north. A point's intensity is its height in centimetres."""
    ground = np.vstack([lattice((0, 20), (0, 20.1), 0.25), lattice((20, 40.1), (0, 20.1), 1)])
    poles = [[(*RED_POLE, z / 20) for z in range(1, 161)], [(*BLUE_POLE, z / 20) for z in range(1, 81)]]
    xyz = np.vstack([ground, *poles])
    counts = [len(ground), 160, 80]
    red, green, blue = np.repeat([GREY, RED, BLUE], counts, axis=0).T * 257
    fields = {"classification": np.repeat([2, 6, 5], counts), "intensity": np.rint(100 * xyz[:, 2])}
    write_las(path, xyz, corner, red=red, green=green, blue=blue, **fields)


def region(name, box, **properties):
    """A GeoJSON rectangle: west, south, east and north, from the yard's corner."""
    west, south, east, north = (np.array(box) + np.tile(CORNER[:2], 2)).tolist()
    ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    return {"type": "Feature", "properties": {"name": name, **properties}, "geometry": geometry}

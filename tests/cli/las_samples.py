"""LAS files that laspy makes."""

import laspy
import numpy as np
import pyproj


def random_las(point_format, version="1.4", points=500):
    """In UTM zone 10 north, with every field random and one in extra bytes. Waveform fields stay 0."""
    random = np.random.default_rng(point_format)
    las = laspy.create(point_format=point_format, file_version=version)
    las.header.scales, las.header.offsets = [0.001] * 3, [500_000, 5_000_000, 0]
    las.header.add_crs(pyproj.CRS.from_epsg(32610))
    las.add_extra_dim(laspy.ExtraBytesParams("echo", "i2"))
    las.xyz = random.random((points, 3)) * [20, 20, 2] + [500_000, 5_000_000, 100]
    for field in list(las.point_format.dimensions)[3:]:
        if "wave" in field.name or field.name.endswith("_t"):
            continue
        if field.name == "gps_time":
            las.gps_time = 3e8 + random.random(points)
        else:
            las[field.name] = random.integers(field.min, field.max, points, endpoint=True)
    return las

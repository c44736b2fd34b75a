"""Fast point-cloud processing on any OpenCL device, with NumPy arrays in and out.

    density = pointcl.density(xyz, k=10)
    distances, indices = pointcl.KDTree(xyz).query(queries, k=10)

Points are (N, 3) arrays of any stride. A point with NaN or infinity keeps its row, and matches nothing.
`device` is a Context, or a selector such as "gpu". pointcl.survey works from files to files, and
pointcl.torch and pointcl.dask need their extras.
"""

from . import sparse, survey
from ._cloud import Cloud, read, write
from ._core import (
    Context,
    Crs,
    Device,
    Index,
    Model,
    Network,
    Surface,
    ball_query,
    batch_knn,
    density,
    devices,
    farthest_point_sample,
    feature_knn,
    knn,
    morton_sample,
    morton_upsample,
    normals,
    radius_count,
    radius_outliers,
    radius_search,
    read_mesh,
    signed_distance,
    signed_distance_grid,
    statistical_outliers,
    voxel_thin,
    window_ball_query,
    window_knn,
)
from ._core import version as _version
from ._errors import (
    ArgumentError,
    DataError,
    DataWarning,
    DeviceError,
    Error,
    FileError,
    OutOfMemoryError,
    UnsupportedError,
)
from ._in_memory import Page, infer, view
from ._kdtree import KDTree
from ._sdf import SignedDistances, closest_points

__version__: str = _version

__all__ = [
    "ArgumentError",
    "Cloud",
    "Context",
    "Crs",
    "DataError",
    "DataWarning",
    "Device",
    "DeviceError",
    "Error",
    "FileError",
    "Index",
    "KDTree",
    "Model",
    "Network",
    "OutOfMemoryError",
    "Page",
    "SignedDistances",
    "Surface",
    "UnsupportedError",
    "ball_query",
    "batch_knn",
    "closest_points",
    "density",
    "devices",
    "farthest_point_sample",
    "feature_knn",
    "infer",
    "knn",
    "morton_sample",
    "morton_upsample",
    "normals",
    "radius_count",
    "radius_outliers",
    "radius_search",
    "read",
    "read_mesh",
    "signed_distance",
    "signed_distance_grid",
    "sparse",
    "statistical_outliers",
    "survey",
    "view",
    "voxel_thin",
    "window_ball_query",
    "window_knn",
    "write",
]

"""Point files as NumPy arrays."""

import copy
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._errors import ArgumentError, warn

Path = str | os.PathLike[str]
_Column = tuple[bytes, NDArray[Any], bytes, float, float]


def unmasked(values: ArrayLike, name: str) -> NDArray[Any]:
    """Conversion drops a mask, and would use what lies under it."""
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        raise ArgumentError(f"{name} has masked values: fill them, for example with NaN")
    return np.asarray(values)


class _Storage(NamedTuple):
    """How a file held a field."""

    type: np.dtype[Any]
    description: bytes
    scale: float
    offset: float

    def meaning(self, stored: NDArray[Any]) -> NDArray[Any]:
        if (self.scale, self.offset) == (1, 0):
            return stored
        return stored.astype(np.float64) * self.scale + self.offset

    def stored(self, values: NDArray[Any]) -> NDArray[Any] | None:
        """The values in the file's own form, unless that would change one."""
        if (self.scale, self.offset) == (1, 0):
            return values
        with np.errstate(all="ignore"):
            steps = (values - self.offset) / self.scale
            stored: NDArray[Any] = (steps if self.type.kind == "f" else np.rint(steps)).astype(self.type)
        return stored if np.array_equal(self.meaning(stored), values, equal_nan=True) else None


class Cloud:
    """Points with their fields and CRS.

    `cloud["intensity"]` is a field, and `cloud[rows]` a new cloud of those rows. A search that is given a
    Cloud works in metres if its unit is known; one that is given `cloud.xyz` works in the data's own unit.

    Attributes:
        xyz: float64 (N, 3), in the file's own coordinates.
        fields: An array (N) or (N, C) for each name.
        crs: What the file says of its coordinates.
        unit: Overrides the CRS's: "m", "cm", "mm", "ft", "us-ft", or a pair such as "m,ft".
    """

    def __init__(
        self,
        xyz: ArrayLike,
        fields: Mapping[str, ArrayLike] | None = None,
        *,
        crs: _core.Crs | None = None,
        unit: str = "",
    ) -> None:
        self.xyz: NDArray[np.float64] = np.asarray(unmasked(xyz, "xyz"), np.float64)
        if self.xyz.shape[1:] != (3,):
            raise ArgumentError(f"xyz must have the shape (N, 3), not {self.xyz.shape}")
        if not isinstance(crs, _core.Crs | None):
            raise TypeError(f"crs must be that of a cloud from read(), not {crs!r}")
        self.crs = crs or _core.Crs()
        self.unit = unit
        self.fields: dict[str, NDArray[Any]] = {}
        self._storage: dict[str, _Storage] = {}
        self._details: _core.FormatDetails | None = None
        for name, values in (fields or {}).items():
            self[name] = values

    @property
    def metres_per_unit(self) -> tuple[float, float, float] | None:
        """For each axis, or None if nothing gives a unit. Coordinates in degrees raise DataError."""
        return _core.metres_per_unit(self.crs, self.xyz, self.unit)

    def __len__(self) -> int:
        return len(self.xyz)

    def __iter__(self) -> Iterator[NDArray[np.float64]]:
        return iter(self.xyz)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.xyz, dtype) if copy else np.asarray(self.xyz, dtype)

    def __contains__(self, name: object) -> bool:
        return name in self.fields

    def __getitem__(self, key: str | slice | ArrayLike) -> Any:
        if isinstance(key, str):
            if key not in self.fields:
                raise KeyError(f"there is no field {key!r}; the cloud has {list(self.fields)}")
            return self.fields[key]
        rows = np.arange(len(self))[key]  # type: ignore[index]
        if rows.ndim != 1:
            raise IndexError("a cloud takes a field's name, a slice, a mask or a list of rows")
        part = self._copy()
        part.xyz = self.xyz[rows]
        part.fields = {name: values[rows] for name, values in self.fields.items()}
        return part

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        array = unmasked(values, f"the field {name!r}")
        if array.ndim not in (1, 2) or len(array) != len(self):
            raise ArgumentError(
                f"the field {name!r} must have a value or a row for each of {len(self)} points, "
                f"and has the shape {array.shape}"
            )
        self.fields[name] = array

    def __repr__(self) -> str:
        return f"<Cloud of {len(self):,} points, with the fields {list(self.fields)}>"

    def _copy(self) -> "Cloud":
        """Shares the arrays, but not the list of fields."""
        other = copy.copy(self)
        other.fields = dict(self.fields)
        return other

    def _column(self, name: str) -> _Column:
        key, values = (
            name.encode(errors="surrogateescape"),
            unmasked(self.fields[name], f"the field {name!r}"),
        )
        if values.dtype in (np.bool_, np.float16):
            values = values.astype(np.uint8 if values.dtype == np.bool_ else np.float32)
        storage = self._storage.get(name)
        if storage is None:
            return key, values, b"", 1, 0
        if (stored := storage.stored(values)) is None:
            return key, values, storage.description, 1, 0
        return key, stored, storage.description, storage.scale, storage.offset


def read(
    path: Path,
    *,
    format: str = "",
    columns: Sequence[str] = (),
    coordinates_only: bool = False,
    unit: str = "",
) -> Cloud:
    """Reads a LAS, LAZ, COPC, E57, PLY, PCD, PTS, PTX, text, KITTI or NumPy file.

    `format` replaces the path's extension, and `columns` names those of a text, .npy or .bin file.
    `coordinates_only` leaves the fields out, which is faster.
    """
    xyz, fields, crs, details = _core.read_points(path, format, columns, coordinates_only)
    cloud = Cloud(xyz, crs=crs, unit=unit)
    cloud._details = details
    for key, stored, description, scale, offset in fields:
        name = key.decode(errors="surrogateescape")
        cloud._storage[name] = _Storage(stored.dtype, description, scale, offset)
        cloud.fields[name] = cloud._storage[name].meaning(stored)
    return cloud


def write(path: Path, points: Cloud | ArrayLike, *, format: str = "", ascii: bool = False) -> None:
    """Writes a point file, which appears whole or not at all. `ascii` is for PLY and PCD.

    A cloud that goes back into its own format keeps that file's header and records.
    """
    cloud = points if isinstance(points, Cloud) else Cloud(points)
    if cloud.unit:
        warn(f"{os.fspath(path)}: the unit {cloud.unit!r} is not stored, so name it again to read the file")
    columns = [cloud._column(name) for name in cloud.fields]
    _core.write_points(path, cloud.xyz, columns, cloud.crs, cloud._details, format, ascii)

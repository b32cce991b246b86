"""The container of saved models: NumPy arrays and a JSON header in a .npz, with no pickle."""

import io
import json
import os
import zipfile
from collections.abc import Callable, Mapping
from typing import IO, Any, TypeVar

import numpy as np

from .errors import InputError

Model = TypeVar("Model")
_LARGEST = 2**28  # unpacked bytes


def archive_bytes(
    kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, Any]
) -> bytes:
    """The file of a model of some `kind`, such as "class model"."""
    whole = {"format": f"fuzzyseg {kind}", "version": version, **header}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, header=json.dumps(whole, default=np.generic.item), **arrays)
    return buffer.getvalue()


def is_model_archive(path: str | os.PathLike[str]) -> bool:
    """Whether a .npz file is a model that was saved here, rather than a user's own arrays."""
    return zipfile.is_zipfile(path) and (zipfile.Path(path) / "header.npy").exists()


def read_archive(
    source: str | os.PathLike[str] | IO[bytes],
    kind: str,
    newest: int,
    build: Callable[[dict[str, Any], dict[str, np.ndarray]], Model],
) -> Model:
    """`build(header, arrays)` from a file of a version up to `newest`.

    Whatever `build` raises on arrays that do not fit is reported as a damaged file.
    """
    try:
        with zipfile.ZipFile(source) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _LARGEST:
                raise ValueError("it is too large")
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
                for name in archive.namelist()
            }
        header = json.loads(arrays.pop("header").item())
        if header["format"] != f"fuzzyseg {kind}":
            raise ValueError("another format")
        if header["version"] not in range(1, newest + 1):
            raise InputError(
                f"The model has format version {header['version']}, and this release reads up to "
                f"version {newest}. Upgrade fuzzyseg."
            )
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("a number is not finite")
        return build(header, arrays)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read the model: {error}.") from error
    except Exception as error:  # a damaged archive can fail in any of the layers below
        raise InputError(
            f"This is not a {kind} file, or it is damaged. Save the model again."
        ) from error

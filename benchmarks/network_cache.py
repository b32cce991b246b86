"""The network's tokens of each image, kept on disk so that fits and benchmarks run it once."""

import hashlib
import io
import tempfile
from pathlib import Path

import numpy as np

import fuzzyseg as fs
from fuzzyseg.io import write_atomically
from fuzzyseg.sources.network import network_tokens

FOLDER = Path(tempfile.gettempdir()) / "fuzzyseg-tokens"


def image_tokens(image: np.ndarray) -> np.ndarray:
    """`network_tokens`, rounded to half precision: 2 MB an image. Delete `FOLDER` to free them."""
    digest = hashlib.sha256(repr(image.shape).encode() + image.tobytes()).hexdigest()
    path = FOLDER / f"{digest}.npy"
    if not path.exists():
        buffer = io.BytesIO()
        np.save(buffer, network_tokens(image).astype(np.float16))
        write_atomically(path, buffer.getvalue())
    return np.load(path).astype(np.float32)


def cached_tokens(photo: Path) -> np.ndarray:
    return image_tokens(fs.read_image(photo))

"""Filters on stacks of planes (C, H, W)."""

import numpy as np

from fuzzyseg.kernels import kernel, read_only


def blur(planes: np.ndarray, sigma: float) -> np.ndarray:
    """float32: SciPy's `gaussian_filter` with the mode "nearest", several times faster."""
    offsets = np.arange(-(radius := int(2.5 * sigma + 0.5)), radius + 1)
    weights = np.exp(-0.5 * (offsets / max(sigma, 1e-9)) ** 2)
    blurred = np.zeros(planes.shape, np.float32)
    row = np.empty(planes.shape[2] + 2 * radius, np.float32)
    _blur(read_only(planes, np.float32), (weights / weights.sum()).astype("f4"), row, blurred)
    return blurred


def gradient(planes: np.ndarray, sigma: float) -> np.ndarray:
    """(H, W) edge strength of `planes`, after smoothing by `sigma` pixels."""
    squares = np.zeros(planes.shape[1:], np.float32)
    _add_squared_steps(blur(planes, sigma), squares)
    return np.sqrt(squares) / 2


def halve(planes: np.ndarray) -> np.ndarray:
    """The means of 2×2 pixels. An odd last row or column is repeated."""
    for axis in (1, 2):
        lines = planes.swapaxes(0, axis)
        pairs, sums = len(lines) // 2, lines[::2].copy("K")
        sums[:pairs] += lines[1::2]
        sums[pairs:] *= 2
        planes = sums.swapaxes(0, axis)
    return planes / 4


@kernel
def _blur(planes: np.ndarray, weights: np.ndarray, row: np.ndarray, blurred: np.ndarray) -> None:
    (count, height, width), radius = planes.shape, len(weights) // 2
    inner = row[radius : radius + width]
    for plane in range(count):
        for y in range(height):
            for x in range(width):
                inner[x] = 0
            for tap in range(len(weights)):
                weight, source = (
                    weights[tap],
                    planes[plane, min(max(y + tap - radius, 0), height - 1)],
                )
                for x in range(width):
                    inner[x] += weight * source[x]
            for x in range(radius):
                row[x], row[radius + width + x] = inner[0], inner[width - 1]
            target = blurred[plane, y]
            for tap in range(len(weights)):
                weight, shifted = weights[tap], row[tap:]
                for x in range(width):
                    target[x] += weight * shifted[x]


@kernel
def _add_squared_steps(planes: np.ndarray, squares: np.ndarray) -> None:
    count, height, width = planes.shape
    for plane in range(count):
        for y in range(height):
            above, below = planes[plane, max(y - 1, 0)], planes[plane, min(y + 1, height - 1)]
            row, target = planes[plane, y], squares[y]
            for x in range(width):
                target[x] += (below[x] - above[x]) ** 2
            right, inner = row[2:], target[1:]
            for x in range(width - 2):
                inner[x] += (right[x] - row[x]) ** 2
            if width > 1:
                target[0] += (row[1] - row[0]) ** 2
                target[width - 1] += (row[width - 1] - row[width - 2]) ** 2

"""Cutting an image, or its foreground, into superpixels."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from fuzzyseg.arrays import valid_pixels
from fuzzyseg.features import colour_planes
from fuzzyseg.regions.filters import blur, gradient
from fuzzyseg.regions.scale import enlarge, reduce_image
from fuzzyseg.regions.strays import absorb_strays
from fuzzyseg.regions.superpixels import Superpixels, Window
from fuzzyseg.regions.watershed import basins, merge_basins, move_borders

_WINDOW_OVER_FOREGROUND = 4  # the most working pixels spent on the box of a sparse foreground
_NECK_EDGE = 0.1  # the edge strength that a neck of the foreground counts as


def find_superpixels(
    image: np.ndarray,
    count: int = 900,
    *,
    pixels: int = 160_000,
    within: np.ndarray | None = None,
    seeds: np.ndarray | None = None,
    compactness: float = 0.0,
    distinct: float = np.inf,
    rgb: bool | None = None,
) -> Superpixels:
    """Cut an image into connected superpixels that follow its edges.

    Parameters
    ----------
    image : float32 (H, W, C)
        From 0 to 1. NaN pixels belong to no superpixel.
    count : int
        How many to find. A tiny image has fewer, and one in more pieces than that has more.
    pixels : int
        The working size: how many pixels the image, or its foreground, is reduced to.
    within : bool or int (H, W), optional
        The foreground, or its numbered pieces. No superpixel spans two pieces, and few span a neck.
    seeds : int (K, 2), optional
        Rows and columns that end up in different superpixels, if they are different working pixels.
    compactness : float
        As in SLIC, the colour difference that lying one superpixel apart counts as. With 0,
        superpixels follow colour alone; with 0.1 they have even sizes on flat colour too.
    distinct : float
        Neighbours stay apart, even past `count`, if their contrast times √area reaches this.
    rgb : bool, optional
        Whether the bands are red, green and blue. By default, any three are.

    Examples
    --------
    >>> image = np.zeros((20, 30, 1), np.float32)
    >>> image[:, 10:] = 1
    >>> find_superpixels(image, 2).graph.areas.tolist()
    [200.0, 400.0]
    """
    window, small, zones = _working_copy(image, pixels, within)
    planes = colour_planes(small, rgb=small.shape[2] == 3 if rgb is None else rgb)
    light, chroma = gradient(planes[:1], 0.8), 2 * gradient(planes[1:], 1.2)
    edges = np.sqrt(light * light + chroma * chroma)
    seeded = _working_index(seeds, window, zones.shape)
    if within is not None and seeds is not None:
        zones.flat[seeded] = within[tuple(np.transpose(seeds))]
    spacing = max(2.0, (np.count_nonzero(zones) / count) ** 0.5)
    lobes = zones if within is None else _lobes(zones, spacing)
    labels = basins(edges, lobes, seeded, spacing)
    found = Superpixels(image.shape[:2], window, small, planes, edges, zones, labels)
    labels = _merged(found, lobes, count, seeded, compactness / spacing, distinct)
    return replace(found, labels=_sharpened(labels, found, seeded))


def _working_copy(
    image: np.ndarray, pixels: int, within: np.ndarray | None
) -> tuple[Window, np.ndarray, np.ndarray]:
    """The window to work in, its pixels at the working size with none missing, and its zones."""
    window = slice(0, image.shape[0]), slice(0, image.shape[1])
    if within is not None:
        rows, columns = np.flatnonzero(within.any(axis=1)), np.flatnonzero(within.any(axis=0))
        window = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
        within = within[window]
        pixels = int(pixels * min(_WINDOW_OVER_FOREGROUND, within.size / np.count_nonzero(within)))
    small = reduce_image(image[window], pixels)
    valid = valid_pixels(small)
    zones = valid.astype(np.int32) if within is None else valid * _reduce_zones(within, valid.shape)
    if not valid.all():
        closest = ndimage.distance_transform_edt(
            ~valid, return_distances=False, return_indices=True
        )
        small = small[tuple(closest)]
    return window, np.ascontiguousarray(small), zones


def _reduce_zones(zones: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """`zones` at the working size. One too thin to be sampled is drawn in."""
    small = enlarge(zones, shape).astype(np.int32)
    lost = np.bincount(small.ravel(), minlength=int(zones.max()) + 1) == 0
    if lost[1:].any():
        y, x = np.divmod(np.flatnonzero(zones), zones.shape[1])
        values = zones[y, x].astype(np.int32)
        y, x, values = (column[lost[values]] for column in (y, x, values))
        small[y * shape[0] // zones.shape[0], x * shape[1] // zones.shape[1]] = values
    return small


def _working_index(points: np.ndarray | None, window: Window, shape: tuple[int, ...]) -> np.ndarray:
    """Flat indices of the working pixels that cover `points`."""
    points = np.reshape([] if points is None else points, (-1, 2))
    start, stop = np.transpose([(span.start, span.stop) for span in window])
    cells = ((points - start + 0.5) * (shape / (stop - start))).astype(np.intp)
    return np.ravel_multi_index(tuple(cells.T), shape, mode="clip")


def _lobes(zones: np.ndarray, spacing: float) -> np.ndarray:
    """`zones`, cut across their necks. Alike objects that touch there show no edge to follow."""
    depth = ndimage.distance_transform_edt(np.pad(zones > 0, 1))[1:-1, 1:-1]
    return basins(-blur(depth[None], 1.5)[0], zones, np.empty(0, np.intp), spacing)


def _merged(
    found: Superpixels,
    lobes: np.ndarray,
    count: int,
    seeds: np.ndarray,
    place_weight: float,
    limit: float,
) -> np.ndarray:
    features = found.region_means(found.planes) * (1, 2, 2)
    if place_weight:
        features = np.hstack([features, place_weight * found.centroids])
    on_neck = np.not_equal(*replace(found, zones=lobes).node_zones[found.graph.pairs.T])
    edge = found.border_means(found.edges) + _NECK_EDGE * on_neck
    graph = found.graph.with_means({"features": features}, {"edge": edge})
    seeded = np.bincount(found.labels.flat[seeds], minlength=found.count + 1)[1:] > 0
    owner = merge_basins(graph, found.node_zones, seeded, count, limit)
    return np.append(0, owner + 1).astype(np.int32).take(found.labels)


def _sharpened(labels: np.ndarray, found: Superpixels, seeds: np.ndarray) -> np.ndarray:
    """`labels` after `move_borders`: still connected, inside their zones and without gaps."""
    moved = absorb_strays(move_borders(labels, found.image))
    if found.zones.max() > 1:
        moved = np.where(
            replace(found, labels=labels).node_zones[moved - 1] == found.zones, moved, labels
        )
    moved.flat[seeds] = labels.flat[seeds]
    kept = np.bincount(moved.ravel())[1:] > 0
    return np.append(0, kept.cumsum()).astype(np.int32).take(moved)

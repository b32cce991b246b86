"""The self-organizing map and its U-matrix, hit matrix and fuzzy hit matrix (section 2.2)."""

from dataclasses import dataclass

import numpy as np
from minisom import MiniSom
from scipy.spatial.distance import cdist

from fuzzyseg.errors import InputError, check_count, check_number, check_seed
from fuzzyseg.features import Features
from fuzzyseg.integrals.checks import MAX_SOURCES
from fuzzyseg.kernels import kernel

# Shares of the training after which the map is recorded; it changes most at the start.
_SNAPSHOTS = (0, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1)
_SNAPSHOT_SAMPLES = 400


@dataclass(frozen=True)
class MapSettings:
    """All that training depends on."""

    features: str
    map_size: int
    steps: int
    sample_share: float
    seed: int
    decay_speed: float = 1  # above 1, the neighbourhood ends below one node: rare colours survive

    def __post_init__(self) -> None:
        check_count("map_size", self.map_size, 2, 40)
        check_count("steps", self.steps, 1, 100_000)
        check_number("sample_share", self.sample_share, 0, 1)
        check_seed(self.seed)


@dataclass(frozen=True)
class TrainedMap:
    """A P×P map of n features, with S snapshots of its training. The last one is the result."""

    features: Features
    snapshot_steps: np.ndarray  # (S,)
    snapshots: np.ndarray  # (S, P, P, n)
    snapshot_colours: np.ndarray  # (S, P, P, C): the sampled pixel nearest to each node
    hits: np.ndarray  # (P, P)
    fuzzy_hits: np.ndarray  # (P, P)

    @property
    def weights(self) -> np.ndarray:
        return self.snapshots[-1]

    @property
    def nodes(self) -> np.ndarray:
        """The weights as (P², n)."""
        return self.weights.reshape(self.hits.size, -1)

    @property
    def node_colours(self) -> np.ndarray:
        return self.snapshot_colours[-1].reshape(self.hits.size, -1)

    def winner(self, values: np.ndarray) -> int:
        """The node nearest to one feature vector."""
        return int(np.linalg.norm(self.nodes - values, axis=1).argmin())


def fit_map(
    features: Features, values: np.ndarray, pixels: np.ndarray, settings: MapSettings
) -> TrainedMap:
    """Train a map on `values` (N, n), which are the `features` of the sampled `pixels` (N, C)."""
    if values.shape[1] > MAX_SOURCES:
        raise InputError(
            f"That makes {values.shape[1]} features, and a fuzzy measure takes {MAX_SOURCES} at "
            "most. Keep fewer of the image's bands."
        )
    sample = np.ascontiguousarray(values, float)
    steps, snapshots = _train(sample, settings)
    stages = snapshots.reshape(len(steps), -1, sample.shape[1])
    distances = cdist(stages[-1], sample, "sqeuclidean")
    nearest = [cdist(nodes, sample[:_SNAPSHOT_SAMPLES]).argmin(axis=1) for nodes in stages[:-1]]
    colours = pixels[np.array([*nearest, distances.argmin(axis=1)])]
    hits = np.bincount(distances.argmin(axis=0), minlength=len(distances))
    quantisation_error = max(np.sqrt(distances.min(axis=0)).mean(), 1e-6)
    fuzzy_hits = (1 / (1 + distances / quantisation_error**2)).sum(axis=1)  # eq. 7
    grid = snapshots.shape[1:3]
    return TrainedMap(
        features,
        steps,
        snapshots,
        colours.reshape(len(steps), *grid, -1),
        hits.reshape(grid),
        fuzzy_hits.reshape(grid),
    )


class _QuickSom(MiniSom):
    """MiniSom with its winner and Gaussian neighbourhood compiled, which halves a step's time."""

    def __init__(self, side: int, n_features: int, seed: int) -> None:
        # MiniSom's default neighbourhood is too small, and shrinks too slowly, to order such a map.
        options = {"sigma": side / 2, "sigma_decay_function": "inverse_decay_to_one"}
        super().__init__(side, side, n_features, random_seed=seed, **options)
        self.neighborhood = lambda winner, sigma: _gaussian(side, *winner, sigma)

    def winner(self, values: np.ndarray) -> tuple[int, int]:
        return _nearest_node(self.get_weights(), values)


def _train(sample: np.ndarray, settings: MapSettings) -> tuple[np.ndarray, np.ndarray]:
    som, total = _QuickSom(settings.map_size, sample.shape[1], settings.seed), settings.steps
    som.random_weights_init(sample)
    steps = np.unique(np.round(np.multiply(_SNAPSHOTS, total)).astype(int))
    snapshots = []
    for start, stop in zip([0, *steps], steps, strict=False):
        for step in range(start, stop):
            values = sample[step % len(sample)]
            som.update(values, som.winner(values), step * settings.decay_speed, total)
        snapshots.append(som.get_weights().copy())
    return steps, np.array(snapshots)


@kernel
def _nearest_node(weights: np.ndarray, values: np.ndarray) -> tuple[int, int]:
    lowest, nearest = np.inf, (0, 0)
    for row in range(weights.shape[0]):
        for column in range(weights.shape[1]):
            distance = 0.0
            for feature in range(len(values)):
                distance += (weights[row, column, feature] - values[feature]) ** 2
            if distance < lowest:
                lowest, nearest = distance, (row, column)
    return nearest


@kernel
def _gaussian(side: int, row: int, column: int, sigma: float) -> np.ndarray:
    falloff, heights = np.empty(side), np.empty((side, side))
    for distance in range(side):
        falloff[distance] = np.exp(-(distance**2) / (2 * sigma * sigma))
    for i in range(side):
        for j in range(side):
            heights[i, j] = falloff[abs(i - row)] * falloff[abs(j - column)]
    return heights


def u_matrix(weights: np.ndarray) -> np.ndarray:
    """Eqs 4 to 6: the (2P-1, 2Q-1) distances between neighbouring nodes, scaled to 0..255."""
    rows, columns = weights.shape[:2]
    cells = np.full((2 * rows + 1, 2 * columns + 1), np.nan)
    inner = cells[1:-1, 1:-1]
    inner[1::2, ::2] = np.linalg.norm(np.diff(weights, axis=0), axis=-1)
    inner[::2, 1::2] = np.linalg.norm(np.diff(weights, axis=1), axis=-1)
    around = np.stack([cells[:-2, 1:-1], cells[2:, 1:-1], cells[1:-1, :-2], cells[1:-1, 2:]])
    between = np.isnan(inner)
    inner[between] = np.nanmean(around[:, between], axis=0)
    return (inner - inner.min()) / max(np.ptp(inner), 1e-9) * 255

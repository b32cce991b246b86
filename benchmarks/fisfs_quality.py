"""Score FISFS and its baselines on the held-out half of DATA/objects, and on groups in DATA/bsds.

Each method is given the foreground and the number of objects.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
import skfuzzy
from scipy import ndimage
from skimage.color import rgb2gray
from skimage.measure import label
from skimage.transform import resize

import fuzzyseg as fs
from benchmarks.fisfs_data import ALIKE, halves, load
from benchmarks.fisfs_groups import ANIMALS, PEOPLE, load_group
from benchmarks.network_cache import image_tokens
from fuzzyseg.arrays import as_image
from fuzzyseg.fisfs import BASELINES
from fuzzyseg.fisfs.pixels import FEATURE_SETS, Pixels, grey_levels
from fuzzyseg.learned.splitting import choice, proposals
from fuzzyseg.learned.splitting.models import FILES, load_models
from fuzzyseg.regions import enlarge


@dataclass(frozen=True)
class Case:
    image: np.ndarray
    objects: np.ndarray  # the reference, from which only simulated clicks may take more than this

    @property
    def inputs(self) -> tuple[np.ndarray, np.ndarray, int]:
        return self.image, self.objects > 0, int(self.objects.max())


Method = Callable[[Case], np.ndarray]


def refined(case: Case, **options: Any) -> np.ndarray:
    return fs.segment_fisfs(*case.inputs, **options).labels


def deep(case: Case, **options: Any) -> np.ndarray:
    return refined(case, recipe="deep", tokens=image_tokens(case.image), **options)


def baseline(name: str, case: Case) -> np.ndarray:
    return fs.baseline_labels(*case.inputs, names=(name,))[name]


def scikit_fuzzy(name: str, case: Case) -> np.ndarray:
    image, foreground, count = case.inputs
    pixels = Pixels(grey_levels(image, False), foreground, 0)
    points = pixels.points[::8, FEATURE_SETS[name]]
    return pixels.label(name, skfuzzy.cmeans(points.T, count, 2, 1e-3, 100, seed=0)[0])


def in_grey(method: Method, case: Case) -> np.ndarray:
    return method(replace(case, image=as_image(rgb2gray(case.image))))


def resized(factor: float, method: Method, case: Case) -> np.ndarray:
    shape = np.multiply(case.objects.shape, factor).astype(int)
    labels = method(Case(resize(case.image, shape), enlarge(case.objects, shape)))
    nearest = ndimage.distance_transform_edt(labels == 0, return_indices=True)[1]
    return enlarge(labels[tuple(nearest)], case.objects.shape) * (case.objects > 0)


def clicked(method: Callable[..., np.ndarray], case: Case) -> np.ndarray:
    """A simulated click on the innermost pixel of each object."""
    inside = (np.pad(case.objects == k, 1) for k in range(1, case.objects.max() + 1))
    depths = (ndimage.distance_transform_edt(one)[1:-1, 1:-1] for one in inside)
    return method(case, hints=[ndimage.maximum_position(depth) for depth in depths])


def changed(target: str, stand_in: Any, method: Method = refined) -> Method:
    """`method` with one of its parts replaced, so that the product needs no switch for it."""
    return mock.patch(f"fuzzyseg.{target}", stand_in)(lambda case: method(case))


def constant(*names: str) -> Method:
    def always(value: float) -> Callable[[dict[str, np.ndarray]], np.ndarray]:
        return lambda cues: np.full(len(next(iter(cues.values()))), value)

    stand_ins = {"border": always(0.03), "object": always(0.5)}
    models = load_models(FILES["refined"])._replace(**{name: stand_ins[name] for name in names})
    return changed("methods.fisfs.load_models", lambda _: models)


def without(origin: str) -> Method:
    def propose(*arguments: Any) -> dict[str, list[np.ndarray]]:
        found = proposals.propose(*arguments)
        return {name: regions for name, regions in found.items() if origin not in name}

    return changed("learned.splitting.choice.propose", propose)


def best_alone(regions: choice.Regions, voters: np.ndarray, area: np.ndarray) -> np.ndarray:
    return regions.stack(max(voters, key=regions.total)).astype(float)


PARTS: dict[str, Callable[[], dict[str, Method]]] = {
    "recipes": lambda: {"FISFS, deep": deep, "FISFS, refined": refined},
    "peers": lambda: {
        "FISFS, paper": partial(refined, recipe="paper"),
        **{name: partial(baseline, name) for name in BASELINES},
        "scikit-fuzzy on PL": partial(scikit_fuzzy, "PL"),
        "scikit-fuzzy on CIL": partial(scikit_fuzzy, "CIL"),
    },
    "ablation": lambda: {
        "Both fitted models constant": constant("border", "object"),
        "The border model constant": constant("border"),
        "The object model constant": constant("object"),
        # With every losing membership suppressed to 0, FCM is k-means.
        "k-means in place of FCM": changed(
            "learned.splitting.proposals.fcm", partial(fs.sfcm, alpha=0)
        ),
        "No FCM": without("FCM"),
        "No merging": without("Merging"),
        "No average linkage": without("linkage"),
        "No search": changed("learned.splitting.choice.beam_search", lambda *_: []),
        "No vote": changed("learned.splitting.choice.vote", best_alone),
    },
    "threshold": lambda: {
        f"Paper, Tmax = {t_max}": partial(refined, recipe="paper", t_max=t_max)
        for t_max in (0, 0.01, 0.03, 0.05, 0.059, 0.1, 0.2)
    },
    "robustness": lambda: {
        f"{name}, {change}": varied
        for name, method in {"Refined": refined, "Deep": deep}.items()
        for change, varied in {
            "seed 1": partial(method, seed=1),
            "half the width and height": partial(resized, 0.5, method),
            "grey": partial(in_grey, method),
            "one click an object": partial(clicked, method),
        }.items()
    },
    "groups": lambda: {
        **PARTS["recipes"](),
        "FISFS, paper": partial(refined, recipe="paper"),
        "FCM on PL": partial(baseline, "FCM-PL"),
    },
}
# The cases by name, and the names in each column of the table.
Cases = tuple[dict[str, Case], dict[str, set[str]]]


def held_out(data: Path) -> Cases:
    cases = {photo.stem: Case(*load(photo)) for photo in halves(data)[1]}
    apart = {
        name
        for name, case in cases.items()
        if label(case.objects).max() == label(case.objects > 0).max()
    }
    return cases, {
        "All": set(cases),
        "Touching": set(cases) - apart,
        "Apart": apart,
        "Alike": {name for name in cases if int(name) in ALIKE},
    }


def groups(data: Path) -> Cases:
    cases = {name: Case(*load_group(data, name)) for name in PEOPLE | ANIMALS}
    return cases, {"All": set(cases), "People": set(PEOPLE), "Animals": set(ANIMALS)}


def tables(data: Path, parts: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    for part in parts:
        cases, columns = groups(data) if part == "groups" else held_out(data)
        references = {name: case.objects for name, case in cases.items()}
        within = {name: objects > 0 for name, objects in references.items()}
        results = {
            title: {name: partial(method, case) for name, case in cases.items()}
            for title, method in PARTS[part]().items()
        }
        report = fs.compare(results, references, within, scores=["average_error"])
        errors = report.images.pivot(index="image", columns="method", values="average_error")
        means = {
            f"{column} ({len(names)})": errors.loc[sorted(names), list(results)].mean()
            for column, names in columns.items()
        }
        yield f"FISFS, average error in %: {part}", pd.DataFrame(means).round(2)
        if part in ("recipes", "groups"):
            yield "Differences, with their 95 % intervals", report.differences

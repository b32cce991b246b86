"""Photos of DATA/bsds in which people, or animals of one kind, touch. FISFS is not fitted on them.

The outlines are those of Berkeley's annotators. The choice of photos, and of the segments that
make up each object, is model-labelled. It was made before any method was scored on them.
"""

from pathlib import Path

import numpy as np

from fuzzyseg.io import read_image, read_labels

# For each photo, the annotator, counted from 0, and each object's segments, joined by "+".
PEOPLE = {
    "train/122048": (2, "2 3 4"),
    "train/126039": (1, "6 7"),
    "train/151087": (1, "2 3 4 7 8"),
    "train/153077": (2, "2+7 4+5+6"),
    "train/189003": (3, "1 2"),
    "train/246016": (4, "3+4 7 8"),
    "train/246053": (2, "2 4 5 6"),
    "train/292066": (2, "3 4+11 5 6 7"),
    "train/323016": (0, "4 5 6"),
    "train/370036": (3, "19+34 27+38+39 17+37 11+32+35 23+31+33"),
    "train/376001": (0, "18+29+31+32+35 27+34+40+41+42+50 19+28+33+38+39"),
}
ANIMALS = {
    "train/42044": (0, "2 3 4"),
    "train/94079": (3, "3 4 5 6"),
    "train/100075": (1, "2 3 4"),
    "train/105019": (1, "2 3 4 5 6 7"),
    "train/105053": (0, "2 3 5 6"),
    "train/113016": (0, "2 3"),
    "train/113044": (2, "2+5 3"),
    "train/183055": (0, "1 6"),
    "train/183087": (2, "2 3"),
    "train/207056": (0, "2 3"),
    "train/314016": (1, "2 3 5 6+7 8"),
    "train/317080": (0, "3+8 4"),
    "val/16077": (2, "5 6 7 8"),
    "val/38092": (0, "2 3 4 6 9 10 17 23 24"),
    "val/41033": (3, "5 8"),
    "val/66053": (0, "6 7 8"),
    "val/159008": (1, "3 7 12"),
    "val/197017": (2, "2 3 5"),
    "val/236037": (3, "2 3"),
    "val/253027": (0, "2 3 4"),
    "val/296059": (0, "2 3"),
    "val/306005": (0, "3 4"),
}


def load_group(data: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    """A photo of `PEOPLE` or `ANIMALS`, and its numbered objects."""
    photo, (annotator, objects) = data / "bsds" / f"{name}.jpg", (PEOPLE | ANIMALS)[name]
    segments = read_labels(photo.with_suffix(".mat"))[annotator]
    numbers = np.zeros(segments.max() + 1, np.int32)
    for number, parts in enumerate(objects.split(), 1):
        numbers[[int(part) for part in parts.split("+")]] = number
    return read_image(photo), numbers[segments]

import numpy as np
import pytest
from minisom import MiniSom
from skimage.morphology import reconstruction

from fuzzyseg import InputError
from fuzzyseg.learned.merging.classes import merge_nodes
from fuzzyseg.methods.sofm import PaperRecipe, RefinedRecipe
from fuzzyseg.samples.photos import photo
from fuzzyseg.sofm_fi.fuzzification import histogram_curves
from fuzzyseg.sofm_fi.prototypes import cluster_peaks
from fuzzyseg.sofm_fi.sampling import draw_sample, shuffled_sample
from fuzzyseg.sofm_fi.som import MapSettings, fit_map, u_matrix

SMALL = photo("astronaut")[::13, ::13].copy()  # so small that every pixel is sampled


@pytest.fixture(scope="module")
def trained():
    return PaperRecipe(map_size=12, steps=3000).train(draw_sample(SMALL, 0.02, 0))


def test_shuffling_takes_the_lowest_ranks():
    valid = np.random.default_rng(0).random((50, 60)) < 0.7
    rows, columns = np.indices(valid.shape)
    ranks = np.where(valid, (rows * 28 + columns * 41) % 60, 99).ravel()  # ..., 28, 41, 60
    assert shuffled_sample(valid, 200).tolist() == np.argsort(ranks, kind="stable")[:200].tolist()


def test_shuffling_covers_the_image_evenly():
    rows, columns = np.divmod(shuffled_sample(np.ones((512, 512), bool), 5000), 512)
    assert np.ptp(np.bincount(rows // 64 * 8 + columns // 64)) < 12  # 40 for a random sample


def test_u_matrix_of_a_worked_map():
    distances = np.array([[2, 1, 3.5], [3, 3.5, 6], [3.5, 4, 5]])
    weights = np.array([[0.0, 1], [3, 7]])[..., None]
    assert u_matrix(weights) == pytest.approx((distances - 1) / 5 * 255)


def test_a_flat_map_has_a_flat_u_matrix():
    assert (u_matrix(np.ones((4, 5, 3))) == np.zeros((7, 9))).all()


def test_hits_follow_their_definitions(trained):
    distances = np.linalg.norm(trained.features.at(SMALL)[:, None] - trained.nodes, axis=2)
    assert (trained.hits.ravel() == np.bincount(distances.argmin(1), minlength=144)).all()
    fuzzy = (1 / (1 + (distances / distances.min(1).mean()) ** 2)).sum(0)
    assert trained.fuzzy_hits.ravel() == pytest.approx(fuzzy)


def test_training_orders_the_map(trained):
    start, end = (np.abs(np.diff(trained.snapshots[i], axis=0)).mean() for i in (0, -1))
    assert end < start / 3


@pytest.mark.parametrize("gamma", [15, 30, 60, 255])
def test_cluster_peaks_equal_algorithm_1(trained, gamma):
    heights = u_matrix(trained.weights)
    possible, selected = heights <= gamma, []
    for node in np.argsort(-trained.fuzzy_hits.ravel()):
        marker = np.zeros_like(possible)
        marker[2 * (node // 12), 2 * (node % 12)] = True
        if (marker & possible).any():
            selected.append(node)
            cross = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]])
            possible &= reconstruction(1.0 * marker, 1.0 * possible, footprint=cross) == 0
    assert selected
    assert cluster_peaks(heights, trained.fuzzy_hits, gamma).tolist() == selected


def test_a_gamma_below_every_node_is_explained(trained):
    with pytest.raises(InputError, match="Raise γ"):
        PaperRecipe(gamma=0).classifier(trained)


def test_densities_are_the_prototypes_over_t(trained):
    classifier = PaperRecipe(t=3).classifier(trained)
    assert classifier.densities == pytest.approx(trained.nodes[classifier.nodes] / 3)


def test_fuzzifications_peak_at_one(trained):
    plain, smooth, summed = (
        histogram_curves(trained, kind) for kind in ("histogram", "parzen", "cumulative")
    )
    for curves in (plain, smooth, summed):
        assert curves.max(axis=1) == pytest.approx(1)
    assert np.abs(np.diff(smooth)).sum() < np.abs(np.diff(plain)).sum()
    assert summed == pytest.approx(plain.cumsum(1) / plain.sum(1, keepdims=True), abs=1e-6)


@pytest.mark.parametrize("count", [1, 5, 20])
def test_merging_nodes_gives_exactly_m_classes_by_importance(trained, count):
    hits = np.bincount(merge_nodes(trained, count), trained.hits.ravel())
    assert len(hits) == count
    assert (np.diff(hits) <= 0).all()


def test_every_refined_class_wins_at_its_prototype(trained):
    classifier = RefinedRecipe().classifier(trained)
    integrals = classifier.integrals(np.float32(classifier.prototypes))
    assert integrals.argmax(axis=1).tolist() == list(range(RefinedRecipe.n_classes))


def test_the_compiled_steps_train_the_same_map_as_minisom_alone():
    sample = np.random.default_rng(0).random((300, 4))
    plain = MiniSom(6, 6, 4, sigma=3, sigma_decay_function="inverse_decay_to_one", random_seed=5)
    plain.random_weights_init(sample)
    plain.train(sample, 700)
    trained = fit_map(None, sample, sample, MapSettings("bands", 6, 700, 0, seed=5))
    assert trained.weights == pytest.approx(plain.get_weights(), abs=1e-12)

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage
from skimage.measure import label as connected_pieces
from threadpoolctl import threadpool_info, threadpool_limits

from fuzzyseg import regions
from fuzzyseg.kernels import one_blas_thread


def test_reducing_averages_the_present_pixels():
    image = np.arange(16, dtype=np.float32).reshape(4, 4, 1)
    image[0, 0] = image[2:, 2:] = np.nan
    expected = [[10 / 3, 4.5], [10.5, np.nan]]
    np.testing.assert_allclose(regions.reduce_image(image, 4)[..., 0], expected, rtol=1e-6)


def test_snapping_recovers_a_border_finer_than_the_working_size():
    disc = np.hypot(*(np.indices((300, 400)) - 140)) < 101
    image = disc[..., None].astype(np.float32)
    found = regions.find_superpixels(image, 2, pixels=2000)
    assert (found.to_pixels((found.mean_pixels[:, 0] > 0.5) + 1, image) == disc + 1).all()


@pytest.mark.parametrize("seed", range(10))
def test_absorbing_strays_leaves_one_piece_a_label(seed):
    generator = np.random.default_rng(seed)
    labels = generator.integers(1, 5, generator.integers(1, 30, 2))
    tidy = regions.absorb_strays(labels.copy())
    assert set(tidy.flat) == set(labels.flat)
    assert connected_pieces(tidy, connectivity=1).max() == len(set(labels.flat))


def test_an_island_keeps_its_label():
    labels = np.array([[1, 1, 0, 1, 0, 2, 2, 1]])
    assert regions.absorb_strays(labels).tolist() == [[1, 1, 0, 1, 0, 2, 2, 2]]


def noise(shape=(60, 80, 3)):
    return np.random.default_rng(0).random(shape, np.float32)


@pytest.mark.parametrize("shape", [(2, 1, 1), (2, 3, 40), (1, 31, 2)])
def test_filters_agree_with_scipy(shape):
    planes = noise(shape)
    blurred = ndimage.gaussian_filter(planes, 1.2, axes=(1, 2), mode="nearest", truncate=2.5)
    np.testing.assert_allclose(regions.blur(planes, 1.2), blurred, atol=1e-6)
    steps = [ndimage.correlate1d(blurred, [-0.5, 0, 0.5], axis, mode="nearest") for axis in (1, 2)]
    expected = np.sqrt(np.square(steps).sum(axis=(0, 1)))
    np.testing.assert_allclose(regions.gradient(planes, 1.2), expected, atol=1e-6)


def test_superpixels_are_connected_and_keep_to_their_pieces_and_seeds():
    pieces = np.zeros((60, 80), int)
    pieces[10:50, 10:40], pieces[10:50, 40:70], pieces[55, 5] = 1, 2, 3
    seeds = np.array([[20, 20], [20, 22], [22, 21]])
    found = regions.find_superpixels(noise(), 20, within=pieces, seeds=seeds)
    labels = np.zeros((60, 80), int)
    labels[found.window] = found.labels
    assert found.count == connected_pieces(labels, connectivity=1).max() == 20
    assert (np.append(0, found.node_zones)[labels] == pieces).all()
    assert len(set(found.nodes_at(*seeds.T))) == 3


def test_compact_superpixels_are_even_on_flat_colour():
    areas = regions.find_superpixels(np.zeros((90, 90, 1), "f4"), 81, compactness=0.1).graph.areas
    assert len(areas) == 81
    assert areas.max() < 1.5 * areas.min()


def test_labels_return_to_any_grid_of_the_full_image():
    image = ndimage.gaussian_filter(noise((200, 300, 3)), (3, 3, 0))
    image[60:70, 100:110] = np.nan
    within = np.hypot(*(np.indices((200, 300)) - 110)) < 70
    found = regions.find_superpixels(image, 30, pixels=2000, within=within)
    labels = found.to_pixels(np.arange(found.count) + 1, image, within)
    assert ((labels > 0) == within & ~np.isnan(image[..., 0])).all()
    assert (found.overlap(labels).argmax(axis=1) == np.arange(found.count) + 1).all()
    assert (found.paint(np.arange(found.count) + 1, labels.shape) == labels)[within].mean() > 0.85
    rows, columns = np.arange(3, 200, 7), np.arange(0, 300, 5)
    view = found.to_pixels(np.arange(found.count) + 1, image, within, rows, columns)
    assert (view == labels[np.ix_(rows, columns)]).all()


def test_merging_a_graph_equals_measuring_the_merged_labels():
    found = regions.find_superpixels(noise(), 40)
    group = np.arange(40) % 5
    coarse = replace(found, labels=group[found.labels - 1].astype(np.int32) + 1)
    columns = {"planes": found.planes}, {"edge": found.edges}
    merged = found.measure(found.graph, *columns).merged(group)
    measured = coarse.measure(coarse.graph, *columns)
    means = [found.planes[:, coarse.labels == k].mean(axis=1) for k in range(1, 6)]
    np.testing.assert_allclose(merged.region_mean("planes"), means, atol=1e-5)
    edges = [
        dict(zip(map(tuple, graph.pairs), graph.border_mean("edge"), strict=True))
        for graph in (merged, measured)
    ]
    assert edges[0] == pytest.approx(edges[1])


def test_hierarchy_merges_across_the_weakest_border_first():
    graph = regions.Graph(np.array([[0, 1], [1, 2]]), np.array([2.0, 2, 5, 1]), np.ones(2))
    graph = graph.with_means(borders={"edge": np.array([0.2, 0.7])})
    hierarchy = regions.build_hierarchy(graph, lambda graph: graph.border_mean("edge"))
    assert hierarchy.cut(0.5).tolist() == [1, 1, 0, 2]
    assert hierarchy.cut(1).tolist() == [0, 0, 0, 1]
    assert hierarchy.joining_levels(0) == pytest.approx([0, 0.2, 0.7, np.inf])


def test_overlapping_blas_limits_leave_none_behind():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in threads()
        second.__exit__(None, None, None)
        assert 1 not in threads()


@pytest.mark.parametrize("shape", [(1, 1), (4, 6), (5, 7)])
def test_halving_averages_four_pixels_and_repeats_an_odd_edge(shape):
    planes = np.random.default_rng(0).random((2, *shape))
    even = np.pad(planes, [(0, 0), *((0, side % 2) for side in shape)], mode="edge")
    expected = even.reshape(2, even.shape[1] // 2, 2, -1, 2).mean(axis=(2, 4))
    np.testing.assert_allclose(regions.halve(planes), expected)

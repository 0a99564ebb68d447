"""Covariances, their determinants and the maps learned from them."""

import numpy as np
import pytest
import scipy.linalg
import scipy.spatial
from hypothesis import given
from hypothesis import strategies as st

from segue.analysis.dsp import linear
from segue.analysis.dsp.linear import log_determinants

sizes, seeds = st.integers(2, 12), st.integers(0, 1000)


def scatter(size, seed):
    rows = np.random.default_rng(seed).standard_normal((3 * size, size))
    return rows.T @ rows


def test_covariance_matches_numpy_for_each_of_a_batch():
    batch = np.random.default_rng(0).normal(5, 2, (3, 40, 4))
    expected = [np.cov(rows.T, bias=True) for rows in batch]
    np.testing.assert_allclose(linear.covariance(batch), expected)


def test_principal_axes_come_largest_first_and_point_one_way():
    values, axes = linear.principal_axes(np.diag([1.0, 5, 3]), 2)
    np.testing.assert_allclose(values, [5, 3])
    np.testing.assert_allclose(axes, [[0, 0], [1, 0], [0, 1]])


@given(sizes, seeds)
def test_discriminants_solve_the_generalised_eigenproblem(size, seed):
    between, within = scatter(size, seed), scatter(size, seed + 1)
    ratios, axes = linear.discriminants(between, within, 2)
    np.testing.assert_allclose(ratios, scipy.linalg.eigvalsh(between, within)[::-1][:2])
    np.testing.assert_allclose(between @ axes, within @ axes * ratios, atol=1e-8)
    np.testing.assert_allclose(axes.T @ within @ axes, np.eye(2), atol=1e-8)


@given(sizes, seeds)
def test_the_exponential_undoes_the_matrix_logarithm(size, seed):
    matrix = scatter(size, seed)
    restored = scipy.linalg.expm(linear.matrix_log(matrix, ridge=0.5))
    np.testing.assert_allclose(restored, matrix + 0.5 * np.eye(size), atol=1e-8)


def test_unit_rows():
    rows = linear.unit(np.array([[3, 4], [0, 0]], np.float32))
    assert rows.dtype == np.float32
    np.testing.assert_allclose(rows, [[0.6, 0.8], [0, 0]])


def test_canberra_is_scipys_over_the_values_that_count():
    a, b = np.array([[1.0, -2, 0, 0, 5], [3, 2, 0, 1, 5]])
    assert linear.canberra(a, b) == pytest.approx(scipy.spatial.distance.canberra(a, b) / 4)


def test_the_log_covariance_is_the_lower_half_of_scipys():
    rows = np.random.default_rng(0).normal(size=(50, 4))
    expected = scipy.linalg.logm(np.cov(rows.T, bias=True) + 0.1 * np.eye(4))
    np.testing.assert_allclose(linear.log_covariance(rows, 0.1), expected[np.tril_indices(4)])


@given(st.integers(1, 20), st.integers(0, 40), st.integers(0, 100))
def test_agrees_with_lapack(size, count, seed):
    roots = np.random.default_rng(seed).standard_normal((count, 2 * size, size))
    matrices = roots.mT @ roots
    triangles = matrices[:, *np.triu_indices(size)].T.astype(np.float32)
    expected = np.linalg.slogdet(matrices).logabsdet
    np.testing.assert_allclose(log_determinants(triangles), expected, atol=1e-3)

"""AnnData, files and Dask arrays give the bits of a matrix in memory, a block at a time."""

import errno
import io
import os
import tempfile
import tracemalloc
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from packaging.version import Version
from scipy import sparse

from rankroc import rank_features
from rankroc._inputs import stored_matrices
from rankroc._kernel import scratch_file
from rankroc._kernel.execution import execution_of

anndata = pytest.importorskip("anndata")
da = pytest.importorskip("dask.array")
h5py = pytest.importorskip("h5py")
# anndata sets this option of pandas when it makes a view.
pytestmark = pytest.mark.filterwarnings("ignore:The .mode.chained_assignment. option")
zarr_notices = pytest.mark.filterwarnings("ignore:.*([Zz]arr|[Cc]onsolidated)")

FORMS = {"dense": np.asarray, "csr": sparse.csr_matrix, "csc": sparse.csc_matrix}
OPTIONS = {"scale": "log1p", "adjust": "max-t", "n_resamples": 50, "rng": 0}
RNG = np.random.default_rng(0)
TYPES = np.array(["B", "NK", "T"])[RNG.permutation(90) % 3]
X = np.log1p(RNG.poisson(0.6, (90, 23)) * RNG.integers(1, 4, (90, 1))).astype("f4")
X[:, 4] = X[20:40] = 0
GENES = pd.Index([f"gene{j}" for j in range(23)], dtype=object)


@pytest.fixture(params=[170, 10**6], ids="tiles of {}".format)
def tiles(request, monkeypatch):
    monkeypatch.setattr(stored_matrices, "TILE_VALUES", request.param)


def annotated(x, types=TYPES):
    kinds = pd.Index(np.unique(types), dtype=object)
    obs = pd.DataFrame(
        {"type": pd.Categorical(types, kinds), "donor": np.arange(len(types)) // 5},
        pd.Index([f"cell{i}" for i in range(len(types))], dtype=object),
    )
    genes = pd.Index([f"gene{j}" for j in range(x.shape[1])], dtype=object)
    return anndata.AnnData(x, obs, pd.DataFrame(index=genes))


@pytest.fixture(scope="module", params=FORMS)
def path(request, tmp_path_factory):
    form = FORMS[request.param]
    cells = annotated(form(X))
    cells.raw = annotated(form(X[::-1]))
    cells.layers["squares"] = form(X**2)
    cells.write_h5ad(path := tmp_path_factory.mktemp("cells") / "cells.h5ad")
    return path


@pytest.fixture(params=[None, "r"], ids=["in memory", "backed"])
def cells(request, path):
    opened = anndata.read_h5ad(path, backed=request.param)
    yield opened
    opened.file.close()


def named(x, genes=GENES):
    return pd.DataFrame(x, columns=genes)


def test_an_anndata_keeps_its_names(cells, tiles):
    found = rank_features("type", cells, **OPTIONS)
    assert found == rank_features(TYPES, named(X), **OPTIONS)
    assert found.auc.loc["NK", "gene4"] == 0.5
    for choice, x in (({"layer": "squares"}, X**2), ({"use_raw": True}, X[::-1])):
        found = rank_features(cells.obs["type"], cells, reference="T", **choice, **OPTIONS)
        assert found == rank_features(TYPES, named(x), reference="T", **OPTIONS)


def test_a_design_by_name(cells, tiles):
    found = rank_features("type", cells, cluster="donor", scale="log1p", pos_label="B")
    design = {"cluster": np.arange(90) // 5, "pos_label": "B"}
    assert found == rank_features(TYPES, named(X), scale="log1p", **design)


@pytest.mark.filterwarnings("ignore:.*names are not unique")
@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        (slice(45, None), slice(None)),
        (np.arange(90) % 7 > 2, np.arange(23) % 4 == 3),
        (np.r_[89:30:-2, 31], [21, 0, 5, 0]),
    ],
)
def test_views(cells, tiles, rows, columns):
    view = cells[rows, columns]
    expected = rank_features(TYPES[rows], named(X[rows][:, columns], view.var_names), **OPTIONS)
    assert rank_features("type", view, **OPTIONS) == expected
    expected = rank_features(TYPES[rows], named(X[::-1][rows]), **OPTIONS)
    assert rank_features("type", view, use_raw=True, **OPTIONS) == expected


def test_a_matrix_straight_from_a_file(path, tiles):
    with h5py.File(path) as file:
        x = file["layers/squares"]
        x = x if isinstance(x, h5py.Dataset) else anndata.io.sparse_dataset(x)
        assert rank_features(TYPES, x, **OPTIONS) == rank_features(TYPES, X**2, **OPTIONS)


@pytest.mark.parametrize("chunks", [(7, 23), (90, 2), (16, 5)])
def test_compressed_chunks_of_either_byte_order(tmp_path, tiles, chunks):
    with h5py.File(tmp_path / "x.h5", "w") as file:
        x = file.create_dataset("x", data=X.astype(">f8"), chunks=chunks, compression="gzip")
        assert rank_features(TYPES, x, **OPTIONS) == rank_features(TYPES, X, **OPTIONS)


@pytest.mark.parametrize("form", [*FORMS.values(), sparse.coo_array])
@pytest.mark.parametrize("chunks", [(25, 23), (90, 4), ((40, 0, 50), (9, 0, 14))])
def test_each_dask_chunk_is_computed_once(tiles, form, chunks):
    computed = []

    def convert(chunk):
        computed.append(chunk.size)
        return form(chunk)

    x = da.from_array(X, chunks).map_blocks(convert, meta=form(X[:0, :0]))
    computed.clear()
    found = rank_features(da.from_array(TYPES, 30), x, **OPTIONS)
    assert found == rank_features(TYPES, X, **OPTIONS)
    assert sum(computed) == X.size


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", "u1", "?"])
@pytest.mark.parametrize("order", [1, -1])
def test_dense_tiles_of_which_some_are_mostly_zero(tiles, dtype, order):
    x = X * (np.random.default_rng(1).random(X.shape) < np.linspace(0.05, 2, 90)[:, None] ** 3)
    x = x[::order].astype(dtype)
    found = rank_features(TYPES, da.from_array(x, (15, 23)), scale="linear")
    assert found == rank_features(TYPES, x, scale="linear")


def test_an_anndata_around_dask(tiles):
    found = rank_features("type", annotated(da.from_array(X, (20, 23)))[10:], **OPTIONS)
    assert found == rank_features(TYPES[10:], named(X[10:]), **OPTIONS)


def test_unsorted_and_repeated_indices_in_a_file(tmp_path, tiles):
    x = sparse.csr_matrix(X)
    x.indices = RNG.integers(23, size=x.nnz, dtype="i4")
    x.data[:] = 1
    with h5py.File(tmp_path / "x.h5", "w") as file:
        anndata.io.write_elem(file, "x", x)
        found = rank_features(TYPES, anndata.io.sparse_dataset(file["x"]))
    assert found == rank_features(TYPES, x.toarray())


@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize(("part", "value"), [("indices", 900), ("indices", -1), ("indptr", 10**6)])
def test_a_corrupt_file_is_refused(tmp_path, tiles, form, part, value):
    annotated(FORMS[form](X)).write_h5ad(tmp_path / "x.h5ad")
    with h5py.File(tmp_path / "x.h5ad", "r+") as file:
        file["X"][part][5] = value
    cells = anndata.read_h5ad(tmp_path / "x.h5ad", backed="r")
    for given in (cells, cells[::2]):
        with pytest.raises(ValueError, match=r"corrupt|(indices|index values) must be"):
            rank_features("type", given)
    cells.file.close()


@pytest.mark.parametrize("form", FORMS.values())
def test_memory_follows_the_tile_and_not_the_file(tmp_path, monkeypatch, form):
    monkeypatch.setattr(stored_matrices, "TILE_VALUES", 50_000)
    x = RNG.random((10_000, 200), "f4")
    annotated(form(x), np.array(["a", "b"] * 5000)).write_h5ad(tmp_path / "x.h5ad")
    cells = anndata.read_h5ad(tmp_path / "x.h5ad", backed="r")
    for given in (cells, cells[10:]):
        tracemalloc.start()
        rank_features("type", given, reference="a")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < x.nbytes / 2
    cells.file.close()


@zarr_notices
@pytest.mark.parametrize("form", FORMS.values())
def test_zarr(tmp_path, tiles, form):
    zarr = pytest.importorskip("zarr")
    annotated(form(X)).write_zarr(path := tmp_path / "cells.zarr", chunks=(20, 9))
    x = zarr.open(path, mode="r")["X"]
    x = x if isinstance(x, zarr.Array) else anndata.io.sparse_dataset(x)
    assert rank_features(TYPES, x, **OPTIONS) == rank_features(TYPES, X, **OPTIONS)


@zarr_notices
@pytest.mark.parametrize("form", FORMS.values())
def test_read_lazy(tmp_path, tiles, form):
    if Version(version("anndata")) < Version("0.12.19"):
        pytest.skip("an older read_lazy is missing, or fails beside scipy 1.17")
    annotated(form(X)).write_zarr(path := tmp_path / "cells.zarr", chunks=(20, 9))
    cells, rows = anndata.experimental.read_lazy(path), np.r_[89:10:-2]
    assert rank_features("type", cells, **OPTIONS) == rank_features(TYPES, named(X), **OPTIONS)
    expected = rank_features(TYPES[rows], named(X[rows, 3:9], GENES[3:9]), **OPTIONS)
    assert rank_features("type", cells[rows, 3:9], **OPTIONS) == expected


def by_rows(x, form):
    return da.from_array(x, (10, -1)).map_blocks(form, meta=form(x[:0, :0]))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("stop", ["reading", "ranking"])
def test_the_temporary_file_is_private_and_outlives_no_error(tmp_path, monkeypatch, form, stop):
    files = []

    def watched(**options):
        files.append(tempfile.TemporaryFile(dir=tmp_path, **options))  # noqa: SIM115
        if os.name == "posix":
            assert os.fstat(files[0].fileno()).st_mode & 0o077 == 0
            assert not list(tmp_path.iterdir())
        return files[0]

    def interrupted(chunk):
        if files and stop == "reading":
            raise KeyboardInterrupt
        return form(chunk)

    monkeypatch.setattr(stored_matrices, "TILE_VALUES", 170)
    monkeypatch.setattr(scratch_file, "TemporaryFile", watched)
    with pytest.raises(KeyboardInterrupt if stop == "reading" else ValueError) as kept:
        rank_features(TYPES, by_rows(X - 1, interrupted), scale="linear")
    assert kept.traceback
    assert [file.closed for file in files] == [True]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_full_disk_is_explained(monkeypatch, form):
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(stored_matrices, "TILE_VALUES", 170)
    monkeypatch.setattr(scratch_file, "TemporaryFile", lambda **_: Full())
    with pytest.raises(OSError, match=r"No space left.* temporary file .* TMPDIR") as caught:
        rank_features(TYPES, by_rows(X, form))
    assert caught.value.errno == errno.ENOSPC
    assert tempfile.gettempdir() in str(caught.value)


def test_memory_does_not_grow_with_tiles_times_features(monkeypatch):
    monkeypatch.setattr(stored_matrices, "TILE_VALUES", 50_000)
    tiles = (sparse.csr_array(sparse.eye(300, 20_000, k=k)) for k in range(60))
    tracemalloc.start()
    blocks = scratch_file.columns_through_file(tiles, 18_000, execution_of(1, False))
    entries = sum(block.nnz for block in blocks)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert entries == 18_000
    assert peak < 60 * 20_000 * 2


def test_missing_values(tiles):
    x = X.copy()
    x[3, 7] = x[80, 20] = np.nan
    lazy = da.from_array(x, (25, 23))
    for policy in ("omit", "propagate"):
        options = {"nan_policy": policy, **OPTIONS}
        assert rank_features(TYPES, lazy, **options) == rank_features(TYPES, x, **options)
    with pytest.raises(ValueError, match=r"X has \d missing value"):
        rank_features(TYPES, lazy)


def test_bad_input():
    cells, lazy = annotated(X), da.from_array(X, 30)
    logged = annotated(X)
    logged.uns["log1p"] = {"base": 2}
    logged.raw = cells
    for y, x, options, message in [
        ("kind", cells, {}, "no column of X.obs; pass one of 'type', 'donor'"),
        ("type", cells, {"layer": "counts"}, "its layers are none"),
        ("type", cells, {"use_raw": True}, "X.raw is None"),
        ("type", cells, {"use_raw": True, "layer": "a"}, "pass one of them"),
        ("type", logged, {"scale": "linear"}, "pass scale='log2p1'"),
        ("type", logged, {"scale": "log1p"}, "pass scale='log2p1'"),
        (cells.obs["type"][::-1], cells, {}, "index"),
        (TYPES, logged.raw, {}, "with use_raw=True"),
        ("type", X, {}, "only an AnnData"),
        (TYPES[1:], lazy, {}, "89"),
        (TYPES, lazy[:, 0], {}, "a column for each feature"),
        (TYPES, lazy[lazy[:, 0] >= 0], {}, "compute_chunk_sizes"),
        (TYPES, lazy.astype(complex), {}, "real numbers"),
        (TYPES, da.ma.masked_equal(lazy, 0), {}, "masked chunks"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            rank_features(y, x, **options)

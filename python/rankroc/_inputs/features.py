"""A samples-by-features matrix with the class of each sample."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inputs.adapters import is_instance, is_sparse
from rankroc._inputs.arrays import Values, is_missing
from rankroc._inputs.frames import column_names, common_index
from rankroc._inputs.keys import class_codes, count_rows, read_group_keys
from rankroc._inputs.labels import as_labels, label_error
from rankroc._inputs.read_sample import make_sample
from rankroc._inputs.samples import Sample
from rankroc._types import Array, Data

ARGUMENTS = ("y_true", "X", "sample_weight")
UNLABELLED = 2**32 - 1
# scipy's indptr, indices and data, and whether they go by rows.
Compressed = tuple[Array, Array, Array, bool]


class Features(NamedTuple):
    """With one class against the rest, `classes` is None and code 1 is `pos_label`."""

    sample: Sample
    codes: Array
    classes: list[Any] | None
    pos_label: Any
    sparse: Compressed | None


def read_features(
    y_true: Data,
    matrix: Data,
    weights: Data | None,
    pos_label: Any,
    nan_policy: Any,
    beside: Mapping[str, Data],
) -> Features:
    """Check the arguments of a screen."""
    n_samples = count_rows(y_true, "y_true")
    common_index({"y_true": y_true, "X": matrix, "sample_weight": weights, **beside})
    keys = read_group_keys(y_true, n_samples, "y_true")
    absent = None if keys.mask is None else keys.mask.copy()
    # The kernel's two-class labels only mark the samples that have a class.
    stand_in = np.zeros(n_samples, bool)
    stand_in[::2] = True
    labels = stand_in if absent is None else np.ma.array(stand_in, mask=absent)
    columns = None
    if _is_sparse_frame(matrix):
        columns, matrix = column_names(matrix, "X"), matrix.sparse.to_coo()
    given = np.broadcast_to(False, matrix.shape) if is_sparse(matrix) else matrix
    sample = make_sample(ARGUMENTS, (labels, given), weights, None, "higher", nan_policy, 0)
    if len(sample.shape) != 1 or sample.shape == (0,):
        raise ValueError("X needs a row for each sample and a column for each feature")
    if sample.weights is not None and sample.weights.ndim > 1:
        raise ValueError("sample_weight needs one value for each sample")
    if (
        absent is not None
        and nan_policy == "raise"
        and (sample.weights is None or sample.weights[absent].any())
    ):
        raise ValueError("y_true has missing values; pass nan_policy='omit' to drop those samples")
    rows = slice(None) if absent is None else ~absent
    labelled, classes = class_codes(keys, rows)
    codes = np.full(sample.rows, UNLABELLED, np.uint32)
    each_class = len(classes) > 2 and pos_label is None
    if each_class:
        _refuse_if_not_classes(classes, len(labelled))
        codes[rows] = labelled
    else:
        positive = _positive_code(Values(labelled, None, classes), classes, pos_label)
        codes[rows], pos_label = labelled == positive, classes[positive]
    if sample.weights is not None:
        weighed = codes[(sample.weights != 0) & (codes != UNLABELLED)]
        if (weighed == weighed[:1]).all():
            raise ValueError("sample_weight is 0 outside one class; an AUC needs weight in two")
    sparse = _compressed(matrix) if is_sparse(matrix) else None
    if sparse is not None:
        source = sample.described()._replace(
            arguments={**sample.described().arguments, "X": Values(sparse[2])}, columns=columns
        )
        sample = sample._replace(source=source)
    return Features(sample, codes, classes if each_class else None, pos_label, sparse)


def _positive_code(labels: Values, classes: list[Any], pos_label: Any) -> int:
    _, positive = as_labels(labels, pos_label, "y_true")
    assert positive is not None
    code = int(positive[0])
    if len(classes) > 2 and code == len(classes):
        raise ValueError(
            f"pos_label={pos_label!r} is not in y_true; pass one of its {len(classes):,} classes, "
            f"such as {classes[0]!r}"
        )
    if len(classes) < 2 or code == len(classes):
        raise label_error(labels, pos_label, "y_true")
    return code


def _has_fractions(labels: list[Any]) -> bool:
    """Whether any label is a fractional number, as measurements are and classes are not."""
    return any(isinstance(label, float) and not label.is_integer() for label in labels)


def most_classes(n_samples: int) -> int:
    """Return the number of distinct labels beyond which they are taken for names."""
    return max(20, n_samples // 2)


def _refuse_if_not_classes(classes: list[Any], samples: int) -> None:
    if _has_fractions(classes) or len(classes) > most_classes(samples):
        raise ValueError(
            f"y_true has {len(classes):,} values, such as {classes[1]!r}, which look like "
            "measurements or names; pass the class of each sample"
        )


def _is_sparse_frame(matrix: Data) -> bool:
    """Whether scipy can hold a pandas frame exactly: its columns leave out 0, and share a type."""
    if not is_instance(matrix, "pandas", "DataFrame") or matrix.empty:
        return False
    dtypes = matrix.dtypes.to_numpy()
    dtype = dtypes[0]
    return (
        is_instance(dtype, "pandas", "SparseDtype")
        and (dtype.subtype.kind in "biu" or dtype.subtype in (np.float32, np.float64))
        and not is_missing(dtype.fill_value)
        and dtype.fill_value == 0
        and all(other == dtype for other in dtypes)
    )


def _compressed(matrix: Any) -> Compressed:
    if matrix.dtype.kind not in "biuf" or matrix.dtype.itemsize > 8:
        raise TypeError(f"X has dtype {matrix.dtype}; pass real numbers of up to 64 bits")
    with _core.KeepSubnormals():  # scipy adds up duplicates, and some formats drop zeros.
        given = matrix if matrix.format in ("csr", "csc") else matrix.tocsc()
        # A new object, since scipy remembers the answer on the old one even after edits.
        lines = type(given)((given.data, given.indices, given.indptr), given.shape)
        if not lines.has_canonical_format:
            lines = lines.copy()
            lines.sum_duplicates()
    return lines.indptr.astype(np.uintp), lines.indices, lines.data, lines.format == "csr"

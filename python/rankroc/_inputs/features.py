"""A samples-by-features matrix with the class of each sample."""

from typing import Any, NamedTuple

import numpy as np

from rankroc._inputs.frames import common_index
from rankroc._inputs.keys import class_codes, read_group_keys
from rankroc._inputs.labels import as_labels, label_error
from rankroc._inputs.prepare import make_sample
from rankroc._inputs.sample import Sample
from rankroc._inputs.values import Values, is_sparse
from rankroc._types import Array, Data

ARGUMENTS = ("y_true", "X", "sample_weight")
UNLABELLED = 2**32 - 1
# scipy's indptr, indices and data, and whether they go by rows.
Compressed = tuple[Array, Array, Array, bool]


class Features(NamedTuple):
    """With two classes, `classes` is None and code 1 is the positive one."""

    sample: Sample
    codes: Array
    classes: list[Any] | None
    sparse: Compressed | None

    def kernel_form(self) -> tuple[Any, ...]:
        """Return what the kernel takes beside the sample."""
        return self.codes, 2 if self.classes is None else len(self.classes), self.sparse


def read_features(y_true: Data, matrix: Data, pos_label: Any, nan_policy: Any) -> Features:
    """Check the arguments of a screen."""
    if not hasattr(y_true, "__len__"):
        raise TypeError(f"y_true is of type {type(y_true).__name__}; pass one label per sample")
    common_index({"y_true": y_true, "X": matrix})
    keys = read_group_keys(y_true, len(y_true), "y_true")
    absent = None if keys.mask is None else keys.mask.copy()
    # The kernel's two-class labels only mark the samples that have a class.
    stand_in = np.arange(len(y_true)) % 2 == 0
    labels = stand_in if absent is None else np.ma.array(stand_in, mask=absent)
    given = np.broadcast_to(False, matrix.shape) if is_sparse(matrix) else matrix
    sample = make_sample(ARGUMENTS, (labels, given), None, None, "higher", nan_policy, 0)
    if len(sample.shape) != 1 or sample.shape == (0,):
        raise ValueError("X needs a row for each sample and a column for each feature")
    if absent is not None and nan_policy == "raise":
        raise ValueError("y_true has missing values; pass nan_policy='omit' to drop those samples")
    rows = slice(None) if absent is None else ~absent
    found, classes = class_codes(keys, rows)
    if len(classes) > 2 and pos_label is None:
        _refuse_if_not_classes(classes, len(found))
    else:
        _, positive = as_labels(Values(found, None, classes), pos_label, "y_true")
        assert positive is not None
        if len(classes) != 2 or positive[0] > 1:
            raise label_error(Values(found, None, classes), pos_label, "y_true")
        found = found == positive[0]
    codes = np.full(sample.rows, UNLABELLED, np.uint32)
    codes[rows] = found
    sparse = _compressed(matrix) if is_sparse(matrix) else None
    if sparse is not None:
        source = sample.described()._replace(arguments={"X": Values(sparse[2])})
        sample = sample._replace(source=source)
    return Features(sample, codes, classes if len(classes) > 2 else None, sparse)


def _refuse_if_not_classes(classes: list[Any], samples: int) -> None:
    if any(isinstance(label, float) and not label.is_integer() for label in classes) or (
        len(classes) > max(20, samples / 2)
    ):
        raise ValueError(
            f"y_true has {len(classes):,} values, such as {classes[1]!r}, which look like "
            "measurements or names; pass the class of each sample"
        )


def _compressed(matrix: Any) -> Compressed:
    if matrix.dtype.kind not in "biuf" or matrix.dtype.itemsize > 8:
        raise TypeError(f"X has dtype {matrix.dtype}; pass real numbers of up to 64 bits")
    given = matrix if matrix.format in ("csr", "csc") else matrix.tocsc()
    # A new object, since scipy remembers the answer on the old one even after edits.
    lines = type(given)((given.data, given.indices, given.indptr), given.shape)
    if not lines.has_canonical_format:
        lines = lines.copy()
        lines.sum_duplicates()
    return lines.indptr.astype(np.uintp), lines.indices, lines.data, lines.format == "csr"

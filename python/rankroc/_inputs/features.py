"""A samples-by-features matrix with the class of each sample."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inputs.adapters import is_instance, is_sparse
from rankroc._inputs.arrays import Values, is_missing
from rankroc._inputs.frames import ColumnNames, column_names, common_index
from rankroc._inputs.keys import class_codes, count_rows, read_group_keys
from rankroc._inputs.labels import as_labels, label_error
from rankroc._inputs.read_sample import make_sample
from rankroc._inputs.samples import Sample, with_rows
from rankroc._inputs.stored_matrices import (
    StoredMatrix,
    as_stored,
    refuse_if_not_numbers,
    sparse_matrix,
)
from rankroc._types import Array, Data

ARGUMENTS = ("y_true", "X", "sample_weight")
UNLABELLED = 2**32 - 1


class Compressed(NamedTuple):
    """scipy's indptr, indices and data."""

    starts: Array
    indices: Array
    values: Array
    by_rows: bool


class Features(NamedTuple):
    """Each code in `tested` is set against code 0 if there is a `reference`, else against the rest.

    With one such code, `classes` is None and it stands for `pos_label`. The scores of the sample
    only stand in for a sparse or stored matrix.
    """

    sample: Sample
    codes: Array
    tested: range
    classes: list[Any] | None
    pos_label: Any
    reference: Any
    sparse: Compressed | None = None
    stored: StoredMatrix | None = None

    @property
    def has_pairs(self) -> bool:
        """Whether a class and its reference leave some other class out."""
        return self.reference is not None and self.tested.stop > 2


def read_features(
    y_true: Data,
    matrix: Data,
    weights: Data | None,
    pos_label: Any,
    reference: Any,
    nan_policy: Any,
    beside: Mapping[str, Data],
    columns: ColumnNames | None = None,
) -> Features:
    """Check the arguments of a screen. `columns` names those of a matrix that is no frame."""
    n_samples = count_rows(y_true, "y_true")
    common_index({"y_true": y_true, "X": matrix, "sample_weight": weights, **beside})
    keys = read_group_keys(y_true, n_samples, "y_true")
    absent = None if keys.mask is None else keys.mask.copy()
    # The kernel's two-class labels only mark the samples that have a class.
    stand_in = np.zeros(n_samples, bool)
    stand_in[::2] = True
    labels = stand_in if absent is None else np.ma.array(stand_in, mask=absent)
    if _is_sparse_frame(matrix):
        columns, matrix = column_names(matrix, "X"), matrix.sparse.to_coo()
    matrix = (stored := as_stored(matrix)) or matrix
    given = np.broadcast_to(False, matrix.shape) if stored or is_sparse(matrix) else matrix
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
    if reference is not None:
        recoded, tested, classes = _against_reference(classes, pos_label, reference)
        codes[rows], pos_label = recoded[labelled], None if each_class else classes[0]
    elif each_class:
        codes[rows], tested = labelled, range(len(classes))
    else:
        positive = _positive_code(Values(labelled, None, classes), classes, pos_label)
        codes[rows], tested, pos_label = labelled == positive, range(1, 2), classes[positive]
    if sample.weights is not None:
        weighed = codes[(sample.weights != 0) & (codes != UNLABELLED)]
        if (weighed == weighed[:1]).all():
            raise ValueError("sample_weight is 0 outside one class; an AUC needs weight in two")
    if columns is not None:
        sample = sample._replace(source=sample.described()._replace(columns=columns))
    features = Features(
        sample, codes, tested, classes if each_class else None, pos_label, reference, None, stored
    )
    return with_matrix(features, matrix) if is_sparse(matrix) else features


def with_matrix(features: Features, matrix: Any) -> Features:
    """Put in a sparse matrix or an array of numbers, which has the same samples."""
    sparse = _compressed(matrix) if is_sparse(matrix) else None
    scores = matrix.T if sparse is None else np.broadcast_to(False, matrix.shape[::-1])
    source = features.sample.described()
    values = Values(scores if sparse is None else sparse.values)
    source = source._replace(arguments={**source.arguments, "X": values})
    sample = features.sample._replace(shape=scores.shape[:1], scores=(scores,), source=source)
    return features._replace(sample=sample, sparse=sparse, stored=None)


def as_scipy(features: Features) -> Any:
    """Return the sparse matrix, with the samples in rows."""
    from scipy import sparse

    assert features.sparse is not None
    layout = sparse.csr_array if features.sparse.by_rows else sparse.csc_array
    return sparse_matrix(
        layout, features.sparse[:3], (features.sample.rows, features.sample.shape[0])
    )


def pair_of(features: Features, code: int) -> tuple[Features, Array]:
    """Keep one class, the reference and the samples without a class. Return their rows too."""
    rows = np.flatnonzero(np.isin(features.codes, (0, code, UNLABELLED)))
    codes = features.codes[rows]
    codes[codes == code] = 1
    pair = features._replace(codes=codes, tested=range(1, 2), classes=None)
    if features.sparse is None:
        return pair._replace(sample=with_rows(features.sample, rows)), rows
    pair = pair._replace(sample=with_rows(features.sample._replace(scores=()), rows))
    return with_matrix(pair, as_scipy(features)[rows]), rows


def _against_reference(
    classes: list[Any], pos_label: Any, reference: Any
) -> tuple[Array, range, list[Any]]:
    """Return each class's code, the codes that are tested, and their classes."""
    base = _place_of(classes, reference, "reference")
    if len(classes) == 1:
        raise ValueError(f"y_true has only the reference {reference!r}; pass another class too")
    if pos_label is None:
        places = [k for k in range(len(classes)) if k != base]
    elif (places := [_place_of(classes, pos_label, "pos_label")]) == [base]:
        raise ValueError(f"pos_label and reference are both {reference!r}; pass two classes")
    first = 1 + (len(places) + 1 < len(classes))  # Classes that take no part share code 1.
    tested = range(first, first + len(places))
    codes = np.ones(len(classes), np.uint32)
    codes[base], codes[places] = 0, tested
    return codes, tested, [classes[k] for k in places]


def _place_of(classes: list[Any], label: Any, name: str) -> int:
    if np.ndim(label) != 0 and not isinstance(label, tuple):
        raise ValueError(f"{name} is {label!r}; pass the label of one class")
    if is_missing(label) or label not in classes:
        example = f", such as {classes[0]!r}" if classes else ""
        rest = ", or leave it out to set each against the rest" * (name == "reference")
        raise ValueError(
            f"{name}={label!r} is not in y_true; pass one of its {len(classes):,} classes"
            f"{example}{rest}"
        )
    return classes.index(label)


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
    refuse_if_not_numbers(matrix.dtype)
    with _core.KeepSubnormals():  # scipy adds up duplicates, and some formats drop zeros.
        given = matrix if matrix.format in ("csr", "csc") else matrix.tocsc()
        # A new object, since scipy remembers the answer on the old one even after edits.
        lines = type(given)((given.data, given.indices, given.indptr), given.shape)
        if not lines.has_canonical_format:
            lines = lines.copy()
            lines.sum_duplicates()
    return Compressed(
        lines.indptr.astype(np.uintp), lines.indices, lines.data, lines.format == "csr"
    )

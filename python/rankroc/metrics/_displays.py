"""scikit-learn's two curve displays, drawn by it from our curves."""

from collections.abc import Callable
from typing import Any

import sklearn.metrics
from sklearn.utils import _safe_indexing

from rankroc._types import Data
from rankroc.metrics import _arguments as read
from rankroc.metrics._curves import auc, precision_recall_curve, roc_curve
from rankroc.metrics._scores import average_precision_score

# From labels, scores and a curve's options, the arguments of a display's constructor.
Fields = Callable[..., dict[str, Any]]


def _roc_fields(y_true: Data, y_score: Data, **options: Any) -> dict[str, Any]:
    fpr, tpr, _ = roc_curve(y_true, y_score, **options)
    return {"fpr": fpr, "tpr": tpr, "roc_auc": auc(fpr, tpr)}


def _precision_fields(
    y_true: Data, y_score: Data, *, pos_label: Any, sample_weight: Data, drop_intermediate: bool
) -> dict[str, Any]:
    options = {"pos_label": pos_label, "sample_weight": sample_weight}
    precision, recall, _ = precision_recall_curve(
        y_true, y_score, drop_intermediate=drop_intermediate, **options
    )
    options["pos_label"] = 1 if pos_label is None else pos_label
    return {
        "precision": precision,
        "recall": recall,
        "average_precision": average_precision_score(y_true, y_score, **options),
        "prevalence_pos_label": precision[0],  # At the lowest threshold, every row is called.
    }


class _OnOurCurves:
    """The constructors of a display. Its `from_estimator` calls `from_predictions`."""

    _curve_fields: Fields
    _drops_intermediate: bool

    @classmethod
    def from_predictions(
        cls: Any,
        y_true: Data,
        y_score: Data,
        *,
        sample_weight: Data | None = None,
        drop_intermediate: bool | None = None,
        pos_label: Any = None,
        name: str | None = None,
        **style: Any,
    ) -> Any:
        """Draw the curve of some scores, and return the display.

        The options and their defaults are scikit-learn's, and `style` goes to `plot`.
        """
        if (kind := read.read_target(y_true).kind) != "binary":
            raise ValueError(f"y_true is {kind}, but a display takes two classes; pass y_true == c")
        drop = cls._drops_intermediate if drop_intermediate is None else drop_intermediate
        fields = cls._curve_fields(
            y_true,
            y_score,
            pos_label=pos_label,
            sample_weight=sample_weight,
            drop_intermediate=drop,
        )
        if pos_label is None:  # It is shown in the titles of the axes.
            pos_label = True if read.as_array(y_true, "y_true").dtype == bool else 1
        display = cls(name="Classifier" if name is None else name, pos_label=pos_label, **fields)
        return display.plot(**style)

    @classmethod
    def from_cv_results(
        cls: Any,
        cv_results: dict[str, Any],
        X: Data,  # noqa: N803
        y: Data,
        *,
        sample_weight: Data | None = None,
        drop_intermediate: bool = True,
        response_method: str = "auto",
        pos_label: Any = None,
        name: str | list[str] | None = None,
        chance_level_kwargs: dict[str, Any] | None = None,
        **style: Any,
    ) -> Any:
        """Draw a curve for each test set of `cross_validate`, and return the display.

        The options are scikit-learn's, and `style` goes to `plot`.
        """
        cls._validate_from_cv_results_params(cv_results, X, y, sample_weight=sample_weight)
        folds = []
        for model, rows in zip(cv_results["estimator"], cv_results["indices"]["test"], strict=True):
            features, labels, weights = (
                None if data is None else _safe_indexing(data, rows)
                for data in (X, y, sample_weight)
            )
            scores, positive, _ = cls._validate_and_get_response_values(
                model, features, labels, response_method=response_method, pos_label=pos_label
            )
            options = {"sample_weight": weights, "drop_intermediate": drop_intermediate}
            folds.append(cls._curve_fields(labels, scores, pos_label=positive, **options))
        fields = {key: [fold[key] for fold in folds] for key in folds[0]}
        display = cls(name=name, pos_label=positive, **fields)
        return display.plot(chance_level_kw=chance_level_kwargs, **style)


class RocCurveDisplay(_OnOurCurves, sklearn.metrics.RocCurveDisplay):  # type: ignore[misc]
    """scikit-learn's display of ROC curves, on those of `rankroc.metrics.roc_curve`."""

    _curve_fields = staticmethod(_roc_fields)
    _drops_intermediate = True


class PrecisionRecallDisplay(_OnOurCurves, sklearn.metrics.PrecisionRecallDisplay):  # type: ignore[misc]
    """scikit-learn's display of precision and recall, on `rankroc.metrics.precision_recall_curve`.

    With weights, the chance level is the weighted share of positives.
    """

    _curve_fields = staticmethod(_precision_fields)
    _drops_intermediate = False

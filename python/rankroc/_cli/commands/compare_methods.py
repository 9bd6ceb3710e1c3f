"""What `rankroc compare --method` runs, and the words for it in a report."""

from argparse import Namespace
from typing import Any, NamedTuple

import rankroc
from rankroc._cli.commands.design import describe_design, drawn_by_bootstrap, is_complex
from rankroc._cli.commands.wording import ADJUSTMENTS, describe_outcomes
from rankroc._cli.output.findings import Columns
from rankroc._cli.reading.dataset import Dataset
from rankroc._inference.bootstrap import DEFAULT_RESAMPLES
from rankroc._inference.choice import FOLD_METHOD


class Method(NamedTuple):
    """The library's methods for each AUC and for the pairs, and the phrases that name them."""

    interval: str | None
    comparison: str | None
    intervals_are: str
    paired_by: str
    unpaired_by: str
    takes_clusters: bool = True


DEFAULT = Method(
    None,
    None,
    "Wilson score intervals, on an effective sample size from that variance which is shrunk "
    "towards a model's value where the data say little (a method of rankroc's own)",
    "a score test on the variance of the difference, which allows that variance to grow away from "
    "the estimate and uses Student's t (a method of rankroc's own)",
    "a test that combines the AUCs' own intervals (MOVER; Zou and Donner 2008), with Student's t",
)
DELONG = Method(
    "delong",
    "delong",
    "the AUC plus and minus a multiple of its standard error",
    "DeLong's test",
    "DeLong's test with Student's t",
)
BY_BOOTSTRAP = "dividing the difference by its bootstrap standard error"
METHODS = {
    None: DEFAULT,
    "delong": DELONG,
    "logit": DELONG._replace(
        interval="logit",
        intervals_are="Student's on the logit scale, or Newcombe's (2006) where the variance is 0",
    ),
    "bootstrap": Method(
        "bootstrap", "bootstrap", "percentiles of the replicates", BY_BOOTSTRAP, BY_BOOTSTRAP
    ),
    "hanley-mcneil": Method(
        "hanley-mcneil",
        "hanley-mcneil",
        DELONG.intervals_are,
        "Hanley and McNeil's (1983) test",
        "a z test on Hanley and McNeil's variances",
        takes_clusters=False,
    ),
    "venkatraman": DEFAULT._replace(
        comparison="venkatraman",
        paired_by="Venkatraman and Begg's (1996) permutation test of whole curves",
        unpaired_by="Venkatraman's (2000) permutation test of whole curves",
        takes_clusters=False,
    ),
}
BANDS = (
    "Agresti and Coull's (1998) limits for the sensitivity, widened by how far the threshold may "
    "move (a method of rankroc's own)"
)
RESAMPLING = {"bootstrap": "bootstrap replicates", "venkatraman": "permutations"}


def check_options(options: Namespace) -> None:
    """Refuse options that do not go together, before the file is read."""
    if options.bands and options.report is None:
        raise ValueError("--bands has no effect without --report")
    if options.time is not None:
        if not METHODS[options.method].takes_clusters:
            raise ValueError(f"--method {options.method} cannot allow for censoring; leave it out")
        if options.method == "logit":
            raise ValueError(
                "--method logit has no interval for a C-index; leave it out, or pass --method "
                "delong for Wald's intervals"
            )
        for option in ("threshold", "criterion", "prevalence", "bands"):
            if getattr(options, option) and options.horizon is None:
                raise ValueError(f"--{option} is for a ROC curve, which needs --horizon")
    if options.folds is not None:
        for option, reason in (
            ("method", "the named methods take the scores as independent"),
            ("bands", "the bands take the scores as independent"),
            (
                "cluster",
                "the variance comes from the folds, each of which must hold whole clusters",
            ),
            ("strata", "the variance comes from the folds"),
        ):
            if getattr(options, option):
                raise ValueError(
                    f"--{option} does not go with --folds, since {reason}; leave it out"
                )
    for words, given in (
        ("--cluster", options.cluster is not None),
        ("--strata", options.strata is not None),
        ("sampling weights", options.weight_type == "sampling"),
    ):
        if given and not METHODS[options.method].takes_clusters:
            raise ValueError(
                f"--method {options.method} needs independent rows of a simple random sample; "
                f"with {words} leave --method out"
            )


def keywords(method: str | None, seed: int) -> dict[str, Any]:
    """Return the library's options for one of its methods."""
    return {"method": method, "rng": seed if method in RESAMPLING else None}


def interval_method(options: Namespace) -> str:
    """Return the library's name for the method of each interval."""
    default = "shrunken-wilson" if options.folds is None else FOLD_METHOD
    return METHODS[options.method].interval or default


def describe_rows(data: Dataset, omitted: int) -> list[str]:
    """Say what was read, and which way the scores point."""
    lower = f", except for {', '.join(data.lower)}, where lower ones do" * bool(data.lower)
    target = "the positives" if data.times is None else "an earlier event"
    return [
        describe_outcomes(data),
        f"Rows with a missing value, {omitted:,} in all, were left out." * bool(omitted),
        f"Higher scores point to {target}{lower}.",
    ]


def describe_intervals(data: Dataset, options: Namespace) -> list[str]:
    """Say how each AUC, its variance and its interval were found."""
    method, level = METHODS[options.method], f"{100 * (1 - options.alpha):.10g}%"
    area = "the Mann-Whitney statistic, with ties counting half"
    variance = {
        "bootstrap": "the bootstrap's",
        "hanley-mcneil": "that of Hanley and McNeil (1982)",
    }.get(options.method, "that of DeLong, DeLong and Clarke-Pearson (1988)")
    design = ""
    if data.folds is not None:
        design = f"The scores are out-of-fold, with the folds given by {data.columns['folds']}."
        area = f"the mean over the folds of {area}"
        variance = (
            "that of Nadeau and Bengio (2003), which allows for the overlap of the training sets"
        )
    elif is_complex(data) and options.method == "bootstrap":
        variance = f"that of a bootstrap of {drawn_by_bootstrap(data)}"
    elif data.strata is not None or data.weight_type == "sampling":
        variance = "the linearisation estimate for that design"
    elif data.clusters is not None:
        variance = "that of Obuchowski (1997)"
    return [
        describe_design(data),
        design,
        f"The area under each ROC curve (AUC) is {area}, and its variance is {variance}.",
        f"The {level} intervals are {method.intervals_are}.",
        f"The curves' pointwise {level} bands are {BANDS}." * options.bands,
    ]


def describe_tests(
    data: Dataset,
    options: Namespace,
    n_pairs: int,
    joints: Columns,
    joint_test: rankroc.Contrast | None,
) -> list[str]:
    """Say how the pairs were compared, and all curves together."""
    method, sentences = METHODS[options.method], []
    paired_by, unpaired_by = _tests_in_words(data, method)
    if len(data.scores) > 1:
        sentences.append(f"Markers on the same subjects were compared by {paired_by}.")
    if data.groups is not None:
        shared = ", but for the covariance from any clusters that they share,"
        kind = f"independent samples{shared * (data.clusters is not None)}"
        sentences.append(
            f"The groups of {data.columns['by']} were taken as "
            f"{kind if data.strata is None else 'subpopulations of the survey'} and compared by "
            f"{unpaired_by}."
        )
        sentences.append(
            "Each marker was compared across the groups, and the markers within each group."
            * (len(data.scores) > 1)
        )
    one_family = data.groups is None or 1 in (len(data.scores), len(data.groups.levels))
    references = joints.get(
        "reference", [joint_test.reference] if joint_test and one_family and n_pairs > 1 else []
    )
    joint = ", or ".join(dict.fromkeys(_joint_test(name, method) for name in references))
    limits = "; the intervals of the differences are not adjusted"
    return [
        *sentences,
        f"The p-values of the pairs are two-sided, and were {ADJUSTMENTS[options.adjust]} and "
        f"judged at {options.alpha:g}{limits * (options.method != 'venkatraman')}."
        if n_pairs > 1
        else f"The p-value is two-sided, and was judged at {options.alpha:g}.",
        f"{'The' if len(references) == 1 else 'Each'} joint test is {joint}." * bool(joint),
    ]


def _tests_in_words(data: Dataset, method: Method) -> tuple[str, str]:
    """Name the paired and the unpaired test. Those of follow-up must be true of a C-index too."""
    if data.times is not None and method.comparison == "delong":
        return "a Wald test", "a Wald test with Student's t"
    if data.times is None or method is not DEFAULT:
        return method.paired_by, method.unpaired_by
    paired = (
        "a test that combines the C-indexes' own intervals and allows for their correlation "
        "(adapted from MOVER; Zou and Donner 2008), with Student's t"
    )
    if data.horizon is not None:
        paired += f", and in their AUCs by {method.paired_by}"
    return paired, method.unpaired_by.replace("AUCs'", "estimates'")


def _joint_test(reference: str, method: Method) -> str:
    if reference == "Bonferroni":
        return "the smallest p-value of a pair, with Bonferroni's correction"
    if method is DEFAULT:
        return (
            "Hotelling's T-square on the covariance under the null hypothesis, with degrees of "
            "freedom after Krishnamoorthy and Yu (2004)"
        )
    return f"a Wald test, with the {reference} distribution"


def describe_draws(data: Dataset, options: Namespace, for_cutoffs: bool) -> str:
    """Say what the seed was used for."""
    uses = []
    if options.method in RESAMPLING:
        uses.append(f"the method drew {DEFAULT_RESAMPLES:,} {RESAMPLING[options.method]}")
    if options.bands and (is_complex(data) or data.times is not None):
        drawn = drawn_by_bootstrap(data)
        uses.append(f"each band drew {DEFAULT_RESAMPLES:,} bootstrap replicates of {drawn}")
    if for_cutoffs:
        uses.append(f"each chosen cut-off drew {DEFAULT_RESAMPLES:,} bootstrap replicates")
    if not uses:
        return f"No result rests on resampling, so the seed ({options.seed}) has no effect."
    return f"With seed {options.seed}, {', and '.join(uses)}."

"""`rankroc wu-lee`."""

from argparse import Namespace

import rankroc
from rankroc._cli.output.findings import Findings, only


def wu_lee(options: Namespace) -> Findings:
    """Run the simulation study."""
    study = rankroc.studies.wu_lee(options.scheme, options.replicates, options.seed)
    methods = (
        f"Scheme {options.scheme} of Wu and Lee (2014) was simulated {options.replicates:,} times, "
        f"with seed {options.seed}. In each replicate, four logistic models were fitted to 500 "
        "subjects and measured on 500 others. Gini, Pietra and scaled Brier are Wu and Lee's "
        "measures of the spread of predicted risks, not the outcome-based ones of those names."
    )
    return Findings(
        "Wu and Lee's study",
        methods,
        study._parts(),
        {"results": study.to_dict()},
        {},
        only(vars(options), "scheme", "replicates", "seed"),
        lambda: [("Predicted risks", study.plot())],
        [],
    )

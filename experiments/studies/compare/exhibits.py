"""The comparison's figures and tables."""

from __future__ import annotations

import pandas as pd

from experiments import plots, text
from experiments.storage import Results
from experiments.studies.base import Chart, Table
from experiments.studies.bench import Operation
from experiments.studies.compare.advice import LEVEL, needs
from experiments.studies.costs import SIZED, SPREAD, TITLES, Costs, key_name, table_row
from experiments.studies.dynamic import exhibits as dynamic
from experiments.studies.dynamic.analysis import Dynamics

OPERATIONS: dict[Operation, tuple[bool | None, ...]] = {
    Operation.KEYGEN: (None,),
    Operation.ACCUMULATE: (True, False),
    Operation.WITNESS: (True, False),
    Operation.WITNESSES: (True, False),
    Operation.VERIFY: (None,),
    Operation.VERIFY_MANY: (None,),
}


def figures(results: Results) -> list[Chart]:
    costs = Costs(results)
    return [_time_chart(costs), *_size_chart(costs), *dynamic.figures(results)]


def tables(results: Results) -> list[Table]:
    costs = Dynamics(results)
    steps = [(operation, secret) for operation, keys in OPERATIONS.items() for secret in keys]
    static = [_needs_table(costs), _trust_table(costs), _size_table(costs), costs.times_table(steps)]
    return [*static, *dynamic.tables(results)]


def _time_chart(costs: Costs) -> Chart:
    figure, panels = plots.panels(len(OPERATIONS), columns=2, height=1 + 0.45 * len(costs.schemes))
    order = [Operation.ACCUMULATE, Operation.WITNESSES, Operation.WITNESS, Operation.KEYGEN]
    for axes, operation in zip(panels, dict.fromkeys([*order, *OPERATIONS]), strict=True):
        keys = OPERATIONS[operation]
        cases = pd.concat(costs.whole_set(operation, secret) for secret in keys)
        labels = [
            scheme + (f", {key_name(secret)} key" if len(keys) > 1 else "")
            for scheme, secret in zip(cases["scheme"], cases["trapdoor"], strict=True)
        ]
        plots.bars(axes, cases, labels)
        axes.set_title(TITLES[operation])
    plots.legend(figure, list(costs.schemes))
    threads = text.counted(costs.threads, "thread")
    caption = f"On {threads}; shorter is better. Each panel has its own scale. {SPREAD}"
    return Chart("times", f"Time for {text.counted(costs.size, 'element')}", caption, figure)


def _size_chart(costs: Costs) -> list[Chart]:
    sized = {item: costs.whole_set(operation).query("bytes > 0") for item, operation in SIZED.items()}
    sized = {item: cases for item, cases in sized.items() if not cases.empty}
    if not sized:
        return []
    figure, panels = plots.panels(len(sized), columns=2, height=0.9 + 0.25 * len(costs.schemes))
    for axes, (item, cases) in zip(panels, sized.items(), strict=True):
        labels = cases["scheme"].tolist()
        plots.bars(axes, cases, labels, value="bytes", axis_label="size (log scale)")
        axes.set_title(item)
    plots.legend(figure, list(costs.schemes))
    caption = "The public key builds digests and witnesses. The verifier's key only checks them."
    return [Chart("sizes", "Bytes to store and send", caption, figure)]


def _needs_table(costs: Dynamics) -> Table:
    records = [
        {
            "What matters": need.name,
            "Choose": text.listing(need.winners, "or"),
            "Figures": need.figures(costs.schemes),
        }
        for need in needs(costs)
    ]
    return Table(
        "needs",
        "The best scheme on each count",
        "Issuing is the digest and every witness. Where the secret is allowed, a scheme that has one uses "
        f"it, and is set beside any that has none. Figures within {LEVEL - 1:.0%} are level, and all are "
        "measured unless marked.",
        pd.DataFrame(records),
        lead=True,
    )


def _trust_table(costs: Costs) -> Table:
    records = [
        {
            "Scheme": scheme,
            "Parameters": facts["parameters"],
            "Has a secret": "yes" if facts["trapdoor"] else "no",
            "Whom you must trust": facts["trust"],
            "Security rests on": facts["assumption"],
            "Largest set": "fixed by the public key" if facts["bounded"] else "no limit",
        }
        for scheme, facts in costs.schemes.items()
    ]
    return Table(
        "trust", "Trust and limits", "As each scheme declares them.", pd.DataFrame(records), lead=True
    )


def _size_table(costs: Costs) -> Table:
    records = [
        table_row(scheme, {item: costs.nbytes(scheme, operation) for item, operation in SIZED.items()})
        for scheme in costs.schemes
    ]
    return Table(
        "sizes",
        f"Sizes for {text.counted(costs.size, 'element')}",
        "All of these are public. Keys include a short header, and n/a marks what a scheme cannot write.",
        pd.DataFrame(records),
        dict.fromkeys(SIZED, "bytes"),
    )

"""From the costs to a recommendation."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from experiments import text
from experiments.storage import Results
from experiments.studies import tremel
from experiments.studies.base import Claim
from experiments.studies.bench import Operation
from experiments.studies.costs import Cost, Costs, ranking, total
from experiments.studies.dynamic.analysis import Dynamics

LEVEL = 1.15  # Figures closer than this may swap places from one run to the next.


class Need(NamedTuple):
    """Something a user may care most about, with the schemes ranked by it."""

    name: str
    ranked: list[tuple[str, Cost]]
    write: Callable[[Cost], str]

    @property
    def winners(self) -> list[str]:
        return [scheme for scheme, cost in self.ranked if cost.value <= self.ranked[0][1].value * LEVEL]

    def figures(self, schemes: Iterable[str]) -> str:
        """Every scheme's figure, the best first and n/a last."""
        costs = dict(self.ranked)
        costs |= {scheme: Cost() for scheme in schemes if scheme not in costs}
        return ", ".join(f"{scheme} {self.write(cost)}" for scheme, cost in costs.items())

    def evidence(self, scheme: str, rival: str) -> str:
        costs = dict(self.ranked)
        against = f" against {self.write(costs[rival])}" if rival in costs else ""
        level = " (level)" if rival in self.winners else ""
        return f"{self.name}, {self.write(costs[scheme])}{against}{level}"


def issuing(costs: Costs, scheme: str, secret: bool | None) -> Cost:
    """The digest and every witness."""
    return total(costs.seconds(scheme, step, secret) for step in (Operation.ACCUMULATE, Operation.WITNESSES))


def whole_job(costs: Costs, scheme: str, secret: bool | None = None) -> Cost:
    """Per element: its share of the digest and the witnesses, and one verification."""
    issue = issuing(costs, scheme, secret)
    return total([Cost(issue.value / costs.size, issue.source), costs.seconds(scheme, Operation.VERIFY)])


def needs(costs: Dynamics) -> list[Need]:
    criteria: list[tuple[str, Callable[[str], Cost], Callable[[Cost], str]]] = [
        ("witness size", lambda scheme: costs.nbytes(scheme, Operation.WITNESS), Cost.size),
        ("verification time", lambda scheme: costs.seconds(scheme, Operation.VERIFY), Cost.time),
        ("issuing time where a secret is allowed", lambda scheme: issuing(costs, scheme, None), Cost.time),
        ("issuing time with no secret", lambda scheme: issuing(costs, scheme, False), Cost.time),
        ("key generation time", lambda scheme: costs.seconds(scheme, Operation.KEYGEN), Cost.time),
        ("public key size", lambda scheme: costs.nbytes(scheme, Operation.PUBLIC_KEY), Cost.size),
        (f"a holder's time to follow {costs.removals}", costs.refresh, Cost.time),
        (f"a holder's download for {costs.removals}", costs.download, Cost.size),
    ]
    listed = [
        Need(name, ranking({scheme: cost(scheme) for scheme in costs.schemes}), write)
        for name, cost, write in criteria
    ]
    return [need for need in listed if need.ranked]


def findings(results: Results) -> list[str]:
    costs, notes = Dynamics(results), results.notes
    wanted = needs(costs)
    wins = {scheme: [need for need in wanted if scheme in need.winners] for scheme in costs.schemes}
    best, *others = sorted(wins, key=lambda scheme: (-len(wins[scheme]), whole_job(costs, scheme)))

    subject = (
        f"{notes['input']} ({text.counted(costs.size, 'element')}, {text.byte_size(notes['input_bytes'])})"
    )
    if others:
        reasons = "; ".join(need.evidence(best, others[0]) for need in wins[best])
        found = [
            f"For {subject}, use {best}: it is best or level on {len(wins[best])} of {len(wanted)} counts.",
            f"Those counts, against {others[0]}: {reasons}.",
        ]
    else:
        costs_alone = "; ".join(need.evidence(best, "") for need in wanted)
        found = [
            f"For {subject}, only {best} was measured, so there is no ranking. Its figures: {costs_alone}."
        ]
    for scheme in others:
        if own := [need.evidence(scheme, best) for need in wins[scheme] if best not in need.winners]:
            found.append(f"Choose {scheme} instead if what matters most is {'; or '.join(own)}.")
    found += _cautions(costs, best)
    if notes["repeated"]:
        found.append(f"The input has {text.counted(notes['repeated'], 'repeat')}; each element counts once.")
    return found


def _cautions(costs: Dynamics, best: str) -> list[str]:
    cautions = []
    if trapdoors := [scheme for scheme, facts in costs.schemes.items() if facts["trapdoor"]]:
        free = [scheme for scheme in costs.schemes if scheme not in trapdoors]
        cautions.append(
            f"With {text.listing(trapdoors, 'or')}, whoever generates the key can forge any witness."
            + (f" If nobody may hold that power, look to {text.listing(free, 'or')}." if free else "")
        )
    if static := costs.unable_to_refresh():
        cautions.append(
            f"With {text.listing(static, 'or')}, a holder cannot refresh its witness from an update, and "
            "needs a new one from the manager after every change."
        )
    if not costs.schemes[best]["built_in"]:
        cautions.append(f"The ranking weighs costs alone: nothing here shows that {best} is secure.")
    return cautions


def claims(results: Results) -> list[Claim]:
    """Tremel's headline conclusions, put to this input."""
    costs = Costs(results)
    if tremel.SCHEMES - costs.schemes.keys():
        return []
    judged = [
        tremel.rsa_over_bilinear(
            f"Tremel 2013: with the {'secret' if secret else 'public'} key, bilinear is the faster per "
            "element over the digest, the witnesses and one verification each.",
            paper,
            {scheme: whole_job(costs, scheme, secret) for scheme in paper},
            low=1,
        )
        for (secret, _), paper in tremel.ROUND_TRIPS.items()
    ]
    return [*judged, tremel.witness_sizes(costs)]

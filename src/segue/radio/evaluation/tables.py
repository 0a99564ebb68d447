"""The counterparts of Tables 2 to 5 and Figure 2 of Gärtner et al. 2007, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass

from segue.errors import InputError
from segue.radio.evaluation.figure import interval_figure
from segue.radio.evaluation.listeners import TOO_FEW
from segue.radio.evaluation.simulation import Progress, Simulation, Skips, Trial, run_trials

FEATURE_SETS = {"MFCC": "gaertner-mfcc", "MFLC": "gaertner-mflc", "FULL": "gaertner"}
WEIGHTS = ["0,0,1", "0,1,0", "0,1,1", "1,0,0", "1,0,1", "1,1,0", "1,1,1"]
INTERVALS = [1, 2, 3, 5, 10, 15, 20, 30]


@dataclass(frozen=True)
class PaperResults:
    tables: dict[str, dict[str, Skips]]
    """By title, and then by the name of the row."""

    intervals: dict[int, Skips]
    """Figure 2: S2 with ⟨1, 1, 1, v⟩, by v."""

    unadapted: Skips
    """S2 with every feature, to compare the intervals with."""

    def figure(self) -> str:
        """Return Figure 2 as SVG."""
        return interval_figure(self.intervals, self.unadapted)


def paper_results(
    simulations: Mapping[str, Simulation], progress: Progress = lambda done, total: None
) -> PaperResults:
    """Repeat the paper's experiments, given a simulation for each method in FEATURE_SETS."""
    full = simulations[FEATURE_SETS["FULL"]]
    intervals = {interval: Trial(full, f"s2:1,1,1,{interval}") for interval in INTERVALS}
    tables = {
        "Table 2. Random choice": {"random": Trial(full, "random")},
        "Table 3. Feature sets": {
            f"{strategy.upper()} {name}": Trial(simulations[method], strategy)
            for strategy in ("s1", "s2")
            for name, method in FEATURE_SETS.items()
        },
        "Table 4. Adaptation with S1": _adaptations(full, "s1"),
        "Table 5. Adaptation with S2": _adaptations(full, "s2"),
        "Figure 2. Intervals with S2": {f"<1,1,1,{v}>": trial for v, trial in intervals.items()},
    }
    trials = [trial for rows in tables.values() for trial in rows.values()]
    results = run_trials(trials, progress)
    if not all(trial in results for trial in trials):
        raise InputError(TOO_FEW)
    return PaperResults(
        {
            title: {name: results[trial] for name, trial in rows.items()}
            for title, rows in tables.items()
        },
        {interval: results[trial] for interval, trial in intervals.items()},
        results[Trial(full, "s2")],
    )


def _adaptations(simulation: Simulation, strategy: str) -> dict[str, Trial]:
    return {
        "none": Trial(simulation, strategy),
        **{f"<{weights},5>": Trial(simulation, f"{strategy}:{weights},5") for weights in WEIGHTS},
        "<1,1,1,variable>": Trial(simulation, f"{strategy}-variable"),
        **{
            f"<{weights},5> centred": Trial(simulation, f"{strategy}:{weights},5,centred")
            for weights in WEIGHTS
        },
    }

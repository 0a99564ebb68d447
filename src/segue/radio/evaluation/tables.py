"""The counterparts of Tables 2 to 5 and Figure 2 of Gärtner et al. 2007."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, floor

from segue.errors import InputError
from segue.radio.evaluation.simulation import TOO_FEW, Simulation, Skips, Trial, run_trials
from segue.reports import OnProgress, ignore

FEATURE_SETS = {"MFCC": "gaertner-mfcc", "MFLC": "gaertner-mflc", "FULL": "gaertner"}
WEIGHTS = ["0,0,1", "0,1,0", "0,1,1", "1,0,0", "1,0,1", "1,1,0", "1,1,1"]
INTERVALS = [1, 2, 3, 5, 10, 15, 20, 30]

# Figure 2, in pixels.
WIDTH, HEIGHT = 640, 360
LEFT, RIGHT, TOP, BOTTOM = 60, 490, 45, 305
COLOURS = {"ASM": "#0072b2", "MSM": "#d55e00"}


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
        return _interval_figure(self.intervals, self.unadapted)


def paper_results(
    simulations: Mapping[str, Simulation], progress: OnProgress = ignore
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


def _interval_figure(intervals: Mapping[int, Skips], unadapted: Skips) -> str:
    """Plot ASM and MSM against the adaptation interval, with dashes for no adaptation."""
    curves = {
        "ASM": ([skips.asm for skips in intervals.values()], unadapted.asm),
        "MSM": ([skips.msm for skips in intervals.values()], unadapted.msm),
    }
    values = [value for curve, level in curves.values() for value in (*curve, level)]
    step = max(1, ceil((max(values) - min(values)) / 6))
    lowest, highest = floor(min(values) / step) * step, (floor(max(values) / step) + 1) * step
    xs = [round(LEFT + (RIGHT - LEFT) * interval / max(intervals), 1) for interval in intervals]

    def y_of(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value - lowest) / (highest - lowest), 1)

    parts = [
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        _text((LEFT + RIGHT) / 2, 20, "Skips for a playlist, with S2 and the weights 1, 1, 1"),
        _text((LEFT + RIGHT) / 2, HEIGHT - 15, "Skips between adaptations, v"),
        *(_text(x, BOTTOM + 15, interval) for x, interval in zip(xs, intervals, strict=True)),
    ]
    for value in range(lowest, highest + 1, step):
        parts += [_line(LEFT, RIGHT, y_of(value), 'stroke="#ddd"')]
        parts += [_text(LEFT - 10, y_of(value), value, "end")]
    for place, (name, (curve, level)) in enumerate(curves.items()):
        solid = f'stroke="{COLOURS[name]}" stroke-width="2"'
        dashed = f'stroke="{COLOURS[name]}" stroke-dasharray="5 4"'
        points = [(x, y_of(value)) for x, value in zip(xs, curve, strict=True)]
        path = " ".join(f"{x},{y}" for x, y in points)
        parts += [f'<polyline points="{path}" fill="none" {solid}/>']
        parts += [f'<circle cx="{x}" cy="{y}" r="3" fill="{COLOURS[name]}"/>' for x, y in points]
        parts += [_line(LEFT, RIGHT, y_of(level), dashed)]
        for row, (label, style) in enumerate([(name, solid), (f"{name}, unadapted", dashed)]):
            y = TOP + 50 * place + 20 * row
            parts += [_line(RIGHT + 12, RIGHT + 35, y, style), _text(RIGHT + 40, y, label, "start")]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
        'font-family="sans-serif" font-size="12">\n' + "\n".join(parts) + "\n</svg>\n"
    )


def _line(left: float, right: float, y: float, style: str) -> str:
    return f'<path d="M{left} {y}H{right}" {style}/>'


def _text(x: float, y: float, text: str | int, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y + 4:.1f}" text-anchor="{anchor}">{text}</text>'

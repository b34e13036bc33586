"""Plots each row's differences from the baseline, with their intervals."""

from pathlib import Path

from matplotlib.figure import Figure

from conceptweave.paper.tables import TITLES, Rows


def plot_differences(rows: Rows, path: Path) -> None:
    baseline, *others = rows
    found = [row["against"][baseline["name"]] for row in others]
    metrics = list(found[0])
    figure = Figure(figsize=(14, 1.2 + 0.3 * len(others)), layout="constrained")
    figure.suptitle(f"Difference from {baseline['name']}, with 95% paired-bootstrap intervals")
    names = [row["name"] for row in others]
    panels = figure.subplots(1, len(metrics), sharey=True)
    for axes, metric in zip(panels, metrics, strict=True):
        middle, low, high = (
            [f[metric][key] for f in found] for key in ("difference", "low", "high")
        )
        axes.axvline(0, color="grey", linewidth=0.8)
        axes.hlines(names, low, high)
        axes.plot(middle, names, "o", markersize=4)
        axes.set_title(TITLES[metric], fontsize="medium")
    panels[0].invert_yaxis()
    figure.savefig(path, dpi=90)

"""Runs one study into its folder."""

from __future__ import annotations

from pathlib import Path

from experiments.environment import describe_environment
from experiments.harness import Harness
from experiments.settings import Settings
from experiments.storage import Journal, Results, load_results, write_json
from experiments.studies import load_study


def run_study(name: str, settings: Settings, out: Path | str) -> Results:
    """Measure a study into `out/name`, resuming an interrupted run with the same settings."""
    study, out, environment = load_study(name), Path(out), describe_environment()
    journal = Journal(out / name, settings.describe(), environment)
    write_json(out / "environment.json", environment)
    study.measure(Harness(settings, journal))
    journal.finish()
    return load_results(journal.folder)

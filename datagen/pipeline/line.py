"""The order of the steps, and the rule for skipping one."""

import time
from collections.abc import Sequence
from pathlib import Path

from datagen.errors import DatagenError, UsageError
from datagen.pipeline.exporting import EXPORT
from datagen.pipeline.filtering import FILTER, SPLIT
from datagen.pipeline.generation import CLEAN, GENERATE, check_generate, generate_inputs
from datagen.pipeline.job import Job, Step
from datagen.pipeline.loading import find_sources, load_step
from datagen.pipeline.mining import MINE, SCORE
from datagen.pipeline.sampling import CLASSIFY, SAMPLE
from datagen.recipe import Recipe
from datagen.records import content_id
from datagen.store.folder import open_run
from datagen.watch import Watcher


def steps_for(recipe: Recipe, out: Path) -> list[Step]:
    if not recipe.sources:
        raise UsageError("No sources. Name a folder or files: datagen run FOLDER --out RUN")
    found = find_sources(recipe.sources, out)
    load = load_step(lambda job: found)
    find_sources(recipe.split.exclude, out)
    return [load, CLASSIFY, SAMPLE, GENERATE, CLEAN, FILTER, SPLIT, MINE, SCORE, EXPORT]


def run(recipe: Recipe, out: Path, until: str | None, watcher: Watcher) -> None:
    steps = steps_for(recipe, out)
    names = wanted_stages(steps, until)
    with open_run(out, create=True) as folder:
        job = Job(recipe, folder, watcher)
        check_generate(job)
        # A run that has all its replies goes on without its server.
        if "generate" in names and folder.recall("generated") != generate_inputs(job):
            job.models.check_chat(job.models.generator)
        if "generate" in names:
            job.models.check_encoders()
        advance(job, steps, until)


def wanted_stages(steps: Sequence[Step], until: str | None) -> list[str]:
    names = [step.name for step in steps]
    if until and until not in names:
        raise UsageError(f"--until takes one of {', '.join(names)}, not {until!r}.")
    return names[: names.index(until) + 1] if until else names


def advance(job: Job, steps: Sequence[Step], until: str | None) -> None:
    folder, stages, names = job.folder, job.folder.stages, [step.name for step in steps]
    if folder.recall("stages") not in (None, names):
        raise UsageError(f"{folder.path} was made by another command. Choose another --out.")
    folder.remember("stages", names)
    upstream = ""
    for place, step in enumerate(steps[: len(wanted_stages(steps, until))]):
        key, later = content_id(upstream, step.inputs(job)), names[place + 1 :]
        if not stages.is_settled(step.name, key) or step.stale(job):
            started = time.monotonic()
            stages.begin(step.name, key, later)
            _remember_recipe(job, later)
            job.notes.clear()
            stages.record(step.name, list(step.work(job)), replace=True)
            stages.finish(step.name, later, time.monotonic() - started, +job.notes)
        if step is GENERATE:
            folder.remember("generated", generate_inputs(job))
        upstream = stages.digest(step.name)
        if not stages.any_kept(step.name):
            raise DatagenError(f"Nothing survived the {step.name} stage. {_why(job, step.name)}")
    _remember_recipe(job, names[len(wanted_stages(steps, until)) :])


def _remember_recipe(job: Job, later: Sequence[str]) -> None:
    """Only once no finished stage is left that an earlier recipe made."""
    if not any(map(job.folder.stages.is_done, later)):
        job.folder.remember("recipe", job.recipe.model_dump(mode="json"))


def _why(job: Job, stage: str) -> str:
    for state in ("failed", "dropped"):
        for outcome in job.folder.stages.outcomes(stage, state):
            return f"One cause: {outcome.reason.replace('_', ' ')}. {outcome.detail}".strip()
    return "The sources hold no passage."

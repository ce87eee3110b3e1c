"""Where a run stands."""

from pathlib import Path
from typing import Any

from datagen.stages.judge import wilson_interval
from datagen.store.folder import RunFolder, open_run

# Their details say nothing that the reason does not.
_SELF_EVIDENT = ("over_max_pages", "duplicate", "near_duplicate")


def status_of(folder: RunFolder) -> dict[str, Any]:
    stages, usage = folder.stages, folder.replies.usage()
    funnel = stages.funnel(folder.recall("stages") or [])
    for name, counts in funnel.items():
        counts.update(done=stages.is_done(name), seconds=round(stages.seconds(name), 2))
        counts["notes"] = stages.notes(name)
    problems = [
        *stages.outcomes("load", "dropped"),
        *stages.outcomes("crawl", "dropped"),
        *(outcome for name in funnel for outcome in stages.outcomes(name, "failed")),
    ]
    return {
        "stages": funnel,
        "finished": bool(funnel) and all(map(stages.is_done, funnel)),
        "spend": {
            "requests": folder.replies.requests,
            "cost": round(folder.replies.cost, 6) if folder.replies.cost else None,
            **usage._asdict(),
        },
        "audit": _audit(stages.notes("mine")),
        "problems": list(
            dict.fromkeys(o.detail for o in problems if o.detail and o.reason not in _SELF_EVIDENT)
        ),
    }


def _audit(notes: dict[str, int]) -> dict[str, Any] | None:
    if not (judged := notes.get("audited")):
        return None
    relevant = notes.get("audited relevant", 0)
    return {
        "by": "model-judged",
        "judged": judged,
        "false_negative_rate": relevant / judged,
        "interval": wilson_interval(relevant, judged),
    }


def status(run: Path) -> dict[str, Any]:
    with open_run(run, lock=False) as folder:
        return status_of(folder)

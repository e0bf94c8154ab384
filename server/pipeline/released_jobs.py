"""Find the checkpoints that release b571b47 wrote. It knew a job by its arguments, and a file by its size and time."""

from pathlib import Path

from pydantic_core import to_json

from .arguments import Arguments
from .call import ToolCall

_VERSION = "0.1.0"
_SHARED = "paths field split where columns model"
_ARGUMENTS = {
    "search": f"{_SHARED} query queries like at context documents k diversity match rerank",
    "compare": f"{_SHARED} html texts k duplicates_above across_files against against_field against_columns min_score "
    "one_to_one changes",
    "cluster": f"{_SHARED} html texts groups by",
    "classify": f"{_SHARED} html texts labels examples examples_path label_field examples_field sample known "
    "multi_label adapt min_score by",
}


def released_checkpoints(call: ToolCall, arguments: Arguments, fingerprint: str, step: str) -> Path | None:
    """The file of one step of this job, unless an input may have had other bytes when it was written."""
    files = [file for walk in call.walks for file in walk.files]
    stamps = sorted({(file.real, file.shown, file.stamp[:2]) for file in files})
    given = to_json({name: getattr(arguments, name) for name in _ARGUMENTS[arguments.command].split()}).decode()
    path = call.jobs.folder_of([_VERSION, type(arguments).__name__, given, stamps, fingerprint]) / step
    if not path.exists():
        return None
    written_ns = path.stat().st_mtime_ns
    return path if all(file.content is None and file.changed_ns < written_ns for file in files) else None

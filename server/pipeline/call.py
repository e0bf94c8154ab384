"""A call as a tool gets it."""

from contextlib import ExitStack

from ..call import Call, Threads
from ..embedding.models import Models
from ..files.roots import Roots
from ..items.corpora import Corpora
from .job_folders import JobFolders
from .sample_log import SampleLog


class ToolCall(Call):
    """A call, with what a tool asks: `corpora` for items, `models` for their vectors, and `jobs` for checkpoints."""

    def __init__(
        self,
        corpora: Corpora,
        models: Models,
        jobs: JobFolders,
        samples: SampleLog,
        threads: Threads,
        roots: Roots,
        seconds: float,
    ) -> None:
        super().__init__(threads, roots, seconds)
        self.corpora = corpora
        self.models = models
        self.jobs = jobs
        self.samples = samples
        self.open_files = ExitStack()
        """Those of a streamed job. They are closed when the call ends."""

"""A call as a tool gets it."""

from contextlib import ExitStack
from dataclasses import dataclass, field

from ..call import Call, Threads
from ..embedding.models import Models
from ..files.roots import Roots
from ..items.corpora import Corpora
from ..items.recent_hits import RecentHits
from .job_folders import JobFolders
from .sample_log import SampleLog


@dataclass
class Conversation:
    """What a caller has been told in its earlier calls."""

    recent_hits: RecentHits = field(default_factory=RecentHits)
    one_time_notes: set[str] = field(default_factory=set[str])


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
        conversation: Conversation,
    ) -> None:
        super().__init__(threads, roots, seconds)
        self.corpora = corpora
        self.models = models
        self.jobs = jobs
        self.samples = samples
        self.recent_hits = conversation.recent_hits
        self.one_time_notes = conversation.one_time_notes
        self.open_files = ExitStack()
        """Those of a streamed job. They are closed when the call ends."""

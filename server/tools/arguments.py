"""Arguments as dataclass fields. One declaration gives the schema, the checks and the command line's option."""

import dataclasses
import difflib
from collections.abc import Mapping
from dataclasses import MISSING, dataclass
from typing import Any, ClassVar, Self

from ...errors import InputError
from .. import limits
from ..wording import excerpt
from .kinds import Choice, FieldNames, Kind, Number, Texts, check_size

_USUAL_SLIPS = {
    "k": ("top_k", "topk", "top_n", "limit", "n", "max_results", "num_results", "count"),
    "groups": ("k", "n", "n_clusters", "num_clusters", "clusters", "n_groups", "num_groups"),
    "documents": ("texts", "docs", "corpus", "items"),
    "texts": ("documents", "docs", "items"),
    "paths": ("file", "files", "file_path", "folder", "directory", "dir", "glob"),
    "field": ("column", "key", "text_field", "text_column"),
    "labels": ("categories", "classes", "candidate_labels"),
    "query": ("q", "question", "text"),
    "match": ("mode",),
    "duplicates_above": ("threshold", "min_score", "cutoff"),
}


def argument(kind: Kind, description: str, default: Any = None) -> Any:
    return dataclasses.field(default=default, metadata={"kind": kind, "description": description})


@dataclass(frozen=True, kw_only=True)
class Arguments:
    """What all four tools take."""

    inline_name: ClassVar[str] = "texts"

    paths: list[str] | None = argument(
        Texts(advice="Name a folder or a glob instead.", one_is_a_list=True),
        "Files, folders or globs to read, in place of inline text. Relative to the project root.",
    )
    field: str | None = argument(
        FieldNames(2000),
        "The column or key with the text in CSV, TSV, JSONL or a JSON array. Join several with commas.",
    )
    split: str = argument(
        Choice(("auto", "rows", "lines", "passages", "files")),
        "What one item of `paths` is. auto: rows for tables; passages in search; else lines for one file, "
        "files for several.",
        "auto",
    )
    offset: int = argument(Number(0), "Entries of the main list to skip, for the next page.", 0)
    max_chars: int = argument(Number(200, limits.ANSWER_CHARS), "The answer's largest size.", 8000)

    @property
    def inline(self) -> list[str]:
        return getattr(self, self.inline_name) or []

    @classmethod
    def declared(cls) -> list[dataclasses.Field[Any]]:
        """The tool's own arguments first."""
        shared = len(dataclasses.fields(Arguments))
        return [*dataclasses.fields(cls)[shared:], *dataclasses.fields(cls)[:shared]]

    @classmethod
    def schema(cls) -> dict[str, Any]:
        properties = {
            field.name: field.metadata["kind"].schema()
            | {"description": field.metadata["description"]}
            | ({} if field.default in (None, MISSING) else {"default": field.default})
            for field in cls.declared()
        }
        required = [field.name for field in cls.declared() if field.default is MISSING]
        return {"type": "object", "properties": properties, **({"required": required} if required else {})}

    @classmethod
    def read(cls, sent: Mapping[str, Any], notes: list[str]) -> Self:
        """Unknown arguments are allowed, since some hosts add their own. One that looks like a slip is named."""
        slips = cls._slips(sent)
        try:
            values: dict[str, Any] = {}
            for field in cls.declared():
                if sent.get(field.name) is not None:
                    values[field.name] = field.metadata["kind"].read(field.name, sent[field.name])
                elif field.default is MISSING:
                    raise InputError(f"`{field.name}` is missing. Give it: {field.metadata['description']}")
            arguments = cls(**values)
            arguments.check()
        except InputError as error:
            raise InputError(" ".join([str(error), *slips])) from None
        notes += slips
        return arguments

    def check(self) -> None:
        name = self.inline_name
        if self.inline and self.paths:
            raise InputError(f"Both `{name}` and `paths` were given. Give only one of them.")
        if not self.inline and not self.paths:
            raise InputError(f"`{name}` is empty or missing. Give at least one text in `{name}`, or files in `paths`.")
        if self.inline and not any(map(str.strip, self.inline)):
            raise InputError(f"Every text in `{name}` is blank. Give at least one text with words in it.")
        check_size("The call", [*self.inline, *self.other_texts()], "Save the texts to a file and pass `paths`.")

    def other_texts(self) -> list[str]:
        """Inline text beside the main list, which counts toward the limit."""
        return []

    @classmethod
    def _slips(cls, sent: Mapping[str, Any]) -> list[str]:
        known = [field.name for field in cls.declared()]
        slips: list[str] = []
        for name in [name for name in sent if name not in known][:20]:
            meant = [own for own in known if name.lower() in _USUAL_SLIPS.get(own, ())]
            if meant := meant or difflib.get_close_matches(name[:40].lower(), known, 1, 0.7):
                slips.append(f"`{excerpt(name, 40)}` is not an argument and was ignored; did you mean `{meant[0]}`?")
            elif name.lower() in _USUAL_SLIPS["duplicates_above"]:
                slips.append(f"`{name}` was ignored: this tool has no threshold. Judge by the scores.")
        return slips

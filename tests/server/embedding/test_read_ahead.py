"""A folder that is being worked in is read while nothing else is, and that changes no answer."""

import anyio
import pytest

from mcp_local_semantics import AsyncSemantics
from mcp_local_semantics.server.embedding import read_ahead
from rig import eventually, keywords, numbered

LINES = [line + " padding" * 40 for line in numbered(700)]


async def ask(semantics, path, number):
    return await semantics.search(f"word{number} item3", paths=[path], split="lines")


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(read_ahead, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(read_ahead, "_is_on_battery", lambda: False)
    (tmp_path / "lines.txt").write_text("\n".join(LINES))
    return str(tmp_path / "lines.txt")


async def test_from_the_fourth_question_on_the_rest_is_read(folder, path):
    (folder / "without").mkdir()
    async with AsyncSemantics(**keywords(folder / "without", read_ahead=False)) as semantics:
        expected = await ask(semantics, path, 5)
    async with AsyncSemantics(**keywords(folder)) as semantics:

        async def has_read_all():
            return (await semantics.status())["encoded"] >= len(LINES)

        for _ in range(4):
            await ask(semantics, path, 0)
        await eventually(has_read_all)
        assert await ask(semantics, path, 5) == expected


@pytest.mark.parametrize(("questions", "is_on", "on_battery"), [(3, True, False), (4, False, False), (4, True, True)])
async def test_otherwise_it_is_not(folder, path, monkeypatch, questions, is_on, on_battery):
    monkeypatch.setattr(read_ahead, "_is_on_battery", lambda: on_battery)
    async with AsyncSemantics(**keywords(folder, read_ahead=is_on)) as semantics:
        await ask(semantics, path, 0)
        encoded = (await semantics.status())["encoded"]
        for _ in range(questions - 1):
            await ask(semantics, path, 0)
        await anyio.sleep(0.2)
        assert (await semantics.status())["encoded"] == encoded < len(LINES)

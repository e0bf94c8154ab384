"""How a page is written and handed over. No browser is needed."""

import json
import os
import re
import threading
from collections import Counter
from pathlib import Path

import httpx2
import pytest
from page_material import LABELS, data_of, read_table, tickets, write_table
from table_files import workbook

import rig
from mcp_local_semantics import AsyncSemantics
from mcp_local_semantics.errors import InputError
from mcp_local_semantics.server import limits
from mcp_local_semantics.server.cli.jobs import checked_page_path, write_page
from mcp_local_semantics.server.html_page import listing, maps
from mcp_local_semantics.server.pipeline import html as page
from mcp_local_semantics.server.tools import TOOLS
from mcp_local_semantics.server.tools.classify import html as rerun
from mcp_local_semantics.server.tools.classify import steps as classify
from mcp_local_semantics.server.tools.cluster import steps as cluster

TEXTS = [row["text"] for row in tickets(20)]


async def test_only_a_call_that_asks_gets_a_page_and_the_same_one_each_time(caller):
    with_html = [name for name, tool in TOOLS.items() if "html" in tool.arguments.input_schema()["properties"]]
    assert with_html == ["compare_texts", "cluster_texts", "classify_texts"]
    plain = await caller.call("cluster_texts", texts=TEXTS)
    answer = await caller.call("cluster_texts", texts=TEXTS, html=True)
    assert answer == plain | {"html": answer["html"]}
    assert answer == await caller.call("cluster_texts", texts=TEXTS, html=True)
    path = Path(answer["html"])
    assert path.parent.name == "results-v1"
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0
    assert not re.search(r"https?://", path.read_text(encoding="utf-8"))
    about = data_of(answer)["about"]
    assert about["notes"] == ["Chose 4 groups by silhouette."]
    assert about["model"]


async def test_a_page_of_2000_short_rows_is_under_1_mb(caller, monkeypatch):
    monkeypatch.setattr(maps, "lay_out", lambda vectors, _: abs(vectors[:, :2]) + 0.1234)
    rows = [row | {"text": row["text"] + " and some more words, as a ticket has them"} for row in tickets(2000)]
    arguments = {"field": "text", "labels": LABELS, "by": "month(day)", "columns": ["price"], "brief": True}
    answer = await caller.call("classify_texts", paths=[write_table(caller, "2000.csv", rows)], html=True, **arguments)
    assert os.path.getsize(answer["html"]) < 1_000_000


async def test_a_row_of_a_sheet_has_the_number_that_a_spreadsheet_shows(caller):
    (caller.root / "numbered.xlsx").write_bytes(workbook(Orders=[["text"], *([text] for text in TEXTS)]))
    answer = await caller.call("cluster_texts", paths=["numbered.xlsx"], html=True)
    places = re.findall(r"Orders, row (\d+)", json.dumps(data_of(answer)))
    assert sorted(map(int, places)) == list(range(2, len(TEXTS) + 2))


async def test_too_much_text_is_cut_and_said_to_be(caller, monkeypatch):
    monkeypatch.setattr(listing, "MOST_CHARS", 100)
    monkeypatch.setattr(rerun, "MOST_CHARS", 100)
    arguments = {"texts": ["short", "long " * 100], "examples": {"fruit": TEXTS[:10], "tools": TEXTS[10:]}}
    answer = await caller.call("classify_texts", html=True, **arguments)
    content = data_of(answer)["content"]
    assert "cut 1 text at 95 characters" in answer["note"]
    assert list(map(len, content["listing"]["texts"])) == [5, 95]
    assert f"only {len(content['review']['rerun']['examples'])} of the 20 examples" in answer["note"]


async def test_a_page_that_runs_out_of_time_leaves_the_answer(caller, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(maps, "lay_out", lambda *_: released.wait(rig.PATIENCE))
    monkeypatch.setattr(page, "_ANSWER_SECONDS", limits.CALL_SECONDS)
    answer = await caller.call("cluster_texts", texts=TEXTS, html=True)
    released.set()
    assert answer["result"]
    assert "html" not in answer
    assert "`local-semantics cluster` with --html page.html" in answer["note"]


async def test_a_sample_alone_has_no_page(caller):
    answer = await caller.call("classify_texts", texts=TEXTS, sample=3, html=True)
    assert "There is no page" in answer["note"]
    answer = await caller.call("classify_texts", texts=TEXTS, sample=3, labels=LABELS, html=True)
    assert data_of(answer)["content"]["listing"]["texts"] == TEXTS


async def test_templates_count_their_lines(caller):
    lines = [f"ERROR disk {number} is full" for number in range(7)] + ["INFO started"]
    path = caller.write("page.log", "\n".join(lines))
    answer = await caller.call("cluster_texts", paths=[path], split="templates", groups=2, html=True)
    content = data_of(answer)["content"]
    assert content["lines"] == [7, 1]
    assert [category["size"] for category in content["categories"]] == [7, 1]


@pytest.mark.parametrize("command", ["cluster", "classify"])
async def test_a_streamed_job_shows_its_sample_with_the_counts_of_all(caller, tmp_path, monkeypatch, command):
    monkeypatch.setattr(limits, "ITEMS", 100)
    monkeypatch.setattr(cluster, "SAMPLE_ITEMS", 60)
    monkeypatch.setattr(classify, "SAMPLE_ITEMS", 60)
    path = caller.root / write_table(caller, "streamed.csv", tickets(300))
    arguments = {"groups": 3} if command == "cluster" else {"labels": LABELS, "known": {"250": "boats"}}
    async with AsyncSemantics(**rig.keywords(tmp_path, workers=1)) as semantics:
        run = getattr(semantics, command)
        answer = await run(paths=[str(path)], field="text", by="month(day)", html=True, brief=True, **arguments)
    content = data_of(answer)["content"]
    rows = read_table(answer["table"])
    categories = [int(row["group"]) if command == "cluster" else LABELS.index(row["label"]) for row in rows]
    indices = content["listing"]["indices"]
    assert f"a sample of {len(indices)} of the 300 items" in answer["note"]
    assert content["listing"]["texts"] == [rows[index]["text"] for index in indices]
    assert content["categories_of_row"] == [[categories[index]] for index in indices]
    assert [category["size"] for category in content["categories"][:3]] == [categories.count(n) for n in range(3)]
    breakdown = content["breakdown"]
    months = [row["day"][:7] for row in rows]
    assert [breakdown["values"][value] for value in breakdown["value_of_row"]] == [months[index] for index in indices]
    counts = {(breakdown["values"][value], category): count for value, category, count in breakdown["counts"]}
    assert counts == Counter(zip(months, categories, strict=True))
    assert breakdown["totals"] == [100, 100, 100]

    points = [complex(x, y) for x, y in zip(content["x"], content["y"], strict=True)]
    topics = [rows[index]["topic"] for index in indices]
    for row, point in enumerate(points):
        nearest = min((abs(point - other), position) for position, other in enumerate(points) if position != row)
        assert topics[nearest[1]] == topics[row]


def test_the_command_line_writes_the_page_where_it_is_told(folder):
    lines = "\n".join(TEXTS)
    done = rig.command(folder, "cluster", "-", "--html", "out.html", "--format", "json", stdin=lines, workers=1)
    answer = json.loads(done.stdout)
    assert Path(answer["html"]).samefile(folder / "root" / "out.html")
    assert data_of(answer)["content"]["listing"]["texts"] == TEXTS
    assert os.name == "nt" or os.stat(answer["html"]).st_mode & 0o077 == 0
    assert list(folder.glob("cache/**/*.html")) == []
    assert checked_page_path(answer["html"]) == Path(answer["html"])


def test_the_command_line_overwrites_only_its_own_pages(tmp_path):
    (tmp_path / "index.html").write_text("<p>A page of the user's</p>")
    (tmp_path / "folder.html").mkdir()
    refusals = {
        "index.html": "is no result page",
        "tickets.csv": "takes the file to write",
        "folder.html": "takes the file to write",
        "absent/page.html": "there is no folder",
    }
    for name, message in refusals.items():
        with pytest.raises(InputError, match=message):
            checked_page_path(str(tmp_path / name))
    with pytest.raises(InputError, match="cannot be written"):
        write_page(tmp_path / "absent" / "page.html", ["text"])


@pytest.mark.slow
def test_over_http_the_page_needs_the_token(folder):
    token = "a token that is long enough for the server".replace(" ", "-")
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    call = {"name": "cluster_texts", "arguments": {"texts": TEXTS, "html": True}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    with rig.http_server(folder, token=token, workers=1) as server, httpx2.Client(trust_env=False) as client:
        reply = client.post(f"{server.url}/mcp", json=message, headers=headers, timeout=rig.PATIENCE)
        url = re.search(r'"html": ?"(http[^"]+)"', reply.text)[1]
        assert client.get(url).status_code == 401
        response = client.get(url, headers=headers)
    assert response.headers["content-type"] == "text/html; charset=utf-8"
    assert "default-src 'none'" in response.text
    assert TEXTS[0] in response.text

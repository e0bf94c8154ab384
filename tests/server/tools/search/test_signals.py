"""Each ranking signal decides a case: with it one passage comes first, and without it another."""

import pytest

from mcp_local_semantics.server.tools.search.signals import SIGNALS


def functions(*bodies):
    return "\n\n".join(f"def step{n}():\n    {body}" for n, body in enumerate(bodies)) + "\n"


FILLER = "alpha beta gamma delta epsilon zeta theta"
CASES = {
    # The hash encoder knows no stems, so these words are found only as keywords.
    "text": ("brewing pots", {"a.md": "The pot stands here.", "b.md": "The pot brews slowly."}, "b.md"),
    "section": (
        "kettles",
        {"a.md": "# Kitchen\n\nOne kettle, or a kettle.", "b.md": f"# Kettle\n\n{FILLER} {FILLER}"},
        "b.md",
    ),
    "opens": (
        "kettles",
        {
            "a.md": "# One\n\nNothing to see here.\n\nA kettle boils on it.",
            "b.md": "# Two\n\nA kettle boils in it.",
        },
        "b.md",
    ),
    "defines": (
        "MAX_LOAD value",
        {"a.py": "print(MAX_LOAD, MAX_LOAD)\n", "b.py": "MAX_LOAD = compute(alpha, beta)\n"},
        "b.py",
    ),
    "path": ("kettles", {"a/x.md": "Some words here.", "kettle/y.md": "Other words here."}, "kettle/y.md"),
    "name": ("kettles", {"kettle/a.md": "Some words here.", "z/kettle.md": "Other words here."}, "z/kettle.md"),
    "file_text": (
        "kettles lids",
        {"a.py": functions("kettle()"), "b.py": functions("kettle(x)", "lid(x)"), "c.py": functions("lid()")},
        "b.py",
    ),
    # "the" is no keyword, so only cosines count here.
    "file_cosine": (
        "the absent",
        {"a.py": functions("the(the, the)", "x()", "y()"), "b.py": functions("the(the)", "the(the)", "the(the)")},
        "b.py",
    ),
    "aside": ("kettle", {"src/b.py": "boil(kettle, water)\n", "examples/a.py": "boil(kettle)\n"}, "src/b.py"),
    "deeper": ("kettle", {"a/b/c/d/x.py": "boil(kettle, tea)\n", "x.py": "boil(kettle, oil)\n"}, "x.py"),
}


async def paths_of_hits(caller, folder, query, files):
    for name, text in files.items():
        caller.write(f"{folder}/{name}", text)
    match = "hybrid" if folder == "file_cosine" else "keywords"
    answer = await caller.search(query, paths=[folder], match=match)
    return [hit["path"].removeprefix(f"{folder}/") for hit in answer["result"]]


def switch_off(monkeypatch, name):
    monkeypatch.setitem(SIGNALS, name, SIGNALS[name]._replace(weight=0))


def test_every_signal_has_its_case():
    assert {*CASES, "further_hit"} == set(SIGNALS)


@pytest.mark.parametrize("name", CASES)
async def test_a_signal_decides_its_case(caller, monkeypatch, name):
    query, files, first = CASES[name]
    assert (await paths_of_hits(caller, name, query, files))[0] == first
    switch_off(monkeypatch, name)
    assert (await paths_of_hits(caller, name, query, {}))[0] != first


async def test_a_further_hit_counts_for_less_in_code_but_not_in_prose(caller, monkeypatch):
    bodies = ("kettle(one)", "kettle(two)")
    weaker = "kettle(three, alpha, beta)"
    code = {"a.py": functions(*bodies), "b.py": functions(weaker)}
    prose = {"a.md": "# One\n\nA kettle one.\n\n# Two\n\nA kettle two.", "b.md": f"# Three\n\nA kettle {FILLER}."}
    assert await paths_of_hits(caller, "further", "kettles?", code) == ["a.py", "b.py", "a.py"]
    assert await paths_of_hits(caller, "further-prose", "kettles?", prose) == ["a.md", "a.md", "b.md"]
    switch_off(monkeypatch, "further_hit")
    assert await paths_of_hits(caller, "further", "kettles?", {}) == ["a.py", "a.py", "b.py"]


async def test_what_belongs_to_a_file_fades_for_a_long_description(caller):
    files = {"kettle.py": "def run():\n    pass\n", "b.py": f"def go():\n    {FILLER.replace(' ', ', ')}, kettles\n"}
    assert (await paths_of_hits(caller, "fading", "kettling?", files))[0] == "kettle.py"
    assert (await paths_of_hits(caller, "fading", f"kettling {FILLER}", files))[0] == "b.py"


async def test_a_functions_name_counts_for_less_with_a_topic_but_a_heading_does_not(caller, monkeypatch):
    caller.write("topic/a.py", f"def boil_kettle():\n    {FILLER.replace(' ', ', ')}\n")
    caller.write("topic/a.md", f"# Boil kettle\n\n{FILLER}")

    async def score(name):
        answer = await caller.search("boiling kettles", paths=[f"topic/{name}"], match="keywords")
        return answer["result"][0]["score"]

    in_code, in_prose = await score("a.py"), await score("a.md")
    monkeypatch.setitem(SIGNALS, "section", SIGNALS["section"]._replace(topic_discount=0))
    assert in_code < await score("a.py")
    assert in_prose == await score("a.md")


async def test_a_word_such_as_example_sets_nothing_aside_among_notes(caller):
    files = {"examples/a.md": "A lease for a garden shed.", "b.md": "An example lease for a flat."}
    assert (await paths_of_hits(caller, "roles", "example lease flat", files))[0] == "b.md"
    scores = [(await caller.search(query, paths=["roles/b.md"], match="keywords")) for query in ("example", "flat")]
    assert scores[0]["result"][0]["score"] == scores[1]["result"][0]["score"]

"""Whole jobs on tables: where, by, misfits, and the table that comes back."""

from rig import table_of


async def test_a_table_keeps_every_row_is_safe_and_is_the_only_thing_read_back(caller, tickets):
    answer = await caller.call(
        "classify_texts", labels=["apple", "drill"], min_score=0.3, by="month(opened)", brief=True, **tickets
    )
    assert answer["counts"] == {"apple": 2, "drill": 1}
    assert answer["unmatched"] == 1
    assert "result" not in answer
    assert answer["counts_by"] == {
        "2026-10": {"apple": 1},
        "2026-11": {"apple": 1, "drill": 1},
        "2026-12": {"(none)": 1},
    }
    assert answer["misfits"][0]["text"] == "zebra crossing"
    assert [(row["id"], row["body"], row["label"]) for row in table_of(answer)] == [
        ("007", "apple pie", "apple"),
        ("7", "'=apple tart", "apple"),
        ("8", "drill bit", "drill"),
        ("9", "zebra crossing", ""),
    ]
    again = await caller.search("tart", paths=[answer["table"]], field="body", where="label = 'apple'")
    assert [hit["text"] for hit in again["result"]] == ["=apple tart", "apple pie"]
    planted = caller.folder / "cache" / "results-v1" / f"{'0' * 16}.csv"
    planted.write_text("body\nprivate")
    for path in (planted, planted.parent, caller.folder / "cache" / "computer"):
        assert "outside the folders" in await caller.error("semantic_search", query="q", paths=[str(path)])


async def test_a_table_says_what_it_renamed_and_keeps_columns_beside_a_plain_file(caller, tickets):
    assert "predicted_group for group" in (await caller.call("cluster_texts", brief=True, **tickets))["note"]
    paths = ["tickets.csv", caller.write("readme.md", "About apples")]
    answer = await caller.call("classify_texts", paths=paths, field="body", labels=["a"], brief=True)
    assert [row["id"] for row in table_of(answer)] == ["007", "7", "8", "9", ""]
    answer = await caller.call("compare_texts", where="id != '007'", duplicates_above=-1, **tickets)
    assert [(row["row"], row["duplicate_of"]) for row in table_of(answer)] == [("3", ""), ("4", "3"), ("5", "3")]


async def test_adapting_does_not_raise_the_scores_of_texts_that_suit_no_label(caller):
    texts = [f"{word} shop item{n}" for word in ("apple", "drill") for n in range(30)]
    texts += [f"zebra shop item{n}" for n in range(8)]
    answer = await caller.call(
        "classify_texts", texts=texts, labels=["apple", "drill"], min_score=0.1, max_chars=80_000
    )
    assert "adapted" in answer["note"]
    assert answer["unmatched"] == 8
    assert answer["counts"] == {"apple": 30, "drill": 30}
    assert sorted(answer["misfits"][:8]) == list(range(60, 68))

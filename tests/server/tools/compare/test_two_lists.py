"""compare_texts with `against`: partners by meaning and spelling."""

import random

import numpy as np
import pytest

from mcp_local_semantics.server.maths.vectors import unit
from mcp_local_semantics.server.tools.compare.linkage import spelling
from mcp_local_semantics.server.tools.compare.linkage.candidates import Nominator
from mcp_local_semantics.server.tools.compare.linkage.records import Records
from mcp_local_semantics.server.tools.compare.matching.choice import NO_PARTNER, Rules, match
from rig import command, table_of


async def test_two_lists_with_different_columns(caller, tickets):
    faq = caller.write("faq.jsonl", '{"q": "drill bit", "a": "some words"}\n{"q": "apple pie", "a": "more words"}\n')
    answer = await caller.call("compare_texts", against=[faq], against_field="q", min_score=0.4, **tickets)
    assert [(pair["a"], pair["b"], pair["score"]) for pair in answer["result"]] == [
        (0, 1, 1),
        (1, 1, 0.5),
        (2, 0, 1),
        (3, None, 0),
    ]
    assert (answer["matched"], answer["unmatched"]) == (3, 1)
    assert [row["match_text"] for row in table_of(answer)] == ["apple pie", "apple pie", "drill bit", ""]


async def test_templates_apply_to_a_second_log_and_not_to_a_guide(caller):
    paths = [caller.write("two/a.log", "job 1 done\njob 2 done\n")]
    for name, wanted in (("b.log", "job <*> done"), ("b.md", None)):
        against = [caller.write(f"two/{name}", "job 3 done\njob 4 done\n")]
        answer = await caller.call("compare_texts", paths=paths, against=against, split="templates")
        assert [item.get("template") for item in answer["against_items"]] == [wanted]


async def test_the_table_is_the_join(caller):
    orders = caller.write("join/orders.csv", "item\nhammar drill KXTG-10\nhammer drill KXTG-20\ngarden hose\n")
    rows = "sku,name,price\n007,hammer drill kxtg20,80\n008,hammer drill kxtg10,60\n009,desk lamp,15\n"
    shop = {"against": [caller.write("join/shop.csv", rows)], "against_field": "name", "min_confidence": 0}
    answer = await caller.call("compare_texts", paths=[orders], against_columns=["sku", "price"], k=2, **shop)
    assert [pair["b"] for pair in answer["result"][:2]] == [1, 0]
    assert [other["b"] for other in answer["result"][0]["others"]] == [0]
    assert answer["against_items"][0]["columns"] == {"sku": "008", "price": "60"}
    assert answer["uncertain"][0] == 2
    assert answer["result"][2]["confidence"] < 0.2 < 0.5 < answer["result"][0]["confidence"]
    row = table_of(answer)[0]
    assert (row["match_sku"], row["match_price"], row["match_2_text"]) == ("008", "60", "hammer drill kxtg20")
    assert float(row["confidence"]) == answer["result"][0]["confidence"]

    plain = await caller.call("compare_texts", paths=[orders], **shop)
    assert "others" not in plain["result"][0]
    brief = await caller.call("compare_texts", paths=[orders], brief=True, **shop)
    assert brief["uncertain"][0]["a"]["text"] == "garden hose"
    assert "`against_columns`" in await caller.error("compare_texts", paths=[orders], against_columns=["no"], **shop)


async def test_one_to_one_uses_each_row_once_and_says_who_is_left(caller):
    second = caller.write("once/b.txt", "red apple\nred apple\ngreen pear\n")
    texts = ["red apple", "green pears now", "red apple", "green pear", "red apple"]
    answer = await caller.call("compare_texts", texts=texts, against=[second], one_to_one=True, min_confidence=0)
    assert [pair["b"] for pair in answer["result"]] == [0, None, 1, 2, None]
    assert "2 items found no partner" in answer["note"]
    freely = await caller.call("compare_texts", texts=texts, against=[second], k=2, min_confidence=0)
    assert [pair["b"] for pair in freely["result"]] == [0, 2, 0, 2, 0]
    assert freely["result"][0]["others"] == [{"b": 1, "score": 1}]
    assert "For 3 items, `against` has the partner's text more than once" in freely["note"]


GUIDE = """# Care

Water the seedlings early,
before the glass warms up.

## Air

Open the vents at noon
and close them.
"""


@pytest.mark.parametrize("split", ["auto", "lines", "passages", "files"])
@pytest.mark.parametrize(("first", "second"), [("a.md", "b.md"), ("a.txt", "b.txt"), ("one/", "two/")])
async def test_a_file_matches_its_copy_wholly(caller, first, second, split):
    for path in (first, second):
        for name in ("x.md", "y.md") if path.endswith("/") else ("",):
            caller.write(f"copy/{path}{name}", GUIDE + name)
    arguments = {"paths": [f"copy/{first}"], "against": [f"copy/{second}"], "split": split}
    answer = await caller.call("compare_texts", min_score=1, **arguments)
    assert answer["unmatched"] == 0
    assert answer["uncertain"] == []


async def test_an_edited_copy_is_split_alike_and_a_faq_by_its_answers(caller):
    lines = caller.write("alike/lines.txt", "Open the vents at noon\nWater the seedlings\n")
    guide = caller.write("alike/guide.md", GUIDE)
    edited = caller.write("alike/edited.md", GUIDE + "Then rest.\n")
    by_lines = await caller.call("compare_texts", paths=[guide], against=[edited], split="lines", min_score=1)
    assert by_lines["matched"] == 6
    by_passages = await caller.call("compare_texts", paths=[guide], against=[edited])
    assert by_passages["total"] < 6
    answered = await caller.call("compare_texts", paths=[lines], against=[guide], split="lines")
    assert answered["total"] == 2
    assert "close them" in answered["against_items"][0]["text"]


async def test_arguments_of_another_job_are_named(caller):
    answer = await caller.call("compare_texts", texts=["a", "b"], one_to_one=True, min_score=0)
    assert "Only `against` uses `min_score`, `one_to_one`" in answer["note"]


def test_the_command_prints_confidence_and_the_next_best(folder):
    (folder / "root").mkdir()
    (folder / "root" / "a.txt").write_text("red apple\n")
    (folder / "root" / "b.txt").write_text("green apple\nred apple\n")
    printed = command(folder, "compare", "a.txt", "--against", "b.txt", "-k", "2", workers=1).stdout
    assert printed.splitlines()[:4] == [
        "1.0000  confidence 1.00",
        "    a.txt:1  red apple",
        "    b.txt:2  red apple",
        "    or 0.5000  b.txt:1  green apple",
    ]


def never_stop():
    pass


def spelling_of(first, second):
    return spelling.Spelling(list(map(spelling.plain, first)), list(map(spelling.plain, second)), never_stop)


def names(count, seed=0):
    draw = random.Random(seed)
    return [" ".join("".join(draw.choices("abcdefghiklmnoprstu", k=6)) for _ in range(2)) for _ in range(count)]


def random_vectors(count, seed):
    return unit(np.random.default_rng(seed).normal(size=(count, 32)).astype(np.float32))


def matched(first, first_vectors, second, second_vectors, **rules):
    lists = (
        Records([(text,) for text in texts], own) for texts, own in ((first, first_vectors), (second, second_vectors))
    )
    return match(*lists, Rules(**{"least_confidence": 0} | rules), never_stop)


def test_spelling_leads_for_names_and_meaning_for_other_words():
    second = names(200)
    second_vectors = random_vectors(200, seed=1)
    # The model is often wrong about a mistyped name.
    mistyped = [name[:3] + name[4:] for name in second]
    unsure = unit(second_vectors + 1.6 * random_vectors(200, seed=2))
    assert ((unsure @ second_vectors.T).argmax(axis=1) == np.arange(200)).mean() < 0.85
    assert matched(mistyped, unsure, second, second_vectors).partners.tolist() == list(range(200))
    # Each question shares a word with a wrong answer.
    questions = [f"{other.split()[0]} {filler}?" for other, filler in zip(reversed(second), names(200, 3), strict=True)]
    fairly_sure = unit(second_vectors + 1.0 * random_vectors(200, seed=2))
    assert (matched(questions, fairly_sure, second, second_vectors).partners == np.arange(200)).mean() > 0.97


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        ("syrup 2.5 ml", "syrup 25 ml", "syrup 2,5ml"),
        ("bolt 1/2 inch", "bolt 12 inch", "bolt 1/2 in"),
        ("lens -1.5", "lens 1.5", "lens (-1.5)"),
        ("lens +1.5", "lens -1.5", "lens 1.5"),
        ("C++ primer", "C primer", "primer C++"),
    ],
)
def test_marks_that_make_another_number_or_name_count(text, wrong, right):
    same = unit(np.ones((2, 3), np.float32))
    assert matched([text], same[:1], [wrong, right], same).partners.tolist() == [1]


def test_another_figure_lowers_the_confidence():
    vectors = np.eye(2, dtype=np.float32)
    [with_other_figure] = matched(
        ["cough syrup 50 ml"], vectors[:1], ["cough syrup 150 ml", "nail"], vectors
    ).confidence
    [with_more_words] = matched(
        ["cough syrup 50 ml"], vectors[:1], ["cough syrup 5 cl red", "nail"], vectors
    ).confidence
    assert with_other_figure < 0.5 < 0.9 < with_more_words


def test_min_score_matches_exactly_those_whose_closest_reaches_it():
    second = names(100)
    second_vectors = random_vectors(100, seed=1)
    vectors = unit(second_vectors + 2 * random_vectors(100, seed=2))
    cosines = np.rint(vectors @ second_vectors.T * 10_000)
    matching = matched([name[1:] for name in second], vectors, second, second_vectors, least_score=4800)
    has_partner = matching.partners != NO_PARTNER
    assert has_partner.tolist() == (cosines.max(axis=1) >= 4800).tolist()
    assert 10 < has_partner.sum() < 90
    assert matching.scores[has_partner].min() >= 4800
    assert np.allclose(
        matching.scores, np.where(has_partner, cosines[range(100), matching.partners], cosines.max(1)), atol=1
    )


def test_a_partner_that_suits_another_text_better_is_passed_over_unless_it_is_a_copy():
    second = ["aaaa", "bbbb"]
    vectors = unit(np.array([[1, 0, 0], [1, 0.95, 0.5]], np.float32))
    assert matched(["x", "y"], vectors, second, np.eye(2, 3, dtype=np.float32)).partners.tolist() == [0, 1]
    # Here every cosine is the same.
    crowd = [f"part {'-' * n} 7" for n in range(30)]
    same = unit(np.ones((30, 3), np.float32))
    assert matched(crowd, same, crowd, same).partners.tolist() == list(range(30))


def test_one_to_one_finds_partners_beyond_the_first_candidates():
    same = unit(np.ones((60, 3), np.float32))
    first = [f"{'-' * n}left" for n in range(60)]
    second = [f"{'-' * n}other" for n in range(60)]
    assert sorted(matched(first, same, second, same, one_to_one=True).partners) == list(range(60))


def test_asking_for_more_partners_changes_no_choice():
    lists = names(80, 1), random_vectors(80, 1), names(90, 2), random_vectors(90, 2)
    few = matched(*lists)
    many = matched(*lists, other_count=24)
    assert many.partners.tolist() == few.partners.tolist()
    assert many.confidence.tolist() == few.confidence.tolist()
    assert len({other for other, _ in many.others(0)} - {many.partners[0]}) == 24


def test_spelling_scores_are_the_same_when_common_grams_leave_the_index(monkeypatch):
    texts = [f"{name} gmbh {n % 7}" for n, name in enumerate(names(40))] + ["", "日本語の名前", "!!"]
    vectors = random_vectors(len(texts), seed=0)

    def every_score():
        nominator = Nominator(vectors, vectors, spelling_of(texts, texts), never_stop)
        candidates = nominator.nominate(np.arange(len(texts)), len(texts))
        return np.take_along_axis(candidates.spelling, candidates.partners.argsort(axis=1), axis=1)

    by_index = every_score()
    monkeypatch.setattr(spelling, "_LEAST_LOOKUPS", 2000)
    monkeypatch.setattr(spelling, "_LOOKUPS_FOR_A_TEXT", 1)
    assert np.allclose(every_score(), by_index, atol=1e-5)
    assert np.allclose(np.diagonal(by_index), [*np.ones(40), 0, 1, 0], atol=1e-5)
    assert 0 < by_index[0, 7] < 0.5


def test_spelling_overlooks_case_accents_and_marks_inside_a_word():
    scores = spelling_of(["Müller KX-TG/10"], ["muller kxtg10", "two"]).by_rare_grams(np.array([0]))
    assert np.allclose(scores, [[1, 0]], atol=1e-5)


def spelling_of_first(first, second):
    return spelling_of(first, second).by_rare_grams(np.array([0]))[0]


def test_digits_weigh_more_than_letters():
    shares_letters, shares_digits = spelling_of_first(["abcd 1234"], ["abcd 9876", "wxyz 1234"])
    assert shares_digits > 1.5 * shares_letters


def test_a_word_that_only_one_list_uses_weighs_less():
    scores = spelling_of_first(["abcd", "ijkl"], ["abcd efgh", "abcd ijkl", "efgh"])
    assert scores[0] > scores[1] + 0.05


def test_the_same_words_are_sure_beside_a_near_miss():
    same = unit(np.ones((2, 3), np.float32))
    matching = matched(["USB cable 2 m"], same[:1], ["usb cables 2m", "usb cable 2m"], same)
    assert matching.partners[0] == 1
    assert matching.confidence[0] > 0.9


def by_meaning(cosines, **rules):
    """The partners of texts without letters, which have these cosines with two others."""
    vectors = np.array([[*pair, np.sqrt(1 - np.dot(pair, pair))] for pair in cosines], np.float32)
    texts = ["¡" * length for length in range(1, len(cosines) + 1)]
    return matched(texts, vectors, ["¿", "¿¿"], np.eye(2, 3, dtype=np.float32), **rules).partners.tolist()


def test_a_partner_that_many_share_is_not_avoided():
    assert by_meaning([(0.6, 0.5), *((0.95, 0) for _ in range(20))])[0] == 0


def test_one_to_one_favours_the_text_without_a_second_choice():
    assert by_meaning([(0.79, 0.6), (0.78, 0), (0, 0.58)], one_to_one=True)[1] == 0

from engines import ROLLED
from hypothesis import given
from hypothesis import strategies as st

from mcp_local_semantics.batching.cache.lru import VectorCache
from mcp_local_semantics.batching.policy import Lane, Policy, Rank, estimate_tokens, keys_of, rank_of
from mcp_local_semantics.batching.request import Request
from mcp_local_semantics.workers.executor import Batch
from mcp_local_semantics.workers.models.spec import HASH_MODEL
from rig import numbered


def queue(policy, rank, texts, model=HASH_MODEL):
    lane = Lane(rank, model)
    policy.add(lane, [(lane.fingerprint, text) for text in texts])
    return lane


def policy_with(batch_tokens=60, **lanes):
    """Each keyword gives a lane its rank and its number of texts, which begin with the keyword."""
    policy = Policy(batch_tokens)
    for name, (rank, count) in lanes.items():
        queue(policy, rank, numbered(count, name))
    return policy


def owners(policy, batches):
    """For each of the next batches, the letters of the lanes that are in it."""
    letters = []
    for _ in range(batches):
        initials = {text[0] for text in policy.take(1).texts}
        letters.append("".join(sorted(initials)))
    return letters


def test_callers_take_turns():
    assert owners(policy_with(a=(Rank.LIVE, 200), b=(Rank.LIVE, 200), c=(Rank.LIVE, 200)), 6) == list("abcabc")


def test_small_calls_go_first_and_background_work_last():
    policy = policy_with(b=(Rank.PATIENT, 5), l=(Rank.LIVE, 5), s=(Rank.SMALL, 1))
    assert owners(policy, 3) == ["s", "l", "b"]
    assert not policy


def test_a_stream_of_small_calls_does_not_starve_a_large_one():
    assert owners(policy_with(l=(Rank.LIVE, 200), s=(Rank.SMALL, 200)), 8) == list("ssslsssl")


def test_callers_of_different_models_take_turns():
    policy = policy_with(a=(Rank.LIVE, 200))
    queue(policy, Rank.LIVE, numbered(200, "b"), ROLLED)
    queue(policy, Rank.LIVE, numbered(200, "c"))
    assert owners(policy, 6) == list("abcabc")


def test_a_batch_is_filled_from_lanes_of_its_own_model_only():
    policy = Policy()
    for text, model in (("a", HASH_MODEL), ("b", ROLLED), ("c", HASH_MODEL), ("a", ROLLED)):
        queue(policy, Rank.SMALL, [text], model)
    assert policy.take(1) == Batch(HASH_MODEL, ["a", "c"])
    assert policy.take(1) == Batch(ROLLED, ["b", "a"])


def test_a_lane_that_got_nothing_of_a_batch_keeps_its_turn():
    policy = Policy(60)
    for texts in (["a"], ["b" * 400], ["c" * 400]):
        queue(policy, Rank.LIVE, texts)
    assert owners(policy, 3) == list("abc")


def test_a_batch_has_no_more_texts_than_the_back_end_takes():
    policy = Policy(batch_texts=3)
    queue(policy, Rank.LIVE, list("abcd"))
    assert policy.take(1).texts == list("abc")


def test_one_call_is_spread_over_idle_workers():
    policy = policy_with(batch_tokens=1000, a=(Rank.LIVE, 40))
    sizes = [len(policy.take(idle).texts) for idle in (4, 3, 2, 1)]
    assert sum(sizes) == 40
    assert min(sizes) >= 8


def test_batches_shrink_toward_the_end_but_not_while_a_call_is_dealt_out():
    policy = policy_with(batch_tokens=1000, a=(Rank.LIVE, 250))
    policy.take(1)
    sizes = []
    while policy:
        sizes.append(len(policy.take(1, 1).texts))
    assert len(sizes) > 2
    assert sizes == sorted(sizes, reverse=True)
    small = policy_with(batch_tokens=1000, a=(Rank.LIVE, 40))
    assert len(small.take(2).texts) + len(small.take(1, 1).texts) == 40


def test_batches_do_not_become_too_small_to_be_worth_a_trip():
    assert len(policy_with(a=(Rank.SMALL, 3)).take(8).texts) == 3
    ending = policy_with(batch_tokens=1000, a=(Rank.LIVE, 10))
    assert len(ending.take(1, 7).texts) == 10


def test_a_lane_that_holds_plenty_gets_no_more_room():
    policy = Policy()
    assert policy.room_for(queue(policy, Rank.LIVE, numbered(257))) == 0


def test_a_live_call_pulls_its_texts_out_of_the_background():
    policy = Policy()
    texts = numbered(200)
    queue(policy, Rank.PATIENT, texts)
    queue(policy, Rank.SMALL, texts[-1:])
    assert policy.take(1).texts == texts[-1:]


def test_a_failed_batch_comes_back_in_halves_before_anything_else():
    policy = policy_with(a=(Rank.SMALL, 1))
    policy.run_next_in_halves(Batch(ROLLED, ["w", "x", "y", "z"]))
    assert [policy.take(1), policy.take(1)] == [Batch(ROLLED, ["w", "x"]), Batch(ROLLED, ["y", "z"])]


def test_long_texts_keep_the_callers_order_so_that_its_first_choices_come_first():
    policy = Policy(10_000)
    queue(policy, Rank.LIVE, ["x" * length for length in (900, 300, 600, 20, 10)])
    assert list(map(len, policy.take(1).texts)) == [10, 20, 900, 300, 600]


def test_ranks():
    def rank(texts, **options):
        return rank_of(Request(HASH_MODEL, texts, **options), texts)

    assert rank(["long " * 200]) is Rank.SMALL
    assert rank(numbered(5)) is Rank.SMALL
    assert rank(numbered(100)) is Rank.LIVE
    assert rank(["short"], is_background=True) is Rank.PATIENT
    assert rank(["short"], is_bulk=True) is Rank.PATIENT


steps = st.tuples(
    st.sampled_from(["add", "take", "leave"]), st.integers(0, 5), st.lists(st.integers(0, 40), unique=True)
)


@given(st.lists(steps, max_size=40))
def test_every_wanted_text_leaves_once_in_a_batch_within_the_cap(script):
    policy = Policy(50, max_queued=30)
    lanes = [Lane(rank, model) for model in (HASH_MODEL, ROLLED) for rank in Rank]
    wanted = {lane: set() for lane in lanes}
    emptying = [("take", 0, [])] * 41
    for action, number, sizes in script + emptying:
        lane = lanes[number]
        queued = set().union(*wanted.values())
        assert bool(policy) == bool(queued)
        if action == "add":
            keys = [(lane.fingerprint, "x" * 7 * size) for size in sizes]
            keys = keys[: policy.room_for(lane)]
            policy.add(lane, keys)
            wanted[lane].update(keys)
        elif action == "leave":
            alone = wanted.pop(lane).difference(*wanted.values())
            wanted[lane] = set()
            assert set(policy.leave(lane, alone)) == alone
        elif queued:
            batch = policy.take(number)
            taken = set(keys_of(batch))
            assert len(batch.texts) == len(taken & queued) >= 1
            assert len(batch.texts) == 1 or sum(map(estimate_tokens, batch.texts)) <= 50
            wanted = {lane: keys - taken for lane, keys in wanted.items()}
        assert len(policy) == len(set().union(*wanted.values())) <= 30
    assert len(policy) == 0


def test_a_lane_whose_texts_left_through_another_has_room_and_so_has_a_newcomer():
    policy = Policy(max_queued=1024)
    texts = [f"text {n}" for n in range(768)]
    background = queue(policy, Rank.PATIENT, texts)
    live = queue(policy, Rank.LIVE, texts)
    assert policy.room_for(live) == 0
    assert policy.room_for(Lane(Rank.LIVE, HASH_MODEL)) == 16
    while policy:
        policy.take(1)
    assert policy.room_for(background) == 256


def test_long_jobs_leave_room_for_calls_and_for_a_new_job():
    policy = Policy(max_queued=1024)
    job = queue(policy, Rank.PATIENT, numbered(256))
    assert policy.room_for(job) == 0
    assert policy.room_for(Lane(Rank.PATIENT, HASH_MODEL)) == 16
    assert policy.room_for(Lane(Rank.LIVE, HASH_MODEL)) == 256


def test_the_lru_counts_keys_and_drops_the_least_recently_used():
    cache = VectorCache(4000)
    for text in "abc":
        cache.put(("model", text), bytes(1000))
    cache.get(("model", "a"))
    cache.peek(("model", "b"))
    cache.put(("model", "d"), bytes(1000))
    assert [text for text in "abcd" if cache.get(("model", text))] == ["a", "c", "d"]
    too_large = ("model", "k" * 4000)
    cache.put(too_large, b"v")
    assert len(cache) == 3
    assert cache.get(too_large) is None
    assert 3000 < cache.bytes <= 4000

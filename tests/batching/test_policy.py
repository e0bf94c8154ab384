from hypothesis import given
from hypothesis import strategies as st

from mcp_local_semantics.batching.cache.lru import VectorCache
from mcp_local_semantics.batching.policy import Lane, Policy, Rank, estimate_tokens, rank_of
from rig import numbered


def policy_with(batch_tokens=60, **lanes):
    policy = Policy(batch_tokens)
    for name, (rank, count) in lanes.items():
        policy.add(Lane(rank), numbered(count, name))
    return policy


def owners(policy, batches):
    return ["".join(sorted({text[0] for text in policy.take(1)})) for _ in range(batches)]


def test_callers_take_turns():
    assert owners(policy_with(a=(Rank.LIVE, 200), b=(Rank.LIVE, 200), c=(Rank.LIVE, 200)), 6) == list("abcabc")


def test_small_calls_go_first_and_background_work_last():
    policy = policy_with(b=(Rank.BACKGROUND, 5), l=(Rank.LIVE, 5), s=(Rank.SMALL, 1))
    assert owners(policy, 4) == ["s", "l", "b", ""]


def test_a_stream_of_small_calls_does_not_starve_a_large_one():
    assert owners(policy_with(l=(Rank.LIVE, 200), s=(Rank.SMALL, 200)), 8) == list("ssslsssl")


def test_one_call_is_spread_over_idle_workers():
    policy = policy_with(batch_tokens=1000, a=(Rank.LIVE, 40))
    sizes = [len(policy.take(idle)) for idle in (4, 3, 2, 1)]
    assert sum(sizes) == 40
    assert min(sizes) >= 8


def test_batches_shrink_toward_the_end_but_not_while_a_call_is_dealt_out():
    policy = policy_with(batch_tokens=1000, a=(Rank.LIVE, 250))
    policy.take(1)
    sizes = [len(batch) for batch in iter(lambda: policy.take(1, 1), [])]
    assert (len(sizes) > 2, sizes) == (True, sorted(sizes, reverse=True))
    small = policy_with(batch_tokens=1000, a=(Rank.LIVE, 40))
    assert len(small.take(2)) + len(small.take(1, 1)) == 40


def test_a_live_call_pulls_its_texts_out_of_the_background():
    policy, texts = Policy(), numbered(200)
    policy.add(Lane(Rank.BACKGROUND), texts)
    policy.add(Lane(Rank.SMALL), texts[-1:])
    assert policy.take(1) == texts[-1:]


def test_a_failed_batch_comes_back_in_halves_before_anything_else():
    policy = policy_with(a=(Rank.SMALL, 1))
    policy.retry(["w", "x", "y", "z"])
    assert [policy.take(1), policy.take(1)] == [["w", "x"], ["y", "z"]]


def test_long_texts_keep_the_callers_order_so_that_its_first_choices_come_first():
    policy, texts = Policy(10_000), ["x" * length for length in (900, 300, 600, 20, 10)]
    policy.add(Lane(Rank.LIVE), texts)
    assert list(map(len, policy.take(1))) == [10, 20, 900, 300, 600]


def test_ranks():
    assert rank_of(["long " * 200], background=False) is Rank.SMALL
    assert rank_of(numbered(100), background=False) is Rank.LIVE
    assert rank_of(["short"], background=True) is Rank.BACKGROUND


steps = st.tuples(
    st.sampled_from(["add", "take", "leave"]), st.integers(0, 5), st.lists(st.integers(0, 40), unique=True)
)


@given(st.lists(steps, max_size=40))
def test_every_wanted_text_leaves_once_in_a_batch_within_the_cap(script):
    policy, lanes = Policy(50, max_queued=30), [Lane(Rank(n % 3)) for n in range(6)]
    wanted = {lane: set() for lane in lanes}
    for action, number, sizes in [*script, *[("take", 0, [])] * 41]:
        lane, queued = lanes[number], set().union(*wanted.values())
        if action == "add":
            texts = ["x" * 7 * size for size in sizes][: policy.room_for(lane)]
            policy.add(lane, texts)
            wanted[lane].update(texts)
        elif action == "leave":
            own, wanted[lane] = wanted[lane], set()
            alone = own.difference(*wanted.values())
            assert set(policy.leave(lane, alone)) == alone
        else:
            batch = policy.take(number)
            assert len(batch) == len(set(batch) & queued) >= bool(queued)
            assert len(batch) == 1 or sum(map(estimate_tokens, batch)) <= 50
            wanted = {lane: texts - set(batch) for lane, texts in wanted.items()}
        assert len(policy) == len(set().union(*wanted.values())) <= 30
    assert len(policy) == 0


def test_the_lru_counts_keys_and_drops_the_least_recently_used():
    cache = VectorCache(4000)
    for text in "abc":
        cache.put(text, bytes(1000))
    cache.get("a")
    cache.put("d", bytes(1000))
    assert [text for text in "abcd" if cache.get(text)] == ["a", "c", "d"]
    cache.put("k" * 4000, b"v")
    assert (len(cache), cache.get("k" * 4000)) == (3, None)
    assert 3000 < cache.bytes <= 4000


def test_a_lane_whose_texts_left_through_another_has_room_and_so_has_a_newcomer():
    policy, background, live = Policy(max_queued=1024), Lane(Rank.BACKGROUND), Lane(Rank.LIVE)
    texts = [f"text {n}" for n in range(768)]
    for lane in (background, live):
        policy.add(lane, texts)
    assert (policy.room_for(live), policy.room_for(Lane(Rank.LIVE))) == (0, 16)
    while len(policy):
        policy.take(1)
    assert policy.room_for(background) == 256

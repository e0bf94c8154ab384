"""Every kernel gives the reference's bits: on this CPU, under the sanitisers and under emulation."""

import platform
import shutil
import struct
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pytest

from mcp_local_semantics.workers.backends.native import _bert, packing
from mcp_local_semantics.workers.models.architecture import Shape
from mcp_local_semantics.workers.models.weights import Dense, Layer, Norm, PairHead, Weights
from rig import PROJECT

SOURCE = PROJECT / "workers" / "backends" / "native" / "c"
HERE = Path(__file__).parent
FAST_KERNELS = _bert.kernels()[:-1]
WORDS = np.random.default_rng(0).normal(size=(50, 256)).astype("<f4")
# Around the sizes of a tile, a vector, a block of queries, a chunk and a round.
EVERY_LENGTH = [1, 2, 5, 6, 7, 15, 16, 17, 33, 97, 200]
SOME_LENGTHS = [1, 9, 17, 33]


class Case(NamedTuple):
    """The arguments of `_bert.encode`, but for the kernel."""

    shape: Shape
    packed: bytes
    words: np.ndarray
    word_format: int
    pooling: int
    dimensions: int
    ids: np.ndarray
    lengths: np.ndarray
    scratch: bytearray
    peaks: bytearray
    second_lengths: np.ndarray

    def run(self, kernel=None, **changes):
        return _bert.encode(kernel or _bert.kernels()[0], *self._replace(**changes))


def case_of(weights, lengths, pooling=_bert.MEAN):
    shape = weights.shape
    lengths = np.array(lengths, "<i4")
    return Case(
        shape=shape,
        packed=packing.pack(weights, None),
        words=WORDS,
        word_format=_bert.FLOAT32,
        pooling=pooling,
        dimensions=1 if weights.head else shape.width,
        ids=np.random.default_rng(1).integers(0, len(WORDS), lengths.sum(), "<i4"),
        lengths=lengths,
        scratch=bytearray(_bert.sizes(shape)[1]),
        peaks=bytearray(),
        second_lengths=lengths // 2,
    )


def usual_weights(shape, scores_pairs=False):
    draw = np.random.default_rng(1)

    def numbers(*size):
        return draw.normal(0, 0.08, size).astype(np.float32)

    def dense(depth=shape.width, width=shape.width):
        return Dense(numbers(depth, width), numbers(width))

    def norm():
        return Norm(1 + numbers(shape.width), numbers(shape.width))

    def layer():
        return Layer(dense(), dense(), dense(), dense(), norm(), dense(width=shape.inner), dense(shape.inner), norm())

    layers = [layer() for _ in range(shape.layers)]
    # Large enough for tanh to reach its ends.
    pooler = Dense(5 * numbers(shape.width, shape.width), numbers(shape.width))
    head = PairHead(numbers(shape.width), pooler, dense(width=1)) if scores_pairs else None
    return Weights(shape, numbers(shape.positions, shape.width), norm(), layers, head)


def patterns(size):
    """Rows of every density, with equal and with mixed signs."""
    draw = np.random.default_rng(size)
    places = np.arange(size)
    equal = [places % step < 2 for step in (2, 4, 16, 32, 64, 128)]
    mixed = [row * draw.choice((-1, 1), size) for row in equal]
    return np.array([*equal, *mixed, places == 3], np.float32)


def worst_weights(pattern):
    """Each product's input is the pattern, and some of its columns are too: the case of equality in Cauchy-Schwarz."""
    shape = Shape(128, 256, 4, 1, 8, 1e-12)

    def columns(depth, width):
        rows = patterns(depth)
        return np.resize([*rows, *-rows], (width, depth)).T

    bias = patterns(128)[pattern]
    square = Dense(columns(128, 128), bias)
    constant = Norm(np.zeros(128, np.float32), bias)
    layer = Layer(
        query=Dense(square.matrix * 1e-9, bias),
        key=square,
        value=square,
        merge=square,
        middle_norm=constant,
        up=Dense(columns(128, 256), patterns(256)[pattern] * 1e6),
        down=Dense(columns(256, 128), bias),
        # This one must show what came before it.
        last_norm=Norm(np.ones(128, np.float32), bias),
    )
    return Weights(shape, columns(128, 8).T, constant, [layer])


@cache
def cases():
    small = Shape(128, 128, 4, 1, 40, 1e-12)
    return [
        case_of(usual_weights(Shape(128, 256, 4, 2, 200, 1e-12)), EVERY_LENGTH),
        case_of(usual_weights(small._replace(width=256, heads=2)), SOME_LENGTHS),
        case_of(usual_weights(small._replace(heads=16, epsilon=1e-5)), SOME_LENGTHS),
        case_of(usual_weights(small), SOME_LENGTHS * 4, _bert.FIRST_TOKEN),
        case_of(usual_weights(small, scores_pairs=True), SOME_LENGTHS * 4, _bert.PAIR_SCORE),
        *(case_of(worst_weights(pattern), [1, 7]) for pattern in range(len(patterns(128)))),
    ]


@cache
def expected():
    return [case.run("reference") for case in cases()]


def each_text_alone(case, kernel):
    vectors = b""
    for text, ids in enumerate(np.split(case.ids, case.lengths.cumsum()[:-1])):
        only = slice(text, text + 1)
        vectors += case.run(kernel, ids=ids, lengths=case.lengths[only], second_lengths=case.second_lengths[only])
    return vectors


@pytest.mark.parametrize("kernel", FAST_KERNELS)
def test_this_cpus_kernels_give_the_same_bits_in_any_batch(kernel):
    assert [case.run(kernel) for case in cases()] == expected()
    assert [each_text_alone(case, kernel) for case in cases()] == expected()


def test_the_last_layer_loses_nothing_by_keeping_only_first_tokens():
    case = cases()[3]
    peaks = bytearray(4 * 128 * 3)
    assert case.run(peaks=peaks) == case.run()
    peaks_of_the_mean = bytearray(len(peaks))
    case.run(pooling=_bert.MEAN, peaks=peaks_of_the_mean)
    assert peaks == peaks_of_the_mean


def test_a_pairs_score_is_the_classifier_of_the_tanh_of_the_pooler():
    weights = usual_weights(Shape(128, 128, 4, 1, 40, 1e-12), scores_pairs=True)
    # With no gain, the last norm makes every state its shift.
    state = np.linspace(-3, 3, 128, dtype=np.float32)
    layer = weights.layers[0]._replace(last_norm=Norm(0 * state, state))
    pooled = state @ weights.head.pooler.matrix + weights.head.pooler.bias
    assert np.abs(pooled).max() > 10
    logit = np.tanh(pooled) @ weights.head.classifier.matrix + weights.head.classifier.bias
    scored = case_of(weights._replace(layers=[layer]), [3], _bert.PAIR_SCORE).run()
    assert np.frombuffer(scored, "<f4") == pytest.approx(logit, abs=1e-5)


@pytest.mark.skipif("avx2" not in FAST_KERNELS, reason="only x86 adds in 16 bits")
@pytest.mark.parametrize("name", ["SYMMETRIC", "AFTER_GELU"])
def test_the_worst_cases_do_overflow_once_the_bound_is_a_tenth_looser(name):
    coding = getattr(packing, name)
    with patch.object(packing, name, coding._replace(norm=coding.norm * 0.9)):
        loose = [case_of(worst_weights(pattern), [1, 7]) for pattern in range(3)]
    assert any(case.run("avx2") != case.run("reference") for case in loose)


@pytest.mark.parametrize("coding", [packing.SYMMETRIC, packing.AFTER_GELU])
def test_no_weights_can_leave_16_bits(coding):
    draw = np.random.default_rng(2)
    matrix = np.hstack([patterns(256).T, draw.standard_cauchy((256, 200)), draw.uniform(0.9, 1, (256, 200))])
    weights, _ = packing.quantise(matrix.astype(np.float32), coding)
    weights = weights.astype(np.int64)
    assert np.sqrt(packing.group_sums(weights**2)).max() * coding.norm <= 32767
    pairs = weights.reshape(128, 2, -1)
    assert 255 * pairs.clip(min=0).sum(axis=1).max() <= 32767
    assert 255 * pairs.clip(max=0).sum(axis=1).min() >= -32767


def test_tables_of_two_bytes_are_read_exactly():
    case = cases()[1]
    words = WORDS * np.logspace(-7, 2, len(WORDS), dtype=np.float32)[:, None]
    halves = words.astype("<f2")
    assert case.run(words=halves, word_format=_bert.FLOAT16) == case.run(words=halves.astype("<f4"))
    bits = words.view("<u4")
    upper_halves = (bits >> 16).astype("<u2")
    assert case.run(words=upper_halves, word_format=_bert.BFLOAT16) == case.run(words=bits & 0xFFFF0000)


def test_the_boundary_refuses_whatever_does_not_fit():
    case = cases()[4]
    faults = [
        ("no such kernel", {"kernel": "none"}),
        ("unsupported shape", {"shape": case.shape._replace(width=100)}),
        ("unsupported shape", {"shape": case.shape._replace(inner=100)}),
        ("unsupported shape", {"shape": case.shape._replace(heads=0)}),
        ("unsupported shape", {"shape": case.shape._replace(heads=32)}),
        ("unsupported shape", {"shape": case.shape._replace(width=256, heads=1)}),
        ("unsupported shape", {"shape": case.shape._replace(layers=-1)}),
        ("unsupported shape", {"shape": case.shape._replace(positions=0)}),
        ("unsupported shape", {"dimensions": 129}),
        ("no such pooling", {"pooling": 3}),
        ("no known format", {"word_format": 0}),
        ("wrong size", {"packed": case.packed[:-4]}),
        ("wrong size", {"pooling": _bert.MEAN}),
        ("wrong size", {"peaks": bytearray(4)}),
        ("wrong size", {"second_lengths": case.second_lengths[1:]}),
        ("misaligned", {"packed": memoryview(b" " + case.packed)[1:]}),
        ("too small", {"scratch": bytearray(64)}),
        ("outside the vocabulary", {"ids": case.ids + 100}),
        ("outside the vocabulary", {"ids": -1 - case.ids}),
        ("do not add up", {"ids": case.ids[1:]}),
        ("no tokens, or too many", {"lengths": 0 * case.lengths}),
        ("no tokens, or too many", {"lengths": -case.lengths}),
        ("no tokens, or too many", {"lengths": case.lengths + 8}),
        ("NaN", {"words": WORDS * np.float32("nan")}),
    ]
    for cause, changes in faults:
        with pytest.raises(ValueError, match=cause):
            case.run(**changes)


class Build(NamedTuple):
    compiler: str
    flags: str
    kernels: list[str]
    emulator: str = ""
    left_out: tuple[str, ...] = ()

    def is_possible(self):
        if "EMULATED" in self.flags and not Path("/usr/include/simde").exists():
            return False
        return all(map(shutil.which, [self.compiler, *self.emulator.split()[:1]]))


BUILDS = {
    "sanitised": Build("cc", "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all", _bert.kernels()),
    "qemu": Build("aarch64-linux-gnu-gcc", "-O1 -static", ["neon-dot", "reference"], "qemu-aarch64 -cpu max"),
}
X86_KERNELS = ["amx", "avx512-vnni", "avx-vnni", "avx512"]
if "avx2" in FAST_KERNELS and platform.system() == "Linux" and not set(X86_KERNELS) <= set(FAST_KERNELS):
    SIMDE_FLAGS = "-O1 -DEMULATED -mavx2 -mfma -Wno-psabi -fsanitize=address"
    BUILDS["simde"] = Build("cc", SIMDE_FLAGS, X86_KERNELS, "", ("targets.c", "avx2.c"))


def compile_driver(build, program):
    sources = [path for path in SOURCE.glob("*.c") if path.name not in ("module.c", *build.left_out)]
    line = [build.compiler, *build.flags.split(), "-DQUICK_TO_COMPILE", "-ffp-contract=off", f"-I{SOURCE}"]
    if "EMULATED" in build.flags:
        line.append(f"-I{HERE / 'emulated'}")
    subprocess.run([*line, HERE / "driver.c", *sources, "-lm", "-o", program], check=True)


def driver_input():
    sent = b""
    for case in cases():
        header = struct.pack("<5if3i", *case.shape, case.pooling, case.dimensions, len(case.lengths))
        for part in map(bytes, (header, case.packed, case.words, case.ids, case.lengths, case.second_lengths)):
            sent += struct.pack("<i", len(part)) + part
    return sent


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX compiler")
@pytest.mark.parametrize("build", BUILDS.values(), ids=BUILDS)
def test_without_python(tmp_path, build):
    if not build.is_possible():
        pytest.skip("apt-get install libsimde-dev qemu-user gcc-aarch64-linux-gnu")
    program = tmp_path / "driver"
    compile_driver(build, program)
    # The leak check needs ptrace, which containers often forbid, and the kernels allocate nothing.
    line = ["env", "ASAN_OPTIONS=detect_leaks=0", *build.emulator.split(), program]
    outcome = subprocess.run(line, input=driver_input(), capture_output=True)
    assert outcome.stderr.decode().split() == build.kernels
    assert outcome.returncode == 0
    fast_kernels = len(set(build.kernels) - {"reference"})
    assert outcome.stdout == b"".join(vectors * fast_kernels for vectors in expected())

import subprocess
import sys

import numpy as np
import pytest

from mcp_local_semantics.workers import cores, instructions
from mcp_local_semantics.workers.backends.hashed import Encoder as HashEncoder
from mcp_local_semantics.workers.models.quantising import quantise_weights


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)


def test_siblings_are_one_core_and_are_used_last(tmp_path):
    write(tmp_path, {f"cpu{n}/topology/thread_siblings_list": f"{n % 3},{n % 3 + 3}\n" for n in range(6)})
    physical = cores.physical_cores([0, 1, 2, 3, 4], tmp_path)
    assert physical == [[0, 3], [1, 4], [2]]
    assert cores.assign(physical, {}, 6) == [0, 1, 2, 3, 4, 0]
    assert cores.assign(physical, {3: 90.0, 1: 10.0}, 2) == [2, 1]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "max 100000"}, None),
        ({"cpu.max": "150000 100000"}, 2),
        ({"a/cpu.max": "100000 100000", "a/b/cpu.max": "400000 100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, None),
    ],
)
def test_cgroup_quota(tmp_path, files, expected):
    write(tmp_path, files | {"membership": "0::/a/b\n"})
    assert cores.cgroup_quota(tmp_path, tmp_path / "membership") == expected


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS cannot pin")
def test_a_pinned_process_has_one_cpu():
    last = cores.allowed_cpus()[-1]
    script = (
        "import psutil\n"
        "from mcp_local_semantics.workers import cores\n"
        f"print(cores.pin({last}), psutil.Process().cpu_affinity())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == f"[{last}] [{last}]"


def test_every_allowed_cpu_is_in_one_core():
    grouped = [cpu for core in cores.allowed_cores() for cpu in core]
    assert sorted(grouped) == cores.allowed_cpus()
    assert 1 <= cores.default_workers() <= len(cores.allowed_cores())


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        ({"AVX2"}, True),
        ({"AVX2", "AVX512F"}, False),
        ({"AVX512F", "AVX512VNNI"}, True),
        ({"ASIMDDP"}, True),
        (set(), False),
    ],
)
def test_where_int8_is_faster(monkeypatch, features, expected):
    monkeypatch.setattr(instructions, "cpu_features", lambda: features)
    assert instructions.int8_is_faster() == expected


def test_int8_weights_cannot_saturate_16_bit_sums():
    matrix = np.random.default_rng(0).standard_normal((384, 64)).astype(np.float32)
    weights, scales = quantise_weights(matrix)
    pairs = weights.astype(int).reshape(-1, 2, 64)
    assert 255 * max(pairs.clip(min=0).sum(axis=1).max(), -pairs.clip(max=0).sum(axis=1).min()) <= 32767
    assert np.abs(weights * scales - matrix).max() <= scales.max() * 0.501


def test_the_hash_encoder_is_the_same_in_every_process_and_loads_nothing_heavy():
    texts = ["The cat sat", "", "!!!", "猫が座った"]
    script = (
        "import sys, mcp_local_semantics.workers.__main__\n"
        "from mcp_local_semantics.workers.backends.hashed import Encoder as HashEncoder\n"
        "assert not {'mcp', 'torch', 'onnxruntime', 'anyio'} & set(sys.modules)\n"
        f"sys.stdout.buffer.write(HashEncoder().encode({texts!a}).tobytes())"
    )
    vectors = HashEncoder().encode(texts)
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout == vectors.tobytes()
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)

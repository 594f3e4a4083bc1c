import pytest

import uno_env
from uno_env.inputs import memory


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": 5000}),
        (
            "0::/jobs/42/step",
            {"jobs/42/step/memory.max": "max", "jobs/42/memory.max": 5000, "jobs/memory.max": 9000},
        ),
        ("5:cpu:/\n4:memory:/job", {"memory/job/memory.limit_in_bytes": 5000}),
        ("4:memory:/docker/on-the-host", {"memory/memory.limit_in_bytes": 5000}),
    ],
)
def test_a_containers_or_a_jobs_limit_counts(tmp_path, membership, files):
    for name, text in {
        "proc/self/cgroup": membership,
        **{f"sys/fs/cgroup/{key}": files[key] for key in files},
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert memory.memory_limit(tmp_path) == 5000


def test_a_batch_that_memory_cannot_hold_is_refused_by_its_size(monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 8e9)
    with pytest.raises(
        ValueError, match=r"a batch of 10,000,000 games needs about 5\d.\d GB.*limit is 8.0 GB"
    ):
        uno_env.batch(games=10**7)

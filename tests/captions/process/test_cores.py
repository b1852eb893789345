"""A container's CPU quota limits the number of workers, and a reader uses one thread."""

import os

import pytest

from captions.process import cores
from captions.process.isolation import isolated
from tests.helpers.misbehaving import thread_pools

V1 = "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a"
QUOTA, PERIOD = "cpu,cpuacct/cpu.cfs_quota_us", "cpu,cpuacct/cpu.cfs_period_us"


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "10000 100000"}, 1),
        ("0::/", {"cpu.max": "9900000 100000"}, 64),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/slice/site", {"slice/cpu.max": "400000 100000", "slice/site/cpu.max": "800000 100000"}, 4),
        (V1, {QUOTA: "200000", PERIOD: "100000"}, 2),
        (V1, {QUOTA: "-1", PERIOD: "100000"}, 64),
        (None, {}, 64),
    ],
)
def test_the_quota_counts_on_a_host_with_64_cores(tmp_path, monkeypatch, membership, files, expected):
    for name, text in (files | ({"self": membership} if membership else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(cores, "CGROUPS", tmp_path)
    monkeypatch.setattr(cores, "MEMBERSHIP", tmp_path / "self")
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64), raising=False)
    assert cores.usable_cores() == expected


def test_every_numeric_library_in_a_child_uses_one_thread(limit):
    limit()  # A new child.
    assert isolated(thread_pools) == {1}

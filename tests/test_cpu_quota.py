"""The CPU quota of control groups, version 1."""

import pytest

from rankroc._kernel.threads import cgroup_cpus


@pytest.mark.parametrize("listed", ["cpuacct,cpu", "cpu,cpuacct", "cpu"])
@pytest.mark.parametrize("mounted", ["cpu,cpuacct", "cpuacct,cpu", "cpu"])
def test_the_mount_may_list_the_controllers_in_any_order(tmp_path, listed, mounted):
    files = {
        "proc/self/cgroup": f"5:cpuset:/job\n4:{listed}:/job\n",
        f"sys/fs/cgroup/{mounted}/job/cpu.cfs_quota_us": "300000",
        f"sys/fs/cgroup/{mounted}/job/cpu.cfs_period_us": "100000",
        "sys/fs/cgroup/cpuset/job/cpu.max": "100000 100000",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert cgroup_cpus(tmp_path) == 3

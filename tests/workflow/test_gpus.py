import os
import threading

import pytest

from heatcheck.steps import gpus


@pytest.mark.parametrize(("shown", "found"), [("2, 0", ["2", "0"]), ("", []), ("-1", []), ("1,-1,0", ["1"])])
def test_only_the_gpus_that_cuda_would_show_are_used(monkeypatch, shown, found):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", shown)
    assert gpus.visible() == found


def test_each_job_gets_a_gpu_of_its_own_or_waits(monkeypatch, tmp_path):
    monkeypatch.setenv("HEATCHECK_CACHE", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5")
    names, shown = gpus.visible(), []

    def job():
        lock = gpus.claim(names)
        shown.append(os.environ["CUDA_VISIBLE_DEVICES"])
        return lock

    _first, second = job(), job()
    (third := threading.Thread(target=job)).start()
    third.join(0.2)
    assert shown == ["4", "5"]
    second.release()
    third.join()
    assert shown == ["4", "5", "5"]

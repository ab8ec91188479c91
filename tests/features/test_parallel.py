"""Real worker processes, and a scheduler that listens on loopback only."""

import os
import socket
import sys
import time

import numpy as np
import pytest
from distributed import LocalCluster
from numpy.testing import assert_allclose

import lltm
from features import embeddings, parallel
from features.errors import SettingError
from features.gaps import gap_features
from features.gaps.language_model import LanguageModel
from features.gaps.model.measures import gap_measures
from features.parallel import parallel_map
from features.passages import parse_passage


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=1,  # each takes seconds to import transformers
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as started:
        yield started


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.delenv("CTESTLAB_SCHEDULER", raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)


def processes(**options):
    found = list(parallel_map(lambda task: (task, os.getpid()), range(6), **options))
    assert [task for task, _ in found] == list(range(6))
    return {process for _, process in found}


def test_only_long_work_starts_local_processes(monkeypatch):
    assert processes() == {os.getpid()}
    monkeypatch.setattr(parallel, "_WORTH_SECONDS", 0)
    assert os.getpid() not in processes()
    assert processes(multithreaded=True) == {os.getpid()}
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert processes() == {os.getpid()}


def test_a_cluster_gives_the_same_fits_and_vectors(cluster, tiny_encoder, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(list("abcdef"), 8)) for _ in range(30)]
    levels = rng.integers(6, size=30)
    monkeypatch.setattr(embeddings, "_TEXTS_A_TASK", 4)

    def work(cache):
        monkeypatch.setenv("CTESTLAB_CACHE", str(tmp_path / cache))
        labels = lltm.Labels(embeddings.embed(texts, tiny_encoder), levels)
        sweep = [lltm.Settings(weight_sd=sd) for sd in (0.1, 0.3, 1)]
        fits = parallel_map(lambda settings: lltm.fit(labels=labels, settings=settings), sweep)
        return np.vstack([labels.features, [fit.difficulty_weights[1:] for fit in fits]])

    local = work("local")
    monkeypatch.setenv("CTESTLAB_SCHEDULER", cluster.scheduler_address)
    assert os.getpid() not in processes()
    assert_allclose(work("cluster"), local, atol=1e-4)


def test_a_cluster_gives_the_same_gap_features(cluster, tmp_path, monkeypatch):
    passages = {word: parse_passage(f"The d[og] saw a {word}.") for word in ("c[at]", "bi[rd]")}

    def measured(cache):
        monkeypatch.setenv("CTESTLAB_CACHE", str(tmp_path / cache))
        table = gap_features(passages, names=["frequency", "passage_nouns", "predictability"])
        return [*table.to_numpy().flat, *gap_measures(passages)["unexpected"]]

    here = measured("here")
    monkeypatch.setenv("CTESTLAB_SCHEDULER", cluster.scheduler_address)
    monkeypatch.setattr(LanguageModel, "read", lambda *_: pytest.fail("read on this machine"))
    assert measured("there") == pytest.approx(here, abs=0.01)


def test_a_task_may_map_tasks_of_its_own_and_its_error_comes_back(cluster, monkeypatch):
    address = cluster.scheduler_address
    monkeypatch.setenv("CTESTLAB_SCHEDULER", address)

    def nested(count):
        os.environ["CTESTLAB_SCHEDULER"] = address
        return sum(parallel_map(abs, range(count)))

    assert list(parallel_map(nested, range(6))) == [0, 0, 1, 3, 6, 10]
    with pytest.raises(ZeroDivisionError):
        list(parallel_map(lambda task: 1 / task, [1, 0]))


def test_results_survive_the_death_of_a_worker(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("CTESTLAB_SCHEDULER", cluster.scheduler_address)
    cluster.scale(2)
    cluster.wait_for_workers(2)
    death, data, own = tmp_path / "death", np.arange(20) ** 2, os.getpid()

    def look_up(task):
        if task == 9 and not death.exists() and os.getpid() != own:
            death.touch()
            os.kill(os.getpid(), 9)
        time.sleep(0.02)
        return data[task]

    assert list(parallel_map(look_up, range(20))) == list(data)
    assert death.exists()


def test_a_silent_address_and_a_missing_dask_give_their_remedies(monkeypatch):
    monkeypatch.setattr(parallel, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("CTESTLAB_SCHEDULER", f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
        with pytest.raises(SettingError, match="No Dask scheduler answers"):
            processes()
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(SettingError, match=r"ctestlab\[dask\]"):
            processes()


def test_a_scheduler_without_workers_is_a_stop(monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(parallel, "_WORKER_SECONDS", 0.2)
    monkeypatch.setattr(parallel, "_POLL_SECONDS", 0.05)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as empty:
        monkeypatch.setenv("CTESTLAB_SCHEDULER", empty.scheduler_address)
        with pytest.raises(SettingError, match=r"no workers.*dask worker"):
            processes()

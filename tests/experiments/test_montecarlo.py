import subprocess
import sys
import tracemalloc

import joblib
import nbformat
import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient

import lecturelib as ll

SLOW_STUDY = """
import time, lecturelib as ll
def slow(rng, size):
    time.sleep(0.3)
    return rng.normal(size=size)
draws = ll.monte_carlo(slow, 4, batch_size=1)
"""


def study(**options):
    return ll.refit(ll.running_example(), 1000, 600, kind="HC0", rng=7, **options)


def assert_same(first, second):
    assert first.net == second.net and np.array_equal(first.covariance, second.covariance)


def test_results_are_joined_in_their_own_form_and_batches_differ():
    def experiment(rng, size):
        return {"draw": rng.random(size), "net": ll.MLP.random([1, 1], stack=size, rng=rng)}

    result = ll.monte_carlo(experiment, 25, batch_size=10, rng=0)
    assert len(set(result["draw"])) == 25 and result["net"].stack_shape == (25,)
    with pytest.raises(ValueError, match="one result for each"):
        ll.monte_carlo(lambda rng, size: rng.random(), 5)


# joblib 1.4 starts a worker by fork and exec, and JAX, which other tests load, warns at any fork.
@pytest.mark.filterwarnings("ignore:os.fork:RuntimeWarning")
def test_a_seed_gives_the_same_study_on_two_processes():
    assert_same(study(workers=2), study())


def test_a_seed_gives_the_same_study_on_a_dask_cluster():
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **local) as cluster, Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            remote = study()
        finished = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(finished.values()) > 0
    assert_same(remote, study())


def test_memory_stays_flat_at_ten_times_the_replications():
    def peak(count):
        tracemalloc.start()
        ll.refit(ll.running_example(), 500, count, rng=0)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(10_000) < peak(1000) + 2e6  # the results themselves take 1 MB


def test_a_stored_notebook_gets_no_progress_bar():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SLOW_STUDY)])
    assert NotebookClient(notebook).execute().cells[0].outputs == []


def test_a_live_notebook_shows_a_bar_and_then_empties_it():
    manager, client = start_new_kernel()
    messages = []
    try:
        client.execute_interactive(SLOW_STUDY, allow_stdin=True, output_hook=messages.append)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    shown = [m["content"]["data"] for m in messages if "display_data" in m["msg_type"]]
    assert "replications" in shown[0]["text/plain"] and shown[-1] == {}
    assert not [m for m in messages if m["msg_type"] in ("stream", "error")]


def test_importing_loads_no_heavy_package():
    code = "import sys, lecturelib; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    heavy = {"pandas", "matplotlib", "joblib", "tqdm", "scipy.stats", "scipy.optimize"}
    assert not heavy & loaded

import subprocess
import sys

CANCELLED_IN_A_FINALISER = """
import multiprocessing, signal, threading, time
from htmlql.ui.workbench import worker

class Garbage:
    def __del__(self):
        shared[worker.CANCELLED] = 1
        signal.raise_signal(signal.SIGINT)
        time.sleep(5)

def job(desk, call):
    Garbage()
    time.sleep(5)
    return worker.as_json("finished")

def ask():
    ours.send(worker.ActionCall(1, "run", {}))
    print(ours.recv()[1].status)
    ours.close()

(ours, theirs), shared = multiprocessing.Pipe(), [0, 0, 0]
worker._reply, serving = job, worker._Worker(theirs, shared)
signal.signal(signal.SIGINT, serving.interrupt)
threading.Thread(target=ask).start()
serving.serve(None)
"""


def test_a_cancellation_that_lands_in_a_finaliser_still_stops_the_job():
    done = subprocess.run([sys.executable, "-c", CANCELLED_IN_A_FINALISER], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("409\n", "")

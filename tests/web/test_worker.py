import json
import subprocess
import sys

WAITING_JOB = """
import os, time
from segue.web import worker

def draw(library):
    try:
        worker._report(stdin_is_empty=os.path.samestat(os.fstat(0), os.stat(os.devnull)))
        for _ in range(3000):
            time.sleep(0.01)
    except KeyboardInterrupt:
        worker._report(stopped=True)

worker.draw = draw
worker._main()
"""


def test_closing_the_pipe_stops_a_job_though_no_thread_reads_standard_input(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WAITING_JOB], **pipes) as worker:
        print(json.dumps(["draw", str(tmp_path), {}]), file=worker.stdin, flush=True)
        assert json.loads(worker.stdout.readline()) == {"stdin_is_empty": True}
        worker.stdin.close()
        assert json.loads(worker.stdout.readline()) == {"stopped": True}

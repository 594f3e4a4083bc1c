import os
import signal
import time

import pytest

from agents.bots.child import Child, ChildLostError


@pytest.fixture
def child():
    yield (child := Child())
    child.close()


def call(child, function, *arguments, **limit):
    child.send(function, *arguments, **limit)
    return child.receive()


def test_ctrl_c_is_left_to_the_parent_and_a_late_call_is_killed(child):
    assert call(child, os.getpgid, 0) != os.getpgid(0)  # a terminal signals its whole group
    os.kill(pid := call(child, os.getpid), signal.SIGINT)
    assert call(child, os.getpid) == pid
    with pytest.raises(ChildLostError) as lost:
        call(child, time.sleep, 60, seconds=0.1)
    assert lost.value.timed_out

import numpy as np
import pytest
import safetensors.torch

import uno_env
from training.learning.checkpoints import pack, unpack
from uno_env.inputs.formats import NewerFormatError


@pytest.mark.slow
def test_more_plain_data_than_a_header_holds():
    state = {"table": dict.fromkeys(map(str, range(110)), "x" * 10**6)}
    assert unpack(pack(state))[0] == state


@pytest.mark.slow
def test_more_arrays_than_a_header_lists_are_refused():
    with pytest.raises(uno_env.InputError, match="at most 1,000,000 arrays.*state_dict"):
        pack([np.zeros(1)] * 1_000_001)


def test_any_plain_keys_come_back():
    state = {"values": {((1, 2), "red 5"): 0.5, 3: 1.0, None: 2}, "names": {"$tensor": "0", "王": 1}}
    assert unpack(pack(state))[0] == state


def test_damage_to_the_plain_data_is_noticed():
    with pytest.raises(uno_env.InputError, match="checksum"):
        unpack(pack({"steps": 123456}).replace(b"123456", b"123457"))


def test_a_newer_format_is_not_taken_for_damage_whatever_its_layout():
    with pytest.raises(NewerFormatError):
        unpack(safetensors.torch.save({}, {"format": "99"}))

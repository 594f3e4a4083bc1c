"""Serves the page on loopback, and nowhere else."""

import logging
import os
import socket
import sys
from typing import Any

import waitress
from flask import Flask

from training.web.app import LARGEST_REQUEST
from uno_env.inputs.checks import InputError

ADDRESS = "127.0.0.1"
THREADS = 12
"""Each open replay can keep one waiting for its analysis."""


def listen(app: Flask, ports: list[int]) -> tuple[Any, str]:
    """A server on the first of these ports that is free, and its address. Port 0 is any free one."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    for port in ports:
        try:
            listening = socket.create_server((ADDRESS, port))
        except OSError as error:
            problem = f"cannot listen on port {port}: {os.strerror(error.errno or 0)}; choose another --port"
            continue
        limits = {"max_request_body_size": LARGEST_REQUEST, "max_request_header_size": 2**16}
        server = waitress.create_server(app, sockets=[listening], threads=THREADS, **limits)
        return server, f"http://{ADDRESS}:{listening.getsockname()[1]}/"
    raise InputError(problem)


def has_a_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))

"""Workers on a dask.distributed cluster, in place of local processes."""

import importlib.util
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from robocourse.errors import InputError


@contextmanager
def cluster_workers(address: str) -> Iterator[Executor]:
    """The cluster is trusted: it gets the secret, and reads the course from the same path."""
    if not importlib.util.find_spec("distributed"):
        raise InputError('--scheduler needs dask: pip install "dask[distributed]"')
    from distributed import Client

    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No dask scheduler answers at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from robocourse.staff.sandbox.pool import cores


def seconds(work, *args, **kwargs):
    start = time.perf_counter()
    work(*args, **kwargs)
    return time.perf_counter() - start


def typical(work, *args, **kwargs):
    return statistics.median(seconds(work, *args, **kwargs) for _ in range(5))


def on_all_cores(work, jobs):
    """Wall time with one job on each core at a time. Peers get every core, as we do."""
    with ThreadPoolExecutor(cores()) as pool:
        return seconds(lambda: list(pool.map(work, jobs)))


def ms(value):
    return f"{1000 * value:.0f} ms" if value > 0.1 else f"{1000 * value:.1f} ms"

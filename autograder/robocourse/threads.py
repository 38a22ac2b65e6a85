"""One thread is fastest for arrays this small, and keeps marks the same on every machine."""

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}

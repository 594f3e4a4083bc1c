"""What each departure from plain numba gains: `python -m benchmarks.tricks`. Leave the machine idle."""

import statistics
from concurrent.futures import ThreadPoolExecutor

from benchmarks.edited_engine import Edit, EditedEngine
from benchmarks.engine_workloads import WORKLOADS
from benchmarks.results import markdown_table, write_page

ROUNDS = 100


def _by_its_definition(name: str) -> Edit:
    return (
        "core/intrinsics.py",
        r"\Z",
        f"from uno_env.core.kernels import inlined\n{name} = inlined(_{name})\n",
    )


SWITCHED_OFF: dict[str, Edit] = {
    "unsigned indices": ("core/pipeline.py", r" +passes.add_pass_after.*\n", ""),
    "arguments that never alias": ("core/pipeline.py", r"noalias = True", "noalias = False"),
    "no reference counts": ("core/kernels.py", r'"_nrt": False', '"_nrt": True'),
    **{f"`{name}`": _by_its_definition(name) for name in ("prefetch", "spread", "places_of", "places_with")},
    "an env's call without dispatch": ("envs/pettingzoo_env.py", r"is_jitted\(entry\)", "False"),
    "machine code for entry points alone": ("core/pipeline.py", r"(?m)^ +(self.state.)?library[ .].*\n", ""),
    "kernels for int64 alone, without wrappers": (
        "core/kernels.py",
        r'no_cpython_wrapper=True, |"no_cfunc_wrapper": True,|compiled.get_call_template = .*',
        "",
    ),
}


def _compiled(edits: list[Edit]) -> tuple[EditedEngine, float]:
    engine = EditedEngine(edits)
    for workload in WORKLOADS:
        engine.rate(workload)
    return engine, engine.processor_seconds()


def speed_ratios(engines: list[EditedEngine], workload: str) -> list[float]:
    """How many times as fast the first engine is as each of the others. They take turns."""
    rounds = [[engine.rate(workload) for engine in engines] for _ in range(ROUNDS)]
    return [statistics.median(rates[0] / rates[i] for rates in rounds) for i in range(1, len(engines))]


def main() -> None:
    variants = {
        "none: a second copy of the engine": [],
        **{name: [edit] for name, edit in SWITCHED_OFF.items()},
    }
    with ThreadPoolExecutor(2) as pool:
        engines, start_ups = zip(*pool.map(_compiled, [[], *variants.values()]), strict=True)
    columns = [speed_ratios(list(engines), workload) for workload in WORKLOADS]
    columns.append([seconds / start_ups[0] for seconds in start_ups[1:]])
    rows = [
        [name, *(f"{ratio - 1:+.0%}" for ratio in ratios)]
        for name, *ratios in zip(variants, *columns, strict=True)
    ]
    write_page(
        "tricks",
        "What the compiler tricks gain",
        f"Each row compares the engine with a copy in which that one trick is switched off, and a cell says how much faster the engine is with the trick. The copies run in processes of their own and take turns, and a cell is the median of {ROUNDS} rounds. The first three columns are batches of 1,024 two-seat games, as in the [speed benchmark](speed.md). The last is a single measurement of the processor time that a first start takes. The first row shows the noise.",
        markdown_table(["trick", *WORKLOADS, "compiling"], rows),
    )


if __name__ == "__main__":
    main()

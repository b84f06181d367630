"""Small results, written by hand in the shapes of design/json-results.md."""

HOSTILE = '<script>document.title="owned"</script><img src=x onerror=alert(1)>"\'`|[a](b)]]>&amp;{{7*7}}$\\x$'
UNPRINTABLE = "a\x00b\x1b[31m\u202ec\ud800\uffff\nd"
UNPRINTABLE_SHOWN = r"a\x00b\x1b[31m\u202ec\ud800\uffff\nd"


def row(workload, mode, status="pass", detail="", **more):
    return {"workload": workload, "mode": mode, "status": status, "detail": detail, **more}


def run(*rows, **more):
    return {"results": list(rows), **more}


def shard(index, total, *rows, **more):
    return run(*rows, **{"seed": "0x1", "count": 9, "listed": 0, "shard": [index, total], **more})


PASSING = run(
    row("scan/short", "reference"),
    row("scan/short", "eager"),
    row("scan/short", "cuda-eager", "skip", "there is no GPU"),
    row("scan/short", "model-eager"),
    row("sort/long", "reference"),
    row("sort/long", "eager"),
    row("sort/long", "cuda-eager"),
    row("sort/long", "model-eager", "skip", "its loops nest too deep"),
)
COMPAT = {
    "verdict": "pass",
    "matrix": [{"producer": "warp-1.17.0", "format": "WRP1-15", "cases": 2, "pass": 1, "fail": 0, "skip": 1}],
    "results": [{"case": "a", "status": "pass"}, {"case": "b", "status": "skip", "detail": "no AVX"}],
    "problems": [],
}
FAULTS = {"faults": [{"id": "branch-frozen", "caught": True, "by": "control/if, cpu-replay"}]}
FUZZER = {"target": "parse", "engine": "afl", "status": "pass", "executions": 12345, "finds": []}
FUZZ = {"seconds_each": 3, "results": [FUZZER]}
FUZZ_COVERAGE = {"branches": 10000, "covered": 9999, "files": [{"file": "a.c", "branches": 8, "covered": 7}]}
BENCH = {"rows": [{"work": "a sort", "warp": 0.03, "wrp": 0.006, "speedup": 5.0, "goals": [{"met": False}]}]}
EVERY_PART = [PASSING, COMPAT, FAULTS, FUZZ, FUZZ_COVERAGE, BENCH]


def with_name_everywhere(name):
    """Every text that a report shows is this one."""
    place = dict.fromkeys(
        ["path", "file", "operation", "kernel", "block", "binding", "type", "want", "got"], name
    )
    place |= {"round": 0, "line": 1, "element": 1, "differing": 1, "scalars": 2, "per_cell": 1, "map": ".#"}
    counts = {name: {name: 1}}
    return [
        run(
            row(name, name, "fail", name, command=name, kind=name, location=place),
            row(name, "eager", "skip", name, could_not_run=True),
            row(name, "cpu-replay", "pass", name),
            devices={name: name},
            coverage={"operations": counts, "features": counts},
        ),
        COMPAT
        | {
            "matrix": [COMPAT["matrix"][0] | {"producer": name, "format": name}],
            "problems": [{"kind": name, "detail": name}],
        },
        {"control": name, "faults": [{"id": name, "caught": True, "by": name}]},
        FUZZ
        | {"results": [FUZZER | {"target": name, "engine": name, "finds": [{"cause": name, "path": name}]}]},
        FUZZ_COVERAGE | {"files": [{"file": name, "branches": 1, "covered": 1}]},
        {"processor": name, "warp": name, "rows": [{"work": name, "unit": name, "wrp": 1, "speedup": 2}]},
        {"ran_on": "cuda", "steps": [{"step": name, "status": "pass", "detail": name}]},
    ]

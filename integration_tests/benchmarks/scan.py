"""`scan --manifest` of 1,500 real models, beside parsing their SQL and beside dbt-assay.

It needs a compiled dbt project of that size at `<peers>/large-project`, with its manifest in
`target/`. The figures in docs/scan.md are for the dex project of duneanalytics/spellbook.
"""

import json
import subprocess
import sys

from integration_tests.benchmarks._bench import watch

MODELS = 1_500
# The floor gets the same settings of the garbage collector as `scan`.
FLOOR = """
import gc, json, sys, sqlglot
gc.set_threshold(50_000)
manifest = json.load(open(sys.argv[1], "rb"))
gc.freeze()
for node in manifest["nodes"].values():
    if node["resource_type"] == "model" and node.get("compiled_code"):
        try:
            sqlglot.parse(node["compiled_code"], manifest["metadata"]["adapter_type"])
        except sqlglot.errors.SqlglotError:
            pass
"""


def run(bench):
    def seconds(*command, repeats=3):
        return bench.time(lambda: _run(command, bench.folder), repeats)

    codegen = sys.executable, "-m", "codegen"
    for words in (), ("scan",), ("ci",):
        bench.report(" ".join([*words, "--help"]), seconds(*codegen, *words, "--help"), target=0.2)
    if not (project := bench.peer("large-project")):
        return
    manifest = bench.folder / "target/manifest.json"
    count = _cut(project / "target/manifest.json", manifest, 100 if bench.quick else MODELS)
    scan = *codegen, "scan", "--project-dir", project, "--manifest", manifest
    ours = seconds(*scan)
    _, megabytes = watch(scan, bench.folder, 1)
    floor = seconds(sys.executable, "-c", FLOOR, manifest)
    bench.report(f"scan, {count:,} models", ours, floor, "load and parse", 0.5, megabytes)
    assay = bench.pypi_peer("dbt-assay") / "assay"
    peer = seconds(assay, "check", "--target", manifest.parent, "--json", repeats=1)
    bench.report(f"scan, {count:,} models", ours, peer, "dbt-assay", target=5)


def _cut(source, copy, count):
    """A manifest with evenly spread models, and all else that does not need the others."""
    manifest = json.loads(source.read_bytes())
    models = sorted(
        id for id, node in manifest["nodes"].items() if node["resource_type"] == "model"
    )
    kept = {models[at * len(models) // count] for at in range(count)}
    gone = set(models) - kept
    manifest["nodes"] = {
        id: node
        for id, node in manifest["nodes"].items()
        if id not in gone and node.get("attached_node") not in gone
    }
    copy.parent.mkdir()
    copy.write_text(json.dumps(manifest))
    return len(kept)


def _run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    assert done.returncode in (0, 1) and b"Traceback" not in done.stderr, done.stderr

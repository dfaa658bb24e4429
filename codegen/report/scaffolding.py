"""What `scaffold` did, or would do."""

import json
import os
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from codegen import __version__
from codegen.project.manifest import VALIDATION_TAG
from codegen.project.settings import bundled_package
from codegen.scaffold.run import Scaffolding
from codegen.scaffold.validation import SWITCH
from codegen.wording import count

_ON_THE_HUB = {
    "dbt_utils": ("dbt-labs/dbt_utils", '[">=1.0.0", "<2.0.0"]'),
    "audit_helper": ("dbt-labs/audit_helper", '[">=0.12.0", "<1.0.0"]'),
}


def text(result: Scaffolding, *, written: bool) -> str:
    lines = []
    for file in result.changed_files:
        note = {file.edit.before: "  (new)", file.edit.after: "  (deleted)"}.get(None, "")
        lines.append(_name(result, file.edit.path) + note)
        for change in file.changes:
            if change.action != "unchanged":
                owner = f" on {_short(change.node)}" if change.kind == "tag" else ""
                lines.append(f"  {change.action:7}  {change.kind} {change.name}{owner}")
    if result.skipped:
        lines += ["", "Skipped:", *(f"  {_short(s.node)}: {s.reason}" for s in result.skipped)]
    if dropped := [test for test in result.dropped if not (written and test.is_mended)]:
        lines += ["", "dbt drops these tests, as they name a missing or disabled model or source:"]
        for test in dropped:
            fix = "run scaffold" if test.is_mended else "correct its ref() or source()"
            lines.append(f"  {test.file}: {test.name}  (fix: {fix})")
    if written and any(change.kind == "model" for change in result.changes):
        command = f"dbt build --select +tag:{VALIDATION_TAG} --vars '{{{SWITCH}: true}}'"
        lines += ["", "Validation models are off until you ask for them:", f"  {command}"]
    return "\n".join([*lines, "", _summary(result, written=written)]).lstrip("\n")


def as_json(result: Scaffolding, *, written: bool) -> str:
    changes = [
        {**asdict(change), "file": _name(result, file.edit.path)}
        for file in result.files
        for change in file.changes
    ]
    report = {
        "version": __version__,
        "written": written,
        "files": [_name(result, file.edit.path) for file in result.changed_files],
        "changes": changes,
        "skipped": [asdict(one) for one in result.skipped],
        "dropped": [asdict(one) for one in result.dropped],
    }
    return json.dumps(report, indent=2)


def diff(result: Scaffolding) -> str:
    return "".join(file.edit.diff(_name(result, file.edit.path)) for file in result.changed_files)


def install_warning(result: Scaffolding) -> str:
    lines = [
        f"Warning: this project has not installed {' and '.join(result.missing_packages)}, "
        "so dbt cannot run these tests yet.",
        "Add this to packages.yml, then run `dbt deps`:",
        "",
        "packages:",
    ]
    for package in result.missing_packages:
        if package in _ON_THE_HUB:
            name, version = _ON_THE_HUB[package]
            lines += [f"  - package: {name}", f"    version: {version}"]
        else:
            folder = json.dumps(str(bundled_package().root), ensure_ascii=False)
            lines.append(f"  - local: {folder}  # on a team, use `git:` and dbt-parity's URL")
    return "\n".join(lines)


def _summary(result: Scaffolding, *, written: bool) -> str:
    actions = Counter(change.action for change in result.changes)
    kinds = [f"{actions[a]:,} {a}" for a in ("added", "updated", "removed") if actions[a]]
    total = actions.total() - actions["unchanged"]
    files = len(result.changed_files)
    detail = f" ({', '.join(kinds)}) in {count(files, 'file')}" if kinds else ""
    return (
        f"{total:,} {'written' if written else 'to write'}{detail}, "
        f"{actions['unchanged']:,} unchanged, {len(result.skipped):,} skipped."
    )


def _name(result: Scaffolding, path: Path) -> str:
    return Path(os.path.relpath(path, result.root.resolve())).as_posix()


def _short(unique_id: str) -> str:
    return unique_id.split(".", 2)[-1]

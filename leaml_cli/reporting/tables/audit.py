"""The table that `leaml audit` prints."""

from collections import Counter

from leaml_cli.papers.audit import Audit
from leaml_cli.reporting.tables.table import Table, count


def audit_table(audit: Audit, source: str) -> Table:
    with_splits = len({violation.scores[0].split for violation in audit.violations} - {""}) > 0
    header = ["Data set", "Method", *(["Split"] if with_splits else []), "Values", "Breaks"]
    rows = []
    records: list[dict[str, object]] = []
    for violation in audit.violations:
        first = violation.scores[0]
        values = ", ".join(f"{score.metric} {score.text}" for score in violation.scores)
        split = [first.split] if with_splits else []
        rows.append([first.dataset, first.method, *split, values, violation.rule])
        records.append(
            {"dataset": first.dataset, "method": first.method, "split": first.split}
            | {"values": values, "breaks": violation.rule}
        )
    found = count(len(rows), "violation") if rows else "No violations"
    by_rule = Counter(violation.rule for violation in audit.violations)
    return Table(
        name="audit",
        caption=f"{found} in {count(audit.checks, 'check')} of {source}, allowing for rounding.",
        header=header,
        rows=rows,
        records=records,
        notes=[f"{rule}: {count(times, 'violation')}." for rule, times in by_rule.items()],
        words=set(range(len(header))),
    )

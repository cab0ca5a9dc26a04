"""A batch's results, for the terminal."""

from collections import Counter

from recapture.batches.outcomes import TABLE, Batch
from recapture.display import terminal, words
from recapture.grammar import listed


def batch_text(batch: Batch) -> str:
    """Each season's headline total. The others, and the warnings, are in the table and the reports."""
    rows = []
    for job in batch.jobs:
        status = job.status if job.status == "done" else job.status.upper()
        if job.reused:
            status += ", unchanged"
        for total in (total for total in job.totals if total["headline"]):
            season = ":".join(str(total[key]) for key in ("site", "season") if total.get(key) is not None)
            is_count = not total["quantity"].startswith(("survival", "cumulative", "density"))
            write: words.Format = (
                words.supported(total["lower"], total["upper"]) if is_count else words.number
            )
            ends = words.interval(total["lower"], total["upper"], write)
            if total["upper"] is None and total["lower"] is not None:
                ends = f"at least {write(total['lower'])}"
            interval = f"{ends} ({words.percent(total['level'])})"
            rows.append(
                [
                    job.name,
                    season,
                    status,
                    total["quantity"],
                    "-" if total["median"] is None else write(total["median"]),
                    interval,
                    len(job.warnings),
                ]
            )
        if not job.totals:
            rows.append([job.name, "", status, "", "", "", ""])
    counts = Counter("unchanged" if job.reused else "failed" if job.error else "fitted" for job in batch.jobs)
    return terminal.paragraphs(
        terminal.table(["Job", "Season", "Status", "Total", "Median", "Interval", "Warnings"], rows, left=4),
        f"Jobs: {listed(f'{count} {kind}' for kind, count in counts.items())}. "
        f"The table is {batch.output / TABLE}, and the reports are beside it.",
    )

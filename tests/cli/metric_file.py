"""Made-up metric files, in the layout of Intel's."""

import json


def aliases(names, key):
    return [{key: name, "Alias": alias} for alias, name in names.items()]


def metric(name, formula, events=None, constants=None, threshold=None, **fields):
    """EVENTS and CONSTANTS map aliases to names. THRESHOLD is a formula and such a map."""
    text, cited = threshold or ("", {})
    return {
        "MetricName": name,
        "LegacyName": f"metric_{name}",
        "BriefDescription": f"The {name.lower().replace('_', ' ')}",
        "Events": aliases(events or {}, "Name"),
        "Constants": aliases(constants or {}, "Name"),
        "Formula": formula,
        "Threshold": {"Formula": text, "ThresholdMetrics": aliases(cited, "Value")},
        **fields,
    }


def node(name, event, limit, parent=None):
    """Of the top-down tree: a share of the slots, flagged above LIMIT if its parent is above 20."""
    cited = {"a": f"metric_{name}", **({"b": f"metric_{parent}"} if parent else {})}
    return metric(
        name,
        "100 * a / s",
        {"a": event, "s": "TOPDOWN.SLOTS:perf_metrics"},
        threshold=(f"a > {limit}" + (" & b > 20" if parent else ""), cited),
        UnitOfMeasure="percent",
        Category="TMA",
        Level=2 if parent else 1,
        **({"ParentCategory": parent} if parent else {}),
    )


def document(metrics):
    return json.dumps({"Header": {}, "Metrics": metrics}, indent=2) + "\n"


INSTRUCTIONS, CYCLES = "INST_RETIRED.ANY", "CPU_CLK_UNHALTED.THREAD"

# For the machines of made_machine.py. One child stands before its parent.
METRICS = [
    metric("cpi", "c / i", {"c": CYCLES, "i": INSTRUCTIONS}, MetricGroup="Summary;Pipeline"),
    node("Stalled", "CYCLE_ACTIVITY.STALLS_TOTAL", 10, "Backend_Bound"),
    node("Frontend_Bound", "PERF_METRICS.FRONTEND_BOUND", 15),
    node("Calling", "BR_INST_RETIRED.NEAR_CALL", 1, "Frontend_Bound"),
    node("Backend_Bound", "PERF_METRICS.BACKEND_BOUND", 20),
    metric(
        "memory_reads",
        "a * 64 / 1e6 / DURATIONTIMEINSECONDS",
        {"a": "UNC_M_CAS_COUNT.RD"},
        UnitOfMeasure="MB/sec",
        MetricGroup="Summary",
    ),
]

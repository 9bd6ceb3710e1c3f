"""Times as people read them."""


def duration(seconds: float) -> str:
    """Three digits, in the largest unit that gives at least 1."""
    seconds = float(f"{seconds:.3g}")
    unit, scale = next(
        u for u in (("s", 1), ("ms", 1e3), ("µs", 1e6), ("ns", 1e9)) if seconds * u[1] >= 1
    )
    return f"{seconds * scale:,.4g} {unit}"

"""Each corpus case's checked-in output at `standard`. `make expected` rewrites them; read the diff."""

import zlib

from tests import cases

STREAMS = ("stdout", "stderr")
LIMITS = (2_000, 10_000, 30_000)
FITTED = cases.CORPUS / "fitted.tsv"


def path(name, stream):
    return cases.CORPUS / name / f"expected.{stream}"


def read(name):
    """The expected (stdout, stderr). A stream that has no file is expected to stay as it is."""
    case = cases.load(name)
    files = [path(name, stream) for stream in STREAMS]
    return tuple(
        file.read_bytes() if file.exists() else raw
        for file, raw in zip(files, (case.stdout, case.stderr), strict=True)
    )


def fitted():
    """A row for each case and limit at which something has to go: its size, facts and checksum."""
    rows = ["case\tlimit\tbytes\tfacts kept\tchecksum"]
    for case in map(cases.load, cases.names()):
        if len(case.stdout + case.stderr) < LIMITS[0] - 300:
            continue
        whole = case.shrunk(limit=10**9)
        for limit in LIMITS:
            if len(b"".join(whole)) > limit - 300 and (shown := case.shrunk(limit=limit)) != whole:
                kept, data = len(case.facts) - len(case.missing_facts(*shown)), b"".join(shown)
                rows.append(
                    f"{case.name}\t{limit}\t{len(data)}\t{kept}/{len(case.facts)}\t{zlib.crc32(data):08x}"
                )
    return rows


def refresh():
    FITTED.write_text("\n".join(fitted()) + "\n")
    for name in cases.names():
        case = cases.load(name)
        for stream, raw, shown in zip(STREAMS, (case.stdout, case.stderr), case.shrunk(), strict=True):
            if shown == raw:
                path(name, stream).unlink(missing_ok=True)
            else:
                path(name, stream).write_bytes(shown)


if __name__ == "__main__":
    refresh()

"""Score the filters on the corpus, by the method in docs/filters.md."""

import argparse
import statistics
import tempfile
from collections import defaultdict
from dataclasses import dataclass

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from tests import cases
from tests.engine.pieces import paced
from tests.sandbox import Sandbox

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
RIVAL = "rtk-1.1.0"
NO_FLOOR = "no floor"  # `standard` with limits.min_bytes = 0
LEVELS = ("light", "standard", NO_FLOOR, "aggressive")


@dataclass
class Score:
    before: int
    after: int
    facts: int
    kept: int
    wrong: bool = False  # it grew, or its status changed

    @property
    def reduction(self):
        return 1 - self.after / self.before if self.before else 0.0


def summary(scores):
    mean = statistics.mean(score.reduction for score in scores)
    total = 1 - sum(score.after for score in scores) / max(1, sum(score.before for score in scores))
    facts = sum(score.kept for score in scores) / max(1, sum(score.facts for score in scores))
    return f"{mean:6.1%} {total:6.1%} {facts:6.1%}"


def replay(box, case, level):
    """Through the real `shrink run`, with a stand-in for the program."""
    program = case.argv[0]
    stand_in = box.replay(
        box.project / program if "/" in program else program, case.stdout, case.stderr, case.status
    )
    flags = [] if level in ("standard", NO_FLOOR) else ["--level", level]
    env = {"SHRINK_POLICY": str(box.root / "no-floor.toml")} if level == NO_FLOOR else {}
    done = box.shrink("run", *flags, "--", *case.argv, text=False, env=env)
    stand_in.unlink()
    return (done.stdout, done.stderr), done.returncode


def in_process(case, level):
    floor = 0 if level == NO_FLOOR else 500
    policy = cases.DEFAULTS + f"limits.min_bytes = {floor}"
    return case.shrunk("standard" if level == NO_FLOOR else level, policy=policy), case.status


def in_pieces(case, count, pause=0):
    """The bytes shown when the output arrives in pieces, each followed by a pause."""
    decision = cases.decision(case.argv)
    if not decision.wrapped:
        return len(case.stdout + case.stderr)
    return len(paced(decision, case.stdout + case.stderr, case.status, count, pause))


def print_pieces(prefixes):
    print("\nSize when delivered in pieces, against the size at once")
    chosen = [cases.load(name) for prefix in prefixes for name in cases.names(prefix)]
    at_once = [max(1, in_pieces(case, 1)) for case in chosen]
    for count, pause in ((2, 3), (5, 3), (50, 0.5), (50, 3)):
        sizes = [in_pieces(case, count, pause) for case in chosen]
        over = sum(size > 1.2 * once for size, once in zip(sizes, at_once, strict=True))
        total = sum(sizes) / sum(at_once)
        print(f"{count:3} pieces, {pause} s apart: {total:.2f} in total; {over} of {len(chosen)} over 1.2")


def print_table(title, scores, columns):
    print(f"\n{title}\n{'':14}" + "".join(f"{column:>20}  " for column in columns))
    print(f"{'family':8}{'cases':>6}" + f"{'mean  total  facts':>20}  " * len(columns))
    for family in [*sorted({name.split("/")[0] for name in scores}), ""]:
        rows = [row for name, row in scores.items() if not family or name.startswith(family + "/")]
        cells = "".join(summary([row[column] for row in rows]) + "  " for column in columns)
        print(f"{family or 'all':8}{len(rows):6}{cells}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", nargs="*", default=[""], help="such as git or pytest/fail")
    parser.add_argument("--level", choices=LEVELS)
    parser.add_argument("--cases", action="store_true", help="print a line for each case")
    parser.add_argument("--show", action="store_true", help="print each case's filtered output")
    parser.add_argument("--run", action="store_true", help="replay through `shrink run`, not in this process")
    options = parser.parse_args()
    tokenizer = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json"))

    def tokens(streams):
        texts = (stream.decode(errors="replace") for stream in streams)
        return sum(len(tokenizer.encode(text, add_special_tokens=False)) for text in texts)

    levels = [options.level] if options.level else LEVELS
    compared, others = defaultdict(dict), defaultdict(dict)
    with tempfile.TemporaryDirectory() as scratch:
        box = Sandbox(scratch)
        box.write(box.root / "no-floor.toml", "limits.min_bytes = 0")
        for case in (cases.load(name) for prefix in options.prefixes for name in cases.names(prefix)):
            rival, raw = case.about.get("peers", {}).get(RIVAL), (case.stdout, case.stderr)
            row, before = (compared if rival else others)[case.name], tokens(raw)
            if rival:
                row[RIVAL] = Score(before, rival["tokens"], len(case.facts), rival["facts_kept"])
            for level in levels:
                shown, status = replay(box, case, level) if options.run else in_process(case, level)
                missing = case.missing_facts(*shown)
                wrong = status != case.status or sum(map(len, shown)) > sum(map(len, raw))
                score = row[level] = Score(
                    before, tokens(shown), len(case.facts), len(case.facts) - len(missing), wrong
                )
                if level == (options.level or "standard") and (options.cases or options.show):
                    lost = f"  LOST {missing}" if missing else ""
                    print(f"# {case.name:36}{before:7}{score.after:7}{score.reduction:6.0%}{lost}")
                    if options.show:
                        print(b"".join(shown).decode(errors="replace"))
    if compared:
        print_table(
            "Reduction in tokens and facts kept, on the cases also run through RTK",
            compared,
            [*levels, RIVAL],
        )
    if others:
        print_table("On the other cases", others, levels)
    print_pieces(options.prefixes)
    rows = [*compared.values(), *others.values()]
    wrong = sum(row[level].wrong for row in rows for level in levels)
    print(f"\nOutputs that grew or statuses that changed: {wrong}")


if __name__ == "__main__":
    main()

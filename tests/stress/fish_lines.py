"""Awkward lines in fish's syntax; `tests.engine.awkward_lines` makes them for bash and zsh."""

import itertools

_ARGUMENTS = [
    "a",
    "fail",
    "-x",
    "a#b",
    "$v",
    '"$v"',
    "{a,b}",
    "a\\ b",
    "\\;",
    "''",
    "'; tool a'",
    "'a\nb'",
    "end",
]
_REDIRECTIONS = ["2>&1", "> {0}", ">>{0}", "&> {0}", "2>{0}", ">{0} 2>&1", "2>&1 >{0}", "1>{0}", ">&2"]
_FORMS = [
    "tool a | cat >{0}",
    "tool a &| wc -c",
    "true | tool fail; echo $pipestatus >{0}",
    "begin; {1}\nend",
    "begin; {1}\nend >{0}",
    "begin; {1}\nend &>{0}",
    "begin; {1}\nend | wc -c",
    "set v ({1}\n); echo $status $v >{0}",
    'echo "$({1}\n)" >{0}',
    "cat (begin; {1}\nend | psub) >{0}",
    "if tool fail; {1}\nelse; {2}\nend",
    "if tool a; {1}\nend >{0}",
    "for i in a tool; {1}\nend",
    "while tool a; {1}\nbreak; end >{0}",
    "switch a; case a; {1}\nend >{0}",
    "function {0}; {1}\nend; {0}",
    "function {0}; {1}\nend; {0} >{0}",
    "function {0}; {1}\nend; set v ({0}); echo $v >{0}",
    "eval 'tool a' >{0}",
    "not tool fail",
    "tool a >{0} &\nwait",
    "command tool a",
    "tool a # ; tool '\n{1}",
    "{1}\nand {2}",
    "{1}\nor {2}",
    "{1}\necho $status >{0}",
]


def generate(generator):
    files = (f"f{number}" for number in itertools.count())

    def command(depth):
        if depth and generator.random() < 0.65:
            return generator.choice(_FORMS).format(next(files), command(depth - 1), command(depth - 1))
        words = ["tool", *generator.choices(_ARGUMENTS, k=generator.randrange(3))]
        if generator.random() < 0.2:
            words.insert(0, generator.choice(["V=1", "V='a tool'"]))
        if generator.random() < 0.3:
            words.append(generator.choice(_REDIRECTIONS).format(next(files)))
        return " ".join(words)

    return "\n".join(command(2) for _ in range(generator.randint(1, 3)))

"""Which scripts of Codex's code mode do nothing with a command's output but print it."""

import pytest

from shrink.agents.codex.script import Script

CALL = 'tools.exec_command({cmd: "git diff"})'
ONE = f"const r = await {CALL};"
BOTH = f"const rs = await Promise.all([{CALL}, {CALL},]);"


@pytest.mark.parametrize(
    "source",
    [
        f"text(await {CALL})",
        f"text((await {CALL}).output) // show it",
        f"{ONE} text(JSON.stringify(r, null, 2))",
        f"{ONE}\ntext(r.output.trim() || 'nothing')\ntext(`exit: ${{r.exit_code}}`)",
        f"{ONE} text(r.output); if (r.session_id) text(`id ${{r.session_id}}`); else {{ text('done') }}",
        f"{ONE} text(JSON.stringify({{status: r.exit_code === 0 ? 'ok' : 'bad', output: r.output}}))",
        f"{ONE} /* r.output.length */ text('r.output.split()' + r.output)",
        f"const {{output, exit_code}} = await {CALL}; text({{exit_code, output}})",
        f"const [a, b] = await Promise.all([{CALL}, {CALL}]); text('A:' + a.output + 'B:' + b.output)",
        f"{BOTH} rs.forEach((r, i) => {{ text(`-- ${{i + 1}}`); text(r.output) }})",
        f"{BOTH} for (const r of rs) text(r.output); text(rs[0].output)",
        f"{BOTH} text(rs.map(r => r.output).join('\\n'))",
        "for (const cmd of ['ls', 'pwd']) text((await tools.exec_command({cmd})).output)",
        "const r = await tools.write_stdin({session_id: 7, chars: ''}); text(r.output)",
    ],
)
def test_these_only_print(source):
    assert Script(source).only_prints


@pytest.mark.parametrize(
    "rest",
    [
        "text(r.output.length)",
        "text(r.output.slice(0, 100))",
        "text(r.output.split('\\n').filter(line => line.startsWith('diff --git')).length)",
        "text(r.output.match(/diff/g))",
        "text(r.output[0])",
        "text(r['output'].length)",
        "text(r.original_token_count)",
        "text(r.output === '')",
        "text(r.output ? 'changed' : 'clean')",
        "text(r.output * 1)",
        "text('a' === '' + r.output)",
        "text(`${r.output}`.length)",
        "text(JSON.stringify(r).length)",
        "text(JSON.parse(r.output))",
        "text(r.output); store('diff', r.output)",
        "text(r.output); await tools.apply_patch(r.output)",
        "await tools.exec_command({cmd: `echo ${r.output}`})",
        "await tools.exec_command({...r})",
        "const kept = []; kept.push(r.output); text(kept[0].length)",
        "let all = ''; all += r.output; text(all.length)",
        "let all = ''; all = r.output; text(all.length)",
        "const o = r.output; text(o); if (o.includes('x')) text('x')",
        "const [first] = r.output; text(first)",
        "const {length} = r.output; text(length)",
        "for (const letter of r.output) text(letter)",
        "[1].forEach(r => text(r)); text(r.output.length)",
        "[r].forEach((_, i, all) => text(all[0].output.length))",
        "text([r].map(each => each.output.length))",
        "text({r}.r.output.length)",
        "text('abc'.includes(r.output))",
        "const text = s => s.length; text(r.output)",
        "text(r.output)\n(r.output)",
        "text(r.output",
        "text('unfinished",
        "text(" * 5000,
        "text(r.output);" * 10_000,
    ],
    ids=lambda rest: rest[:60],
)
def test_anything_else_may_compute(rest):
    assert not Script(f"{ONE} {rest}").only_prints


def test_the_calls_and_options_are_listed_as_far_as_they_are_spelled_out():
    script = Script(
        '// @exec: {"max_output_tokens": 900}\n'
        "const cmd = 'grep \\'a\\u00e9\\tb\\' .';\n"
        'text(await tools.exec_command({cmd, "max_output_tokens": 2_000, workdir: `/${cmd}`}))'
    )
    assert script.only_prints and script.options == {"max_output_tokens": 900}
    assert script.calls == [("exec_command", {"cmd": "grep 'aé\tb' .", "max_output_tokens": 2000})]

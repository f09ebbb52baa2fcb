// shrink's extension for Pi.
// `shrink install pi` writes this file and `shrink uninstall pi` removes it. It also loads with `pi -e`.
// Every decision is shrink's. It never blocks or approves, and any error or time-out changes nothing.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const SHRINK = ["shrink"];
const OLDEST = [0, 2, 0];
const TIMEOUT_MS = 5000;
const REWRITTEN = [0, 3]; // 3: rewritten although another filter is active
const TOOLS = ["bash", "grep", "find", "ls"];

// The user's copy and a project's may both be loaded. They share this, and only the first one acts.
const shared: { taken: WeakSet<object>; warned: boolean } = ((globalThis as any).__shrink ??= {
  taken: new WeakSet(),
  warned: false,
});

type Reply = { status: number; stdout: string };

function shrink(args: string[], input: string, cwd?: string): Promise<Reply> {
  return new Promise((resolve) => {
    const failed = () => resolve({ status: -1, stdout: "" });
    // Not execFile's own time-out, which goes on waiting for a pipe that a grandchild holds.
    const timer = setTimeout(() => {
      child?.kill("SIGKILL");
      child?.stdout?.destroy();
      child?.stderr?.destroy();
      failed();
    }, TIMEOUT_MS);
    let child: ReturnType<typeof execFile> | undefined;
    try {
      child = execFile(SHRINK[0], [...SHRINK.slice(1), ...args], { cwd, maxBuffer: 1 << 26 }, (error, stdout) => {
        clearTimeout(timer);
        resolve({ status: error ? Number(error.code ?? -1) : 0, stdout });
      });
      child.stdin?.on("error", () => {}).end(input);
    } catch {
      clearTimeout(timer);
      failed();
    }
  });
}

async function ask(question: object, cwd: string): Promise<any> {
  try {
    const { status, stdout } = await shrink(["hook", "pi"], JSON.stringify({ ...question, cwd }), cwd);
    return status === 0 ? JSON.parse(stdout) : undefined;
  } catch {
    return undefined;
  }
}

async function versionProblem(): Promise<string | undefined> {
  const { status, stdout } = await shrink(["--version"], "");
  const found = status === 0 ? stdout.match(/(\d+)\.(\d+)\.(\d+)/) : null;
  if (!found) return "shrink is missing or does not start";
  const difference = OLDEST.map((part, index) => Number(found[index + 1]) - part).find((each) => each !== 0) ?? 0;
  return difference < 0 ? `shrink ${found[0]} is older than ${OLDEST.join(".")}` : undefined;
}

export default async function (pi: ExtensionAPI) {
  const problem = await versionProblem();
  if (problem) {
    if (!shared.warned) console.warn(`[shrink] ${problem}, so output stays raw. To get it, run \`uv tool install\` on a clone of its repository.`);
    shared.warned = true;
    return;
  }

  // Asked once for each folder, and as early as possible: a gate stays loaded after its file is gone.
  const setups = new Map<string, Promise<any>>();
  const setup = (cwd: string) => {
    if (!setups.has(cwd)) setups.set(cwd, ask({ type: "setup", title: process.title, argv: process.argv }, cwd));
    return setups.get(cwd);
  };
  pi.on("session_start", (_event, context) => void setup(context.cwd));

  // For memory: a new context whenever earlier results may be gone, and a count of its calls.
  let place = { context: randomUUID(), reply: 0, number: 0 };
  for (const name of ["session_start", "session_compact", "session_tree"] as const) {
    pi.on(name as any, () => void (place = { context: randomUUID(), reply: 0, number: 0 }));
  }
  pi.on("turn_start", () => void (place.reply = place.number));
  const typed = new WeakMap<object, string>(); // the lines that were rewritten

  pi.on("tool_call", async (event: any, context) => {
    const { toolName, input, parentToolCallId } = event;
    // The output of a nested call goes to a script, which may parse it.
    if (toolName !== "bash" || parentToolCallId || typeof input?.command !== "string") return;
    if (shared.taken.has(input) || !(await setup(context.cwd))?.rewrite) return;
    const { status, stdout } = await shrink(["rewrite", "--host", "pi", "-"], input.command, context.cwd);
    if (!REWRITTEN.includes(status) || !stdout.trim()) return;
    typed.set(input, input.command);
    input.command = stdout.replace(/\n$/, "");
    shared.taken.add(input);
  });

  pi.on("tool_result", async (event: any, context) => {
    const { type, toolName, input, content, isError, parentToolCallId, structuredContent } = event;
    if (parentToolCallId) return;
    const turn = { ...place, number: place.number++ };
    const { memory, plugins } = (await setup(context.cwd)) ?? {};
    const here = memory?.includes(toolName) ? { ...turn, plugins } : undefined;
    const rewritten = typed.has(input);
    const isToReduce = TOOLS.includes(toolName) && !rewritten;
    if (!(isToReduce || here) || (shared.taken.has(input) && !rewritten)) return;
    shared.taken.add(input);
    const given = rewritten ? { ...input, command: typed.get(input) } : input;
    const question = { type, toolName, input: given, content, isError, rewritten, place: here };
    const reply = await ask(question, context.cwd);
    return Array.isArray(reply?.content) ? { content: reply.content, structuredContent } : undefined;
  });
}

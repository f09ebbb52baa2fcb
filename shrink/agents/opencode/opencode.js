// shrink's plugin for OpenCode 1 and 2.
// `shrink install opencode` writes this file and `shrink uninstall opencode` removes it.
// Every decision is shrink's. It never blocks or approves, and any error or time-out changes nothing.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";

const SHRINK = ["shrink"];
const BASH_ENV = "";
const SCOPE = "";
const MEMORY_TOOLS = ""; // the tools whose results memory needs, if the policy turns it on
const TIMEOUT_MS = 5000;

// Copies from several scopes may be loaded. They share this, and only the first one acts.
const taken = (globalThis.__shrinkTaken ??= new WeakSet());

function ask(question, cwd) {
  return new Promise((resolve) => {
    const options = { cwd, timeout: TIMEOUT_MS, killSignal: "SIGKILL", maxBuffer: 1 << 26 };
    const child = execFile(SHRINK[0], [...SHRINK.slice(1), "hook", "opencode"], options, (error, stdout) =>
      resolve(error ? "" : stdout),
    );
    child.stdin?.on("error", () => {}).end(JSON.stringify({ ...question, cwd }));
  });
}

// Loads the shell functions, below OpenCode's permission check. Another shell would not claim its own
// output, and a bash below it could then claim a file or a pipe.
function loadFunctions(env, shell, inherited) {
  if (!BASH_ENV || !/(^|\/)(ba|z)sh$/.test(shell ?? "")) return;
  env.SHRINK_AGENT = "opencode";
  if (!inherited && !env.BASH_ENV) env.BASH_ENV = BASH_ENV;
}

// The smaller text of a result, or undefined. `owner` stands for the call, and `place` says where it is.
async function reduced(owner, input, output, directory, place) {
  try {
    const tools = ["grep", "glob", ...(place ? MEMORY_TOOLS.split(" ") : [])];
    if (!tools.includes(input.tool) || taken.has(owner)) return;
    taken.add(owner);
    const reply = JSON.parse(await ask({ input, output, place }, directory));
    if (typeof reply.output === "string") return reply.output;
  } catch {
    // An empty answer means no change, and a throw would become the tool's result.
  }
}

// OpenCode 1.
async function server({ directory }) {
  let shell = process.env.SHELL;
  let plugins = [];
  // For memory, by session. A prompt may follow an undo or a pruning, so each starts a new context.
  const places = new Map();
  const renew = async ({ sessionID }) => void places.set(sessionID, { context: randomUUID(), reply: 0, number: 0 });
  const memory = {
    "chat.message": renew,
    "experimental.session.compacting": renew,
    "chat.params": async ({ sessionID }) => {
      const place = places.get(sessionID);
      if (place) place.reply = place.number;
    },
  };
  return {
    ...(MEMORY_TOOLS ? memory : {}),
    config: async (config) => {
      shell = config.shell ?? shell;
      plugins = (config.plugin ?? []).map((each) => (Array.isArray(each) ? each[0] : each));
    },
    "shell.env": async (input, output) => {
      if (input.callID) loadFunctions(output.env, shell, process.env.BASH_ENV); // only a tool call has an id
    },
    "tool.execute.after": async (input, output) => {
      const place = places.get(input.sessionID);
      const here = place && { ...place, plugins, number: place.number++ };
      const text = await reduced(output, input, output, directory, here);
      if (text !== undefined) output.output = text;
    },
  };
}

// OpenCode 2. It also starts shells for other callers, and does not say for whom, so the model's calls are noted.
async function setup({ location, shell, tool }) {
  if (!shell?.hook || !tool?.hook) return;
  const calls = new Map();
  await tool.hook("execute.before", (call) => {
    if (call.tool === "shell") calls.set(call.sessionID + call.id, call);
  });
  await shell.hook("create.before", (start) => {
    if ([...calls.values()].some((call) => call.input?.command === start.command)) loadFunctions(start.env, start.shell);
  });
  await tool.hook("execute.after", async (call) => {
    calls.delete(call.sessionID + call.id);
    const { content, metadata } = call.result ?? {};
    if (!Array.isArray(content) || content[0]?.type !== "text") return;
    const input = { tool: call.tool, sessionID: call.sessionID, callID: call.id, args: call.input };
    const text = await reduced(call, input, { output: content[0].text, metadata }, location.directory);
    // A script gets `result.output`, which stays as it is.
    if (text !== undefined) call.result = { ...call.result, content: [{ ...content[0], text }, ...content.slice(1)] };
  });
}

export default { id: `shrink-${SCOPE}`, server, setup };

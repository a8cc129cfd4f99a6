// Written by `git brain install-hooks`, and removed by `git brain uninstall-hooks`.
// It hands Pi's events to git-brain. Where that is not installed, it does nothing.
// Revision 3.
import { execFile } from "node:child_process";

const ask = (moment, { cwd, sessionManager }, event = {}) =>
  new Promise((resolve) => {
    const args = ["context", "--hook", "--agent", "pi", "--on", moment];
    const child = execFile("git-brain", args, { cwd, timeout: 30000 }, (_, reply) => {
      try {
        resolve(JSON.parse(reply).text);
      } catch {
        resolve("");
      }
    });
    const session_id = sessionManager.getSessionId();
    child.stdin?.on("error", () => {}).end(JSON.stringify({ cwd, session_id, ...event }));
  }).catch(() => "");

const toolCall = ({ toolName, input }) => ({ tool_name: toolName, tool_input: input });
const message = (content) => ({ customType: "git-brain", content, display: false });

export default function (pi) {
  // The system prompt is made anew for each prompt, so the briefing is kept.
  let briefing;
  let isReminded = false;
  pi.on("session_start", () => (briefing = undefined));
  pi.on("session_compact", () => (briefing = undefined));

  pi.on("before_agent_start", async ({ prompt, systemPrompt }, context) => {
    isReminded = false;
    briefing ??= await ask("start", context);
    const text = await ask("prompt", context, { prompt });
    return {
      systemPrompt: briefing ? `${systemPrompt}\n\n${briefing}` : systemPrompt,
      message: text ? message(text) : undefined,
    };
  });

  pi.on("tool_call", async (event, context) => {
    if (!["edit", "write"].includes(event.toolName)) return;
    const reason = await ask("edit", context, toolCall(event));
    if (reason) return { block: true, reason };
  });

  pi.on("tool_result", async (event, context) => {
    if (!["read", "edit", "write", "bash"].includes(event.toolName)) return;
    const text = await ask("file", context, toolCall(event));
    if (text) return { content: [...event.content, { type: "text", text }] };
  });

  pi.on("agent_end", async ({ messages }, context) => {
    if (isReminded || messages.at(-1)?.stopReason !== "stop") return;
    const text = await ask("stop", context);
    if (!text) return;
    isReminded = true;
    pi.sendMessage(message(text), { triggerTurn: true, deliverAs: "followUp" });
  });
}

// Written by `git brain install-hooks`, and removed by `git brain uninstall-hooks`.
// It hands OpenCode's events to git-brain. Where that is not installed, it does nothing.
import { execFile } from "node:child_process";

export const GitBrain = async ({ client, directory }) => {
  const ask = (moment, event) =>
    new Promise((resolve) => {
      const args = ["context", "--hook", "--agent", "opencode", "--on", moment];
      const child = execFile("git-brain", args, { cwd: directory, timeout: 30000 }, (_, reply) => {
        try {
          resolve(JSON.parse(reply).text);
        } catch {
          resolve("");
        }
      });
      child.stdin?.on("error", () => {}).end(JSON.stringify({ cwd: directory, ...event }));
    }).catch(() => "");
  // The system prompt is made anew for each request, so a session's briefing is kept.
  const briefings = new Map();
  const briefing = (session_id) => {
    if (!briefings.has(session_id)) briefings.set(session_id, ask("start", { session_id }));
    return briefings.get(session_id);
  };

  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = sessionID && (await briefing(sessionID));
      if (text) system.push(text);
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.find((part) => part.type === "text" && !part.synthetic);
      if (!typed) return;
      await briefing(sessionID);
      const text = await ask("prompt", { session_id: sessionID, prompt: typed.text });
      if (text) parts.push({ ...typed, id: `${typed.id}b`, text, synthetic: true });
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!["read", "edit", "write", "apply_patch", "bash"].includes(tool)) return;
      const text = await ask("file", { session_id: sessionID, tool_name: tool, tool_input: args });
      if (text) result.output += `\n\n${text}`;
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (type === "session.compacted") briefings.delete(id);
      const text = type === "session.idle" && (await ask("stop", { session_id: id }));
      if (!text) return;
      const body = { parts: [{ type: "text", text, synthetic: true }] };
      await client.session.promptAsync({ path: { id }, body }).catch(() => {});
    },
  };
};

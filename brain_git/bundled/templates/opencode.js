// Written by `git brain install-hooks`, and removed by `git brain uninstall-hooks`.
// It hands OpenCode's events to git-brain. Where that is not installed, it does nothing.
// Revision 3.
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
  // For each session, the user's message that began its turn. A turn that is stopped is dropped.
  const turns = new Map();
  // For each subagent's session, the user's session that it works for.
  const owners = new Map();

  const toolCall = (id, tool_name, tool_input) => {
    const owner = owners.get(id);
    const who = owner ? { session_id: owner, agent_id: id } : { session_id: id };
    return { ...who, tool_name, tool_input };
  };

  // Whether the model ended the turn itself: not at a refused tool, nor at the agent's last step.
  const endedFreely = async (id, turn) => {
    const { data: messages } = await client.session.messages({ path: { id } });
    const last = messages.at(-1).info;
    if (last.role !== "assistant" || last.error || last.finish === "tool-calls") return false;
    const agents = await client.app?.agents();
    const limit = agents?.data.find(({ name }) => name === turn.agent)?.steps ?? Infinity;
    return messages.filter(({ info }) => info.parentID === turn.id).length < limit;
  };

  const remind = async (id) => {
    const turn = turns.get(id);
    if (!turn || !(await endedFreely(id, turn))) return;
    const text = await ask("stop", { session_id: id });
    if (!text || turns.get(id) !== turn) return;
    turns.delete(id);
    // A message that names no agent goes to the default one, which has every tool.
    const { agent, model, tools, system, format } = turn;
    const parts = [{ type: "text", text, synthetic: true }];
    const body = { agent, model, variant: model?.variant, tools, system, format, parts };
    await client.session.promptAsync({ path: { id }, body });
  };

  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = sessionID && (await briefing(sessionID));
      if (text) system.push(text);
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.find((part) => part.type === "text" && !part.synthetic);
      if (!typed) return;
      if (!owners.has(sessionID)) turns.set(sessionID, message);
      await briefing(sessionID);
      const text = await ask("prompt", { session_id: sessionID, prompt: typed.text });
      if (text) parts.push({ ...typed, id: `${typed.id}b`, text, synthetic: true });
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!["edit", "write", "apply_patch"].includes(tool)) return;
      const reason = await ask("edit", toolCall(sessionID, tool, args));
      if (reason) throw new Error(reason);
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!["read", "edit", "write", "apply_patch", "bash", "skill"].includes(tool)) return;
      const text = await ask("file", toolCall(sessionID, tool, args));
      if (text) result.output += `\n\n${text}`;
    },
    event: async ({ event: { type, properties } }) => {
      const { sessionID: id, info } = properties ?? {};
      if (["session.created", "session.updated"].includes(type) && info?.parentID) {
        owners.set(info.id, owners.get(info.parentID) ?? info.parentID);
      }
      if (type === "session.compacted") briefings.delete(id);
      // After an overflow OpenCode compacts the conversation, and the turn goes on.
      if (type === "session.error" && properties.error?.name !== "ContextOverflowError") {
        turns.delete(id);
      }
      if (type === "session.idle") {
        const turn = turns.get(id);
        await remind(id).catch(() => {});
        if (turns.get(id) === turn) turns.delete(id);
      }
    },
  };
};

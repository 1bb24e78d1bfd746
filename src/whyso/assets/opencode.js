// Passes OpenCode's events to `whyso hook opencode`. Where whyso is missing or fails, nothing happens.
import { execFile } from "node:child_process";
import { homedir } from "node:os";

const WATCHED_TOOL =
  /^(bash|read|question|edit|multiedit|write|patch|apply_patch|whyso_.*)$/;

export const Whyso = async ({ client, directory }) => {
  const sessions = new Map();
  const parents = new Map();

  // A subagent's work counts towards the session that the user sees.
  const topOf = (id) => (parents.has(id) ? topOf(parents.get(id)) : id);

  const send = (event, id, details) =>
    new Promise((resolve) => {
      // Not the project: Windows would run a whyso.exe that it holds. The event names the folder.
      const options = { cwd: homedir(), timeout: 10_000, windowsHide: true };
      const child = execFile(
        "whyso",
        ["hook", "opencode"],
        options,
        (_, output) => resolve(output),
      );
      child.stdin?.on("error", () => {});
      child.stdin?.end(
        JSON.stringify({
          event,
          session_id: topOf(id),
          cwd: directory,
          ...details,
        }),
      );
    })
      .then((output) => JSON.parse(output) ?? {})
      .catch(() => ({}));

  const callOf = (id, tool, args) => ({
    tool_name: tool,
    tool_input: args,
    agent_id: parents.has(id) ? id : "",
  });

  const sessionOf = (id) => {
    if (!sessions.has(id)) {
      sessions.set(id, {
        start: send("start", id, { source: "startup" }),
        reply: "",
        mentions: new Map(),
      });
    }
    return sessions.get(id);
  };

  const stop = async (id) => {
    const session = sessions.get(id);
    const { reply, interrupted } = session;
    Object.assign(session, { reply: "", interrupted: false });
    if (interrupted) return;
    const { followup } = await send("stop", id, { reply });
    if (!followup) return;
    const parts = [{ type: "text", text: followup, synthetic: true }];
    await client.session.promptAsync({
      path: { id },
      body: { ...session.settings, parts },
    });
  };

  let stopping = Promise.resolve();

  return {
    // The system prompt is made afresh for every request, so the briefing is kept and added each time.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return;
      const { context } = await sessionOf(topOf(sessionID)).start;
      if (context) system.push(context);
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (parents.has(sessionID)) return;
      const session = sessionOf(sessionID);
      // A reminder must not switch the user's agent or model.
      session.settings = { agent: message.agent, model: message.model };
      await session.start;
      const typed = parts.filter(
        (part) => part.type === "text" && !part.synthetic,
      );
      if (!typed.length) return;
      // `opencode run` wraps its argument in quotes.
      const prompt = typed
        .map((part) => part.text.replace(/^"([^"]*)"$/, "$1"))
        .join("\n");
      const { context } = await send("prompt", sessionID, { prompt });
      if (!context) return;
      const id = parts.at(-1).id + "z";
      parts.push({
        id,
        sessionID,
        messageID: message.id,
        type: "text",
        text: context,
        synthetic: true,
      });
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (!WATCHED_TOOL.test(tool)) return;
      const { deny, context } = await send(
        "before",
        sessionID,
        callOf(sessionID, tool, args),
      );
      if (deny) throw new Error(deny);
      if (context) sessionOf(topOf(sessionID)).mentions.set(callID, context);
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (!WATCHED_TOOL.test(tool)) return;
      const { mentions } = sessionOf(topOf(sessionID));
      const call = callOf(sessionID, tool, args);
      if (tool === "question") call.tool_response = result?.metadata;
      const { context } =
        tool === "read" ? {} : await send("after", sessionID, call);
      const text = [mentions.get(callID), context].filter(Boolean).join("\n\n");
      mentions.delete(callID);
      if (!text) return;
      if (typeof result?.output === "string") result.output += `\n\n${text}`;
      else result?.content?.push({ type: "text", text });
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      if (sessions.has(sessionID)) sessions.get(sessionID).reply = text;
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.WHYSO_SESSION = topOf(sessionID);
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) {
        parents.set(properties.info.id, properties.info.parentID);
      }
      const id = properties?.sessionID;
      const session = sessions.get(id);
      if (!session) return;
      if (type === "session.compacted")
        session.start = send("start", id, { source: "compact" });
      if (type === "session.error")
        session.interrupted = properties.error?.name === "MessageAbortedError";
      if (type === "session.idle")
        await (stopping = stopping.then(() => stop(id)).catch(() => {}));
    },

    dispose: async () => {
      await stopping;
      await Promise.all([...sessions.keys()].map((id) => send("end", id)));
    },
  };
};

// A mock model that speaks the Anthropic, Gemini and both OpenAI protocols, and records what it gets.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { gunzipSync, zstdDecompressSync } from "node:zlib";

export const FINAL_WORDS = "Nothing more to do.";

const END_OF_TEXT = "\n␞\n";

export interface ToolCall {
  /** The end of the tool's name; each client puts the server's name before it. */
  tool: string;
  input: Record<string, unknown>;
}

/** Chooses the next call from the conversation so far. */
export type Step = (conversation: string) => ToolCall;

interface Tool {
  name?: string;
  description?: string;
  function?: Tool;
  tools?: Tool[];
  functionDeclarations?: Tool[];
}

interface Request {
  model?: string;
  stream?: boolean;
  tools?: Tool[];
  system?: unknown;
  systemInstruction?: unknown;
  messages?: unknown[];
  contents?: unknown[];
  input?: Tool[];
}

interface Call {
  id: string;
  name: string;
  namespace?: string;
  input: Record<string, unknown>;
}

type Event = Record<string, unknown>;

export class Model {
  /** Every text of the last request that offered tools. Those that only ask for a title offer none. */
  received = "";
  steps: Step[] = [];
  /** Whether its last answer called no tool. */
  isDone = false;
  url = "";
  #serial = 0;
  readonly #server = createServer(async (request, response) => {
    const bytes = await buffer(request);
    const encoding = request.headers["content-encoding"];
    const decode = encoding === "zstd" ? zstdDecompressSync : gunzipSync;
    const text = (encoding ? decode(bytes) : bytes).toString();
    const answer = this.#answer(request.url ?? "", JSON.parse(text || "{}"));
    const type = Array.isArray(answer) ? "text/event-stream" : "application/json";
    response.writeHead(answer ? 200 : 404, { "content-type": type });
    response.end(Array.isArray(answer) ? answer.map(frame).join("") : JSON.stringify(answer ?? {}));
  });

  async start(): Promise<void> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }

  #answer(path: string, request: Request): Event | (Event | string)[] | undefined {
    if (/count_?tokens/i.test(path)) return { input_tokens: 1, totalTokens: 1 };
    const id = `id_${++this.#serial}`;
    const call = this.#nextCall(id, request);
    if (path.includes("/messages")) return anthropic(id, request, call);
    if (path.includes("/responses")) return responses(id, call);
    if (path.includes("/chat/completions")) return chat(id, request, call);
    if (path.includes(":streamGenerateContent")) return [gemini(call)];
    return path.includes(":generateContent") ? gemini(call) : undefined;
  }

  #nextCall(id: string, request: Request): Call | undefined {
    const groups = [
      ...(request.tools ?? []),
      ...(request.input ?? []).flatMap((it) => it.tools ?? []),
    ];
    const tools = groups.flatMap((group) => {
      const members = group.tools ?? group.functionDeclarations ?? [group.function ?? group];
      return members.map(({ name = "" }) => ({ name, namespace: group.tools && group.name }));
    });
    if (tools.length === 0) return undefined;
    this.received = textsIn([
      request.system ?? request.systemInstruction,
      groups.map((group) => group.description),
      request.messages ?? request.contents ?? request.input,
    ]).join(END_OF_TEXT);
    const wanted = this.steps.shift()?.(this.received);
    const tool = wanted && tools.find(({ name }) => name.endsWith(wanted.tool));
    if (wanted && !tool) this.received += `\nNO ${wanted.tool} AMONG ${tools.map((it) => it.name)}`;
    this.isDone = !tool;
    return tool && { id, ...tool, input: wanted.input };
  }
}

/** Gemini CLI and Qwen Code send a prompt as a JSON string, and Codex a tool's result as JSON. */
function textsIn(value: unknown): string[] {
  if (typeof value === "object" && value) return Object.values(value).flatMap(textsIn);
  if (typeof value !== "string") return [];
  try {
    return /^["[]/.test(value) ? textsIn(JSON.parse(value)) : [value];
  } catch {
    return [value];
  }
}

function frame(event: Event | string): string {
  if (typeof event === "string") return `data: ${event}\n\n`;
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}

function anthropic(id: string, request: Request, call?: Call): Event | Event[] {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id, type: "message", role: "assistant", model: request.model, usage };
  const stop_reason = call ? "tool_use" : "end_turn";
  const block = call
    ? { type: "tool_use", id, name: call.name, input: call.input }
    : { type: "text", text: FINAL_WORDS };
  if (!request.stream) return { ...message, content: [block], stop_reason };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: FINAL_WORDS };
  const empty = { ...block, ...(call ? { input: {} } : { text: "" }) };
  return [
    { type: "message_start", message: { ...message, content: [] } },
    { type: "content_block_start", index: 0, content_block: empty },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
}

function gemini(call?: Call): Event {
  const part = call
    ? { functionCall: { name: call.name, args: call.input } }
    : { text: FINAL_WORDS };
  return { candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] };
}

function responses(id: string, call?: Call): Event[] {
  const { name, namespace, input } = call ?? {};
  const item = call
    ? { type: "function_call", id, call_id: id, name, namespace, arguments: JSON.stringify(input) }
    : {
        type: "message",
        id,
        role: "assistant",
        content: [{ type: "output_text", text: FINAL_WORDS }],
      };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { id } },
  ];
}

function chat(id: string, request: Request, call?: Call): Event | (Event | string)[] {
  const invoked = call && { name: call.name, arguments: JSON.stringify(call.input) };
  const message = invoked
    ? { role: "assistant", tool_calls: [{ index: 0, id, type: "function", function: invoked }] }
    : { role: "assistant", content: FINAL_WORDS };
  const finish_reason = call ? "tool_calls" : "stop";
  const head = { id, created: 1, model: request.model };
  if (!request.stream) {
    return { ...head, object: "chat.completion", choices: [{ index: 0, message, finish_reason }] };
  }
  const chunk = (choice: Event): Event => ({
    ...head,
    object: "chat.completion.chunk",
    choices: [{ index: 0, ...choice }],
  });
  return [chunk({ delta: message }), chunk({ delta: {}, finish_reason }), "[DONE]"];
}

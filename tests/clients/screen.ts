// A client's interactive screen, in tmux.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PATIENCE_MS, type User } from "./user.ts";

export class Screen {
  readonly #user: User;
  /** A server that was told to stop may still hold an earlier one. */
  readonly #socket = `tmux-${randomUUID().slice(0, 8)}`;

  constructor(user: User) {
    this.#user = user;
  }

  async #tmux(...args: string[]): Promise<string> {
    const socket = join(this.#user.home, this.#socket);
    const status = await this.#user.run(["tmux", "-u", "-f", "/dev/null", "-S", socket, ...args]);
    assert.equal(status, 0, this.#user.output);
    return this.#user.output;
  }

  async start(...command: string[]): Promise<void> {
    await this.#tmux("new-session", "-d", "-x", "160", "-y", "50", "env", ...command);
  }

  async stop(): Promise<void> {
    await this.#tmux("kill-server");
  }

  async press(...keys: string[]): Promise<void> {
    await this.#tmux("send-keys", ...keys);
  }

  async type(text: string): Promise<void> {
    await this.#tmux("send-keys", "-l", "--", text);
  }

  async paste(text: string): Promise<void> {
    this.#user.write("clipboard", text);
    await this.#tmux("load-buffer", join(this.#user.home, "clipboard"), ";", "paste-buffer", "-p");
  }

  /** Returns the screen once `isReady` holds. */
  async waitFor(isReady: (screen: string) => boolean): Promise<string> {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      const screen = await this.#tmux("capture-pane", "-p");
      if (isReady(screen)) return screen;
      assert(Date.now() < deadline, `gave up waiting at this screen:\n${screen}`);
      await sleep(100);
    }
  }

  /** Submits what was typed, and returns what the model then receives. */
  async submit(): Promise<string> {
    const { model } = this.#user;
    model.received = "";
    // An Enter that follows at once is taken for part of a paste.
    await sleep(700);
    await this.press("Enter");
    await this.waitFor(() => model.received !== "" && model.isDone);
    this.#user.assertUntouched();
    return model.received;
  }
}

// How to point each client at the mock model, and how to type a line into it with no screen.

export interface Client {
  /** Its name for `prompthost connect`. */
  id: string;
  /** The start of one of our slash commands; absent if it shows no prompts. */
  slash?: string;
  env(model: string): Record<string, string>;
  /** What it needs before its first start, by path in the home folder. */
  files(model: string, project: string): Record<string, unknown>;
  headless(line: string): string[];
}

export const DUMMY_KEY = "dummy";

export const claudeCode: Client = {
  id: "claude-code",
  slash: "/mcp__prompthost__",
  env: (model) => ({
    ANTHROPIC_BASE_URL: model,
    ANTHROPIC_API_KEY: DUMMY_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  }),
  files: (_, project) => ({
    ".claude.json": {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [DUMMY_KEY] },
      projects: { [project]: { hasTrustDialogAccepted: true } },
    },
  }),
  headless: (line) => ["claude", "-p", line, "--allowedTools", "mcp__prompthost"],
};

export const geminiCli: Client = {
  id: "gemini-cli",
  slash: "/",
  env: (model) => ({ GOOGLE_GEMINI_BASE_URL: model, GEMINI_API_KEY: DUMMY_KEY }),
  files: (_, project) => ({
    ".gemini/trustedFolders.json": { [project]: "TRUST_FOLDER" },
    ".gemini/settings.json": {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      model: { name: "gemini-2.5-flash" },
      security: { auth: { selectedType: "gemini-api-key" } },
    },
  }),
  headless: (line) => ["gemini", "--allowed-mcp-server-names", "prompthost", "-p", line],
};

export const qwenCode: Client = {
  id: "qwen-code",
  slash: "/",
  env: (model) => ({
    OPENAI_BASE_URL: `${model}/v1`,
    OPENAI_API_KEY: DUMMY_KEY,
    OPENAI_MODEL: "mock",
  }),
  files: () => ({
    ".qwen/settings.json": {
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      memory: { enableManagedAutoMemory: false },
      security: { auth: { selectedType: "openai" } },
    },
  }),
  headless: (line) => ["qwen", "--allowed-tools", "mcp__prompthost", "-p", line],
};

export const openCode: Client = {
  id: "opencode",
  slash: "/prompthost:",
  env: () => ({ ANTHROPIC_API_KEY: DUMMY_KEY, OPENCODE_DISABLE_MODELS_FETCH: "1" }),
  files: (model) => ({
    ".config/opencode/opencode.json": {
      autoupdate: false,
      share: "disabled",
      model: "anthropic/claude-sonnet-5",
      enabled_providers: ["anthropic"],
      provider: {
        anthropic: { options: { baseURL: `${model}/v1` }, models: { "claude-sonnet-5": {} } },
      },
    },
  }),
  headless(line) {
    const [command = "", ...words] = line.split(" ");
    // It puts quotes around a word that holds a space, and fails on a number after `--`.
    const start = command.startsWith("/") ? ["--command", command.slice(1)] : [command];
    return ["opencode", "run", ...start, ...(line.includes(" -") ? ["--"] : []), ...words];
  },
};

export const codex: Client = {
  id: "codex",
  env: () => ({ MOCK_KEY: DUMMY_KEY }),
  files: (model) => ({
    ".codex/config.toml": `model = "gpt-5.4"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
# By default it lists every skill by its name and path alone, its own too.
features.omit_skill_descriptions = false

[model_providers.mock]
name = "mock"
base_url = "${model}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
`,
  }),
  headless: (line) => ["codex", "exec", "--skip-git-repo-check", line],
};

export const copilotCli: Client = {
  id: "copilot-cli",
  env: (model) => ({
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
    COPILOT_PROVIDER_BASE_URL: `${model}/v1`,
    COPILOT_MODEL: "gpt-4.1",
  }),
  files: () => ({}),
  headless: (line) => ["copilot", "--allow-tool", "prompthost", "-p", line],
};

export const CLIENTS = [claudeCode, geminiCli, qwenCode, openCode, codex, copilotCli];

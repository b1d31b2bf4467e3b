import { plugin, prompt, resource } from "prompthost";

const name = {
  description: "Whom to greet.",
  maxLength: 100,
  complete: () => ["Ada", "Alan", "Grace"],
};

export const greet = prompt({
  name: "greet",
  description: "Greet someone.",
  arguments: { name },
  run: ({ name }) => `Say hello to ${name}.`,
});

export const greeting = resource({
  uri: "typescript-example://greetings/{name}",
  name: "greeting",
  description: "A greeting for someone.",
  mimeType: "text/plain",
  arguments: { name },
  run: ({ name }) => `Hello, ${name}!`,
});

export default plugin({
  name: "typescript-example",
  version: "0.1.0",
  description: "Greets people.",
  prompts: [greet],
  resources: [greeting],
});

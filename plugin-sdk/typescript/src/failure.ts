export const FAILURE_KINDS = [
  "invalid-argument",
  "not-found",
  "denied",
  "unavailable",
  "internal",
] as const;

export type FailureKind = (typeof FAILURE_KINDS)[number];

/** Throw this for a failure whose message the client sees. */
export class Failure extends Error {
  override name = "Failure";
  kind: FailureKind;

  constructor(kind: FailureKind, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}

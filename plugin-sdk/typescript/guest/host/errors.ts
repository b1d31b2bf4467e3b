/** The error that a host function gave, which the bindings throw wrapped. Others are thrown on. */
export function payloadOf<T>(error: unknown): T {
  if (error instanceof Error && "payload" in error) return error.payload as T;
  throw error;
}

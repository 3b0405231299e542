/** The statuses of playgraph.h, in their order. */
export const STATUSES = [
  "ok", "null", "handle", "notFound", "invalid", "io", "limit", "tooSmall", "busy", "jobFailed", "panic",
] as const;

/** A call that failed. After a `"panic"`, its engine is of no more use. */
export class PlaygraphError extends Error {
  override name = "PlaygraphError";

  constructor(readonly status: (typeof STATUSES)[number], message: string) {
    super(message);
  }
}

/** Why a call failed. playgraph.h describes each, and later releases may add some. */
export type Status = "null" | "handle" | "notFound" | "invalid" | "io" | "limit" | "tooSmall" | "busy" | "jobFailed" | "panic";

/** The statuses of playgraph.h, by their numbers. 0 is success. @internal */
export const STATUSES: readonly (Status | undefined)[] = [
  undefined, "null", "handle", "notFound", "invalid", "io", "limit", "tooSmall", "busy", "jobFailed", "panic",
];

/** A call that failed. After a `"panic"`, its engine is of no more use. */
export class PlaygraphError extends Error {
  override name = "PlaygraphError";

  constructor(readonly status: Status, message: string) {
    super(message);
  }
}

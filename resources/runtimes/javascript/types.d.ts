/** The interface `host` of bot.wit, as componentize-js presents it. */
declare module "tenhertz:bot/host" {
  export function receive(): string | undefined;
  export function send(message: string): void;
  export function log(text: string): void;
  /** Throws if there is no such document. */
  export function fetch(path: string): string;
  export function seed(): bigint;
  export function clock(): bigint;
}

declare module "object-inspect" {
  export default function inspect(value: unknown, options?: { depth?: number }): string;
}

/** The text of the starter's SDK files, by name. make.js fills it in. */
declare const SDK_SOURCES: Record<string, string>;

// These are too large to install only for their types.
declare module "@bytecodealliance/componentize-js";
declare module "rolldown";

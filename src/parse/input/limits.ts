/** Longer lines and records are skipped and counted. The API server stores no object above 1.5 MiB. */
export const MAX_LINE_BYTES = 4 * 1024 * 1024;

export const MAX_JSON_DEPTH = 500;

/** How many wrappers around one line are taken off. */
export const MAX_WRAPPERS = 8;

/** How many pods one stream may interleave. */
export const MAX_PROCESSES = 5000;

/** A newest-first input is turned round in parts of this many characters, after lines that cannot matter are dropped. */
export const MAX_REVERSED_CHARS = 64 * 1024 * 1024;

/** Kept before and after a line with a keyword, and at the start of a process's log. */
export const CONTEXT_LINES = 8;

/** Kept at the end of a process's log: its last words, and behind any stack trace its last time. */
export const LAST_LINES = 32;

/** Where an input holds one process, so many of its last lines are searched for errors that have no keyword. */
export const TAIL_LINES = 1024;

/** Rows of one length are taken as the work of a screen only if they are at least this long. */
export const NARROWEST_SCREEN = 72;

/** Of the errors and warnings that have no keyword and lie further back, so many are kept: for one process, and among many. */
export const SKIPPED_ERRORS = { alone: 64, crowded: 8 };

import { firstParts, nextPart, rerankCandidates } from "./budget/parts.js";
import { withoutMarks } from "./html/marks.js";
import { read } from "./read.js";
import { SITE_JOBS } from "./site/jobs.js";
import { detectWall } from "./walls.js";

/** All work that grows with a page. A client runs it in a worker, so that no page can block the event loop. */
export const JOBS = { detectWall, read, withoutMarks, rerankCandidates, firstParts, nextPart, ...SITE_JOBS };

export type Jobs = typeof JOBS;

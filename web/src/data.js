// The data that src/export/html/ puts in the page. All text is foreign: it may become a text node
// or an attribute's value, and never markup. Periods are nanoseconds for a clock, else events.
// Redaction takes a string under the key `path` for a whole path, and spares one under `source`,
// and those whose keys start with `packed`.

/**
 * @typedef {object} Name
 * @property {string} text
 * @property {string} [brief] With its template arguments folded, if it is long.
 * @property {string} object
 * @property {CodeKind} [kind]
 * @property {boolean} [inlined]
 * @property {number} [sameAs] In a difference, a function is one whether it is inlined or not.
 */

/** @typedef {"unknown" | "program" | "library" | "kernel" | "jit" | "wait"} CodeKind */

/**
 * @typedef {object} Page
 * @property {string} title
 * @property {string} version
 * @property {{text: string, warning: boolean}[]} notices
 * @property {Name[]} names Each `name` that is a number indexes these.
 */

/**
 * @typedef {object} Profile
 * @property {"profile"} kind
 * @property {[label: string, value: string][]} facts
 * @property {number} [start] In milliseconds since 1970.
 * @property {number} nanoseconds
 * @property {number} lost
 * @property {boolean} hasSource
 * @property {string} percentType What the percentages of listings are: "local period".
 * @property {SampledEvent[]} events
 * @property {CacheLines} [cacheLines]
 */

/**
 * @typedef {object} SampledEvent
 * @property {string} name
 * @property {boolean} isTime
 * @property {Scope[]} scopes All threads, and then those of each busy name.
 * @property {Record<number, Listing | {error: string} | undefined>} listings By name.
 * @property {Timeline} [timeline]
 */

/**
 * Samples by buckets of time. Each belongs to a track, and ends in a box of the `callersFirst` of
 * all threads. Packed numbers have five bits to a character, the lowest first, in the digits of
 * base64url, whose second half says that more follow.
 * @typedef {object} TimedCosts
 * @property {[seconds: number, nanoseconds: number]} origin The first bucket's start, for `--time`.
 * @property {number} width Of a bucket, in nanoseconds.
 * @property {number} buckets
 * @property {number} usualPeriod Of one sample.
 * @property {string} packedBuckets Groups, each of: how many buckets on from the last group; a
 *     track; and boxes. A box is 4 × how many on from the last, + 2 if its weight follows, + 1 if
 *     it ends the group. A weight is 2 × samples, + 1 if their period follows. By default it is one
 *     usual sample.
 * @property {string} packedStretches Waits that cross buckets, each of: its end in nanoseconds
 *     since the origin, its period, track, box and samples.
 * @property {boolean} isEstimate
 */

/**
 * @typedef {object} Lanes
 * @property {number} start Of the run, in nanoseconds since the origin.
 * @property {number} resolution The shortest time that the samples tell anything of.
 * @property {string[]} lanes
 * @property {{lane: number, scope: number, state: "running" | "runnable" | "blocked"}[]} tracks
 * @property {Finding[]} [findings] Only the first event is searched for them.
 */

/** @typedef {TimedCosts & Lanes} Timeline */

/**
 * @typedef {object} Finding
 * @property {"burst" | "stall" | "serial"} kind
 * @property {string} text
 * @property {number} [name]
 * @property {[first: number, last: number][]} ranges In nanoseconds since the start.
 */

/**
 * @typedef {object} Scope
 * @property {string} [thread]
 * @property {boolean} [isParked] The timeline lacks its threads.
 * @property {number} samples
 * @property {number} period
 * @property {boolean} hasStacks
 * @property {number} functionCount
 * @property {HotFunction[]} functions The hottest of them.
 * @property {Flame} callersFirst
 * @property {Flame} [calleesFirst] Only if the page is not to make it from `callersFirst`.
 */

/**
 * @typedef {object} HotFunction
 * @property {number} name
 * @property {number} samples
 * @property {number} self
 * @property {number} total
 * @property {Neighbours} [callers]
 * @property {Neighbours} [callees]
 */

/** @typedef {{count: number, heaviest: [name: number, period: number][]}} Neighbours */

/**
 * Boxes, depth first from the root. `name` is by box, and is -1 for the root and for a gap, which
 * stands for boxes that were left out. On a gap are the functions that those ended in.
 *
 * `depth`, `length` and `figures` are by run: a chain of boxes, each on the one before, with the
 * same total and verdicts, of which only the last may have a cost of its own.
 * @typedef {object} Flame
 * @property {number[]} name
 * @property {number[]} depth Of the run's first box.
 * @property {number[]} length
 * @property {number[]} figures Indexes `distinctFigures`.
 * @property {FlameFigures[]} distinctFigures
 * @property {boolean} hasGaps
 */

/**
 * The total and self are each two numbers: samples and their period, or in a difference the old and
 * the new period. Verdicts are bits for the changes that are beyond noise, from the lowest: the
 * total's period and its share, and then the same for self.
 * @typedef {[total0: number, total1: number, self0: number, self1: number, verdicts: number]}
 *     FlameFigures
 */

/**
 * @typedef {object} Listing
 * @property {Instruction[]} instructions
 * @property {Place[]} places
 * @property {SourceScope[]} scopes
 * @property {{path: string, library: boolean}[]} files
 * @property {string[]} problems
 */

/**
 * In percent, and missing where there are no samples. `total` includes callees.
 * @typedef {{samples?: number, self?: number, total?: number}} Cost
 */

/**
 * `leftOut` makes it stand for so many instructions. `target` is the `at` of another. Where timer
 * samples were charged to their causes, `landed` is the share that was sampled here.
 * @typedef {Cost & {at: string, text: string, place?: number, target?: string, leftOut?: number,
 *                   startsBlock?: boolean, likelyCause?: boolean, landed?: number}} Instruction
 */

/** @typedef {{file?: number, line?: number}} Position */

/**
 * A line of one function, as reached from `parent`, the place that inlined the function.
 * @typedef {Cost & Position & {parent?: number}} Place
 */

/**
 * The lines of the listed function, or of one that is inlined at the place `parent`.
 * @typedef {{name: string, parent?: number, lines: SourceLine[]}} SourceScope
 */

/** @typedef {Position & {place?: number, source?: string}} SourceLine */

/**
 * @typedef {object} CacheLines
 * @property {string} summary
 * @property {string} doubt Why it proves nothing that no line was found. Mostly empty.
 * @property {string} scale What percentages are shares of.
 * @property {number} lineSize
 * @property {CacheLine[]} lines
 * @property {number} moreLines
 */

/**
 * @typedef {object} CacheLine
 * @property {"unknown" | "false" | "true" | "mixed"} verdict
 * @property {string} title
 * @property {number} percent
 * @property {string} object
 * @property {string} place
 * @property {string} caption Which line is drawn, if the finding has several.
 * @property {string} advice
 * @property {Field[]} fields
 * @property {{label: string, bytes: string}[]} threads Each byte is "W", "r" or ".".
 * @property {number} moreThreads
 */

/**
 * @typedef {object} Field
 * @property {string} letter
 * @property {number} offset
 * @property {number} size
 * @property {string} label
 * @property {string} path
 * @property {string} type
 * @property {Access[]} accesses
 * @property {number} moreAccesses
 */

/**
 * @typedef {object} Access
 * @property {number} percent
 * @property {boolean} watched Only a watchpoint saw it.
 * @property {string} action
 * @property {string} threads
 * @property {string} location
 * @property {string} function
 * @property {string} via
 * @property {number} name The function that holds the instruction.
 */

/**
 * @typedef {object} Diff
 * @property {"diff"} kind
 * @property {boolean} rowsAreFunctions
 * @property {boolean} children Rows include their callees.
 * @property {boolean} byShare
 * @property {EventDiff[]} events
 * @property {Contention} [contention]
 */

/**
 * @typedef {object} Contention
 * @property {string} scale What percentages are shares of.
 * @property {[before: number, after: number]} falsePercents
 * @property {ContendedData[]} changes
 */

/**
 * @typedef {object} ContendedData
 * @property {"appeared" | "stayed" | "gone"} fate
 * @property {[before: number, after: number]} percents
 * @property {boolean} isNoise
 * @property {[before: string, after: string]} verdicts Empty where it was not contended.
 * @property {string} fields
 * @property {string} function
 * @property {string} location
 */

/**
 * @typedef {object} EventDiff
 * @property {string} name
 * @property {boolean} isTime
 * @property {PackedChange} whole
 * @property {number} rowCount
 * @property {DiffRow[]} rows The most changed of them.
 * @property {Flame} flame
 * @property {Record<number, {total: PackedChange, self: PackedChange} | undefined>} functions By
 *     name: in all the places where each is called or inlined.
 */

/**
 * @typedef {{name: number, line: string, oldLine: string, source: string, change: PackedChange}}
 *     DiffRow
 */

/**
 * @typedef {[oldSamples: number, oldPeriod: number, newSamples: number, newPeriod: number,
 *            periodIsNoise: 0 | 1, shareIsNoise: 0 | 1]} PackedChange
 */

export {};

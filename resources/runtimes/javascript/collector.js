// Makes SpiderMonkey's garbage collector fit a bot's 64 MiB.
//
// By default it makes its first full collection at about 100 MiB, so a bot that merely makes a new
// array on each tick runs out of memory. The engine has no setting for this and comes ready built,
// so we change the constants in its constructor of `GCSchedulingTunables`.

const KIB = 1n << 10n;
const MIB = 1n << 20n;
const I64_CONST = 0x42;
/** How far that constructor's constants may be from the first one below. */
const NEARBY_BYTES = 256;

/** The compiler sets two neighbouring 32-bit fields with one constant. */
const pair = (/** @type {bigint} */ low, /** @type {bigint} */ high) => low | (high << 32n);
const double = (/** @type {number} */ value) => new BigInt64Array(Float64Array.of(value).buffer)[0];

const CHANGES = [
  // mallocThresholdBase, beside zoneAllocDelayBytes
  [pair(38n * MIB, MIB), pair(4n * MIB, MIB)],
  // gcZoneAllocThresholdBase, beside smallHeapSizeMaxBytes
  [pair(27n * MIB, 100n * MIB), pair(4n * MIB, 100n * MIB)],
  // gcMaxNurseryBytes, beside gcMinNurseryBytes
  [pair(256n * KIB, 64n * MIB), pair(256n * KIB, MIB)],
  // highFrequencySmallHeapGrowth, which always applies, since the engine's own clock stands still
  [double(3), double(1.5)],
];

/**
 * Changes the engine's WebAssembly in place. It throws if this is not the engine that it expects.
 * @param {Buffer} engine
 */
export function tuneCollector(engine) {
  const middle = onlyPlace(engine, instruction(CHANGES[0][0]));
  const code = engine.subarray(middle - NEARBY_BYTES, middle + NEARBY_BYTES);
  for (const [before, after] of CHANGES) {
    const old = instruction(before);
    instruction(after, old.length).copy(code, onlyPlace(code, old));
  }
}

/**
 * `i64.const value` for a positive value, padded to `length` bytes so that no other code moves.
 * @param {bigint} value
 */
function instruction(value, length = 0) {
  const bytes = [I64_CONST];
  for (; value >= 64n || bytes.length + 1 < length; value >>= 7n) {
    bytes.push(Number(value & 127n) | 128);
  }
  return Buffer.from([...bytes, Number(value)]);
}

/**
 * @param {Buffer} code
 * @param {Buffer} wanted
 */
function onlyPlace(code, wanted) {
  const place = code.indexOf(wanted);
  if (place < 0 || place !== code.lastIndexOf(wanted)) {
    throw new Error("the engine has changed, so collector.js must be brought up to date");
  }
  return place;
}

// Arrays for a function's own use. A fresh one of megabytes takes longer to get from the system
// than to fill, so each is kept.

/** Gives a function whose result is all zeros, and is good until it is next called. */
export function scratch<Numbers extends Int32Array | Float64Array>(
  Kind: new (length: number) => Numbers,
) {
  let kept = new Kind(0);
  return (length: number): Numbers => {
    if (kept.length === length) kept.fill(0);
    else kept = new Kind(length);
    return kept;
  };
}

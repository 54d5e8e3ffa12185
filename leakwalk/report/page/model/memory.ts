// A choice changes few of the page's figures, so the others are not worked out again.

/** Gives the value of that name, which is made again only if one of its inputs is another. */
export type Remember = <Value>(name: string, inputs: unknown[], make: () => Value) => Value;

/** Sets that come out the same stay one object, so nothing that follows from them is made again. */
function isSameSet(one: unknown, other: unknown) {
  if (!(one instanceof Uint8Array && other instanceof Uint8Array) || one.length !== other.length)
    return false;
  for (let i = 0; i < one.length; i++) if (one[i] !== other[i]) return false;
  return true;
}

export function memory(): Remember {
  const kept = new Map<string, { inputs: unknown[]; value: unknown }>();
  return <Value>(name: string, inputs: unknown[], make: () => Value) => {
    const last = kept.get(name);
    if (last?.inputs.every((input, index) => input === inputs[index])) return last.value as Value;
    const made = make();
    const value = isSameSet(made, last?.value) ? (last?.value as Value) : made;
    kept.set(name, { inputs, value });
    return value;
  };
}

// Where the resident size of an inspected process is.
import type { Explorer } from "./explorer";
import { exact, percent, roundBytes, signed } from "./format";
import { changeClass, Section, Swatch } from "./parts";

/** As core/model/inspection.h numbers them. */
const PARTS = [
  "Live blocks",
  "Free, but kept by the allocator",
  "The allocator's own records",
  "Stacks",
  "Other private mappings",
  "Code and globals",
  "Mapped files",
  "Shared memory",
];

export function Resident({ explorer: { scope } }: { explorer: Explorer }) {
  const { inspection } = scope.run.data;
  if (!inspection) return null;
  const before = scope.earlier?.data.inspection?.resident;
  const whole = inspection.resident.reduce((sum, bytes) => sum + bytes);
  const parts = inspection.resident
    .map((bytes, part) => ({
      bytes,
      name: PARTS[part],
      colour: `--site-${part}`,
      change: bytes - (before?.[part] ?? bytes),
    }))
    .filter(({ bytes, change }) => bytes || change);
  return (
    <Section
      id="resident"
      title={`${roundBytes(whole)} ${inspection.isOfCore ? "in the core" : "resident"}`}
      note={
        inspection.isOfCore &&
        "A core does not say what was in RAM, so pages of zeros are left out."
      }
    >
      <div class="stacked" aria-hidden="true">
        {parts.map(({ bytes, name, colour }) => (
          <span title={name} style={{ flex: bytes / whole, background: `var(${colour})` }} />
        ))}
      </div>
      <ul class="parts">
        {parts.map(({ bytes, name, colour, change }) => (
          <li class="entry">
            <Swatch colour={colour} />
            <span class="name">{name}</span>
            {change !== 0 && (
              <span class={`number ${changeClass(true, change)}`}>
                {signed(change, roundBytes)}
              </span>
            )}
            <b class="number" title={`${exact(bytes)} B`}>
              {roundBytes(bytes)}
            </b>
            <span class="number note percent">{percent(bytes, whole)}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

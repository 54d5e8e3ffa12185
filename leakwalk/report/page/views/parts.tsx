// Small things that several views have.
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Explorer } from "./explorer";

export function Section(props: {
  id: string;
  title: string;
  note?: ComponentChildren;
  tools?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section id={props.id} tabIndex={-1} aria-labelledby={`${props.id}-title`}>
      <div class="heading">
        <h2 id={`${props.id}-title`}>{props.title}</h2>
        <p class="note">{props.note}</p>
        {props.tools}
      </div>
      {props.children}
    </section>
  );
}

/** Short, unless whole names are asked for. */
export function FrameName(props: { explorer: Explorer; frame: number; isWhole?: boolean }) {
  const { label, name, place } = props.explorer.profile.frames[props.frame];
  const isWhole = props.isWhole || props.explorer.selection.showsWholeNames;
  return (
    <span class="name" title={label}>
      {isWhole ? label : name}
      {!isWhole && place && <span class="place"> ({place})</span>}
    </span>
  );
}

export function Toggle(props: { isOn: boolean; onChange: (isOn: boolean) => void; label: string }) {
  return (
    <label class="toggle">
      <input
        type="checkbox"
        checked={props.isOn}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}

export function Choices(props: {
  label: string;
  choices: [value: string, text: string, title?: string][];
  chosen: string;
  onChoose: (value: string) => void;
}) {
  return (
    <div class="choices" role="group" aria-label={props.label}>
      {props.choices.map(([value, text, title]) => (
        <button
          key={value}
          title={title}
          aria-pressed={value === props.chosen}
          onClick={() => props.onChoose(value)}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

export function CopyButton({ what, lines }: { what: string; lines: () => string[] }) {
  const [outcome, setOutcome] = useState("");
  useEffect(() => {
    const timer = outcome ? setTimeout(() => setOutcome(""), 2000) : undefined;
    return () => clearTimeout(timer);
  }, [outcome]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(`${lines().join("\n")}\n`);
      setOutcome("Copied");
    } catch {
      setOutcome("The browser would not copy");
    }
  }
  return (
    <button class="small copy" aria-live="polite" onClick={copy}>
      {outcome || `Copy ${what}`}
    </button>
  );
}

export const Swatch = ({ colour }: { colour: string }) => (
  <span class="swatch" style={{ background: `var(${colour})` }} />
);

/** The CSS variable of a site's colour. */
export const colourOf = (coloured: number[], site: number) =>
  coloured.includes(site) ? `--site-${coloured.indexOf(site)}` : "--site-other";

/** A share of something, as a bar beside its number. */
export const barStyle = (part: number, whole: number) => ({
  "--bar": whole ? Math.min(Math.abs(part) / whole, 1) : 0,
});

export const changeClass = (isChange: unknown, amount: number) =>
  !isChange || !amount ? "" : amount > 0 ? "grew" : "shrank";

export const Clues = ({ clues }: { clues: string[] }) => (
  <>
    {clues.map((clue) => (
      <p class="clue">{clue}</p>
    ))}
  </>
);

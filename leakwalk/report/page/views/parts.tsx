// Small things that several views have.
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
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

/** Short, unless whole names are asked for. Where it is cut to fit, the line's number stays. */
export function FrameName(props: { explorer: Explorer; frame: number; isWhole?: boolean }) {
  const { label, name, place } = props.explorer.profile.frames[props.frame];
  if (props.isWhole || props.explorer.selection.showsWholeNames || !place)
    return (
      <span class="name" title={label}>
        {props.isWhole || props.explorer.selection.showsWholeNames ? label : name}
      </span>
    );
  const [file, line] = ` (${place})`.split(/(?=:\d+\)$)/);
  return (
    <span class="name parted" title={label}>
      <span class="function">{name}</span>
      <span class="place file">{file}</span>
      {line && <span class="place">{line}</span>}
    </span>
  );
}

/** A script's type is as its own language writes it, after that language's name. */
export function TypeName({ type }: { type: string }) {
  const [, language, name] = type.match(/^(Python )?(.*)$/s) ?? [];
  return (
    <code class="type" title={type}>
      {language && <span class="language">{language}</span>}
      {name}
    </code>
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
  choices: [value: string, text: string, title?: string, isOff?: boolean][];
  chosen: string;
  onChoose: (value: string) => void;
}) {
  return (
    <div class="choices" role="group" aria-label={props.label}>
      {props.choices.map(([value, text, title, isOff]) => (
        <button
          key={value}
          title={title}
          disabled={isOff}
          aria-pressed={value === props.chosen}
          onClick={() => props.onChoose(value)}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

/** Where the browser keeps the clipboard from the page, the text is shown and selected. */
export function CopyButton({ what, lines }: { what: string; lines: () => string[] }) {
  const [isCopied, setCopied] = useState(false);
  const [shown, setShown] = useState("");
  const area = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    const timer = isCopied ? setTimeout(() => setCopied(false), 2000) : undefined;
    return () => clearTimeout(timer);
  }, [isCopied]);
  useLayoutEffect(() => {
    area.current?.focus();
    area.current?.select();
  }, [shown]);

  async function copy() {
    const text = `${lines().join("\n")}\n`;
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
    } catch {
      setShown(text);
    }
  }
  return (
    <>
      <button class="small copy" aria-live="polite" onClick={copy}>
        {isCopied ? "Copied" : `Copy ${what}`}
      </button>
      {shown && (
        <label class="to-copy">
          The browser would not copy it. Press Ctrl+C or ⌘C.
          <textarea ref={area} readOnly value={shown} rows={4} onBlur={() => setShown("")} />
        </label>
      )}
    </>
  );
}

/** For a panel that scrolls. It goes back to its top when it gets other contents, and then to its
 * chosen row, which can have been chosen elsewhere. */
export function useScrolling(contents: unknown[], choice: unknown) {
  const ref = useRef<HTMLDivElement>(null);
  const hasScrolled = useRef(false); // To ask the panel would make the browser lay the page out.
  useLayoutEffect(() => {
    if (hasScrolled.current) ref.current?.scrollTo(0, 0);
  }, contents);
  useLayoutEffect(() => {
    const box = ref.current;
    const row = box?.querySelector<HTMLElement>(".chosen, [aria-selected=true]");
    if (!box || !row) return;
    const top = row.getBoundingClientRect().top - box.getBoundingClientRect().top;
    if (top < 0 || top >= box.clientHeight) box.scrollTop += top - 3 * row.offsetHeight;
  }, [...contents, choice]);
  return { ref, onScroll: () => (hasScrolled.current = !!ref.current?.scrollTop) };
}

/** A table is one stop for Tab, and the arrows move among the buttons of its rows. */
export function moveAmongRows(event: KeyboardEvent) {
  const buttons = [...(event.currentTarget as HTMLElement).querySelectorAll("button")];
  const index = buttons.indexOf(event.target as HTMLButtonElement);
  const next = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: buttons.length - 1 }[
    event.key
  ];
  if (next === undefined || event.altKey) return;
  event.preventDefault();
  buttons[next]?.focus();
}

/** Gives the properties of a row's button. `rows` are the keys of all. */
export function useRowStop(rows: number[], chosen: number) {
  const [focused, setFocused] = useState(-1);
  const stop = [focused, chosen || -1].find((key) => rows.includes(key)) ?? rows[0];
  return (key: number) => ({
    tabIndex: key === stop ? 0 : -1,
    "aria-pressed": key > 0 && key === chosen,
    onFocus: () => setFocused(key),
  });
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

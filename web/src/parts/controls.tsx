import { useId, useState } from "react";

interface Choosing<T> {
  label: string;
  value: T;
  onChange: (value: T) => void;
}

export function Segmented<T extends string>({ label, value, onChange, options }: Choosing<T> & { options: Record<T, string> }) {
  return (
    <div className="segmented" role="group" aria-label={label}>
      {(Object.keys(options) as T[]).map((option) => (
        <button key={option} aria-pressed={option === value} onClick={() => onChange(option)}>
          {options[option]}
        </button>
      ))}
    </div>
  );
}

export function Select({ label, value, onChange, options }: Choosing<string> & { options: Record<string, string> }) {
  return (
    <label className="field">
      <span>{label}</span>
      <select value={value} onChange={(event) => onChange(event.target.value)}>
        {Object.entries({ ...options, [value]: options[value] ?? value }).map(([option, name]) => (
          <option key={option} value={option}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

interface FieldProps extends Choosing<string> {
  placeholder?: string;
  suggestions?: string[];
  type?: "text" | "datetime-local";
}

const mostSuggestions = 200;

/** Reports its text on Enter, on leaving, and when a suggestion is picked. */
export function Field({ label, value, onChange, placeholder = "any", suggestions = [], type = "text" }: FieldProps) {
  const list = useId();
  const [draft, setDraft] = useState<string>();
  const report = (text: string | undefined) => {
    setDraft(undefined);
    if (text !== undefined && text.trim() !== value) onChange(text.trim());
  };
  const typed = (draft ?? "").toLowerCase();
  return (
    <label className="field">
      <span>{label}</span>
      <input
        type={type}
        step={type === "text" ? undefined : 1}
        value={draft ?? value}
        placeholder={placeholder}
        list={suggestions.length > 0 ? list : undefined}
        spellCheck={false}
        autoComplete="off"
        onChange={({ target, nativeEvent }) => {
          const picked =
            type === "text" && [undefined, "insertReplacementText"].includes((nativeEvent as Partial<InputEvent>).inputType);
          (picked ? report : setDraft)(target.value);
        }}
        onBlur={() => report(draft)}
        onKeyDown={(event) => {
          if (event.key === "Enter") report(draft);
        }}
      />
      <datalist id={list}>
        {suggestions
          .filter((suggestion) => suggestion.toLowerCase().includes(typed))
          .slice(0, mostSuggestions)
          .map((suggestion) => (
            <option key={suggestion} value={suggestion} />
          ))}
      </datalist>
    </label>
  );
}

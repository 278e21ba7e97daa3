import { FoldHorizontal, Keyboard, Maximize2, ZoomIn, ZoomOut } from "lucide-react";
import { useId, type ReactNode } from "react";

const help = [
  ["Ctrl + wheel, or pinch", "zoom at the pointer"],
  ["Drag", "pan"],
  ["Drag along the axis, or Shift + drag", "zoom to a stretch"],
  ["+  −  0", "zoom in, zoom out, show all"],
  ["↑  ↓", "move between rows"],
  ["←  →", "step through a row's marks"],
  ["Enter, Esc", "open a mark, close it"],
  ["Shift + ←  →", "pan"],
];

interface Props {
  zoomBy: (factor: number) => void;
  reset: (() => void) | undefined;
  /** Undefined if there is nothing to fold. */
  folded: boolean | undefined;
  onFold: (folded: boolean) => void;
  children?: ReactNode;
}

export function Toolbar({ zoomBy, reset, folded, onFold, children }: Props) {
  const popover = useId();
  return (
    <div className="toolbar">
      <h2>Timeline</h2>
      {children}
      <span className="spacer" />
      {folded !== undefined && (
        <button aria-pressed={folded} onClick={() => onFold(!folded)}>
          <FoldHorizontal /> Fold silences
        </button>
      )}
      <button onClick={() => zoomBy(2)} aria-label="Zoom in" title="Zoom in">
        <ZoomIn />
      </button>
      <button onClick={() => zoomBy(0.5)} aria-label="Zoom out" title="Zoom out">
        <ZoomOut />
      </button>
      <button onClick={reset} disabled={!reset}>
        <Maximize2 /> Show all
      </button>
      <button className="ghost" popoverTarget={popover} aria-label="Mouse and keys" title="Mouse and keys">
        <Keyboard />
      </button>
      <div id={popover} popover="auto" className="card help">
        <h3>Mouse and keys</h3>
        <dl className="facts">
          {help.map(([keys, does]) => (
            <div key={keys}>
              <dt>{keys}</dt>
              <dd>{does}</dd>
            </div>
          ))}
        </dl>
      </div>
    </div>
  );
}

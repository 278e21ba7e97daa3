import { useSyncExternalStore } from "react";
import type { Zone } from "../text/time";

const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** A choice that this browser remembers. */
function preference<T extends string>(name: string, first: T, other: T) {
  const key = `fleetline.${name}`;
  const read = (): T => (localStorage.getItem(key) === other ? other : first);
  return {
    read,
    toggle: () => {
      localStorage.setItem(key, read() === first ? other : first);
      for (const listener of listeners) listener();
    },
  };
}

export const zone = preference<Zone>("zone", "utc", "local");

export const theme = matchMedia("(prefers-color-scheme: dark)").matches
  ? preference<"dark" | "light">("theme", "dark", "light")
  : preference<"dark" | "light">("theme", "light", "dark");

export const useZone = (): Zone => useSyncExternalStore(subscribe, zone.read);

export const useTheme = (): "dark" | "light" => useSyncExternalStore(subscribe, theme.read);

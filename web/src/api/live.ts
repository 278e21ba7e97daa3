import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useRef } from "react";
import { ApiError } from "./client";

interface Options {
  enabled?: boolean;
  /** Show the last answer until the one for a new key arrives. */
  keep?: boolean;
  everySeconds?: number;
}

// A question is asked again only after this many times as long as its answer took, so open pages cannot swamp the server.
const rest = 10;

/** Asks again and again while the page is visible. */
export function useLive<T>(key: unknown[], ask: (signal: AbortSignal) => Promise<T>, options: Options = {}): UseQueryResult<T> {
  const took = useRef(0);
  const least = (options.everySeconds ?? 3) * 1000;
  return useQuery({
    queryKey: key,
    queryFn: ({ signal }) => {
      const began = performance.now();
      return ask(signal).finally(() => (took.current = performance.now() - began));
    },
    enabled: options.enabled,
    staleTime: least,
    placeholderData: options.keep ? keepPreviousData : undefined,
    refetchInterval: ({ state: { error } }) =>
      error instanceof ApiError && error.code === "bad-request" ? false : Math.max(least, took.current * rest),
  });
}

import { useMemo, type ReactNode } from "react";
import { Stopped, useBasis, type Question } from "../api/basis";
import { ApiError } from "../api/client";
import type { Basis } from "../api/types";
import { sentence } from "../text/words";
import { Prose } from "./labels";
import { Awaited, Empty, Message, Notice, Trouble } from "./states";

export function WithStopped({ children }: { children: ReactNode }) {
  const stopped = useBasis({}).data?.stopped;
  return <Stopped value={useMemo(() => new Map(Object.entries(stopped ?? {})), [stopped])}>{children}</Stopped>;
}

/** Says how old an answer is, unless it is current. */
export function Age({ sentences = [] }: { sentences?: string[] }) {
  if (sentences.length === 0) return null;
  return (
    <Notice>
      <Prose text={sentences.join(" ")} />
    </Notice>
  );
}

export function AgeOf({ question }: { question: Question }) {
  const { data, error } = useBasis(question);
  // An answer that can no longer be renewed says so itself.
  if (!data && error && !(error instanceof ApiError && error.code === "bad-request")) {
    return <Trouble lead="Cannot tell how old this is." error={error} />;
  }
  return <Age sentences={data?.age} />;
}

interface Calm {
  /** The heading of an empty answer that holds. */
  title: string;
  children?: ReactNode;
}

/** An empty answer: how far it holds, or why it holds for nothing. */
export function Nothing({ basis, title, children }: Calm & { basis: Basis }) {
  if (basis.cannotTell) {
    return (
      <Empty title="Cannot tell">
        <Message text={sentence(basis.cannotTell)} />
      </Empty>
    );
  }
  return (
    <Empty title={title}>
      {children}
      <Covered sentences={basis.covered} />
    </Empty>
  );
}

export function NothingOf({ question, ...calm }: Calm & { question: Question }) {
  return <Judged question={question}>{(basis) => <Nothing basis={basis} {...calm} />}</Judged>;
}

/** Waits for what a question rests on. If that cannot be renewed, the answer beside it says so. */
export function Judged({ question, children }: { question: Question; children: (basis: Basis) => ReactNode }) {
  const query = useBasis(question);
  if (query.data) return children(query.data);
  return (
    <Awaited query={query} what="what was recorded">
      {children}
    </Awaited>
  );
}

export function Covered({ sentences }: { sentences: string[] }) {
  return sentences.map((text) => (
    <p key={text}>
      <Prose text={text} />
    </p>
  ));
}

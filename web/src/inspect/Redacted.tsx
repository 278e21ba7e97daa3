import { Notice } from "../parts/states";
import { count } from "../text/words";

const mostUnfolded = 6;

/** Goes with a whole object, which looks as if it could be applied. */
export function Redacted({ paths }: { paths: string[] }) {
  if (paths.length === 0) return null;
  return (
    <Notice>
      <details className="redacted" open={paths.length <= mostUnfolded}>
        <summary>
          <strong>This is not the real object.</strong> Before you apply it, put back what was redacted in{" "}
          {count(paths.length, "value")}.
        </summary>
        <ul>
          {paths.map((path) => (
            <li key={path}>
              <code>{path}</code>
            </li>
          ))}
        </ul>
      </details>
    </Notice>
  );
}

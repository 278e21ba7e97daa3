import type { Finding, Witness } from "../api/types";
import { ClusterTag, ObjectLink, Wrappable } from "../parts/labels";
import { count } from "../text/words";

/** What the hub says and what the managed cluster has, field by field. */
export function Sides({ finding: { drift } }: { finding: Finding }) {
  if (!drift) return null;
  const side = (name: string, { object }: Witness) => (
    <th scope="col">
      {name} <ClusterTag name={object.cluster} />
      <div>
        <ObjectLink name={object} />
      </div>
    </th>
  );
  return (
    <>
      {drift.pairs.map(({ hub, managed, fields, fieldCount }, i) => (
        <table key={i} className="sides">
          <thead>
            <tr>
              <th scope="col">What differs</th>
              {side("The hub says", hub)}
              {side("The cluster has", managed)}
            </tr>
          </thead>
          <tbody>
            {fields.map((field) => (
              <tr key={field.name}>
                <th scope="row">
                  <Wrappable text={field.name} />
                </th>
                <td>{field.hub || <i>nothing</i>}</td>
                <td>{field.managed || <i>nothing</i>}</td>
              </tr>
            ))}
            {fieldCount > fields.length && (
              <tr>
                <th scope="row" colSpan={3}>
                  and {count(fieldCount - fields.length, "more field")}
                </th>
              </tr>
            )}
          </tbody>
        </table>
      ))}
      {drift.count > drift.pairs.length && <p className="quiet">And {count(drift.count - drift.pairs.length, "more object")}.</p>}
    </>
  );
}

import { ChevronDown, ChevronRight, Server } from "lucide-react";
import { memo, useMemo } from "react";
import { Link } from "react-router";
import { idOf, type Track } from "../api/types";
import type { Selection } from "../inspect/selection";
import { Wrappable } from "../parts/labels";
import { objectLink } from "../shell/links";
import { count, label, sentence } from "../text/words";
import { Plot } from "./Plot";
import type { LaneRow, TrackRow } from "./rows";
import { useBlock, type Block, type Buckets } from "./useTrack";
import type { Scale } from "./warp";

export function ClusterHeading({ cluster, lanes }: { cluster: string; lanes: number }) {
  return (
    <div className="gutter">
      <Server />
      <bdi>{cluster}</bdi>
      <span className="quiet">{count(lanes, "lane")}</span>
    </div>
  );
}

interface Props {
  row: TrackRow;
  block: Block;
  buckets: Buckets;
  scale: Scale;
  /** Rows that are only passing by ask for nothing. */
  scrolling: boolean;
  selection: Selection | undefined;
  onSelect: (selection: Selection) => void;
  onToggle: (key: string) => void;
}

export function RowView({ row, block, buckets, scale, scrolling, selection, onSelect, onToggle }: Props) {
  const { data, error } = useBlock(block, buckets, !scrolling);
  const id = useMemo(() => idOf(row.lane.object), [row]);
  const track = data?.tracks.get(id);
  const part = row.sort === "lane" ? "" : row.sort === "phases" ? "Deletion phases" : row.finalizer;
  return (
    <>
      {row.sort === "lane" ? (
        <LaneName row={row} track={track} onToggle={onToggle} />
      ) : (
        <div className="gutter">
          <bdi>
            <Wrappable text={part} />
          </bdi>
        </div>
      )}
      {data && track ? (
        <Plot
          row={row}
          name={[part, label(row.lane.object)].filter(Boolean).join(" of ")}
          track={track}
          loaded={data.span}
          scale={scale}
          selection={selection && idOf(selection.name) === id ? selection : undefined}
          onSelect={onSelect}
        />
      ) : (
        <div className={error ? "plot failed" : "plot unread"}>{error && row.sort === "lane" && sentence(error.message)}</div>
      )}
    </>
  );
}

const LaneName = memo(function LaneName({
  row,
  track,
  onToggle,
}: {
  row: LaneRow;
  track: Track | undefined;
  onToggle: Props["onToggle"];
}) {
  const { object, held } = row.lane;
  return (
    <div className={row.subject ? "gutter subject" : "gutter"}>
      {held && (
        <button
          className="ghost"
          aria-expanded={row.expanded}
          aria-label={`Finalizers of ${label(object)}`}
          onClick={() => onToggle(row.key)}
        >
          {row.expanded ? <ChevronDown /> : <ChevronRight />}
        </button>
      )}
      <Link to={objectLink(object)} className="plain">
        <small>
          {object.kind} {object.namespace && <bdi>in {object.namespace}</bdi>}
          {row.subject ? <b className="tag">subject</b> : row.critical && <b className="tag critical">critical path</b>}
          {track?.unwatched && (
            <b className="tag" title={track.unwatched}>
              not watched
            </b>
          )}
          {track && track.earlierLives > 0 && <b className="tag">{count(track.earlierLives, "earlier UID")} not drawn</b>}
        </small>
        <bdi className="name">
          <Wrappable text={object.name} />
        </bdi>
      </Link>
    </div>
  );
});

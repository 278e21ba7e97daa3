<!-- Fleetline writes this file at each start. -->
<clickhouse>
  <!-- On a terminal the engine would print its own log, in which a harmless line about its threads is marked Fatal. -->
  <logger><console>0</console></logger>
  <merge_tree>
    <!-- Coverage and checkpoints are inserted after what they vouch for, and must not reach the disk before it. -->
    <fsync_after_insert>1</fsync_after_insert>
    <fsync_part_directory>1</fsync_part_directory>
    <!-- This engine deletes a merge's sources at once, so a power cut could otherwise take old records with it. -->
    <min_rows_to_fsync_after_merge>1</min_rows_to_fsync_after_merge>
    <!-- A power cut leaves the newest parts broken, which must not keep their tables from opening. -->
    <max_suspicious_broken_parts>100000</max_suspicious_broken_parts>
    <!-- Every query goes by a sorting key, so statistics would only slow the merges down. -->
    <auto_statistics_types></auto_statistics_types>
  </merge_tree>
  <backups>
    <!-- Users' SQL cannot back up or restore, so only Fleetline's own statements name a path. -->
    <allowed_path>/</allowed_path>
  </backups>
</clickhouse>

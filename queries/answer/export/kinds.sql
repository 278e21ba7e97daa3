SELECT api_group, kind, plural, short_names
FROM kind_names FINAL
ORDER BY kind, api_group, plural, short_names

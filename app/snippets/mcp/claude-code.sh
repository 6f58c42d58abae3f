claude mcp add --transport http {{name}} \
  '{{endpoint}}' \
  --header 'Authorization: Bearer {{key}}'

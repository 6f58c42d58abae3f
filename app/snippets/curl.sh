curl '{{endpoint}}' \
  -H 'X-Embed-Key: {{key}}' \
  -H 'Content-Type: application/json' \
  -d '{
    "jsonrpc": "2.0", "id": 1, "method": "SendMessage",
    "params": {"message": {
      "messageId": "'"$(date +%s)-$RANDOM"'",
      "role": "ROLE_USER",
      "parts": [{"text": "{{question}}"}]
    }}
  }'

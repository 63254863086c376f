name: curator
version: "1"
description: Keeps the agent's hands off locked skills. Installed by `curator setup hermes`.
hooks:
  - pre_tool_call
  - post_tool_call
  - transform_tool_result

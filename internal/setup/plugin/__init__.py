"""Passes tool calls to `curator hook agent`.

Shell hooks do not fire in the TUI or Desktop, and cannot add to a tool's
result. Written by `curator setup hermes`, which overwrites any edit.
"""

from __future__ import annotations

import json
import logging
import os
import subprocess
from pathlib import Path
from typing import Any

# Newer Hermes blocks the tool if a callback takes 30 seconds.
TIMEOUT_SECONDS = 25

log = logging.getLogger(__name__)
# Notices by call. Newer Hermes runs each of a call's hooks on a thread of its own.
pending: dict[tuple[str, ...], str] = {}


def identity(call: dict[str, Any]) -> tuple[str, ...]:
    return tuple(str(call.get(key) or "") for key in ("task_id", "tool_call_id", "tool_name"))


def ask(event: str, call: dict[str, Any]) -> dict[str, str]:
    """Return curator's reply, or nothing: a fault of ours must not stop the tool."""
    try:
        payload = {
            "hook_event_name": event,
            "tool_name": call.get("tool_name"),
            "tool_input": call.get("args"),
            "session_id": call.get("session_id") or "",
            "cwd": os.getcwd(),
            "extra": {key: call.get(key) for key in ("task_id", "tool_call_id", "status")},
        }
        process = subprocess.Popen(
            json.loads(Path(__file__).with_name("command.json").read_bytes()),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        # On a timeout it is left running, so that a slow repair still ends.
        reply, _ = process.communicate(json.dumps(payload, default=str).encode(), TIMEOUT_SECONDS)
        return json.loads(reply or b"{}")
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        log.warning("curator's hook failed: %s", error)
        return {}


def before(**call: Any) -> dict[str, str] | None:
    reply = ask("pre_tool_call", call)
    if reply.get("decision") == "block":
        return {"action": "block", "message": reply["reason"]}
    return None


def after(**call: Any) -> None:
    if notice := ask("post_tool_call", call).get("context"):
        pending[identity(call)] = notice


def tell(result: Any = None, **call: Any) -> str | None:
    """Add what curator did after the call to the result that the model reads."""
    notice = pending.pop(identity(call), None)
    if not notice or not isinstance(result, str):
        return None
    try:
        return json.dumps({"curator": notice, **json.loads(result)}, ensure_ascii=False)
    except (ValueError, TypeError):
        return f"{result}\n\n{notice}"


def register(ctx: Any) -> None:
    ctx.register_hook("pre_tool_call", before)
    ctx.register_hook("post_tool_call", after)
    ctx.register_hook("transform_tool_result", tell)

"""Prints, as JSON, the names in Hermes's own skill index under each set of tools."""

import json
import re

from agent.prompt_builder import build_skills_system_prompt, clear_skills_system_prompt_cache
from toolsets import TOOLSETS, resolve_toolset

CHOICES: dict[str, list[str]] = {
    "none": [],
    "terminal": ["terminal"],
    "web": ["web"],
    "terminal and files": ["terminal", "file", "files"],
    "all": list(TOOLSETS),
}


def names(prompt: str) -> list[str]:
    return re.findall(r"^    - (.+?)(?:: .*)?$", prompt, re.MULTILINE)


listed = {"unfiltered": names(build_skills_system_prompt())}
for choice, toolsets in CHOICES.items():
    tools = {tool for toolset in toolsets for tool in resolve_toolset(toolset)}
    # Hermes's cache takes an empty set of tools for no filter.
    clear_skills_system_prompt_cache()
    listed[choice] = names(build_skills_system_prompt(tools, set(toolsets)))
print(json.dumps(listed))

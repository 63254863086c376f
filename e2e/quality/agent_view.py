"""Prints, as JSON, Hermes's own index of skills, and what skill_view gives for each name in it."""

import json
import re
from pathlib import Path

from agent.prompt_builder import build_skills_system_prompt
from hermes_constants import get_hermes_home
from tools.skills_tool import skill_view

prompt = build_skills_system_prompt()
index = re.search(r"<available_skills>\n(.*)</available_skills>", prompt, re.DOTALL).group(1)
skills = {}
for name in re.findall(r"^    - (.+?)(?:: .*)?$", index, re.MULTILINE):
    view = json.loads(skill_view(name, preprocess=False))
    if not view["success"]:
        raise SystemExit(f"Hermes lists {name}, and cannot open it: {view['error']}")
    skills[name] = {
        "path": Path(view["skill_dir"]).relative_to(get_hermes_home() / "skills").as_posix(),
        "content": view["content"],
        "linked": sorted(file for files in (view["linked_files"] or {}).values() for file in files),
    }
print(json.dumps({"prompt": prompt, "index": index, "skills": skills}))

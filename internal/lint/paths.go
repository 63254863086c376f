package lint

import (
	"path"
	"slices"
	"strings"

	"curator/internal/change/mention"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// checkPaths reports the paths in a skill's body that are meant for the library and lead nowhere.
func (l *linter) checkPaths(skill *library.Skill, doc skillmd.Doc) {
	if path.IsAbs(skill.Path) {
		return
	}
	place := mention.Place{Library: l.lib.Dir, File: skill.Path + "/" + skillmd.FileName, Skill: skill.Path}
	place.Exists = func(target string) bool { return l.exists(target) || l.meantForSkill(skill.Path, target) }
	var dead []string
	for _, m := range mention.Find(doc.Body, place) {
		spelled, rest := doc.Body[m.Start:m.End], doc.Body[m.End:]
		if m.Form == mention.Plain && !layout.Within(m.Target, skill.Path) ||
			l.exists(m.Target) || isPattern(spelled, rest) {
			continue
		}
		if m.Form == mention.Rooted {
			// "skills/plugins" with no folder before it and no file in it is prose.
			lead := strings.TrimSuffix(doc.Body[:m.Start], "skills/")
			if !strings.HasSuffix(lead, "/") && path.Ext(spelled) == "" {
				continue
			}
			spelled = "skills/" + spelled
		}
		if !slices.Contains(dead, spelled) {
			dead = append(dead, spelled)
		}
	}
	if len(dead) > 0 {
		l.report(deadPath, skill.Path, "%s", text.List(dead, 3))
	}
}

func (l *linter) exists(target string) bool { return regular.Exists(l.lib.Abs(target)) }

// meantForSkill tells a skill's own missing file from a file of the project that the skill works on.
// scripts/build.sh could be either, so it counts only if the skill has a scripts folder.
func (l *linter) meantForSkill(skill, target string) bool {
	inner, own := strings.CutPrefix(target, skill+"/")
	if !own {
		return path.Base(target) == skillmd.FileName
	}
	folder, file, _ := strings.Cut(inner, "/")
	extension := path.Ext(file)
	if extension == "" || strings.Trim(extension, ".abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return false
	}
	return folder == "references" ||
		layout.Hidden(folder, true) && !layout.Hidden(folder, false) && l.exists(skill+"/"+folder)
}

// isPattern reports whether a path has a blank for the reader to fill in, or is one of Hermes's own files.
func isPattern(spelled, rest string) bool {
	rest = strings.TrimLeft(rest, `/\.`)
	return strings.ContainsAny(spelled, "<>{}*$[") ||
		strings.IndexAny(rest, "<{*$[") == 0 && !strings.HasPrefix(rest, "**") ||
		strings.HasPrefix(spelled, ".") && !strings.HasPrefix(spelled, "./") && !strings.HasPrefix(spelled, "../")
}

// knownNames maps each way to name a skill to whether that skill is live.
func (l *linter) knownNames() map[string]bool {
	known := map[string]bool{}
	for _, skill := range slices.Concat(l.lib.Archived(), l.lib.Skills) {
		lived := layout.Unarchived(skill.Path)
		for _, name := range []string{skill.Name, lived, path.Base(lived), path.Join(skill.Category(), skill.Name)} {
			known[name] = !layout.IsArchived(skill.Path)
		}
	}
	return known
}

func (l *linter) checkRelated(skill *library.Skill, doc skillmd.Doc, known map[string]bool) {
	var dangling []string
	for _, entry := range doc.Related {
		if live, ok := known[entry]; !ok {
			dangling = append(dangling, entry)
		} else if !live {
			dangling = append(dangling, entry+" (archived)")
		}
	}
	if len(dangling) > 0 {
		l.report(danglingRelated, skill.Path, "%s", text.List(dangling, 3))
	}
}

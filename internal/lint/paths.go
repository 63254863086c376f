package lint

import (
	"path"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/change/mention"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// checkPaths reports the paths that are meant for the library and lead nowhere, in a skill's body and in the texts
// that were merged into it.
func (l *linter) checkPaths(skill *library.Skill, doc skillmd.Doc) {
	if path.IsAbs(skill.Path) {
		return
	}
	dead := l.deadPaths(skill, skillmd.FileName, doc.Body)
	for _, file := range change.MergedTexts(skill.Dir) {
		// One that is missing is a dead path of the router.
		data, _ := regular.ReadFile(l.lib.Abs(skill.Path + "/" + file))
		for _, spelled := range l.deadPaths(skill, file, skillmd.Parse(data).Body) {
			dead = append(dead, spelled+" in "+file)
		}
	}
	if len(dead) > 0 {
		l.report(deadPath, skill.Path, "%s", text.List(dead, 3))
	}
}

func (l *linter) deadPaths(skill *library.Skill, file, body string) []string {
	place := mention.Place{Library: l.lib.Dir, File: skill.Path + "/" + file, Skill: skill.Path}
	// A path that is found from some folder above its file is alive, wherever else it might have been meant for.
	place.Exists = l.exists
	alive := map[int]bool{}
	for _, m := range mention.Find(body, place) {
		alive[m.Start] = l.exists(m.Target)
	}
	if path.Base(file) == change.MergedFile {
		place.Skill = path.Dir(place.File)
	} else {
		place.File = skill.Path + "/" + skillmd.FileName
	}
	place.Exists = func(target string) bool { return l.exists(target) || l.meantForSkill(place.Skill, target) }
	var dead []string
	for _, m := range mention.Find(body, place) {
		spelled, rest := body[m.Start:m.End], body[m.End:]
		if m.Form == mention.Plain && !layout.Within(m.Target, skill.Path) ||
			alive[m.Start] || isPattern(spelled, rest) {
			continue
		}
		if m.Form == mention.Rooted {
			// "skills/plugins" with no folder before it and no file in it is prose.
			lead := strings.TrimSuffix(body[:m.Start], "skills/")
			if !strings.HasSuffix(lead, "/") && path.Ext(spelled) == "" {
				continue
			}
			spelled = "skills/" + spelled
		}
		if !slices.Contains(dead, spelled) {
			dead = append(dead, spelled)
		}
	}
	return dead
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

package library

import (
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"curator/internal/library/layout"
	"curator/internal/regular"
)

// attachAnchors notes the skills that hold a linked skill or a clone, and those that a link leads to.
func (l *Library) attachAnchors(links []link) {
	if len(links) == 0 {
		return
	}
	root := regular.RealPath(l.Dir)
	for _, link := range links {
		if holder := l.Owner(path.Dir(link.path)); holder != nil {
			holder.Anchor = link.path
		}
		target, inside := strings.CutPrefix(link.target, root+string(filepath.Separator))
		if !inside {
			continue
		}
		for _, skill := range l.Skills {
			if layout.Within(skill.Path, filepath.ToSlash(target)) {
				skill.Anchor = link.path
			}
		}
	}
}

// pathsIn finds the skills that paths through the library's folder lead into.
func (l *Library) pathsIn(prose string) []*Skill {
	var skills []*Skill
	for _, folder := range l.folderNames() {
		for _, rest := range strings.Split(prose, folder+"/")[1:] {
			rest, _, _ = strings.Cut(rest, "\n")
			// A folder's name can hold spaces, so the path may end at any break.
			for end, r := range rest + " " {
				if skill := l.byPath[rest[:min(end, len(rest))]]; skill != nil && !isNamePart(r) {
					skills = append(skills, skill)
				}
			}
		}
	}
	return skills
}

// namesIn picks the words of a prompt that can only be a skill:
// "weekly-report", "ops/report", "/report", "the report skill".
func namesIn(prose string) []string {
	words := strings.FieldsFunc(prose, func(r rune) bool { return !isNamePart(r) && r != '/' })
	var names []string
	for i, word := range words {
		besideSkill := i > 0 && strings.EqualFold(words[i-1], "skill") ||
			i+1 < len(words) && strings.EqualFold(words[i+1], "skill")
		if besideSkill || strings.ContainsAny(word, "-_/") {
			names = append(names, word)
		}
	}
	return names
}

func isNamePart(r rune) bool {
	return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) || r == '-' || r == '_'
}

package overlap

import (
	"hash/maphash"
	"path"
	"strings"
)

// boilerplate knows the lines that a template put into many skills.
type boilerplate struct {
	seed  maphash.Seed
	uses  map[uint64]lineUse
	limit int32
}

type lineUse struct{ skills, lastSkill int32 }

func findBoilerplate(skills []Skill) boilerplate {
	b := boilerplate{maphash.MakeSeed(), map[uint64]lineUse{}, int32(max(6, len(skills)/50))}
	counted := map[string]bool{}
	for i, skill := range skills {
		// Copies of one skill do not make its text a template.
		if counted[skill.Name] {
			continue
		}
		counted[skill.Name] = true
		for line := range strings.Lines(opening(skill)) {
			key := b.key(line, skill)
			if use := b.uses[key]; use.lastSkill != int32(i+1) {
				b.uses[key] = lineUse{use.skills + 1, int32(i + 1)}
			}
		}
	}
	return b
}

func (b boilerplate) has(line string, in Skill) bool {
	return b.uses[b.key(line, in)].skills >= b.limit
}

// key leaves out what a template fills in: numbers, dates and the skill's own name.
func (b boilerplate) key(line string, in Skill) uint64 {
	var buffer [256]byte
	kept := buffer[:0]
	name := path.Base(in.Path)
	for i := 0; i < len(line) && len(kept) < len(buffer); i++ {
		if c := line[i]; c == name[0] && startsWithName(line[i:], name) {
			i += len(name) - 1
		} else if c > ' ' && (c < '0' || c > '9') {
			kept = append(kept, c)
		}
	}
	return maphash.Bytes(b.seed, kept)
}

// startsWithName takes an underscore for a hyphen, as a script named after a skill does.
func startsWithName(s, name string) bool {
	if len(s) < len(name) {
		return false
	}
	for i := range len(name) {
		if s[i] != name[i] && (s[i] != '_' || name[i] != '-') {
			return false
		}
	}
	return true
}

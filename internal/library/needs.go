package library

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"curator/internal/change/mention"
	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/text"
)

// maxSearched is how much of a file is searched for paths, in bytes.
const maxSearched = 1 << 20

// NeededError reports that one skill uses the files of another.
type NeededError struct {
	// Skill is needed by By, whose File has the path.
	Skill, By, File string
}

func (e *NeededError) Error() string {
	return fmt.Sprintf("%s is needed by %s, which uses its files in %s", e.Skill, e.By, e.File)
}

// Hint says how to archive the skill all the same.
func (e *NeededError) Hint() hint.Hint {
	return hint.Run("to put both away, run:", "archive", e.By, e.Skill)
}

// Needed returns those of the leaving skills that must stay, because a skill that stays uses their files.
// Skills that only need each other may leave together. The first call with any reads the whole library.
func (l *Library) Needed(leaving []string) map[string]*NeededError {
	needed := map[string]*NeededError{}
	if len(leaving) == 0 {
		return needed
	}
	leaves := map[string]bool{}
	for _, skill := range leaving {
		leaves[skill] = true
	}
	uses := l.fileUses()
	staying := slices.DeleteFunc(slices.Sorted(maps.Keys(uses)), func(skill string) bool { return leaves[skill] })
	for i := 0; i < len(staying); i++ {
		for _, use := range uses[staying[i]] {
			if leaves[use.Skill] && needed[use.Skill] == nil {
				needed[use.Skill], staying = use, append(staying, use.Skill)
			}
		}
	}
	return needed
}

// UsesOthers reports whether a skill uses the files of another.
func (l *Library) UsesOthers(skill string) bool { return len(l.fileUses()[skill]) > 0 }

// findFileUses returns, for each skill, the others whose files it uses.
func (l *Library) findFileUses() map[string][]*NeededError {
	search := useSearch{Library: l, words: map[string]bool{}}
	for _, skill := range l.Skills {
		search.odd.AddPath(skill.Path)
		search.words[wordAfter(skill.Folder())] = true
	}
	delete(search.words, "")
	found := make([][]*NeededError, len(l.Skills))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, skill := range l.Skills {
		readers.Go(func() error {
			found[i] = search.inSkill(skill)
			return nil
		})
	}
	_ = readers.Wait() // They return no error.
	uses := map[string][]*NeededError{}
	for i, skill := range l.Skills {
		uses[skill.Path] = found[i]
	}
	return uses
}

type useSearch struct {
	*Library
	// words are the starts of the skills' folder names.
	words map[string]bool
	odd   mention.OddNames
}

func (s useSearch) inSkill(skill *Skill) []*NeededError {
	var uses []*NeededError
	root := regular.RealPath(skill.Dir)
	// A file that cannot be read is of no use to the agent either.
	_ = filepath.WalkDir(root, func(onDisk string, entry fs.DirEntry, _ error) error {
		file := skill.Path + filepath.ToSlash(strings.TrimPrefix(onDisk, root))
		if entry == nil || onDisk == root {
			return nil
		}
		if entry.IsDir() {
			if entry.Name() == ".git" || slices.Contains(layout.CacheFolders, entry.Name()) || s.At(file) != nil {
				return fs.SkipDir
			}
			return nil
		}
		data, _ := regular.ReadStart(onDisk, maxSearched)
		for _, used := range s.inFile(skill, file, data) {
			isKnown := slices.ContainsFunc(uses, func(use *NeededError) bool { return use.Skill == used.Path })
			if used != skill && !isKnown {
				uses = append(uses, &NeededError{Skill: used.Path, By: skill.Path, File: file})
			}
		}
		return nil
	})
	return uses
}

var webAddress = regexp.MustCompile(`https?://\S+`)

func (s useSearch) inFile(skill *Skill, file string, data []byte) []*Skill {
	content := text.Decode(data)
	if strings.ContainsRune(content, 0) {
		return nil
	}
	exists := func(target string) bool { return regular.HasEntry(s.Abs(target)) }
	place := mention.Place{Library: s.Dir, File: file, Skill: skill.Path, Exists: exists, Names: s.odd}
	own := wordAfter(path.Base(skill.Path))
	var used []*Skill
	for line := range strings.Lines(content) {
		if line = joinQuotedParts(line); !s.mayLeadOut(line, own) {
			continue
		}
		line = webAddress.ReplaceAllString(line, "")
		// These also find a path through the folder of an agent that links to the library.
		used = append(used, s.pathsIn(line)...)
		for _, m := range mention.Find(line, place) {
			if owner := s.Owner(m.Target); owner != nil {
				used = append(used, owner)
			}
		}
	}
	return used
}

// mayLeadOut spares nearly every line the search: it has no "..", and no other skill's folder beside a slash.
func (s useSearch) mayLeadOut(line, own string) bool {
	for start := 0; ; {
		slash := strings.IndexAny(line[start:], `/\`)
		if slash < 0 {
			return false
		}
		before := line[start : start+slash]
		start += slash + 1
		if strings.HasSuffix(before, "..") || s.words[wordAfter(line[start:])] {
			return true
		}
		if word := before[len(strings.TrimRightFunc(before, isWordPart)):]; word != own && s.words[word] {
			return true
		}
	}
}

// wordAfter returns the word that s starts with.
func wordAfter(s string) string { return s[:len(s)-len(strings.TrimLeftFunc(s, isWordPart))] }

func isWordPart(r rune) bool { return r >= utf8.RuneSelf || isNamePart(r) }

var quotedJoint = regexp.MustCompile(`["']\s*[,/]\s*["']`)

// joinQuotedParts spells as a path what code builds from parts: join(home, "skills", "pdf") or home / "skills" / "pdf".
func joinQuotedParts(code string) string {
	for _, sign := range []string{`skills"`, `skills'`, `.."`, `..'`} {
		if strings.Contains(code, sign) {
			return quotedJoint.ReplaceAllString(code, "/")
		}
	}
	return code
}
